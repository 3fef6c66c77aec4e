numport_use_headers(catch2 catch.hpp)
find_file(NUMPORT_CATCH_MODULE Catch.cmake PATHS /usr/lib/cmake/Catch2 /usr/share/cmake/Catch2
  PATH_SUFFIXES lib/cmake/Catch2 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
include(${NUMPORT_CATCH_MODULE})

include_directories(.)
# clang-tidy looks for its settings beside the units that the build writes.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# Builds a library in C, as tests/libNAME.so. NAME may start with a folder.
add_custom_target(fixtures)
function(numport_fixture path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  add_library(fixture-${name} SHARED ${ARGN})
  set_target_properties(fixture-${name} PROPERTIES
    OUTPUT_NAME ${name} C_STANDARD 99 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/${folder})
  target_compile_definitions(fixture-${name} PRIVATE _GNU_SOURCE)
  target_compile_options(fixture-${name} PRIVATE -O1)
  target_link_libraries(fixture-${name} PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(fixtures fixture-${name})
endfunction()
add_subdirectory(faulty_blas)
add_subdirectory(faulty_collectives)
add_subdirectory(faulty_lapack)
add_subdirectory(faulty_node)
add_subdirectory(faulty_toolchain)
add_subdirectory(regressing_blas)
add_subdirectory(seeded_faults)
add_subdirectory(simulated_cuda)
numport_fixture(small small_blas/dot.c)
add_subdirectory(unruly_blas)

# Tests are compiled more often than they are slow.
add_compile_options(-O0)
add_compile_definitions(CATCH_CONFIG_NO_POSIX_SIGNALS)
add_library(catch-main STATIC support/catch_main.cpp)

file(GLOB sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(probe-tests ${sources})
target_link_libraries(probe-tests PRIVATE catch-main numport-checks)
target_precompile_headers(probe-tests PRIVATE <catch2/catch.hpp>)
numport_unite(probe-tests)
add_subdirectory(probe/toy)
catch_discover_tests(probe-tests TEST_PREFIX "probe: ")

if(NUMPORT_DRIVER)
  file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp end_to_end/*.cpp)
  add_executable(driver-tests ${sources} support/cli.cpp support/cluster.cpp support/planted.cpp support/small_project.cpp
    support/triaged.cpp support/workshop.cpp)
  target_compile_definitions(driver-tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${CMAKE_BINARY_DIR}")
  target_link_libraries(driver-tests PRIVATE catch-main numport-driver)
  target_precompile_headers(driver-tests PRIVATE <catch2/catch.hpp> <filesystem> <nlohmann/json.hpp>)
  numport_unite(driver-tests)
  add_dependencies(driver-tests numport-programs fixtures)
  # Catch2 2 has no skip of its own; see skip_unless().
  set(skip SKIP_REGULAR_EXPRESSION "This test cannot run here")
  catch_discover_tests(driver-tests TEST_SPEC "~[slow]" PROPERTIES ${skip})
  catch_discover_tests(driver-tests TEST_SPEC "[slow]" PROPERTIES ${skip} LABELS slow COST 100)
endif()
