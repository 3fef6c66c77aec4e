// Ctrl-C and its relatives ask the run to stop, so that it can still write its reports.
#pragma once

namespace numport {

// To be called first in main(). It also undoes what a parent may have left blocked, ignored or closed.
void catch_interrupts();
bool is_interrupted();

}  // namespace numport
