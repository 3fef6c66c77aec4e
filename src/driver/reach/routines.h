// Which of numport's routines a program can reach through the symbols that it imports.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

// The name in lower case, without what Fortran, wheels and 64-bit builds add: "dgemm" for "scipy_dgemm_64_".
std::string plain_name(const std::string& symbol);

struct Imports {
  std::set<std::string> names;             // plain names
  std::set<std::string> unchecked_lapack;  // those that are LAPACK's and have no check
};

// The imported routines that have a check, and the routines that those may call.
std::set<std::string> reachable_routines(const Imports& imports, const std::vector<CheckInfo>& checks);

}  // namespace numport
