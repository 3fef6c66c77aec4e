# The tests that call the driver's code directly. ci/sanitize points the native build's others at this driver.
numport_use_headers(catch2 catch.hpp)
file(GLOB sources CONFIGURE_DEPENDS tests/driver/*.cpp)
add_executable(unit-tests EXCLUDE_FROM_ALL ${sources} tests/support/catch_main.cpp tests/support/cli.cpp)
target_compile_definitions(unit-tests PRIVATE CATCH_CONFIG_NO_POSIX_SIGNALS
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${CMAKE_BINARY_DIR}/../native")
target_compile_options(unit-tests PRIVATE -O0)
target_include_directories(unit-tests PRIVATE tests)
numport_unite(unit-tests tests/support/catch_main.cpp)
target_link_libraries(unit-tests PRIVATE numport-driver)
