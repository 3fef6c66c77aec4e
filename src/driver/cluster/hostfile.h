// Reads the hostfiles of Open MPI and MPICH, and plain lists.
#pragma once

#include <string>
#include <vector>

namespace numport {

// The hosts in order, each once, without their slots. Throws Error, naming the line.
std::vector<std::string> read_hostfile(const std::string& path);

}  // namespace numport
