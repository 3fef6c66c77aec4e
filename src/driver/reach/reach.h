// Turns --for into the libraries that a program loads and the routines that it can reach.
#pragma once

#include "driver/model/options.h"

namespace numport {

// Adds to the targets and the notes, and sets the selected routines. Throws Error.
void aim_at_program(const std::string& name, bool has_level, RunOptions& options);

}  // namespace numport
