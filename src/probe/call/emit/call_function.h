#pragma once

#include <string>
#include <vector>

#include "probe/call/library.h"
#include "probe/call/problem.h"

namespace numport {
namespace call {

inline const char* real_type(const Format& format) {
  return format.bytes == 8 ? "double" : format.bytes == 4 ? "float" : "uint16_t";
}

// Defines the C function `int call<tag>(char **at)`. It takes `operands_each` addresses for each problem,
// makes the calls of the case, and returns whether an argument, INFO, a workspace or the output oracle shows
// a fault.
std::string call_function(const std::vector<Problem>& problems, const Library& library, int operands_each,
                          const std::string& tag);

// The embedded files that such a function needs. A program must have each only once.
std::vector<std::string> call_support(const Problem& problem);

}  // namespace call
}  // namespace numport
