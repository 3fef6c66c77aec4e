// The Python frames of a live process. They depend on the interpreter's release, so py-spy reads them.
#pragma once

#include <sys/types.h>

#include "driver/audit/inventory.h"

namespace numport {

bool runs_python(const ProcessFiles& files);

// Of the main thread, the innermost first. Empty if py-spy is not installed, or cannot read them.
std::vector<std::string> python_frames_of(pid_t process, const ProcessFiles& files);

}  // namespace numport
