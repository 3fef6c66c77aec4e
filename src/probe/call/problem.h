// A model with values in it. Every value is an integer times its operand's power of two, and
// depends only on the seed, the operand and the position, so shrinking a case keeps its data.
// A model with an output oracle has the values that the oracle makes.
#pragma once

#include "probe/call/model.h"
#include "probe/core/scratch_array.h"
#include "probe/oracles/dense_inputs.h"

namespace numport {
namespace call {

// The elements of a view, with the structure filled in.
struct Grid {
  const int64_t* numbers;
  int64_t row_step;
  int64_t column_step;
  int64_t conjugation;  // 1 or -1; 0 for real numbers
  int64_t below;        // all is zero, and is not stored, beyond this many diagonals below the main one
  int64_t above;

  const int64_t* address(int64_t row, int64_t column) const {
    return numbers + row * row_step + column * column_step;
  }
  Number at(int64_t row, int64_t column) const {
    const int64_t* number = address(row, column);
    return Number{number[0], conjugation == 0 ? 0 : conjugation * number[1]};
  }
};

// The indexes [first, end) at which a row of one grid and a column of another may both be nonzero.
struct Overlap {
  Overlap(const Grid& left, const Grid& right, int64_t row, int64_t column, int64_t depth)
      : first(std::max<int64_t>(0, std::max(row - left.below, column - right.above))),
        end(std::min(depth, std::min(row + left.above, column + right.below) + 1)) {}

  int64_t first;
  int64_t end;
};

// The NaN or infinity in a case. The oracle sees kPlaceholder there, and recognises the results that
// depend on it by their size.
struct Special {
  static constexpr int64_t kPlaceholder = 1LL << 32;

  int operand = -1;
  int scalar_slot = -1;
  int64_t position = 0;
  int64_t line = 0;
  int part = 0;
  bool negative = false;
  int64_t second_position = -1;
};

class Problem {
 public:
  // `integer_bits` is the width of the integer operands.
  void prepare(const Routine& routine, const Case& call, int integer_bits = 32);
  // For operands that are too large to have values.
  void prepare_shapes(const Routine& routine, const Case& call);
  // Takes one operand's stride and shift from another case. The values stay as they are.
  void rearrange(int index, const Case& call);

  const Case& call() const { return call_; }
  Data data() const { return call_.data(); }
  const Model& model() const { return model_; }
  const Operand& operand(int index) const { return model_.operands[index]; }
  int operand_count() const { return static_cast<int>(model_.operands.size()); }

  // Whether every order of summation gives the same bits.
  bool is_exact() const { return exact_; }
  bool has_special() const { return special_.operand >= 0 || special_.scalar_slot >= 0; }
  const Special& special() const { return special_; }
  uint64_t special_bits(const Format& format) const;
  uint64_t second_special_bits(const Format& format) const;
  // The error that is allowed in a sum of `terms` products, relative to the sum of their magnitudes.
  double error_bound(int digits, int64_t terms) const;
  // Whether the library gets NaN in place of all of an operand's values.
  bool is_unset(int index) const;
  // Whether an output has increment zero, so that each step sees the one before.
  bool is_sequential() const { return sequential_; }

  // Line after line, with the parts of a complex number side by side. Where the structure implies a zero,
  // there is no value.
  const int64_t* numbers(int index) const { return numbers_[index].data(); }
  // Of a vector.
  Number value(int index, int64_t position) const {
    const int parts = operand(index).parts;
    return Number{numbers(index)[position * parts], parts == 2 ? numbers(index)[position * 2 + 1] : 0};
  }
  Grid grid(View view) const;
  uint64_t key(int index) const;
  // With an output oracle, these take the place of numbers().
  const matrix& dense(int index) const { return dense_.operands[index].before; }
  const oracles::DenseInputs& dense_inputs() const { return dense_; }

 private:
  void set(int index, int64_t position, int64_t line, Number value);
  void place_special();
  void generate(int index);
  void make_diagonal_invertible();
  void fill_structure(int index);
  void make_right_hand_side();
  void run_steps_in_order();

  Case call_ = Case();
  Model model_;
  ScratchArray<int64_t> numbers_[Model::kMostOperands];
  oracles::DenseInputs dense_;
  Special special_;
  bool exact_ = true;
  bool sequential_ = false;
};

}  // namespace call
}  // namespace numport
