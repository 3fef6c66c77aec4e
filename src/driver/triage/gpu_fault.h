// Finds the kernel or call behind an illegal address on a GPU, which CUDA reports only in a later call.
#pragma once

#include "driver/triage/reruns.h"

namespace numport {

bool has_gpu_address_fault(const Trace& trace);

// Reruns the command, if that is allowed, under compute-sanitizer or else with blocking launches. Returns
// "the kernel NAME", "the call at FRAME", or nothing.
std::string find_gpu_culprit(const Trace& trace, Reruns& reruns, const Triage& triage);

}  // namespace numport
