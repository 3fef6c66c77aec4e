// Starts the ranks of a job.
#pragma once

#include <string>

#include "protocol/messages.h"

namespace numport {

// Returns a rank's number, in a child process with that rank's record. The parent stays behind to
// note how its child ended, which a launcher would hide by killing the other ranks. Under a launcher
// there is one child; otherwise all of the ranks are. Throws std::runtime_error.
int become_rank(const Request& request);

}  // namespace numport
