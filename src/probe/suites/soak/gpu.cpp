#include "probe/suites/soak/gpu.h"

#include "probe/runtimes/cuda/exact_product.h"
#include "probe/runtimes/cuda/health.h"
#include "probe/runtimes/timing/sampling.h"
#include "probe/suites/soak/slice.h"

namespace numport {
namespace soak {

using namespace cuda;
using timing::now;
using timing::seconds_of;

namespace {

// Every product is verified, so they are small enough for the host to keep up.
void soak_device(const Trial& trial) {
  const double end = now() + static_cast<double>(trial[kMilliseconds]) / 1000;
  Random random(static_cast<uint64_t>(trial[kSeed]));
  const Health earlier = health_of(trial);
  int64_t order = 64;
  bool wide = true;
  do {
    const ExactProduct product(trial, order + random.between(0, order / 4),
                               wide ? kDoubleFactors : kFloatFactors, random);
    double busy = 0;
    for (int repeat = 0; repeat < 8 && (repeat == 0 || now() < end); ++repeat) {
      busy = seconds_of([&] { product.multiply(); });
      product.verify();
    }
    if (busy < kLongEnoughSeconds && order < kLargestOrder / 2) order *= 2;
    wide = !wide;
  } while (now() < end);
  require_healthy(health_of(trial), earlier);
}

}  // namespace

std::vector<Check> gpu_checks() {
  Check check = per_device_check(kSoakGpu, "cublasGemmEx", "exact products under --soak", soak_device);
  add_slice_knobs(check.knobs);
  return {check};
}

}  // namespace soak
}  // namespace numport
