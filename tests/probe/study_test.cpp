#include "probe/study/study.h"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>

#include "probe/core/channel.h"
#include "probe/core/runner.h"

namespace numport {
namespace {

// Crashes from n = 100 on, and at one small n that no scan tries.
class CrashingCases : public Cases {
 public:
  explicit CrashingCases(std::vector<int64_t> sizes) : sizes_(std::move(sizes)) {
    check = "toy/crashing";
    knobs.add_integer("n", 0, 1, 1000, 1);
  }

  std::string skip_reason() override { return ""; }
  bool advance() override {
    if (drawn_ == sizes_.size()) return false;
    settings[0] = sizes_[drawn_++];
    return true;
  }
  std::string invalid_reason(const Settings&) override { return ""; }
  std::vector<Failure> run(bool) override {
    if (settings[0] < 100 && settings[0] != 43) return {};
    Failure failure = failure_of(Kind::crash, crash_severity(), "SIGABRT", "aborts");
    failure.is_death = true;
    return {failure};
  }
  // In a job, a second crash that only warns is not explored, and so widens the first one's conditions.
  Severity crash_severity() override { return Severity::warn; }
  std::string call() override { return "toy"; }
  std::string c_program() override { return ""; }

 private:
  std::vector<int64_t> sizes_;
  size_t drawn_ = 0;
};

CheckTotals totals_of_study(const std::vector<int64_t>& sizes) {
  std::string folder = P_tmpdir "/numport-study-XXXXXX";
  REQUIRE(mkdtemp(&folder[0]) != nullptr);
  Request request;
  request.level = Level::quick;
  request.is_strict = true;
  request.job.ranks = 1;
  std::ofstream(folder + kRequestFile) << encode(request);
  std::ofstream(folder + kEventsFile).close();
  unmap_records(map_records(folder, 1, true), 1);
  open_channel(folder);

  const OpenCheck open = [&](const std::string&) { return std::unique_ptr<Cases>(new CrashingCases(sizes)); };
  CaseRunner runner(request, open, nullptr);
  EarlierDefects earlier;
  CHECK(study("toy/crashing", request, open, runner, earlier));

  std::ifstream events(folder + kEventsFile);
  std::string last;
  for (std::string line; std::getline(events, line);) last = line;
  for (const char* file : {kRequestFile, kEventsFile, kRecordFile}) unlink((folder + file).c_str());
  rmdir(folder.c_str());
  return decode_event(last).totals;
}

}  // namespace

TEST_CASE("cases that are sure to crash are left out") {
  const CheckTotals totals = totals_of_study({200, 300, 400, 500, 7, 8});
  CHECK(totals.left_out == 1);
  CHECK_FALSE(totals.is_cut_short);
}

TEST_CASE("cases run again once their crash proves to be scattered") {
  const CheckTotals totals = totals_of_study({200, 300, 400, 43, 7, 8});
  CHECK(totals.left_out == 0);
  CHECK_FALSE(totals.is_cut_short);
}

}  // namespace numport
