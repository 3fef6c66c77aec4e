# What the foreign targets share. The including file names the processor and the triplet.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${NUMPORT_TRIPLET}-gcc)
set(CMAKE_CXX_COMPILER ${NUMPORT_TRIPLET}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${NUMPORT_TRIPLET})
