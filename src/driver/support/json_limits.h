// Refuses JSON whose shape would cost its parser too much, in one pass and before it is parsed.
#pragma once

#include <string>

namespace numport {

// Throws std::invalid_argument, naming the limit.
void check_json_limits(const std::string& text);

}  // namespace numport
