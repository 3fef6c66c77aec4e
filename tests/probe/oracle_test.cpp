#include "probe/oracles/exact.h"

#include <catch2/catch.hpp>
#include <complex>

#include "probe/call/draw.h"
#include "probe/oracles/projection.h"
#include "probe/routines/routines.h"

using namespace numport;
using namespace numport::call;
using namespace numport::oracles;

namespace {

std::vector<uint64_t> right_answer(const Problem& problem, const Equation& equation) {
  const Operand& shape = problem.operand(equation.output);
  std::vector<uint64_t> bits(static_cast<size_t>(shape.lines * shape.length * shape.parts));
  for (int64_t line = 0; line < shape.lines; ++line) {
    for (int64_t position = shape.first(line); position < shape.end(line); ++position) {
      Expected parts[2];
      ExactOracle(problem, equation.output).expect(position, line, parts);
      for (int part = 0; part < shape.parts; ++part) {
        bits[(line * shape.length + position) * shape.parts + part] =
            shape.format.from_double(parts[part].value);
      }
    }
  }
  return bits;
}

}  // namespace

TEST_CASE("the oracle multiplies as a textbook does") {
  const Routine& zgemm = *routines::find("zgemm");
  Case call = simplest_case(zgemm);
  call[kTransA] = 'C';
  call[kK] = 2;
  call.set_scalar(kAlpha, Number{0, 2});
  call.set_scalar(kBeta, Number{-4, 0});
  Problem problem;
  problem.prepare(zgemm, call);
  const auto number = [&](int operand, int64_t index) {
    const int64_t* parts = problem.numbers(operand) + 2 * index;
    return std::complex<double>(static_cast<double>(parts[0]), static_cast<double>(parts[1]));
  };
  const std::complex<double> wanted =
      std::complex<double>(0, 0.5) *
          (std::conj(number(0, 0)) * number(1, 0) + std::conj(number(0, 1)) * number(1, 1)) -
      number(2, 0);
  Expected parts[2];
  ExactOracle(problem, 2).expect(0, 0, parts);
  CHECK(parts[0].value == wanted.real());
  CHECK(parts[1].value == wanted.imag());
  CHECK(parts[0].tolerance == 0);
}

TEST_CASE("projection clears right answers and suspects exactly the line with one wrong unit") {
  Problem problem;
  Projection projection;
  for (const Routine& routine : routines::all()) {
    for (uint64_t number = 0; number < 6; ++number) {
      Draw draw(routine, scramble(7, routine.name), number);
      draw.ordinary();
      problem.prepare(routine, draw.call);
      for (const Equation& equation : problem.model().equations) {
        // Results of 16 bits are rounded, so each is judged by itself.
        if (problem.operand(equation.output).format.bytes == 2) continue;
        CAPTURE(routine.name, number);
        REQUIRE(problem.is_exact());
        std::vector<uint64_t> bits = right_answer(problem, equation);
        REQUIRE(projection.suspect_lines(problem, equation, bits.data()).empty());

        const Operand& shape = problem.operand(equation.output);
        const int64_t line = draw.random.between(0, shape.lines - 1);
        const int64_t position = draw.random.between(shape.first(line), shape.end(line) - 1);
        uint64_t& victim = bits[(line * shape.length + position + 1) * shape.parts - 1];
        victim = shape.format.from_double(shape.format.to_double(victim) + 0.25);
        REQUIRE(projection.suspect_lines(problem, equation, bits.data()) == std::vector<int64_t>{line});
      }
    }
  }
}

TEST_CASE("an expectation admits only what it should") {
  CHECK(Expected::near(1, 0.5).admits(1.5));
  CHECK_FALSE(Expected::near(1, 0.5).admits(1.51));
  CHECK_FALSE(Expected::exactly(1).admits(NAN));
  CHECK_FALSE(Expected::exactly(INFINITY).admits(-INFINITY));
  CHECK_FALSE(Expected::exactly(INFINITY).admits(1e308));
  CHECK_FALSE(Expected::nan().admits(INFINITY));
  CHECK_FALSE(Expected::not_finite().admits(0));
}
