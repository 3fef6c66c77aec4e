set(CMAKE_SYSTEM_PROCESSOR ppc64le)
set(NUMPORT_TRIPLET powerpc64le-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/compiler.cmake)
