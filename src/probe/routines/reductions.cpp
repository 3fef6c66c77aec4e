// Norms, sums and searches.
#include <cmath>

#include "probe/call/problem.h"
#include "probe/oracles/expected.h"
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace oracles;
using namespace call;

namespace {

View declare_reduction(Model& model, int64_t length) {
  const View x = model.vector(length);
  model[model.result()].parts = 1;
  return x;
}

bool special_sum(const Problem& problem, Expected& expected) {
  expected = problem.data() == Data::nan ? Expected::nan() : Expected::exactly(INFINITY);
  return problem.has_special();
}

Expected expect_asum(const Problem& problem, int, int64_t, int) {
  Expected special;
  if (special_sum(problem, special)) return special;
  const Operand& x = problem.operand(0);
  Wide total = 0;
  for (int64_t i = 0; i < x.length; ++i) total += magnitude(problem.value(0, i));
  const double value = scaled(total, x.scale);
  const bool exact = total < static_cast<Wide>(1) << x.format.digits;
  return Expected::near(value, exact ? 0 : value * problem.error_bound(x.format.digits, x.length * x.parts));
}

void asum(Model& model, const Case& call) {
  declare_reduction(model, call.n());
  model.expect = expect_asum;
}

// The parts of complex numbers are added too.
Expected expect_sum(const Problem& problem, int, int64_t, int) {
  if (problem.has_special()) return problem.data() == Data::nan ? Expected::nan() : Expected::not_finite();
  const Operand& x = problem.operand(0);
  Wide total = 0;
  Wide size = 0;
  for (int64_t i = 0; i < x.length; ++i) {
    total += problem.value(0, i).re + problem.value(0, i).im;
    size += magnitude(problem.value(0, i));
  }
  const double bound =
      size >> x.format.digits == 0 ? 0 : problem.error_bound(x.format.digits, x.length * x.parts);
  return Expected::near(scaled(total, x.scale), scaled(size, x.scale) * bound);
}

void sum(Model& model, const Case& call) {
  declare_reduction(model, call.n());
  model.expect = expect_sum;
}

void cabs1(Model& model, const Case&) {
  declare_reduction(model, 1);
  model.expect = expect_asum;
}

Expected expect_nrm2(const Problem& problem, int, int64_t, int) {
  Expected special;
  if (special_sum(problem, special)) return special;
  const Operand& x = problem.operand(0);
  Wide total = 0;
  for (int64_t i = 0; i < x.length; ++i) {
    const Number value = problem.value(0, i);
    total += static_cast<Wide>(value.re) * value.re + static_cast<Wide>(value.im) * value.im;
  }
  const double norm = std::ldexp(std::sqrt(static_cast<double>(total)), x.scale);
  const double grid = std::ldexp(1, x.format.min_exponent);
  return Expected::near(norm, norm * problem.error_bound(x.format.digits, x.length * x.parts) + 2 * grid);
}

// One element of a long vector moves the norm by less than rounding may. So any spot but 0 gets a peak
// that weighs about as much as all the others.
void nrm2(Model& model, const Case& call) {
  const View x = declare_reduction(model, call.n());
  model.expect = expect_nrm2;
  // Before reference BLAS 3.10 the norm was then 0.
  model.is_undefined = call[kStride] < 0;
  if (call[kSpot] == 0 || call.data() != Data::plain || call.n() == 0 || model[x].stride == 0) return;
  const int64_t peak = 4LL << bits_to_count(static_cast<uint64_t>(call.n())) / 2;
  model.fixed_elements.push_back(
      FixedElement{x.operand, index_at(call[kSpot], call.n()), Number{peak, -peak}});
}

// The first of equals wins. Fortran counts from 1, CBLAS from 0, and both give 0 for no elements.
template <int sign>
Expected expect_index(const Problem& problem, int, int64_t, int) {
  const int64_t length = problem.operand(0).length;
  int64_t best = 0;
  for (int64_t i = 1; i < length; ++i) {
    if (sign * magnitude(problem.value(0, i)) > sign * magnitude(problem.value(0, best))) best = i;
  }
  return Expected::exactly(
      static_cast<double>(length == 0 || problem.model().routine().cblas ? best : best + 1));
}

// Random data would put the winner near the start, so it is placed, and so is a runner-up: its equal,
// or with mantissa data one that differs in the last place.
template <int sign>
void search(Model& model, const Case& call) {
  const View x = declare_reduction(model, call.n());
  model.operands.back().format = kDouble;
  model.expect = expect_index<sign>;
  if (call.n() == 0 || model[x].stride == 0) return;
  const bool close = call.data() == Data::mantissa;
  const int64_t peak = sign < 0 ? 0 : close ? 1LL << (model[x].format.digits - 2) : 64;
  const int64_t imaginary = model[x].parts == 2 ? peak / 2 : 0;
  model.fixed_elements.push_back(
      FixedElement{x.operand, index_at(call[kSpotLine], call.n()), Number{peak - imaginary, -imaginary}});
  model.fixed_elements.push_back(
      FixedElement{x.operand, index_at(call[kSpot], call.n()), Number{close ? -peak - 1 : -peak, 0}});
}

template <int sign>
Expected expect_extreme(const Problem& problem, int, int64_t, int) {
  Expected special;
  if (special_sum(problem, special)) return special;
  const Operand& x = problem.operand(0);
  int64_t best = x.length == 0 ? 0 : magnitude(problem.value(0, 0));
  for (int64_t i = 1; i < x.length; ++i)
    best = sign * std::max(sign * best, sign * magnitude(problem.value(0, i)));
  const double value = scaled(best, x.scale);
  // Only adding the parts of a complex number can round.
  return Expected::near(value,
                        best < 1LL << x.format.digits ? 0 : value * rounding_bound(x.format.digits, 1));
}

template <int sign>
void extreme(Model& model, const Case& call) {
  search<sign>(model, call);
  model.operands.back().format = model.routine().format;
  model.expect = expect_extreme<sign>;
}

template <int sign>
Expected expect_signed(const Problem& problem, int, int64_t, int) {
  const Operand& x = problem.operand(0);
  const Routine& routine = problem.model().routine();
  if (x.length == 0) return Expected::exactly(0);
  int64_t best = 0;
  for (int64_t i = 1; i < x.length; ++i) {
    if (sign * problem.value(0, i).re > sign * problem.value(0, best).re) best = i;
  }
  if (!routine.is(kReturnsIndex)) return Expected::exactly(scaled(problem.value(0, best).re, x.scale));
  return Expected::exactly(static_cast<double>(routine.cblas ? best : best + 1));
}

// Compares the numbers themselves, and not their magnitudes.
template <int sign>
void signed_search(Model& model, const Case& call) {
  search<1>(model, call);
  for (FixedElement& element : model.fixed_elements) element.value.re = sign * std::abs(element.value.re);
  if (!model.routine().is(kReturnsIndex)) model.operands.back().format = model.routine().format;
  model.expect = expect_signed<sign>;
}

}  // namespace

std::vector<Family> reduction_families() {
  const unsigned searching = kLevel1 | kForwardOnly | kReturnsIndex | kUsesSpots | kNoNan;
  const unsigned for_value = (searching & ~kReturnsIndex) | kExtension;
  const unsigned own = kExtension | kOpenBlasOnly | kZerosCount | kNoInfinity;
  return {
      {"snrm2 dnrm2 scnrm2 dznrm2", "n x incx", kLevel1 | kNewlyBackward | kUsesSpots, nrm2},
      {"sasum dasum scasum dzasum", "n x incx", kLevel1 | kForwardOnly, asum},
      {"isamax idamax icamax izamax", "n x incx", searching, search<1>},
      {"isamin idamin icamin izamin", "n x incx", searching | kExtension | kZerosCount, search<-1>},
      {"samax damax scamax dzamax", "n x incx", for_value, extreme<1>},
      {"samin damin scamin dzamin", "n x incx", for_value | own, extreme<-1>},
      {"ismax idmax", "n x incx", searching | own, signed_search<1>},
      {"ismin idmin", "n x incx", searching | own, signed_search<-1>},
      {"smax dmax", "n x incx", for_value | own | kFortranOnly, signed_search<1>},
      {"smin dmin", "n x incx", for_value | own | kFortranOnly, signed_search<-1>},
      {"ssum dsum scsum dzsum", "n x incx", kLevel1 | kForwardOnly | kExtension | kOpenBlasOnly, sum},
      {"- - scabs1 dcabs1", "z", kLevel1 | kFortranOnly | kOptional, cabs1},
  };
}

}  // namespace routines
}  // namespace numport
