# An emitted program holds the bridge's source.
set(bridge_files bridge/bridge.h bridge/bridge.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${bridge_files})
foreach(file ${bridge_files})
  file(READ ${file} text)
  string(REGEX REPLACE "^//[^\n]*\n#pragma once\n|^#include \"[^\n]*\n" "" text "${text}")
  string(APPEND bridge_source "${text}")
endforeach()
configure_file(bridge_source.cpp.in bridge_source.cpp @ONLY)
target_sources(numport-checks PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bridge_source.cpp)

# The bridge must share gloo's std::string, so other toolchains use the system compiler's.
if(NUMPORT_TOOLCHAIN_SUFFIX)
  return()
endif()
numport_use_headers(gloo allreduce.h OPTIONAL)
if(NOT NUMPORT_gloo_DIR)
  message(WARNING "gloo's headers are not installed, so the gloo suite will be skipped")
  return()
endif()

# It is not linked to gloo: the probe opens the one under test first.
add_library(numport-gloo MODULE bridge/bridge.cpp)
target_compile_options(numport-gloo PRIVATE $<$<CONFIG:Release>:-O1>)
numport_program(numport-gloo)
