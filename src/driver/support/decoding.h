// Turns the bytes of a file that someone has saved into text.
#pragma once

#include <string>

namespace numport {

// As UTF-8 with no byte-order mark. UTF-16 needs its mark. Throws Error, naming `path`.
std::string decoded_text(std::string bytes, const std::string& path);

}  // namespace numport
