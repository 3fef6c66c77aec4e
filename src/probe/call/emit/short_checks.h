// The statements of a short program that print what was expected and what came, and set `wrong`.
#pragma once

#include "probe/oracles/evidence.h"

namespace numport {
namespace call {

// Of every number in the outputs of a routine with equations. Returns false if one has too many right
// answers.
bool write_output_checks(const Problem& problem, std::string& statements);

std::string evidence_check(const Problem& problem, const oracles::Evidence& evidence);

}  // namespace call
}  // namespace numport
