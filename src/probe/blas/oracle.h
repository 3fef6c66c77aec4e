// The right answer, element by element, in 128-bit integers: no rounding, and no other BLAS.
#pragma once

#include "probe/blas/expected.h"
#include "probe/blas/problem.h"

namespace numport {
namespace blas {

// In units of 2^scale_of(equation).
struct Sum {
  Wide re = 0;
  Wide im = 0;
  Wide magnitude = 0;  // of all its products, with |z| taken as |re| + |im|
};

int scale_of(const Model& model, const Equation& equation);

Sum inner_product(const Grid& left, const Grid& right, int64_t row, int64_t column, int64_t depth);
// For exact data, whose sums fit 64 bits. It writes the elements that `output` stores, one after another.
void store_product(const Grid& left, const Grid& right, int64_t depth, const Operand& output, int64_t* out);

// Null for an output that has none.
const Equation* equation_for(const Model& model, int output);

// Of one output. Elements are named as it stores them.
class Oracle {
 public:
  Oracle(const Problem& problem, int output);

  // For an output with an equation.
  Sum evaluate(int64_t position, int64_t line) const;
  // Fills an entry for each part of the element.
  void expect(int64_t position, int64_t line, Expected (&parts)[2]) const;

 private:
  struct Factors {
    Grid left;
    Grid right;
    int64_t depth;  // negative for a term with one factor
    Number weight;  // the coefficient, in the equation's unit
  };

  double tolerance_for(const Sum& sum) const;

  const Problem& problem_;
  const int output_;
  const Equation* const equation_;
  Factors terms_[3] = {};
  int scale_ = 0;
  int64_t length_ = 0;  // of all the sums together
};

}  // namespace blas
}  // namespace numport
