// Writes a case as a C program that needs only a C library.
#pragma once

#include "probe/runtimes/cuda/check.h"

namespace numport {
namespace cuda {

// `statements` run after cuInit. They may use embedded/calls.h and embedded/device_cases.h, and `ptx`, which
// is the text of the kernels.
std::string program_with(const std::string& statements, const std::string& what, const Request& request);

}  // namespace cuda
}  // namespace numport
