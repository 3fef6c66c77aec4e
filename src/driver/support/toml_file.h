// Reads the TOML files that users write, within limits on their size and nesting.
#pragma once

// The parser is compiled once, in toml_file.cpp.
#define TOML_HEADER_ONLY 0

#include <toml++/toml.h>
#include <string>

namespace numport {

// `what` names the kind of file, such as "a matrix file". Throws Error, naming the line.
toml::table read_toml_file(const std::string& path, const std::string& what);

}  // namespace numport
