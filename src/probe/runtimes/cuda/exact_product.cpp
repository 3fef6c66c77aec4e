#include "probe/runtimes/cuda/exact_product.h"

#include <cmath>

#include "probe/core/bits.h"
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
  heartbeat();
  return product;
}

// Of an integer that both formats hold exactly.
uint16_t narrow_bits(int32_t value, DataType data) {
  const uint32_t bits = bit_cast<uint32_t>(static_cast<float>(value));
  if (data == kBfloat16Data || value == 0) return static_cast<uint16_t>(bits >> 16);
  const uint32_t bias_difference = 127 - 15;
  return static_cast<uint16_t>((bits >> 16 & 0x8000) |
                               (((bits & 0x7FFFFFFF) >> 13) - (bias_difference << 10)));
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

ExactProduct::ExactProduct(const Trial& trial, int64_t order, Factors factors, Random& random)
    : trial_(trial),
      context_(trial.session.context(trial.device)),
      order_(order),
      factors_(factors),
      wide_(factors.data == kDoubleData),
      a_(context_, static_cast<size_t>(order * order) * (wide_                        ? 8
                                                         : factors.data == kFloatData ? 4
                                                                                      : 2)),
      b_(context_, a_.bytes),
      c_(context_, static_cast<size_t>(order * order) * (wide_ ? sizeof(double) : sizeof(float))),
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
  if (factors_.data == kFloatData) memory.upload(std::vector<float>(values.begin(), values.end()).data());
  if (wide_ || factors_.data == kFloatData) return values;
  std::vector<uint16_t> narrow(values.size());
  for (size_t index = 0; index < values.size(); ++index)
    narrow[index] = narrow_bits(values[index], factors_.data);
  memory.upload(narrow.data());
  return values;
}

void ExactProduct::multiply(int times) const {
  for (int time = 0; time < times; ++time)
    start_gemm(trial_, {factors_.data, factors_.compute, false, false, order_, order_, order_, a_.address,
                        b_.address, c_.address, 0, !wide_});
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
