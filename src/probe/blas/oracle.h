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

// Of a row and a column, over the indexes [first, end).
Sum inner_product(const Grid& left, const Grid& right, int64_t row, int64_t column, int64_t first,
                  int64_t end);

// The element is named as the output stores it.
Sum evaluate(const Problem& problem, const Equation& equation, int64_t position, int64_t line);

// Null for an output that has none.
const Equation* equation_for(const Model& model, int output);

// Fills an entry for each part of the element.
void expect_element(const Problem& problem, int output, int64_t position, int64_t line, Expected (&parts)[2]);

}  // namespace blas
}  // namespace numport
