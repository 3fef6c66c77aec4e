// Seeded properties of replay ids and of shrinking, over the knobs of real checks.
#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>

#include "probe/blas/suite.h"
#include "probe/core/channel.h"
#include "probe/core/random.h"
#include "probe/core/runner.h"
#include "probe/threads/suite.h"

using namespace numport;

namespace {

// Visits checks of the blas and threads suites, each at a random one of its cases.
template <typename Visit>
void sample_cases(int count, Visit visit) {
  Random random(3);
  Request request;
  blas::Session session(request);
  const std::unique_ptr<Suite> suites[] = {blas::make_blas_suite(session),
                                           threads::make_threads_suite(session)};
  for (const std::unique_ptr<Suite>& suite : suites) {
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

// One case of a real check, in a library that fails it and others that agree with it in some settings.
class FailingCases : public Cases {
 public:
  FailingCases(Cases& real, Random& random) : real_(real), original_(real.settings) {
    check = real.check;
    knobs = real.knobs;
    settings = real.settings;
    for (int64_t& modulus : moduli_) modulus = random.one_in(6) ? random.between(2, 8) : 1;
  }

  bool fails(const Settings& candidate) const {
    for (size_t slot = 0; slot < candidate.size(); ++slot) {
      if ((candidate[slot] - original_[slot]) % moduli_[slot] != 0) return false;
    }
    return true;
  }

  std::string obstacle() override { return ""; }
  bool advance() override { return runs == 0; }
  std::string objection(const Settings& candidate) override { return real_.objection(candidate); }
  std::vector<Failure> run(bool) override {
    ++runs;
    if (!fails(settings)) return {};
    return {failure_of(Kind::wrong_result, Severity::fail, "value", "")};
  }
  std::string variant() const override { return ""; }
  Severity crash_severity() override { return Severity::fail; }
  std::string call() override { return ""; }
  std::string c_program() override { return ""; }

  int runs = 0;

 private:
  Cases& real_;
  const Settings original_;
  Settings moduli_;
};

// Stands in for the driver.
class Listener {
 public:
  Listener() {
    REQUIRE(mkdtemp(&folder_[0]) != nullptr);
    std::ofstream(folder_ + kRequestFile) << encode(Request());
    std::ofstream(folder_ + kEventsFile).flush();
    unmap_records(map_records(folder_, 1, true), 1);
    open_channel(folder_);
    events_.open(folder_ + kEventsFile);
  }
  ~Listener() {
    for (const char* file : {kRequestFile, kEventsFile, kRecordFile}) unlink((folder_ + file).c_str());
    rmdir(folder_.c_str());
  }

  std::string last_failing_id() {
    std::string id;
    events_.clear();
    for (std::string line; std::getline(events_, line);) {
      const Event event = decode_event(line);
      if (event.type == EventType::failure) id = event.failure.case_id;
    }
    return id;
  }

 private:
  std::string folder_ = "/tmp/numport-test-XXXXXX";
  std::ifstream events_;
};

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
  Listener listener;
  int shrunk = 0;
  sample_cases(40, [&](Cases& real, Random& random) {
    const std::string start = id_of(real);
    CAPTURE(start);
    FailingCases cases(real, random);
    REQUIRE(sweep(cases, 0, {}));
    CHECK(id_of(cases) == start);

    const std::string end = listener.last_failing_id();
    select_case(cases, end);
    REQUIRE(cases.fails(cases.settings));
    for (const Settings& simpler : cases.knobs.simpler(cases.settings))
      REQUIRE_FALSE((cases.fails(simpler) && cases.objection(simpler).empty()));
    shrunk += end.size() < start.size() ? 1 : 0;
  });
  CHECK(shrunk > 60);
}
