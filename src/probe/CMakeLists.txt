set(architecture ${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/arch/${architecture}.S)
  message(FATAL_ERROR "numport supports x86_64, aarch64 and ppc64le, not ${architecture}")
endif()

# Builds of every architecture and toolchain can be installed side by side.
function(numport_program target)
  set(folder ${CMAKE_BINARY_DIR}/libexec/numport)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${target}-${architecture}${NUMPORT_TOOLCHAIN_SUFFIX}
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(numport-programs ${target})
  install(TARGETS ${target} DESTINATION libexec/numport)
endfunction()

include(embed.cmake)
file(GLOB_RECURSE texts CONFIGURE_DEPENDS *.c *.cpp *.h *.ptx)
list(FILTER texts INCLUDE REGEX "/embedded/[^/]+$")
list(FILTER texts EXCLUDE REGEX "/routines/lapack/|/mpi/scenarios/")
numport_embed(${texts})
# An emitted program takes the functions that it needs from this text.
file(GLOB families CONFIGURE_DEPENDS routines/lapack/*.cpp)
set(helpers matrices.h inputs.h identities.h spectra.h)
list(TRANSFORM helpers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/routines/lapack/embedded/)
numport_embed_together(probe/routines/lapack/oracle_text.inc ${helpers} ${families})
include(suites/mpi/scenarios/generate.cmake)

# Each folder under suites/ is a suite.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/suites suites/*/suite.cpp)
list(TRANSFORM suites REPLACE "/.*" "")
foreach(suite ${suites})
  string(APPEND declarations "namespace ${suite} { std::unique_ptr<Suite> make_suite(SuiteContext& context); }\n")
  string(APPEND registrations "  suites[\"${suite}\"] = ${suite}::make_suite(context);\n")
endforeach()
configure_file(suites.cpp.in suites.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^main.cpp$|^arch/|/embedded/")
# A subfolder with a CMakeLists.txt is a module that the probe loads, and no part of the probe.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*/*/CMakeLists.txt)
list(TRANSFORM modules REPLACE "/CMakeLists.txt$" "")
foreach(module ${modules})
  list(FILTER sources EXCLUDE REGEX "^${module}/")
  add_subdirectory(${module})
endforeach()

add_library(numport-checks STATIC ${sources} arch/${architecture}.cpp arch/${architecture}.S
  arch/${architecture}_peak.S ${CMAKE_CURRENT_BINARY_DIR}/suites.cpp)
target_include_directories(numport-checks PUBLIC ${CMAKE_BINARY_DIR}/generated)
if(NOT architecture STREQUAL ppc64le)
  target_sources(numport-checks PRIVATE arch/unwind.cpp)
endif()
target_precompile_headers(numport-checks PRIVATE ${NUMPORT_COMMON_HEADERS})
# ci/lint reads these with the flags of their own architectures.
set_source_files_properties(arch/${architecture}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# These loops take most of a run's time.
set_source_files_properties(call/operand_memory.cpp call/problem.cpp oracles/exact.cpp oracles/projection.cpp
  suites/blas/series_answers.cpp suites/blas/series_runner.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-funroll-loops>" SKIP_PRECOMPILE_HEADERS ON)
numport_unite(numport-checks arch/${architecture}.cpp arch/unwind.cpp
  suites/mpi/scenarios/int_handles.cpp suites/mpi/scenarios/pointer_handles.cpp)
target_link_libraries(numport-checks PUBLIC numport-protocol Threads::Threads ${CMAKE_DL_LIBS})

# The library under test may bring another libstdc++, and a sysroot may have none.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
target_link_options(numport-checks INTERFACE -static-libstdc++ -static-libgcc LINKER:--dynamic-list=${exports})
# Otherwise each forked worker would bind the same symbols again.
target_link_options(numport-checks INTERFACE LINKER:-z,now)
set_target_properties(numport-checks PROPERTIES INTERFACE_LINK_DEPENDS ${exports})

add_executable(numport-probe main.cpp)
target_link_libraries(numport-probe PRIVATE numport-checks)
numport_program(numport-probe)
