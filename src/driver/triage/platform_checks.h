// Tests the libraries that a process had loaded.
#pragma once

#include "driver/execute/run.h"
#include "driver/triage/trace.h"

namespace numport {

// Each library gets a short run: of the routines that are on the stack or were called, in the ways that could
// give such a failure. The report is empty if there are no such libraries.
Report check_platform(const Inventory& inventory, const Trace& trace, const Stack& stack,
                      const RunObserver& observer);

// The options with which a library of the process is tested.
RunOptions options_like(const ProcessFiles& files);

// What is loaded and has no check, in words.
std::vector<std::string> untested_parts(const Inventory& inventory);

// Whether a function's name is that of a routine or of one of its parts, as dgemm_kernel is of dgemm.
bool belongs_to_routine(const std::string& function, const std::string& routine);

// Whether a process was in the situation that a check sets up.
bool has_occasion(Occasion occasion, const Trace& trace);

}  // namespace numport
