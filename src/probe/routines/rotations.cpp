// Plane rotations: making them and applying them.
#include <cmath>
#include <complex>

#include "probe/call/problem.h"
#include "probe/core/random.h"
#include "probe/oracles/expected.h"
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace oracles;
using namespace call;

namespace {

void transform(Model& model, View x, View y, Number h11, Number h21, Number h12, Number h22) {
  model.assign(x, {term(h11, x), term(h12, y)});
  model.assign(y, {term(h21, x), term(h22, y)});
}

// The routine is linear in c and s, so they need not be a cosine and a sine.
void rot(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  transform(model, x, y, call.alpha(), call.beta().negative(), call.beta(), call.alpha());
}

void rotm(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  const View param = model.vector(5);
  model[param].fixed = true;
  const int64_t flag = call[kForm] - 2;
  model.fixed_elements.push_back(FixedElement{param.operand, 0, Number{flag, 0}});
  Random random(static_cast<uint64_t>(call[kSeed]));
  Number h[4];
  for (int i = 0; i < 4; ++i) {
    // With an increment of zero the rotation compounds, and only units keep it exact.
    const int64_t entry =
        random.pick<int64_t>({-3, -2, 2, 3}) / (call[kStride] * call[kStride + 1] == 0 ? 2 : 1);
    model.fixed_elements.push_back(FixedElement{param.operand, i + 1, Number{entry, 0}});
    h[i] = Number{entry * kOne.re, 0};
  }
  if (flag == -2) transform(model, x, y, kOne, kZero, kZero, kOne);
  if (flag == -1) transform(model, x, y, h[0], h[1], h[2], h[3]);
  if (flag == 0) transform(model, x, y, kOne, h[1], h[2], kOne);
  if (flag == 1) transform(model, x, y, h[0], kOne.negative(), kOne, h[3]);
}

double tolerance_for(const Problem& problem, double size) {
  const Format& format = problem.operand(0).format;
  return std::fabs(size) * rounding_bound(format.digits, 0) + std::ldexp(4, format.min_exponent);
}

enum RotgOperand { rotg_a, rotg_b, rotg_c, rotg_s };

Expected expect_real_rotg(const Problem& problem, int operand, int64_t, int) {
  const auto a = static_cast<double>(problem.value(rotg_a, 0).re);
  const auto b = static_cast<double>(problem.value(rotg_b, 0).re);
  const bool a_leads = std::fabs(a) > std::fabs(b);
  const double r = std::copysign(std::hypot(a, b), a_leads ? a : b);
  const double c = r == 0 ? 1 : a / r;
  const double s = r == 0 ? 0 : b / r;
  const double z = a_leads || r == 0 ? s : c == 0 ? 1 : 1 / c;
  const double values[] = {std::ldexp(r, problem.operand(rotg_a).scale), z, c, s};
  return Expected::near(values[operand], tolerance_for(problem, values[operand]));
}

Expected expect_complex_rotg(const Problem& problem, int operand, int64_t, int part) {
  using Complex = std::complex<double>;
  const auto input = [&](int which) {
    const Number value = problem.value(which, 0);
    return Complex(static_cast<double>(value.re), static_cast<double>(value.im));
  };
  const auto part_of = [&](Complex value) {
    return std::ldexp(part == 0 ? value.real() : value.imag(),
                      operand == rotg_a ? problem.operand(rotg_a).scale : 0);
  };
  const Complex a = input(rotg_a);
  const Complex b = input(rotg_b);
  const double norm = std::hypot(std::abs(a), std::abs(b));
  const Complex phase = a == 0.0 ? 1 : a / std::abs(a);
  const Complex values[] = {phase * norm, b, norm == 0 ? 1 : std::abs(a) / norm,
                            norm == 0 ? 0 : phase * std::conj(b) / norm};
  const double size = operand == rotg_a ? std::ldexp(norm, problem.operand(rotg_a).scale) : 1;
  Expected expected = Expected::near(part_of(values[operand]), tolerance_for(problem, size));
  // Before reference BLAS 3.10, a = 0 gave c = 0, s = 1 and r = b, which is a rotation too.
  const Complex older[] = {b, b, 0, 1};
  if (a == 0.0) expected.alternative = part_of(older[operand]);
  return expected;
}

void rotg(Model& model, const Case& call) {
  const bool complex = model.routine().complex;
  for (const int operand : {rotg_a, rotg_b, rotg_c, rotg_s}) {
    model[model.scalar()].role = complex && operand == rotg_b ? Role::input : Role::output;
  }
  for (const int operand : {rotg_a, rotg_b}) {
    if ((call[kForm] >> operand & 1) != 0) model.fixed_elements.push_back(FixedElement{operand, 0, kZero});
  }
  model.expect = complex ? expect_complex_rotg : expect_real_rotg;
}

enum RotmgOperand { rotmg_d1, rotmg_d2, rotmg_x1, rotmg_y1, rotmg_param };

// The construction of Lawson, Hanson, Kincaid and Krogh (ACM TOMS 5, 1979), on a full matrix.
struct ModifiedRotation {
  double d[2];
  double x;
  double flag = -1;
  double h[2][2] = {{0, 0}, {0, 0}};
  double cancellation = 1;  // how much the subtraction in the determinant magnifies rounding

  ModifiedRotation(double d1, double d2, double x1, double y1) : d{d1, d2}, x(x1) {
    const double first = d1 * x1 * x1;
    const double second = d2 * y1 * y1;
    if (d1 >= 0 && second == 0) {
      flag = -2;
    } else if (d1 < 0 || (first <= std::fabs(second) && second < 0)) {
      d[0] = d[1] = x = 0;
    } else if (first > std::fabs(second)) {
      set(0, 1, d2 * y1 / (d1 * x1), -y1 / x1, 1, d1, d2, x1);
    } else {
      set(1, d1 * x1 / (d2 * y1), 1, -1, x1 / y1, d2, d1, y1);
    }
  }

  void set(double form, double h11, double h12, double h21, double h22, double d1, double d2, double lead) {
    const double determinant = h11 * h22 - h12 * h21;
    cancellation = std::max(1.0, 1 / determinant);
    flag = form;
    h[0][0] = h11, h[0][1] = h12, h[1][0] = h21, h[1][1] = h22;
    d[0] = d1 / determinant;
    d[1] = d2 / determinant;
    x = lead * determinant;
    for (const int row : {0, 1}) rescale(row);
  }

  void rescale(int row) {
    const double gamma = 4096;
    while (d[row] != 0 && (std::fabs(d[row]) <= 1 / (gamma * gamma) || std::fabs(d[row]) >= gamma * gamma)) {
      const double factor = std::fabs(d[row]) > 1 ? gamma : 1 / gamma;
      d[row] /= factor * factor;
      for (double& entry : h[row]) entry *= factor;
      if (row == 0) x *= factor;
      flag = -1;
    }
  }
};

Expected expect_rotmg(const Problem& problem, int operand, int64_t position, int) {
  const auto input = [&](int which) {
    return scaled(problem.value(which, 0).re, problem.operand(which).scale);
  };
  const ModifiedRotation rotation(input(rotmg_d1), input(rotmg_d2), input(rotmg_x1), input(rotmg_y1));
  double value = operand == rotmg_x1 ? rotation.x : rotation.flag;
  if (operand <= rotmg_d2) value = rotation.d[operand];
  if (operand == rotmg_param && position > 0) {
    const int64_t row = (position - 1) % 2;
    const int64_t column = (position - 1) / 2;
    if (rotation.flag == -2 || rotation.flag == (row == column ? 0 : 1)) return Expected::anything();
    value = rotation.h[row][column];
  }
  return Expected::near(value, tolerance_for(problem, value) * rotation.cancellation);
}

void rotmg(Model& model, const Case& call) {
  for (const int operand : {rotmg_d1, rotmg_d2, rotmg_x1, rotmg_y1, rotmg_param}) {
    model[model.vector(operand == rotmg_param ? 5 : 1)].role =
        operand == rotmg_y1 ? Role::input : Role::output;
  }
  model.expect = expect_rotmg;
  // Distinct primes keep the data off the algorithm's ties and thresholds, where rounding decides.
  Random random(static_cast<uint64_t>(call[kSeed]));
  const auto d1 = random.pick<int64_t>({3, 5, 7, 11});
  const auto d2 = random.pick<int64_t>({13, 17, 19, 23});
  enum Form {
    weights,
    small_weights,
    large_weights,
    mixed_weights,
    negative_d2,
    negative_d1,
    zero_x1,
    zero_y1
  };
  const int64_t form = call[kForm];
  model.fixed_elements.push_back(FixedElement{rotmg_d1, 0, Number{form == negative_d1 ? -d1 : d1, 0}});
  model.fixed_elements.push_back(FixedElement{rotmg_d2, 0, Number{form == negative_d2 ? -d2 : d2, 0}});
  for (const int operand : {rotmg_x1, rotmg_y1}) {
    const int64_t value = random.pick<int64_t>({-8, -6, -2, -1, 1, 4, 6, 8});
    const bool zero = form == (operand == rotmg_x1 ? zero_x1 : zero_y1);
    model.fixed_elements.push_back(FixedElement{operand, 0, Number{zero ? 0 : value, 0}});
  }
  model.is_undefined = form == negative_d1;
  if (form < small_weights || form > mixed_weights) return;
  // No error bound is published for the rescaling, and good libraries lose some digits in it.
  model.has_open_accuracy = true;
  const auto exponent =
      static_cast<int>(random.pick<int64_t>({32, 56})) / (form == mixed_weights ? 2 : 1) + 2;
  model.operands[rotmg_d1].scale = form == large_weights ? exponent : -exponent;
  model.operands[rotmg_d2].scale = form == small_weights ? -exponent : exponent;
}

}  // namespace

std::vector<Family> rotation_families() {
  const unsigned construction = kLevel1 | kNoNan | kNoInfinity | kNoSubnormals;
  return {
      {"srot drot csrot zdrot", "n x incx y incy c:alpha:real s:beta:real", kLevel1 | kNewInCblas, rot},
      {"srotm drotm", "n x incx y incy param ?flag=-2,-1,0,1", kLevel1, rotm},
      {"srotg drotg crotg zrotg", "a b c:real:result s:result ?zero=none,a,b,both",
       construction | kNewInCblas, rotg},
      {"srotmg drotmg",
       "d1 d2 x1 y1:value param ?weights=plain,small,large,mixed,negative-d2,negative-d1,zero-x1,zero-y1",
       construction | kNoScaling, rotmg},
  };
}

}  // namespace routines
}  // namespace numport
