#pragma once

#include "driver/triage/stopped_thread.h"
#include "driver/triage/trace.h"

namespace numport {

// Reads the sizes, flags and classes of scalars with which a thread enters a routine. It reads no array.
void read_arguments(pid_t thread, TrappedThread& trapped, const std::vector<Parameter>& signature,
                    RecordedCall& call);

}  // namespace numport
