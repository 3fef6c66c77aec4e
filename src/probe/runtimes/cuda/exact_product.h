// A product of large matrices of integers on a device, verified in O(n^2).
#pragma once

#include "probe/core/random.h"
#include "probe/runtimes/cuda/gemm.h"

namespace numport {
namespace cuda {

constexpr int64_t kLargestOrder = 4096;
// Work that takes this long hides the cost of its launch.
constexpr double kLongEnoughSeconds = 0.002;

struct Factors {
  DataType data;
  ComputeType compute;
};

constexpr Factors kDoubleFactors = {kDoubleData, kDoubleCompute};
constexpr Factors kFloatFactors = {kFloatData, kFloatCompute};

class ExactProduct {
 public:
  // The product of narrow factors is in floats.
  ExactProduct(const Trial& trial, int64_t order, Factors factors, Random& random);

  // Returns when it is done.
  void multiply(int times = 1) const;
  // Throws Fault.
  void verify() const;

 private:
  std::vector<int32_t> fill(const DeviceMemory& memory, Random& random) const;

  const Trial& trial_;
  const Context& context_;
  const int64_t order_;
  const Factors factors_;
  const bool wide_;
  const DeviceMemory a_, b_, c_;
  std::vector<uint64_t> weights_;
  std::vector<uint64_t> projection_;  // A B weights, modulo 2^64
};

}  // namespace cuda
}  // namespace numport
