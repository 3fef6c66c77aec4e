// Calls whose operands have more than 2^31 elements. Each is a small problem with many zeros put before it in
// its rows and columns, so the small problem's oracle gives the answer.
#pragma once

#include "probe/call/routine_cases.h"

namespace numport {
namespace call {

bool has_vast_cases(const Routine& routine, int threads);
CheckInfo vast_check(const std::string& prefix, const Routine& routine, const std::string& description);
std::unique_ptr<Cases> vast_cases(Session& session, const Routine& routine, const std::string& check,
                                  int threads);

}  // namespace call
}  // namespace numport
