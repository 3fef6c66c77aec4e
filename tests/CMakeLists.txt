numport_use_headers(catch2 catch.hpp)
find_file(NUMPORT_CATCH_MODULE Catch.cmake PATHS /usr/lib/cmake/Catch2 /usr/share/cmake/Catch2
  PATH_SUFFIXES lib/cmake/Catch2 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
include(${NUMPORT_CATCH_MODULE})

add_subdirectory(faulty_blas)

# Tests are compiled more often than they are slow.
add_compile_options(-O0)
add_compile_definitions(CATCH_CONFIG_NO_POSIX_SIGNALS)
include_directories(.)
add_library(catch-main STATIC support/catch_main.cpp)

file(GLOB sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(probe-tests ${sources})
target_link_libraries(probe-tests PRIVATE catch-main numport-checks)
catch_discover_tests(probe-tests TEST_PREFIX "probe: ")

if(NUMPORT_DRIVER)
  file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp end_to_end/*.cpp)
  add_executable(driver-tests ${sources} support/cli.cpp support/planted.cpp)
  target_compile_definitions(driver-tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${CMAKE_BINARY_DIR}")
  target_link_libraries(driver-tests PRIVATE catch-main numport-driver)
  add_dependencies(driver-tests numport-programs faulty faulty-odd-abi)
  catch_discover_tests(driver-tests)
endif()
