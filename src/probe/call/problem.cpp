#include "probe/call/problem.h"

#include "probe/call/magnitudes.h"
#include "probe/call/routine.h"
#include "probe/core/random.h"
#include "probe/oracles/exact.h"

namespace numport {
namespace call {

using namespace oracles;

namespace {

// From 1 to mask + 1, with either sign. Emitted programs repeat this.
int64_t signed_value(uint64_t hash, uint64_t mask) {
  const auto magnitude = static_cast<int64_t>(hash >> 1 & mask) + 1;
  const int64_t negate = -static_cast<int64_t>(hash & 1);
  return (magnitude ^ negate) - negate;
}

// Nearly all data has three bits and no zeros, and then a value is the last four bits of its hash.
template <int parts>
void generate_usual_line(uint64_t line_key, int64_t first, int64_t end, int64_t* out) {
  static const int64_t values[16] = {1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8};
  for (int64_t position = first; position < end; ++position) {
    const uint64_t hash = scramble(line_key + static_cast<uint64_t>(position));
    out[position * parts] = values[hash & 15];
    if (parts == 2) out[position * 2 + 1] = values[hash >> 24 & 15];
  }
}

template <int parts>
void generate_dense_line(uint64_t line_key, uint64_t mask, int64_t first, int64_t end, int64_t* out) {
  for (int64_t position = first; position < end; ++position) {
    const uint64_t hash = scramble(line_key + static_cast<uint64_t>(position));
    out[position * parts] = signed_value(hash, mask);
    if (parts == 2) out[position * 2 + 1] = signed_value(hash >> 24 | hash << 40, mask);
  }
}

// Several lines are transposed at once, so that the writes share cache lines.
template <int parts>
void mirror(const Operand shape, int64_t* numbers) {
  constexpr int64_t kLines = 8;
  const int64_t conjugation = shape.mirror == Mirror::hermitian ? -1 : 1;
  for (int64_t start = 0; start < shape.lines; start += kLines) {
    const int64_t stop = std::min(shape.lines, start + kLines);
    for (int64_t position = shape.first(start), end = shape.end(stop - 1); position < end; ++position) {
      const int64_t last = std::min(stop - 1, position + shape.before);
      for (int64_t line = std::max(start, position - shape.after); line <= last; ++line) {
        const int64_t* stored = numbers + (line * shape.length + position) * parts;
        int64_t* mirrored = numbers + (position * shape.length + line) * parts;
        mirrored[0] = stored[0];
        if (parts == 2) mirrored[1] = conjugation * stored[1];
      }
    }
  }
}

}  // namespace

void Problem::prepare(const Routine& routine, const Case& call, int integer_bits) {
  call_ = call;
  special_ = Special();
  special_.negative = call[kSeed] % 2 == 0;
  if (call.has_special_data() && routine.arguments[call[kTarget]].type == Argument::scalar) {
    special_.scalar_slot = routine.arguments[call[kTarget]].slot;
    call_.set_scalar(special_.scalar_slot,
                     Number{special_.negative ? -Special::kPlaceholder : +Special::kPlaceholder, 0});
  }
  model_.define(routine, call_);
  sequential_ = false;
  for (Operand& shape : model_.operands) {
    if (shape.is_integer) shape.format = integer_bits == 64 ? kDouble : kSingle;
  }
  if (model_.has_oracle()) return dense_.make(model_, call_);
  exact_ = call.has_special_data() || choose_magnitudes(model_, call_);

  for (int index = 0; index < operand_count(); ++index) {
    generate(index);
    sequential_ |= operand(index).is_output() && operand(index).stride == 0 && operand(index).length > 1;
  }
  for (const FixedElement& element : model_.fixed_elements)
    set(element.operand, element.position, 0, element.value);
  if (model_.solved_matrix >= 0) make_diagonal_invertible();
  const bool special_operand = call.has_special_data() && special_.scalar_slot < 0;
  if (special_operand && model_.solved_matrix < 0) place_special();
  for (int index = 0; index < operand_count(); ++index) fill_structure(index);
  if (model_.solved_matrix >= 0) {
    make_right_hand_side();
    if (special_operand) place_special();
  }
  if (sequential_) run_steps_in_order();
}

void Problem::prepare_shapes(const Routine& routine, const Case& call) {
  call_ = call;
  special_ = Special();
  model_.define(routine, call_);
}

void Problem::rearrange(int index, const Case& call) {
  model_.operands[index].stride += call[kStride + index] - call_[kStride + index];
  call_[kStride + index] = call[kStride + index];
  call_[kShift] = call[kShift];
}

uint64_t Problem::key(int index) const { return scramble(static_cast<uint64_t>(call_[kSeed] * 8 + index)); }

void Problem::generate(int index) {
  const Operand& shape = operand(index);
  int64_t* const numbers =
      numbers_[index].reserve(static_cast<size_t>(shape.lines * shape.length * shape.parts));

  const uint64_t mask = (1ULL << shape.bits) - 1;
  const auto zeros = static_cast<Zeros>(call_[kZeros]);
  const uint64_t zero_below = zeros == Zeros::some ? 3ULL << 61 : 0;
  const uint64_t step = shape.stride == 0 ? 0 : 1;
  const uint64_t operand_key = key(index);
  const int parts = shape.parts;
  const bool dense = zeros == Zeros::none && step == 1;
  for (int64_t line = 0; line < shape.lines; ++line) {
    const uint64_t line_key = operand_key + (static_cast<uint64_t>(line) << 32);
    int64_t* out = numbers + line * shape.length * parts;
    if (dense && mask == 7) {
      (parts == 2 ? generate_usual_line<2> : generate_usual_line<1>)(line_key, shape.first(line),
                                                                     shape.end(line), out);
      continue;
    }
    if (dense) {
      (parts == 2 ? generate_dense_line<2> : generate_dense_line<1>)(line_key, mask, shape.first(line),
                                                                     shape.end(line), out);
      continue;
    }
    for (int64_t position = shape.first(line), end = shape.end(line); position < end; ++position) {
      const uint64_t hash = scramble(line_key + static_cast<uint64_t>(position) * step);
      const int64_t keep = -static_cast<int64_t>(hash >= zero_below);
      out[position * parts] = keep & signed_value(hash, mask);
      if (parts == 2) out[position * 2 + 1] = keep & signed_value(hash >> 24 | hash << 40, mask);
      if (parts == 1 || zeros <= Zeros::some) continue;
      const bool is_real = zeros == Zeros::either_part ? hash >> 63 != 0 : zeros == Zeros::imaginary_parts;
      out[position * 2 + (is_real ? 1 : 0)] = 0;
    }
  }
}

void Problem::set(int index, int64_t position, int64_t line, Number value) {
  const Operand& shape = operand(index);
  int64_t* number = &numbers_[index][(line * shape.length + position) * shape.parts];
  number[0] = value.re;
  if (shape.parts == 2) number[1] = value.im;
}

// Exact data needs a diagonal whose inverse is dyadic, and rounded data one that dominates its row.
void Problem::make_diagonal_invertible() {
  static const Number dyadic[] = {{1, 0}, {-1, 0}, {2, 0}, {-2, 0}, {0, 1}, {0, -2}, {1, 1}, {-1, 1}};
  const Operand& a = operand(model_.solved_matrix);
  for (int64_t i = 0; i < a.length; ++i) {
    const uint64_t hash = scramble(~key(model_.solved_matrix) + static_cast<uint64_t>(i));
    Number value = dyadic[hash % (a.parts == 2 ? 8 : 4)];
    if (data() == Data::real) {
      const uint64_t half = 1ULL << (-a.scale - 1);
      value = Number{signed_value(hash | half << 1, 2 * half - 1), signed_value(scramble(hash), half - 1)};
    }
    set(model_.solved_matrix, i, i, value);
  }
}

void Problem::place_special() {
  special_.operand = model_.routine().arguments[call_[kTarget]].operand_index;
  const Operand& shape = operand(special_.operand);
  special_.line = index_at(call_[kSpotLine], std::min(shape.lines, shape.length + shape.before));
  const int64_t first = shape.first(special_.line);
  special_.position = first + index_at(call_[kSpot], shape.end(special_.line) - first);
  const bool diagonal = special_.position == special_.line;
  special_.part =
      shape.parts == 2 && !(diagonal && shape.mirror == Mirror::hermitian) && call_[kPart] != 0 ? 1 : 0;
  if (diagonal && shape.unit_diagonal) {
    special_.operand = -1;
    return;
  }
  // In a solve the placeholder goes into the known solution, from which the oracle computes the output.
  const int index = model_.solved_matrix >= 0 ? operand_count() - 1 : special_.operand;
  const auto place = [&](int64_t position, bool negative) {
    numbers_[index][(special_.line * shape.length + position) * shape.parts + special_.part] =
        negative ? -Special::kPlaceholder : +Special::kPlaceholder;
  };
  place(special_.position, special_.negative);
  const auto second = static_cast<Second>(call_[kSecond]);
  if (second == Second::none || shape.length < 2) return;
  const int64_t gap = 1 + static_cast<int64_t>(key(index) % static_cast<uint64_t>(shape.length - 1));
  special_.second_position = (special_.position + gap) % shape.length;
  place(special_.second_position, special_.negative != (second == Second::opposite));
}

void Problem::fill_structure(int index) {
  const Operand& shape = operand(index);
  if (!shape.unit_diagonal && shape.mirror == Mirror::none) return;
  int64_t* const numbers = numbers_[index].data();
  for (int64_t line = 0; line < shape.lines; ++line) {
    if (shape.unit_diagonal) set(index, line, line, Number{1LL << -shape.scale, 0});
    if (shape.mirror == Mirror::hermitian && shape.parts == 2)
      numbers[(line * shape.length + line) * 2 + 1] = 0;
  }
  // An equation reads only what its output stores.
  if (shape.mirror != Mirror::none && !shape.is_output())
    (shape.parts == 2 ? mirror<2> : mirror<1>)(shape, numbers);
}

void Problem::make_right_hand_side() {
  const Equation& equation = model_.right_hand_side;
  const Operand& b = operand(equation.output);
  const int shift = b.scale - scale_of(model_, equation) + kCoefficientScale;
  const Term& product = equation.terms[0];
  const Grid left = grid(product.left);
  const Grid right = grid(product.right);
  const int64_t depth = model_.depth(product);
  if (exact_ && shift == 0) return store_product(left, right, depth, b, numbers_[equation.output].data());
  b.for_each_element([&](int64_t position, int64_t line) {
    const Sum sum =
        inner_product(left, right, b.row_major ? line : position, b.row_major ? position : line, depth);
    set(equation.output, position, line,
        Number{static_cast<int64_t>(sum.re >> shift), static_cast<int64_t>(sum.im >> shift)});
  });
}

// Replaces each equation with its outcome, found one element after another. The coefficients are
// whole numbers here, so the values stay integers.
void Problem::run_steps_in_order() {
  const int count = static_cast<int>(model_.equations.size());
  const int first_outcome = operand_count();
  std::vector<int64_t> initial[2];
  const Operand& shape = operand(model_.equations[0].output);
  const int64_t length = shape.length;
  const int64_t size = length * shape.parts;
  for (int e = 0; e < count; ++e)
    initial[e].assign(numbers(model_.equations[e].output), numbers(model_.equations[e].output) + size);
  for (int64_t i = 0; i < length; ++i) {
    Sum sums[2];
    for (int e = 0; e < count; ++e) sums[e] = ExactOracle(*this, model_.equations[e].output).evaluate(i, 0);
    for (int e = 0; e < count; ++e) {
      const int output = model_.equations[e].output;
      const Number value = {static_cast<int64_t>(sums[e].re / kOne.re),
                            static_cast<int64_t>(sums[e].im / kOne.re)};
      for (int64_t alias = 0; alias < length; ++alias) {
        if (alias == i || operand(output).stride == 0) set(output, alias, 0, value);
      }
    }
  }
  for (int e = 0; e < count; ++e) {
    const int output = model_.equations[e].output;
    std::copy_n(numbers(output), size, numbers_[first_outcome + e].reserve(static_cast<size_t>(size)));
    std::copy(initial[e].begin(), initial[e].end(), numbers_[output].data());
    model_.equations[e] = Equation{output, 1, {term(kOne, model_.hidden_copy(View{output, false, false}))}};
  }
}

uint64_t Problem::special_bits(const Format& format) const {
  return data() == Data::nan ? format.nan() : format.infinity() | (special_.negative ? format.sign_bit() : 0);
}

uint64_t Problem::second_special_bits(const Format& format) const {
  const auto second = static_cast<Second>(call_[kSecond]);
  return second == Second::infinity
             ? format.infinity()
             : special_bits(format) ^ (second == Second::opposite ? format.sign_bit() : 0);
}

double Problem::error_bound(int digits, int64_t terms) const {
  return call_[kLongSum] != 0 ? random_rounding_bound(digits, terms) : rounding_bound(digits, terms);
}

bool Problem::is_unset(int index) const {
  if (data() != Data::alpha_zero && !(data() == Data::beta_zero && operand(index).is_output())) return false;
  for (const Equation& equation : model_.equations) {
    for (const Term& term : equation) {
      if (!term.coefficient.is_zero() && (term.left.operand == index || term.right.operand == index))
        return false;
    }
  }
  return true;
}

Grid Problem::grid(View view) const {
  const Operand& shape = operand(view.operand);
  const bool by_rows = shape.row_major != view.transposed;
  const int64_t line_step = shape.length * shape.parts;
  const int64_t conjugation = view.conjugated ? -1 : 1;
  const int64_t widest = std::max(shape.before, shape.after);
  const int64_t before = shape.mirror == Mirror::none ? shape.before : widest;
  const int64_t after = shape.mirror == Mirror::none ? shape.after : widest;
  return Grid{numbers(view.operand),
              by_rows ? line_step : shape.parts,
              by_rows ? shape.parts : line_step,
              shape.parts == 1 ? 0 : conjugation,
              by_rows ? before : after,
              by_rows ? after : before};
}

}  // namespace call
}  // namespace numport
