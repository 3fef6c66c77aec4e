// Temporary files carry their maker's name, so that a later run can remove those of one that was killed.
#pragma once

#include <filesystem>
#include <string>

namespace numport {

// `prefix`, then what names this process among all that may share the folder, then a dash.
std::string owned_name(const std::string& prefix);

// Removes this user's entries with such a name whose process has ended. Those made on another machine
// or in another container stay, since their processes cannot be seen from here.
void remove_leftovers(const std::filesystem::path& folder, const std::string& prefix);

}  // namespace numport
