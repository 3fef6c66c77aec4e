// What one call means: its operands, and equations for its outputs. A routine's description builds
// this; data, guards, the oracle and emitted programs all read it.
#pragma once

#include <vector>

#include "probe/call/case.h"
#include "probe/call/operand.h"
#include "probe/oracles/output_oracle.h"

namespace numport {
namespace oracles {
struct Expected;
}  // namespace oracles

namespace call {

class Problem;

struct Routine;

// Of all the calls of a case together.
constexpr int kMostArguments = 32;

struct View {
  int operand;
  bool transposed;
  bool conjugated;

  View transpose() const { return View{operand, !transposed, conjugated}; }
  View conjugate() const { return View{operand, transposed, !conjugated}; }
  View adjoint() const { return transpose().conjugate(); }
};

constexpr View kNoView = {-1, false, false};

// coefficient * left, or coefficient * left * right.
struct Term {
  Number coefficient;
  View left;
  View right;

  bool is_product() const { return right.operand >= 0; }
};

inline Term term(Number coefficient, View left, View right = kNoView) {
  return Term{coefficient, left, right};
}

// The stored elements of `output` are the sum of the terms, taken over values before the call.
struct Equation {
  int output;
  int count;
  Term terms[3];

  const Term* begin() const { return terms; }
  const Term* end() const { return terms + count; }
};

// An element of a vector with a chosen value.
struct FixedElement {
  int operand;
  int64_t position;
  Number value;
};

// The legal values of a size that depends on others.
struct Bound {
  int slot;
  int64_t low;
  int64_t high;
  int64_t usual;
  bool is_referenced;
};

// The inputs that an output oracle can make and judge for a call.
struct InputRange {
  unsigned matrices;  // a bit for each value of kMatrix
  unsigned scaled;    // likewise for kScaled
  int least_scale;
  int most_scale;
};

// As an expected INFO, any value from 0 on: the oracle judges it.
constexpr int64_t kInfoForOracle = INT32_MAX;

class Model {
 public:
  static constexpr int kMostOperands = kMostArguments;

  // Runs the routine's description. Allocates nothing once it has been used.
  void define(const Routine& routine, const Case& call);

  const Routine& routine() const { return *routine_; }
  Operand& operator[](View view) { return operands[view.operand]; }
  int64_t rows(View view) const;
  int64_t columns(View view) const { return rows(view.transpose()); }
  // The length of a term's sums.
  int64_t depth(const Term& term) const { return term.is_product() ? columns(term.left) : 1; }
  bool has_sparse_operand() const;
  bool has_oracle() const { return oracle.judge.run != nullptr; }
  int64_t multiply_adds() const;
  // Roughly the time to prepare, make and judge the call, in multiply-adds.
  int64_t cost() const;

  // For descriptions. Operands are declared in the order of the arguments.
  // This gives the value of a flag or a size that has no slot of its own in Case.
  int64_t value_of(const char* name) const;
  View vector(int64_t length);
  View scalar();
  View matrix(int64_t rows, int64_t columns);
  // Declares A such that op(A) is rows x columns, and returns op(A). `trans` is N, T, C or R.
  View matrix(int64_t trans, int64_t rows, int64_t columns);
  View band(int64_t rows, int64_t columns, int64_t below, int64_t above);
  // The triangle that the case's uplo names; a band has the case's k diagonals beside the main one.
  View triangle(int64_t order, Storage storage, Mirror mirror);
  View result();
  View hidden_copy(View shape);
  View apply(int64_t trans, View view) const;
  void assign(View output, std::initializer_list<Term> terms);
  // x := alpha * inverse(a) * x, or x * inverse(a), from a known solution.
  void solve(View a, View x, Number alpha, bool a_is_left);
  // The least length that the routine's manual allows, in elements.
  void workspace(const char* name, int64_t least_length);
  // The next operand, whatever its storage, with so many diagonals below and above the main one.
  View declare(Storage storage, int64_t rows, int64_t columns, int64_t below, int64_t above);

  std::vector<Operand> operands;
  std::vector<Equation> equations;
  std::vector<FixedElement> fixed_elements;
  // Of a solve: how the right-hand side is made, and the triangular operand.
  Equation right_hand_side = Equation();
  int solved_matrix = -1;
  // For outputs that are no sum of products. The position counts through all lines.
  oracles::Expected (*expect)(const Problem& problem, int operand, int64_t position, int part) = nullptr;
  // For outputs that can only be judged together, such as the factors of a matrix. Not for a batch.
  oracles::OutputOracle oracle = oracles::OutputOracle();
  std::vector<oracle_setting> constants;  // for the oracle, beside the case's own settings
  InputRange inputs = InputRange();
  std::vector<Bound> bounds;
  const char* objection = nullptr;         // why the case's flags make no legal call
  int64_t oracle_work = 0;                 // of the call and its oracle, in the units of cost()
  std::vector<int64_t> workspace_lengths;  // the least, by workspace
  int64_t expected_info = 0;  // from the routine's own call; earlier calls and queries must give 0

  bool may_give_up = false;        // a positive INFO is then only a warning
  bool is_undefined = false;       // the standard does not say what this call does
  bool has_open_accuracy = false;  // nor how closely its results must be rounded
  int accumulator_digits = 0;      // if sums are wider than the output
  int spare_bits = 1;              // what intermediate results may need beyond the final one

 private:
  const Routine* routine_ = nullptr;
  const Case* call_ = nullptr;  // while defining
};

}  // namespace call
}  // namespace numport
