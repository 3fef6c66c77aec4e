# Unlike the probe, these share the system's C++ runtime, as a program and its libraries do.
foreach(side caller callee)
  add_library(numport-${side} MODULE ${side}.cpp ${side}_strings.cpp)
  add_library(numport-${side}-old-strings OBJECT ${side}_strings.cpp)
  target_compile_definitions(numport-${side} PRIVATE _GLIBCXX_USE_CXX11_ABI=1 STRING_ABI=new)
  target_compile_definitions(numport-${side}-old-strings PRIVATE _GLIBCXX_USE_CXX11_ABI=0 STRING_ABI=old)
  set_target_properties(numport-${side} numport-${side}-old-strings PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(numport-${side} PRIVATE numport-${side}-old-strings Threads::Threads ${CMAKE_DL_LIBS})
  numport_program(numport-${side})
endforeach()
target_sources(numport-callee PRIVATE callee_openmp.cpp)
set_source_files_properties(callee_openmp.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)
target_link_options(numport-callee PRIVATE LINKER:-z,lazy)
