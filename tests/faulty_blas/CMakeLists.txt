file(GLOB sources CONFIGURE_DEPENDS *.c)
numport_fixture(faulty ${sources})
numport_fixture(faulty-odd-abi ${sources})
target_compile_definitions(fixture-faulty-odd-abi PRIVATE FAULTY_ODD_ABI)
