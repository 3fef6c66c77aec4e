// Finds CUDA's libraries on disk.
#pragma once

#include "driver/model/options.h"

namespace numport {

// With no driver if there is none. Throws Error for a file that was named and will not do.
CudaSetup find_cuda(const TargetOptions& options);

}  // namespace numport
