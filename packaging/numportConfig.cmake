# numport_add_test(NAME name BLAS target-or-path [ARGS flag...]) adds a run of numport to CTest.
if(NOT TARGET numport::numport)
  get_filename_component(numport_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/numport" ABSOLUTE)
  add_executable(numport::numport IMPORTED)
  set_target_properties(numport::numport PROPERTIES IMPORTED_LOCATION "${numport_EXECUTABLE}")
endif()

function(numport_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;BLAS" "ARGS")
  if(NOT arg_NAME OR NOT arg_BLAS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: numport_add_test(NAME name BLAS target-or-path [ARGS flag...])")
  endif()
  if(TARGET "${arg_BLAS}")
    get_target_property(type "${arg_BLAS}" TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      message(FATAL_ERROR "numport tests shared libraries, and ${arg_BLAS} is static")
    endif()
    set(arg_BLAS "$<TARGET_FILE:${arg_BLAS}>")
  endif()
  # The test is serial, since numport uses every core.
  add_test(NAME "${arg_NAME}"
    COMMAND "$<TARGET_FILE:numport::numport>" run --blas "${arg_BLAS}" --json "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}.json" ${arg_ARGS})
  set_tests_properties("${arg_NAME}" PROPERTIES RUN_SERIAL ON)
endfunction()
