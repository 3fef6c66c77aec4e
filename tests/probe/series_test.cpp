#include "probe/suites/blas/series.h"

#include <catch2/catch.hpp>

#include "probe/call/case_knobs.h"
#include "probe/oracles/exact.h"
#include "probe/routines/routines.h"
#include "probe/suites/blas/series_answers.h"

using namespace numport;
using namespace numport::blas;
using namespace numport::call;
using namespace numport::oracles;

namespace {

// Visits a series of each group, routine after routine, from ever other places in the checks.
template <typename Visit>
void sample_series(Visit visit) {
  Random random(11);
  for (const Routine& routine : routines::all()) {
    for (const Group& group : groups()) {
      if (group.series.walks == 0 || !group.fits(routine) || !random.one_in(3)) continue;
      SeriesDraw draw(routine, group, random.next());
      Series series = Series();
      bool found = false;
      for (int64_t skipped = random.spread(1, 400); skipped > 0 && draw.next(series, Level::deep); --skipped)
        found = true;
      if (found) visit(routine, series);
    }
  }
}

}  // namespace

TEST_CASE("the calls of a series are valid, and all differ") {
  size_t total = 0;
  sample_series([&](const Routine& routine, Series& series) {
    CAPTURE(routine.name);
    std::set<uint64_t> seen;
    do {
      uint64_t digest = 0;
      for (int slot = kAlpha; slot <= kShift; ++slot)
        digest = scramble(digest + static_cast<uint64_t>(series.call[slot]));
      if (!seen.insert(digest).second) FAIL("a call is repeated");
    } while (series.step());
    REQUIRE(why_invalid(routine, series.call).empty());
    total += seen.size();
  });
  CHECK(total > 5000);
}

// So a call's id, which is replayed alone, leads to the same data and the same verdict.
TEST_CASE("a series expects of a later call what the oracle expects of it alone") {
  Problem first;
  Problem alone;
  SeriesAnswers answers;
  int64_t compared = 0;
  sample_series([&](const Routine& routine, Series& series) {
    CAPTURE(routine.name);
    first.prepare(routine, series.call);
    answers.begin(first);
    while (series.step()) answers.bits_for(series);
    alone.prepare(routine, series.call);
    REQUIRE(alone.is_exact());
    const uint64_t* bits = answers.bits_for(series);
    for (const Equation& equation : alone.model().equations) {
      const Operand& output = alone.operand(equation.output);
      const ExactOracle oracle(alone, equation.output);
      output.for_each_element([&](int64_t position, int64_t line) {
        Expected parts[2];
        oracle.expect(position, line, parts);
        for (int part = 0; part < output.parts; ++part, ++compared) {
          if (output.format.to_double(*bits++) != parts[part].value) FAIL("at " << position << ", " << line);
        }
      });
    }
  });
  CHECK(compared > 10000);
}
