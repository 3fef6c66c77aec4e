# Compiles each folder of a target as one unit, since most of a small file's time goes to the headers.
# A file with flags of its own stays apart, as do those given after the target.
option(NUMPORT_UNITY "Compile each folder as one unit" ON)
function(numport_unite target)
  # Older compilers have been tried only file by file.
  if(NOT NUMPORT_UNITY OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${source} is_generated)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
    if(NOT is_generated AND NOT relative IN_LIST ARGN)
      cmake_path(GET relative PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "${folder}" folder)
      # clang's analyser enters included sources only from a file with this word in its name.
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder})
    endif()
  endforeach()
endfunction()
