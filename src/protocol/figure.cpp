#include "protocol/figure.h"

#include <algorithm>

#include "protocol/text.h"

namespace numport {

const std::vector<Quantity>& quantities() {
  static const std::vector<Quantity> all = {
      {"peak", "GFLOP/s", false, 1.25, 0.2},
      {"peak-sse2", "GFLOP/s", false, 0, 0.3},
      {"peak-avx", "GFLOP/s", false, 0, 0.3},
      {"peak-avx2", "GFLOP/s", false, 0, 0.3},
      {"peak-avx512", "GFLOP/s", false, 0, 0.3},
      {"peak-neon", "GFLOP/s", false, 0, 0.3},
      {"peak-sve", "GFLOP/s", false, 0, 0.3},
      {"peak-vsx", "GFLOP/s", false, 0, 0.3},
      {"peak-mma", "GFLOP/s", false, 0, 0.3},
      {"peak-node", "GFLOP/s", false, 1.25, 0.2},
      {"triad-core", "GB/s", false, 1.5, 0.3},
      {"triad-node", "GB/s", false, 1.4, 0.3},
      {"dgemm", "GFLOP/s", false, 1.25, 0.2},
      {"dgemm-share", "%", false, 0, 0.25},
      {"sgemm", "GFLOP/s", false, 1.25, 0.2},
      {"sgemm-share", "%", false, 0, 0.25},
      {"dgemm-node", "GFLOP/s", false, 1.4, 0.3},
      {"scaling", "%", false, 0, 0.3},
      {"mpi-latency", "us", true, 0, 0.5},
      {"mpi-bandwidth", "GB/s", false, 0, 0.5},
      {"allreduce-bus", "GB/s", false, 0, 0.5},
      {"gpu-dgemm", "GFLOP/s", false, 1.25, 0.2},
      {"gpu-sgemm", "GFLOP/s", false, 1.25, 0.2},
      {"gpu-to-device", "GB/s", false, 1.4, 0.3},
      {"gpu-to-host", "GB/s", false, 1.4, 0.3},
      {"gpu-copy", "GB/s", false, 1.25, 0.3},
      {"link-latency", "us", true, 3, 1},
      {"link-bandwidth", "GB/s", false, 1.8, 0.5},
      {"cluster-allreduce-bus", "GB/s", false, 0, 1},
  };
  return all;
}

const Quantity& quantity_of(const std::string& name) {
  static const Quantity unknown = {"", "", false, 0, 1};
  for (const Quantity& quantity : quantities()) {
    if (name == quantity.name) return quantity;
  }
  return unknown;
}

bool is_detail(const Figure& figure) {
  return starts_with(figure.name, "peak-") && figure.name != "peak-node";
}

Figure figure_of(const std::string& name, std::vector<double> samples) {
  const Quantity& quantity = quantity_of(name);
  std::sort(samples.begin(), samples.end());
  Figure figure;
  figure.name = name;
  figure.samples = static_cast<int>(samples.size());
  figure.value = samples.at(samples.size() / 2);
  figure.low = samples[samples.size() / 4];
  figure.high = samples[samples.size() - 1 - samples.size() / 4];
  figure.best = quantity.is_delay ? samples.front() : samples.back();
  const double spread = (figure.high - figure.low) / figure.value;
  if (spread > quantity.most_spread) figure.noise = printed("its samples spread by %.0f%%", 100 * spread);
  return figure;
}

std::string amount_text(const std::string& name, double value) {
  const std::string unit = quantity_of(name).unit;
  return printed(value >= 100 || unit == "%" ? "%.0f" : "%.3g", value) + (unit.size() > 1 ? " " : "") + unit;
}

}  // namespace numport
