#include "probe/blas/oracle.h"

#include <climits>

namespace numport {
namespace blas {
namespace {

Wide absolute(Wide value) { return value < 0 ? -value : value; }

int64_t magnitude(Number value) { return std::abs(value.re) + std::abs(value.im); }

int scale_of(const Model& model, const Term& term) {
  const int right = term.is_product() ? model.operands[term.right.operand].scale : 0;
  return kCoefficientScale + model.operands[term.left.operand].scale + right;
}

double tolerance_for(const Problem& problem, const Equation& equation, const Sum& sum, int scale) {
  const Model& model = problem.model();
  const Operand& output = problem.operand(equation.output);
  int64_t terms = 0;
  for (const Term& term : equation) terms += model.depth(term);
  double size = scaled(sum.magnitude, scale);
  if (model.solved_matrix >= 0) {
    // A dominant diagonal bounds the error of every element by the largest, which is below alpha.
    terms = problem.operand(model.solved_matrix).length;
    size = scaled(magnitude(equation.terms[0].coefficient), kCoefficientScale + 1);
  }
  if (model.accumulator_digits == 0) {
    return size * rounding_bound(output.format.digits, terms * output.parts) * model.spare_bits;
  }
  return size * rounding_bound(model.accumulator_digits, terms) +
         std::fabs(scaled(sum.re, scale + 1 - output.format.digits));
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
  parts[absolute(sum.im) > std::max<Wide>(absolute(sum.re), Special::kStandIn / 2) ? 1 : 0] =
      Expected::not_finite();
  // An infinite alpha may meet a partial sum of zero, as it does in reference BLAS.
  const bool one_sign =
      problem.special().operand >= 0 && sum.magnitude - absolute(sum.re) < Special::kStandIn / 2;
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

}  // namespace

Sum inner_product(const Grid& left, const Grid& right, int64_t row, int64_t column, int64_t first,
                  int64_t end) {
  Sum sum;
  for (int64_t l = first; l < end; ++l) {
    const Number a = left.at(row, l);
    const Number b = right.at(l, column);
    sum.re += static_cast<Wide>(a.re) * b.re;
    sum.magnitude += static_cast<Wide>(magnitude(a)) * magnitude(b);
    if (left.conjugation == 0) continue;
    sum.re -= static_cast<Wide>(a.im) * b.im;
    sum.im += static_cast<Wide>(a.re) * b.im + static_cast<Wide>(a.im) * b.re;
  }
  return sum;
}

int scale_of(const Model& model, const Equation& equation) {
  int scale = INT_MAX;
  for (const Term& term : equation) scale = std::min(scale, scale_of(model, term));
  return scale;
}

Sum evaluate(const Problem& problem, const Equation& equation, int64_t position, int64_t line) {
  const Model& model = problem.model();
  const bool row_major = problem.operand(equation.output).row_major;
  const int64_t row = row_major ? line : position;
  const int64_t column = row_major ? position : line;
  const int scale = scale_of(model, equation);
  Sum total;
  for (const Term& term : equation) {
    const Grid left = problem.grid(term.left);
    Sum sum;
    if (term.is_product()) {
      sum = inner_product(left, problem.grid(term.right), row, column, 0, model.depth(term));
    } else {
      const Number value = left.at(row, column);
      sum.re = value.re;
      sum.im = value.im;
      sum.magnitude = magnitude(value);
    }
    const Wide unit = static_cast<Wide>(1) << (scale_of(model, term) - scale);
    total.re += (sum.re * term.coefficient.re - sum.im * term.coefficient.im) * unit;
    total.im += (sum.re * term.coefficient.im + sum.im * term.coefficient.re) * unit;
    total.magnitude += sum.magnitude * magnitude(term.coefficient) * unit;
  }
  return total;
}

const Equation* equation_for(const Model& model, int output) {
  for (const Equation& equation : model.equations) {
    if (equation.output == output) return &equation;
  }
  return nullptr;
}

void expect_element(const Problem& problem, int output, int64_t position, int64_t line,
                    Expected (&parts)[2]) {
  const Operand& shape = problem.operand(output);
  const Equation* equation = equation_for(problem.model(), output);
  if (equation == nullptr) {
    for (int part = 0; part < shape.parts; ++part)
      parts[part] = problem.model().expect(problem, output, position, part);
    return;
  }
  const Sum sum = evaluate(problem, *equation, position, line);
  if (problem.has_special() && sum.magnitude >= Special::kStandIn) {
    return expect_special(problem, shape, position == line, sum, parts);
  }
  const int scale = scale_of(problem.model(), *equation);
  const double tolerance = problem.is_exact() ? 0 : tolerance_for(problem, *equation, sum, scale);
  parts[0] = Expected::near(scaled(sum.re, scale), tolerance);
  parts[1] = Expected::near(scaled(sum.im, scale), tolerance);
  if (!problem.has_special() || !may_spread(problem)) return;
  for (Expected& part : parts) part = part.or_not_finite();
}

}  // namespace blas
}  // namespace numport
