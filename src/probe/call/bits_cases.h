// The `bits` group: one fixed call on data that round, made several times to record the bits of its result.
#pragma once

#include "probe/call/routine_cases.h"

namespace numport {
namespace call {

struct BitsCall {
  const char* routines;
  const char* parameters;  // as in a replay id; large enough for libraries to use their threads
  const char* output;      // the operand on which distances are measured; empty for the last one
  bool is_unordered;       // its numbers may come in any order
};

CheckInfo bits_check(const std::string& prefix, const Routine& routine, Level level);
// Null if none of the calls is for this routine.
std::unique_ptr<Cases> bits_cases(Session& session, const Routine& routine,
                                  const std::vector<BitsCall>& calls, const std::string& check);

}  // namespace call
}  // namespace numport
