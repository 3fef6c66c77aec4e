// Puts the end of a trace into words.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/trace.h"

namespace numport {

// What a log alone says. It ends as `passed` if the log shows no failure.
Trace trace_of_log(JobLog log, const std::string& sysroot);

// "SIGSEGV", "exit status 1" or "a hang". Runs that differ in this did not fail in the same way.
std::string way_of_failing(const Trace& trace);

// The stack of the thread that crashed, or the most telling one of a hang.
Stack stack_of_failure(const Trace& trace, const Inventory* inventory);

Finding finding_of(const Trace& trace, const Stack& stack, const Inventory* inventory, TriageSource source,
                   double timeout);

}  // namespace numport
