numport_fixture(faulty-toolchain callee.c)
target_compile_options(fixture-faulty-toolchain PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-optimize-sibling-calls)
