#pragma once

#include "driver/model/target.h"

namespace numport {

// Two lines for a shell, which build and run a case's emitted program.
std::string build_instructions(const Target& target, const std::string& case_id, const std::string& file);

}  // namespace numport
