// Reads conditions in the words in which reports show them.
#pragma once

#include "protocol/defect.h"

namespace numport {

// Undoes text_of(). Throws Error.
Conditions parse_conditions(const std::string& text);

}  // namespace numport
