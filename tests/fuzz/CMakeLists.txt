# Only ci/fuzz builds this, in the asan preset. The native one has it so that ci/lint knows its flags.
add_executable(fuzzer targets.cpp json_mutator.cpp ${PROJECT_SOURCE_DIR}/src/probe/core/knobs.cpp)
target_link_libraries(fuzzer PRIVATE numport-driver)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
