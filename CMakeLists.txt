cmake_minimum_required(VERSION 3.25)
project(numport VERSION 0.1.0 LANGUAGES C CXX ASM)

option(NUMPORT_DRIVER "Build the driver as well as the probe" ON)
option(NUMPORT_WERROR "Treat compiler warnings as errors" OFF)
option(NUMPORT_PACKAGE "Build the probe for glibc 2.17, as the archives need" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NUMPORT_GCC AND NOT NUMPORT_SYSROOT)
  set(NUMPORT_TOOLCHAIN_SUFFIX -gcc${NUMPORT_GCC})
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${NUMPORT_WERROR})
# A fused multiply-add would make generated data differ between architectures.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-ffp-contract=off>")
# gcc 4.8 takes a variable to shadow a member function.
if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 5)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wshadow>")
endif()
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>")
include_directories(src)

# Most of a build would go to parsing these.
set(NUMPORT_COMMON_HEADERS algorithm atomic complex functional map memory mutex set stdexcept string vector)
list(TRANSFORM NUMPORT_COMMON_HEADERS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
# An old gcc that was built on a new system may be unable to read its own.
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

find_package(Threads REQUIRED)
include(toolchains/header_libraries.cmake)

add_custom_target(numport-programs COMMENT "What a user runs")
add_subdirectory(src/protocol)
if(NUMPORT_PACKAGE)
  include(packaging/old_glibc.cmake)
else()
  add_subdirectory(src/probe)
endif()
if(NUMPORT_DRIVER)
  add_subdirectory(src/driver)
  add_subdirectory(packaging)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
