#include "probe/suites/perf/gpu_peak.h"

namespace numport {
namespace perf {

using namespace cuda;

namespace {

enum Attribute { kKilohertz = 13, kMultiprocessors = 16, kMemoryKilohertz = 36, kBusBits = 37 };

// The multiply-adds of one multiprocessor in a cycle, with tensor cores where cuBLAS uses them.
struct Throughput {
  int capability, of_doubles, of_floats, of_halves;
};

constexpr Throughput kThroughputs[] = {{60, 32, 64, 0},   {61, 4, 128, 0},     {70, 32, 64, 512},
                                       {75, 2, 64, 512},  {80, 64, 64, 1024},  {86, 2, 128, 512},
                                       {89, 2, 128, 512}, {90, 128, 128, 2048}};

double attribute_of(const Trial& trial, Attribute attribute) {
  const Library& driver = trial.session.driver();
  int value = 0;
  return driver.try_call("cuDeviceGetAttribute",
                         {&value, attribute, driver.make("cuDeviceGet", {trial.device})}) == 0
             ? value
             : 0;
}

}  // namespace

double peak_gflops(const Trial& trial, Factors factors) {
  for (const Throughput& row : kThroughputs) {
    if (row.capability != trial.session.capability(trial.device)) continue;
    const int each = factors.data == kDoubleData       ? row.of_doubles
                     : factors.compute == kTf32Compute ? row.of_halves / 2
                     : factors.data == kFloatData      ? row.of_floats
                                                       : row.of_halves;
    return 2.0 * each * attribute_of(trial, kMultiprocessors) * attribute_of(trial, kKilohertz) / 1e6;
  }
  return 0;
}

// The bus moves data twice in a cycle.
double peak_gigabytes_a_second(const Trial& trial) {
  return 2 * attribute_of(trial, kMemoryKilohertz) * attribute_of(trial, kBusBits) / 8 / 1e6;
}

}  // namespace perf
}  // namespace numport
