// Ctrl-C and its relatives ask the run to stop, so that it can still write its reports.
#pragma once

namespace numport {

void catch_interrupts();
bool is_interrupted();

}  // namespace numport
