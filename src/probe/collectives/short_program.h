// Writes a small call as a program with literal data.
#pragma once

#include "probe/collectives/call_cases.h"

namespace numport {
namespace collectives {

// Empty if the call is too large, or if only call_program() would show its failures.
std::string short_program(const Request& request, const Call& call, const ProgramPart& part);

}  // namespace collectives
}  // namespace numport
