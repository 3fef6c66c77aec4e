set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(NUMPORT_TRIPLET aarch64-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/compiler.cmake)
