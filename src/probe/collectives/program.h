// Writes a call as a program. Its own loops work out the expected result from the inputs.
#pragma once

#include "probe/collectives/call_cases.h"

namespace numport {
namespace collectives {

// The text is C and C++ alike, so that a backend may be either.
std::string call_program(const Request& request, const Call& call, BetweenCalls between_calls,
                         const ProgramPart& part);

// The opening comment and the headers that all programs with ranks share.
std::string program_opening(const std::string& what, const Request& request, const ProgramPart& part,
                            int ranks);

// Defines the type `element`, same() and SHOWN().
std::string element_text(const Call& call);

// "{a, b}".
std::string braced(const std::vector<std::string>& values);

}  // namespace collectives
}  // namespace numport
