// The library under a limit on memory, threads or CPUs, as a batch system sets them.
#pragma once

#include "probe/call/routine_cases.h"

namespace numport {
namespace threads {

void add_limit_checks(std::vector<CheckInfo>& checks);
// Null if it is none of them.
std::unique_ptr<Cases> open_limit_check(call::Session& session, const std::string& check);

}  // namespace threads
}  // namespace numport
