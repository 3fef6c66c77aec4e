# Header-only libraries serve every architecture. Each is linked into a folder of its own, because
# putting /usr/include on a cross compiler's path would bring the host's C library with it.
set(NUMPORT_HEADER_LINKS ${CMAKE_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${NUMPORT_HEADER_LINKS})
include_directories(SYSTEM ${NUMPORT_HEADER_LINKS})

function(numport_use_headers folder header)
  find_path(NUMPORT_${folder}_DIR ${folder}/${header} PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT NUMPORT_${folder}_DIR AND OPTIONAL IN_LIST ARGN)
    return()
  elseif(NOT NUMPORT_${folder}_DIR)
    message(FATAL_ERROR "${folder}/${header} is not installed; ci/setup native installs it")
  endif()
  file(CREATE_LINK ${NUMPORT_${folder}_DIR}/${folder} ${NUMPORT_HEADER_LINKS}/${folder} SYMBOLIC)
endfunction()
