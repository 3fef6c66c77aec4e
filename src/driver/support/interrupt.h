// SIGINT, SIGTERM and SIGHUP only ask the run to stop, so that it can still write its reports.
#pragma once

namespace numport {

// Call this first in main(). It also resets inherited signal settings, and reopens closed standard streams.
void catch_interrupts();
// Whether a signal has come, or this thread's Deadline has passed.
bool is_interrupted();

}  // namespace numport
