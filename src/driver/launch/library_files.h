// Removes the temporary files that a library or its launcher had no chance to remove.
#pragma once

#include <sys/types.h>

#include <string>

namespace numport {

// Those that the ended probe with this folder has noted.
void remove_made_files(const std::string& folder);

// For a process that is about to be killed.
void remove_files_of_launcher(pid_t process);

}  // namespace numport
