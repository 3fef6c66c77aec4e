// Reads the TOML files that users write, within limits on their size and nesting.
#pragma once

#include <toml++/toml.h>
#include <string>

namespace numport {

// `what` names the kind of file, such as "a matrix file". Throws Error, naming the line.
toml::table read_toml_file(const std::string& path, const std::string& what);

}  // namespace numport
