// Level 1 routines that are linear in their vectors.
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace call;

namespace {

void swap(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  model.assign(x, {term(kOne, y)});
  model.assign(y, {term(kOne, x)});
}

void scal(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  model.assign(x, {term(call.alpha(), x)});
}

void add_vectors(Model& model, const Case& call, Number alpha, Number beta) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  model.assign(y, {term(alpha, x), term(beta, y)});
}

void copy(Model& model, const Case& call) { add_vectors(model, call, kOne, kZero); }

void axpy(Model& model, const Case& call) { add_vectors(model, call, call.alpha(), kOne); }

void axpby(Model& model, const Case& call) { add_vectors(model, call, call.alpha(), call.beta()); }

void axpyc(Model& model, const Case& call) {
  axpy(model, call);
  model.equations[0].terms[0].left.conjugated = true;
}

// Small integers convert without rounding.
template <int operand>
void convert(Model& model, const Case& call) {
  copy(model, call);
  model.operands[operand].format = kBfloat16;
}

template <char trans>
void dot(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  model.assign(model.result(), {term(kOne, model.apply(trans, x), y)});
}

void dsdot(Model& model, const Case& call) {
  dot<'T'>(model, call);
  model.operands.back().format = kDouble;
}

void sdsdot(Model& model, const Case& call) {
  const View sb = model.scalar();
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  model.assign(model.result(), {term(kOne, x.transpose(), y), term(kOne, sb)});
  model.accumulator_digits = kDouble.digits;
}

}  // namespace

std::vector<Family> vector_families() {
  const char* const pair = "n x incx y incy";
  const unsigned own = kLevel1 | kExtension | kOpenBlasOnly;
  return {
      {"saxpy daxpy caxpy zaxpy", "n alpha x incx y incy", kLevel1 | kZeroAlphaSkips | kMostUsed, axpy},
      {"sdot ddot cdotu zdotu", pair, kLevel1 | kMostUsed, dot<'T'>},
      {"- - cdotc zdotc", pair, kLevel1, dot<'C'>},
      {"dsdot", pair, kLevel1, dsdot},
      {"sdsdot", "n sb:value x incx y incy", kLevel1, sdsdot},
      {"sscal dscal cscal zscal", "n alpha x incx", kLevel1 | kForwardOnly, scal},
      {"- - csscal zdscal", "n alpha:real x incx", kLevel1 | kForwardOnly, scal},
      {"scopy dcopy ccopy zcopy", pair, kLevel1, copy},
      {"sswap dswap cswap zswap", pair, kLevel1, swap},
      {"saxpby daxpby caxpby zaxpby", "n alpha x incx beta y incy", kLevel1 | kExtension, axpby},
      {"- - caxpyc zaxpyc", "n alpha x incx y incy", own | kZeroAlphaSkips, axpyc},
      {"sbdot", pair, own | kNoSubnormals, with_bfloat16_factors<dot<'T'>>},
      {"bscal", "n alpha x incx", own | kForwardOnly | kAllBfloat16 | kNoScaling, scal},
      {"sbf16tos dbf16tod", pair, own | kNoScaling, convert<0>},
      {"sbstobf16 sbdtobf16", pair, own | kNoScaling, convert<1>},
  };
}

}  // namespace routines
}  // namespace numport
