#pragma once

#include <string>
#include <vector>

#include "probe/blas/problem.h"
#include "protocol/messages.h"

namespace numport {
namespace blas {

// The C function call(at), where `at` holds `operands_each` addresses for each problem. It returns
// whether the library overwrote an argument.
std::string call_function(const std::vector<Problem>& problems, const Abi& abi, int operands_each);

}  // namespace blas
}  // namespace numport
