#include "probe/core/checked_call.h"

#include <catch2/catch.hpp>
#include <cfenv>

using namespace numport;

namespace {

double mixed(int64_t a, float b, int64_t c, double d, int64_t e, int64_t f, int64_t g, int64_t h, int64_t i,
             float j, int64_t k, int64_t l) {
  double digits = 0;
  for (const int64_t digit : {a, static_cast<int64_t>(b), c, static_cast<int64_t>(d), e, f, g, h, i,
                              static_cast<int64_t>(j), k, l}) {
    digits = digits * 10 + static_cast<double>(digit);
  }
  return digits;
}

void round_upward() { fesetround(FE_UPWARD); }

}  // namespace

TEST_CASE("arguments arrive in order, in registers and on the stack") {
  for (const Scratch scratch : {Scratch::whatever, Scratch::zeros, Scratch::nans}) {
    CheckedCall call;
    call.begin(reinterpret_cast<void*>(mixed), scratch);
    call.add(1)
        .add_float(2)
        .add(3)
        .add_double(4)
        .add(5)
        .add(6)
        .add(7)
        .add(8)
        .add(9)
        .add_float(1)
        .add(2)
        .add(3)
        .invoke();
    CHECK(call.double_result().real() == 123456789123.0);
    CHECK(call.changed_registers().empty());
    CHECK(call.changed_stack_words().empty());
  }
}

TEST_CASE("a changed rounding mode is seen and undone") {
  CheckedCall call;
  call.begin(reinterpret_cast<void*>(round_upward));
  call.invoke();
  CHECK(call.changed_float_control() != 0);
  CHECK(fegetround() == FE_TONEAREST);
}
