// What --help says after the flags.
#pragma once

#include <string>

namespace numport {

// With the examples of one command, or with all if it is empty.
std::string footer_for(const std::string& command);

}  // namespace numport
