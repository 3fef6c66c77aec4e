// A product by whichever function of cuBLAS this version and this device have for it.
#pragma once

#include "probe/runtimes/cuda/check.h"

namespace numport {
namespace cuda {

// cuBLAS's numbers.
enum DataType { kFloatData = 0, kDoubleData = 1, kHalfData = 2, kBfloat16Data = 14 };
enum ComputeType { kFloatCompute = 68, kDoubleCompute = 70, kTf32Compute = 77 };

// C = op(A) op(B) + beta C, on matrices with no gaps between their columns.
struct Gemm {
  DataType data;
  ComputeType compute;
  bool transposes_a, transposes_b;
  int64_t m, n, k;
  Handle a, b, c;
  double beta;
  bool gives_floats;  // whatever the type of A and B
};

// Without it there are only cublasSgemm and cublasDgemm.
bool has_gemm_ex(const Trial& trial);
const char* gemm_name(const Trial& trial, DataType data);

// Returns before the device has finished. Throws as Library::call() does.
void start_gemm(const Trial& trial, const Gemm& gemm);

}  // namespace cuda
}  // namespace numport
