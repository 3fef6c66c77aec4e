// Seeded properties of replay ids and of shrinking, over the knobs of real checks.
#include <catch2/catch.hpp>

#include "probe/core/random.h"
#include "probe/core/runner.h"
#include "probe/study/shrink.h"
#include "probe/suite.h"

using namespace numport;

namespace {

// Visits checks of the blas and threads suites, each at a random one of its cases.
template <typename Visit>
void sample_cases(int count, Visit visit) {
  Random random(3);
  Request request;
  request.blas.facts.abi.integer_bits = 64;  // with fewer, the longest vectors are skipped
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  for (const char* name : {"blas", "threads"}) {
    Suite* const suite = suites.at(name).get();
    const std::vector<CheckInfo> checks = suite->checks();
    for (int done = 0; done < count; ++done) {
      const std::unique_ptr<Cases> cases =
          suite->open(checks[random.between(0, static_cast<int64_t>(checks.size()) - 1)].id);
      for (int64_t skipped = random.spread(1, 3000); skipped > 0 && cases->advance();) --skipped;
      visit(*cases, random);
    }
  }
}

std::string id_of(const Cases& cases) { return case_id(cases.check, cases.knobs.essentials(cases.settings)); }

}  // namespace

TEST_CASE("an id leads back to its case, in any order and with the simplest values spelled out") {
  sample_cases(120, [](Cases& cases, Random& random) {
    const Settings drawn = cases.settings;
    const std::string id = id_of(cases);
    Parameters parameters = cases.knobs.describe(drawn);
    for (size_t i = parameters.size(); i > 1; --i)
      std::swap(parameters[i - 1], parameters[random.between(0, static_cast<int64_t>(i) - 1)]);
    CAPTURE(id);
    for (const std::string& spelling : {id, case_id(cases.check, parameters)}) {
      cases.knobs.parse({}, cases.settings);
      select_case(cases, spelling);
      REQUIRE(cases.knobs.describe(cases.settings) == cases.knobs.describe(drawn));
      REQUIRE(id_of(cases) == id);
    }
  });
}

TEST_CASE("a damaged id is refused, or is a case whose own id leads back to it") {
  int refused = 0;
  int accepted = 0;
  sample_cases(120, [&](Cases& cases, Random& random) {
    std::string id = id_of(cases);
    if (id == cases.check) return;
    const auto at = static_cast<size_t>(
        random.between(static_cast<int64_t>(cases.check.size()) + 1, static_cast<int64_t>(id.size()) - 1));
    const char* damage = random.pick({"", "0", "9", "-", ",", "=", ".", "i", "99999999999999999999", "\xff"});
    id.replace(at, static_cast<size_t>(random.between(0, 1)), damage);
    CAPTURE(id);
    try {
      select_case(cases, id);
    } catch (const std::invalid_argument&) {
      ++refused;
      return;
    }
    ++accepted;
    const Settings chosen = cases.settings;
    select_case(cases, id_of(cases));
    REQUIRE(cases.settings == chosen);
  });
  CHECK(refused > 20);
  CHECK(accepted > 20);
}

TEST_CASE("shrinking ends at a valid case that fails, and that no simpler case can replace") {
  int shrunk = 0;
  sample_cases(40, [&](Cases& cases, Random& random) {
    const std::string start = id_of(cases);
    CAPTURE(start);
    // The library fails this case, and others that agree with it in some settings.
    const Settings original = cases.settings;
    Settings moduli;
    for (int64_t& modulus : moduli) modulus = random.one_in(6) ? random.between(2, 8) : 1;
    const Experiment experiment = [&](const Settings& candidate) -> Answer {
      if (!cases.invalid_reason(candidate).empty()) return Answer::unknown;
      for (size_t slot = 0; slot < candidate.size(); ++slot) {
        if ((candidate[slot] - original[slot]) % moduli[slot] != 0) return Answer::passes;
      }
      return Answer::fails;
    };
    cases.settings = shrink(cases.knobs, original, experiment);

    const std::string end = id_of(cases);
    select_case(cases, end);
    REQUIRE(experiment(cases.settings) == Answer::fails);
    for (const Settings& simpler : cases.knobs.simpler(cases.settings))
      REQUIRE(experiment(simpler) != Answer::fails);
    shrunk += end.size() < start.size() ? 1 : 0;
  });
  CHECK(shrunk > 60);
}
