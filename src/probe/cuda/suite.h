#pragma once

#include "probe/blas/library.h"
#include "probe/core/check.h"

namespace numport {
namespace cuda {

std::unique_ptr<Suite> make_cuda_suite(const Request& request, blas::Library& blas);

// The driver's version and devices. Throws std::runtime_error if it or a preloaded library cannot be opened.
LibraryFacts inspect(const Request& request);

}  // namespace cuda
}  // namespace numport
