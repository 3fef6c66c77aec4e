#include "probe/oracles/exact.h"

#include <climits>

namespace numport {
namespace oracles {

using namespace call;

namespace {

Wide absolute(Wide value) { return value < 0 ? -value : value; }

int scale_of(const Model& model, const Term& term) {
  const int right = term.is_product() ? model.operands[term.right.operand].scale : 0;
  return kCoefficientScale + model.operands[term.left.operand].scale + right;
}

// An element with a special factor. Complex multiplication may mix the parts or keep them apart, so
// only one part has to show it: for NaN the part in which it was planted, and for an infinity the
// part that grows with it.
void expect_special(const Problem& problem, const Operand& output, bool diagonal, const Sum& sum,
                    Expected (&parts)[2]) {
  parts[0] = parts[1] = Expected::anything();
  if (problem.data() == Data::nan) {
    parts[diagonal && output.mirror == Mirror::hermitian ? 0 : problem.special().part] = Expected::nan();
    return;
  }
  parts[absolute(sum.im) > std::max<Wide>(absolute(sum.re), Special::kPlaceholder / 2) ? 1 : 0] =
      Expected::not_finite();
  // An infinite alpha may meet a partial sum of zero, as it does in reference BLAS.
  const bool one_sign =
      problem.special().operand >= 0 && sum.magnitude - absolute(sum.re) < Special::kPlaceholder / 2;
  if (output.parts == 1 && one_sign && problem.model().solved_matrix < 0) {
    parts[0] = Expected::exactly(sum.re < 0 ? -HUGE_VAL : HUGE_VAL);
  }
}

// Kernels may store a triangle's or a band's zeros and multiply by them, and a solve carries a
// special value on to later elements.
bool may_spread(const Problem& problem) {
  const std::vector<Operand>& operands = problem.model().operands;
  return std::any_of(operands.begin(), operands.end(), [](const Operand& operand) {
    return operand.role == Role::input && (operand.has_implied_zeros() || operand.storage == Storage::band);
  });
}

template <int parts>
void multiply(const Grid left, const Grid right, int64_t depth, const Operand& output, int64_t* out) {
  const bool row_major = output.row_major;
  output.for_each_element([&](int64_t position, int64_t line) {
    const int64_t row = row_major ? line : position;
    const int64_t column = row_major ? position : line;
    const Overlap overlap(left, right, row, column, depth);
    const int64_t* a = left.address(row, overlap.first);
    const int64_t* b = right.address(overlap.first, column);
    int64_t products[2][2] = {};
    for (int64_t l = overlap.first; l < overlap.end; ++l, a += left.column_step, b += right.row_step) {
      for (int i = 0; i < parts; ++i) {
        for (int j = 0; j < parts; ++j) products[i][j] += a[i] * b[j];
      }
    }
    *out++ = products[0][0] - products[1][1] * left.conjugation * right.conjugation;
    if (parts == 2) *out++ = products[0][1] * right.conjugation + products[1][0] * left.conjugation;
  });
}

}  // namespace

Sum inner_product(const Grid& left, const Grid& right, int64_t row, int64_t column, int64_t depth) {
  const Overlap overlap(left, right, row, column, depth);
  Sum sum;
  const int64_t* a = left.address(row, overlap.first);
  const int64_t* b = right.address(overlap.first, column);
  if (left.conjugation == 0) {
    for (int64_t l = overlap.first; l < overlap.end; ++l, a += left.column_step, b += right.row_step) {
      sum.re += static_cast<Wide>(a[0]) * b[0];
      sum.magnitude += static_cast<Wide>(std::abs(a[0])) * std::abs(b[0]);
    }
    return sum;
  }
  for (int64_t l = overlap.first; l < overlap.end; ++l, a += left.column_step, b += right.row_step) {
    const Number x = {a[0], left.conjugation * a[1]};
    const Number y = {b[0], right.conjugation * b[1]};
    sum.re += static_cast<Wide>(x.re) * y.re - static_cast<Wide>(x.im) * y.im;
    sum.im += static_cast<Wide>(x.re) * y.im + static_cast<Wide>(x.im) * y.re;
    sum.magnitude += static_cast<Wide>(magnitude(x)) * magnitude(y);
  }
  return sum;
}

void store_product(const Grid& left, const Grid& right, int64_t depth, const Operand& output, int64_t* out) {
  (output.parts == 2 ? multiply<2> : multiply<1>)(left, right, depth, output, out);
}

int scale_of(const Model& model, const Equation& equation) {
  int scale = INT_MAX;
  for (const Term& term : equation) scale = std::min(scale, scale_of(model, term));
  return scale;
}

const Equation* equation_for(const Model& model, int output) {
  for (const Equation& equation : model.equations) {
    if (equation.output == output) return &equation;
  }
  return nullptr;
}

ExactOracle::ExactOracle(const Problem& problem, int output)
    : problem_(problem), output_(output), equation_(equation_for(problem.model(), output)) {
  if (equation_ == nullptr) return;
  const Model& model = problem.model();
  scale_ = scale_of(model, *equation_);
  Factors* factors = terms_;
  for (const Term& term : *equation_) {
    const int64_t unit = 1LL << (scale_of(model, term) - scale_);
    *factors++ = Factors{problem.grid(term.left), term.is_product() ? problem.grid(term.right) : Grid(),
                         term.is_product() ? model.depth(term) : -1,
                         Number{term.coefficient.re * unit, term.coefficient.im * unit}};
    length_ += model.depth(term);
  }
}

Sum ExactOracle::evaluate(int64_t position, int64_t line) const {
  const bool row_major = problem_.operand(output_).row_major;
  const int64_t row = row_major ? line : position;
  const int64_t column = row_major ? position : line;
  Sum total;
  for (const Factors* term = terms_; term != terms_ + equation_->count; ++term) {
    Sum sum;
    if (term->depth >= 0) {
      sum = inner_product(term->left, term->right, row, column, term->depth);
    } else {
      const Number value = term->left.at(row, column);
      sum.re = value.re;
      sum.im = value.im;
      sum.magnitude = magnitude(value);
    }
    total.re += sum.re * term->weight.re - sum.im * term->weight.im;
    total.im += sum.re * term->weight.im + sum.im * term->weight.re;
    total.magnitude += sum.magnitude * magnitude(term->weight);
  }
  return total;
}

double ExactOracle::tolerance_for(const Sum& sum) const {
  const Model& model = problem_.model();
  const Operand& output = problem_.operand(output_);
  const bool solves = model.solved_matrix >= 0;
  // A dominant diagonal bounds the error of every element by the largest, which is below alpha.
  const int64_t terms = solves ? problem_.operand(model.solved_matrix).length : length_;
  const double size = solves ? scaled(magnitude(equation_->terms[0].coefficient), kCoefficientScale + 1)
                             : scaled(sum.magnitude, scale_);
  if (model.accumulator_digits == 0) {
    return size * problem_.error_bound(output.format.digits, terms * output.parts) * model.spare_bits;
  }
  return size * rounding_bound(model.accumulator_digits, terms) +
         std::fabs(scaled(sum.re, scale_ + 1 - output.format.digits));
}

// Flattened, since gcc returns 128-bit sums through vector registers and stalls on each.
__attribute__((flatten)) void ExactOracle::expect(int64_t position, int64_t line,
                                                  Expected (&parts)[2]) const {
  const Operand& shape = problem_.operand(output_);
  if (equation_ == nullptr) {
    const auto own_rule = problem_.model().expect;
    for (int part = 0; part < shape.parts; ++part)
      parts[part] = own_rule != nullptr ? own_rule(problem_, output_, line * shape.length + position, part)
                                        : Expected::anything();
    return;
  }
  const Sum sum = evaluate(position, line);
  if (problem_.has_special() && sum.magnitude >= Special::kPlaceholder) {
    return expect_special(problem_, shape, position == line, sum, parts);
  }
  const double tolerance = problem_.is_exact() ? 0 : tolerance_for(sum);
  parts[0] = Expected::near(scaled(sum.re, scale_), tolerance);
  parts[1] = Expected::near(scaled(sum.im, scale_), tolerance);
  if (!problem_.has_special() || !may_spread(problem_)) return;
  for (Expected& part : parts) part = part.or_not_finite();
}

}  // namespace oracles
}  // namespace numport
