set(CMAKE_CXX_STANDARD 17)
numport_use_headers(CLI CLI.hpp)
numport_use_headers(toml++ toml.h)

# The driver links statically, so that it runs on systems older than the one that built it.
option(NUMPORT_STATIC "Link the driver statically" ON)
if(NUMPORT_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
foreach(name pugixml elf z zstd)
  find_library(NUMPORT_${name}_LIBRARY ${name} REQUIRED)
  list(APPEND libraries ${NUMPORT_${name}_LIBRARY})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/html/page.html)
file(READ report/html/page.html frame)
configure_file(report/html/frame.cpp.in frame.cpp @ONLY)
add_library(numport-driver STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/frame.cpp)
target_compile_definitions(numport-driver PUBLIC
  NUMPORT_VERSION="${PROJECT_VERSION}" NUMPORT_ARCHITECTURE="${CMAKE_SYSTEM_PROCESSOR}")
target_precompile_headers(numport-driver PRIVATE ${NUMPORT_COMMON_HEADERS} <chrono> <filesystem> <optional>)
target_compile_features(numport-driver PUBLIC cxx_std_17)
# The driver mostly waits for probes, so the time to build it matters more than its speed.
target_compile_options(numport-driver PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(numport-driver PUBLIC numport-protocol Threads::Threads ${libraries})

add_executable(numport cli/main.cpp)
target_compile_options(numport PRIVATE -O0)
target_link_libraries(numport PRIVATE numport-driver $<$<BOOL:${NUMPORT_STATIC}>:-static>)
set_target_properties(numport PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_dependencies(numport-programs numport)
install(TARGETS numport DESTINATION bin)
