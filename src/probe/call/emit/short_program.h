// Writes a small case as a program that a maintainer can read at a glance.
#pragma once

#include "probe/call/routine_cases.h"

namespace numport {
namespace call {

// Empty if the case is too large, or if only program_for() would show its failures.
std::string short_program(Session& session, const Routine& routine, const Case& call);

}  // namespace call
}  // namespace numport
