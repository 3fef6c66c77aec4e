set(architecture ${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/arch/${architecture}.S)
  message(FATAL_ERROR "numport supports x86_64, aarch64 and ppc64le, not ${architecture}")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp blas/*.cpp threads/*.cpp abi/*.cpp collectives/*.cpp mpi/*.cpp gloo/*.cpp cuda/*.cpp)
list(FILTER sources EXCLUDE REGEX "/gloo/bridge/")
add_library(numport-checks STATIC ${sources} arch/checked_call.cpp arch/${architecture}.cpp arch/${architecture}.S)
if(NOT architecture STREQUAL ppc64le)
  target_sources(numport-checks PRIVATE arch/unwind.cpp)
endif()
target_precompile_headers(numport-checks PRIVATE ${NUMPORT_COMMON_HEADERS})
# These loops take most of a run's time.
set_source_files_properties(blas/operand_memory.cpp blas/problem.cpp blas/projection.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(numport-checks PUBLIC numport-protocol Threads::Threads ${CMAKE_DL_LIBS})

# The library under test may bring another libstdc++, and a sysroot may have none.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
target_link_options(numport-checks INTERFACE -static-libstdc++ -static-libgcc LINKER:--dynamic-list=${exports})
set_target_properties(numport-checks PROPERTIES INTERFACE_LINK_DEPENDS ${exports})

add_executable(numport-probe main.cpp)
target_link_libraries(numport-probe PRIVATE numport-checks)
set_target_properties(numport-probe PROPERTIES
  OUTPUT_NAME numport-probe-${architecture}
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/numport)
add_dependencies(numport-programs numport-probe)

add_subdirectory(gloo)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cuda/kernels.ptx)
file(READ cuda/kernels.ptx kernels)
configure_file(cuda/kernels.cpp.in kernels.cpp @ONLY)
target_sources(numport-checks PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels.cpp)
