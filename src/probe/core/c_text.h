// Pieces of the standalone C programs that show a finding without numport.
#pragma once

#include <string>

#include "protocol/messages.h"

namespace numport {

// A string literal for any bytes.
std::string c_string(const std::string& text);
// A literal with exactly this value.
std::string c_double(double value);
// The fewest digits that give this number again.
std::string c_shortest(double value, bool is_float = false);
std::vector<std::string> c_shortest(const std::vector<double>& values, bool is_float = false);
// Items with commas between them, on as many lines as they need.
std::string c_list(std::string opening, const std::vector<std::string>& items, const std::string& closing);
// The standard headers that a short program needs.
std::string c_includes_for(const std::string& code);
// The program if a maintainer would read it, and else nothing.
std::string if_short(const std::string& program);

// The paragraphs of `source` that the text of `user` needs, directly or not.
std::string c_definitions_for(const std::string& user, const std::string& source);

// The opening comment, which says what the program does and how to run it. `argument` follows the command.
std::string c_heading(const std::string& what, const Request& request, const std::string& argument = "");
// Statements that set these variables.
std::string c_setenv(const Environment& environment);

}  // namespace numport
