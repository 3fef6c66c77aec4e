#include "protocol/figure.h"

#include <algorithm>

#include "protocol/text.h"

namespace numport {

const std::vector<Quantity>& quantities() {
  static const std::vector<Quantity> all = {
      {"peak", "GFLOP/s", false, 1.25, 0.2, false},
      {"peak-sse2", "GFLOP/s", false, 0, 0.3, false},
      {"peak-avx", "GFLOP/s", false, 0, 0.3, false},
      {"peak-avx2", "GFLOP/s", false, 0, 0.3, false},
      {"peak-avx512", "GFLOP/s", false, 0, 0.3, false},
      {"peak-neon", "GFLOP/s", false, 0, 0.3, false},
      {"peak-sve", "GFLOP/s", false, 0, 0.3, false},
      {"peak-vsx", "GFLOP/s", false, 0, 0.3, false},
      {"peak-mma", "GFLOP/s", false, 0, 0.3, false},
      {"peak-node", "GFLOP/s", false, 1.25, 0.2, false},
      {"triad-core", "GB/s", false, 1.5, 0.3, false},
      {"triad-node", "GB/s", false, 1.4, 0.3, false},
      {"dgemm", "GFLOP/s", false, 1.25, 0.2, false},
      {"dgemm-share", "%", false, 0, 0.25, false},
      {"sgemm", "GFLOP/s", false, 1.25, 0.2, false},
      {"sgemm-share", "%", false, 0, 0.25, false},
      {"dgemm-node", "GFLOP/s", false, 1.4, 0.3, false},
      {"scaling", "%", false, 0, 0.3, false},
      {"mpi-latency", "us", true, 0, 0.5, false},
      {"mpi-bandwidth", "GB/s", false, 0, 0.5, false},
      {"allreduce-bus", "GB/s", false, 0, 0.5, false},
      {"gpu-dgemm", "GFLOP/s", false, 1.25, 0.2, false},
      {"gpu-sgemm", "GFLOP/s", false, 1.25, 0.2, false},
      {"gpu-tf32", "GFLOP/s", false, 1.25, 0.2, false},
      {"gpu-half", "GFLOP/s", false, 1.25, 0.2, false},
      {"gpu-bfloat16", "GFLOP/s", false, 1.25, 0.2, false},
      {"gpu-dgemm-share", "%", false, 0, 0.25, false},
      {"gpu-sgemm-share", "%", false, 0, 0.25, false},
      {"gpu-tf32-share", "%", false, 0, 0.25, false},
      {"gpu-half-share", "%", false, 0, 0.25, false},
      {"gpu-bfloat16-share", "%", false, 0, 0.25, false},
      {"gpu-copy-share", "%", false, 0, 0.3, false},
      {"gpu-peer", "GB/s", false, 0, 0.3, false},
      {"nccl-allreduce-bus", "GB/s", false, 1.4, 0.3, false},
      {"gpu-to-device", "GB/s", false, 1.4, 0.3, false},
      {"gpu-to-host", "GB/s", false, 1.4, 0.3, false},
      {"gpu-copy", "GB/s", false, 1.25, 0.3, false},
      {"link-latency", "us", true, 3, 1, true},
      {"link-bandwidth", "GB/s", false, 1.8, 0.5, true},
      {"link-time-1k", "us", true, 0, 1e9, true},
      {"link-time-16k", "us", true, 0, 1e9, true},
      {"link-time-256k", "us", true, 0, 1e9, true},
      {"cluster-allreduce-bus", "GB/s", false, 0, 1, true},
      {"cluster-alltoall", "GB/s", false, 0, 1, true},
      {"cluster-nccl-bus", "GB/s", false, 0, 1, true},
      {"solve", "GFLOP/s", false, 0, 1, true},
      {"solve-order", "", false, 0, 1, true},
      {"solve-share", "%", false, 0, 1, true},
  };
  return all;
}

const Quantity& quantity_of(const std::string& name) {
  static const Quantity unknown = {"", "", false, 0, 1, false};
  for (const Quantity& quantity : quantities()) {
    if (name == quantity.name) return quantity;
  }
  return unknown;
}

bool is_detail(const Figure& figure) {
  return (starts_with(figure.name, "peak-") && figure.name != "peak-node") ||
         starts_with(figure.name, "link-time-");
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
