// The files whose code a program may run.
#pragma once

#include "driver/model/options.h"

namespace numport {

// The program or the prefix that `name` stands for and, for Python, the folders of its modules. Throws Error.
std::vector<std::string> files_of_program(const std::string& name, const Environment& variables);

}  // namespace numport
