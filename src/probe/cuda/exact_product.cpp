#include "probe/cuda/exact_product.h"

#include <cmath>
#include <map>

#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

using Residues = std::vector<uint64_t>;

template <typename T>
Residues times(const std::vector<T>& matrix, const Residues& vector) {
  const size_t order = vector.size();
  Residues product(order);
  for (size_t column = 0; column < order; ++column) {
    for (size_t row = 0; row < order; ++row)
      product[row] +=
          static_cast<uint64_t>(static_cast<int64_t>(matrix[row + column * order])) * vector[column];
  }
  beat();
  return product;
}

template <typename T>
Residues project(const DeviceMemory& memory, const Residues& weights) {
  std::vector<T> matrix(memory.bytes / sizeof(T));
  memory.download(matrix.data());
  for (size_t index = 0; index < matrix.size(); ++index) {
    const T value = matrix[index];
    if (std::fabs(value) < 1e16 && value == static_cast<T>(static_cast<int64_t>(value))) continue;
    throw Fault(Kind::wrong_result, 0,
                printed("C(%zu,%zu) is %.17g, in a product of integers", index % weights.size() + 1,
                        index / weights.size() + 1, static_cast<double>(value)));
  }
  return times(matrix, weights);
}

}  // namespace

Handle cublas_handle(const Library& cublas, int device) {
  static std::map<int, Handle> handles;
  const Starting starting;
  if (handles.count(device) == 0) handles[device] = cublas.make("cublasCreate_v2", {});
  return handles[device];
}

std::string obstacle_to_cublas(const Trial& trial) {
  const Starting starting;
  int major = 0;
  trial.session.used = true;
  trial.session.library("cublas").try_call("cublasGetProperty", {0, &major});
  return major < 11 ? "cuBLAS is older than 11" : "";
}

ExactProduct::ExactProduct(const Trial& trial, int64_t order, bool wide, Random& random)
    : cublas_(trial.session.library("cublas")),
      context_(trial.session.context(trial.device)),
      handle_(cublas_handle(cublas_, trial.device)),
      order_(order),
      wide_(wide),
      a_(context_, static_cast<size_t>(order * order) * (wide ? sizeof(double) : sizeof(float))),
      b_(context_, a_.bytes),
      c_(context_, a_.bytes),
      weights_(order) {
  for (uint64_t& weight : weights_) weight = random.next() | 1;
  const Residues half_way = times(fill(b_, random), weights_);
  projection_ = times(fill(a_, random), half_way);
}

// The sum of 4,096 products just fits the mantissa.
std::vector<int32_t> ExactProduct::fill(const DeviceMemory& memory, Random& random) const {
  const int width = wide_ ? 21 : 7;
  std::vector<int32_t> values(order_ * order_);
  uint64_t bits = 0;
  for (size_t index = 0; index < values.size(); ++index, bits >>= width) {
    if (index % 3 == 0) bits = random.next();
    values[index] = static_cast<int32_t>(bits & ((1U << width) - 1)) - (1 << (width - 1));
  }
  if (wide_) memory.upload(std::vector<double>(values.begin(), values.end()).data());
  if (!wide_) memory.upload(std::vector<float>(values.begin(), values.end()).data());
  return values;
}

void ExactProduct::multiply() const {
  const double doubles[] = {1, 0};
  const float floats[] = {1, 0};
  const int data_type = wide_ ? 1 : 0;
  const int compute_type = wide_ ? 70 : 68;
  const int default_algorithm = -1;
  const Starting starting;  // it loads each kernel when it is first used
  cublas_.call("cublasGemmEx", {handle_, 0, 0, order_, order_, order_, wide_ ? Word(doubles) : Word(floats),
                                a_.address, data_type, order_, b_.address, data_type, order_,
                                wide_ ? Word(doubles + 1) : Word(floats + 1), c_.address, data_type, order_,
                                compute_type, default_algorithm});
  context_.synchronise();
}

void ExactProduct::verify() const {
  const Residues got = wide_ ? project<double>(c_, weights_) : project<float>(c_, weights_);
  for (size_t row = 0; row < got.size(); ++row) {
    if (got[row] != projection_[row])
      throw Fault(Kind::wrong_result, 0,
                  printed("row %zu of an exact product of order %zu is wrong", row + 1, got.size()));
  }
}

}  // namespace cuda
}  // namespace numport
