# Derives from the scenarios' text what would otherwise be lists to keep up by hand.
set(folder ${CMAKE_CURRENT_LIST_DIR}/embedded)
file(STRINGS ${folder}/scenarios.h files REGEX "^#include")
list(TRANSFORM files REPLACE "#include \"(.*)\"" "${folder}/\\1")
numport_embed_together(probe/suites/mpi/scenarios/scenario_text.inc ${folder}/parameters.h ${folder}/runtime.c ${files})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/scenarios.h)

set(text "")
foreach(file ${files})
  file(READ ${file} part)
  string(APPEND text "${part}")
endforeach()

# Writes a line for each different match of the pattern, whose first group is a name.
function(numport_list_names output pattern line)
  string(REGEX MATCHALL "${pattern}" names "${text}")
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE "${pattern}" "${line}\n")
  list(JOIN names "" names)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/probe/suites/mpi/scenarios/${output} @ONLY CONTENT "@names@")
endfunction()

numport_list_names(routines.inc "(MPI_[A-Z][a-z0-9_]+)\\(" "#define \\1(...) call(\"\\1\", __VA_ARGS__)")
numport_list_names(entries.inc "static void (check_[a-z_]+)\\(void\\)" "{\"\\1\", \\1},")
