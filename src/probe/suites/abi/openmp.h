// Checks the OpenMP runtimes, with code from each toolchain.
#pragma once

#include "probe/core/check.h"

namespace numport {
namespace abi {

void add_openmp_checks(std::vector<CheckInfo>& checks);
// Null if it is none of them.
std::unique_ptr<Cases> open_openmp_check(const Request& request, const std::string& check);

}  // namespace abi
}  // namespace numport
