// A device's nominal rates, from its own attributes.
#pragma once

#include "probe/runtimes/cuda/exact_product.h"

namespace numport {
namespace perf {

// Both are 0 for a device that does not tell, or whose architecture is not in the table.
double peak_gflops(const cuda::Trial& trial, cuda::Factors factors);
double peak_gigabytes_a_second(const cuda::Trial& trial);

}  // namespace perf
}  // namespace numport
