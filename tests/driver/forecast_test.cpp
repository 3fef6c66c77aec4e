#include "driver/model/forecast.h"

#include <catch2/catch.hpp>

namespace numport {
namespace {

void plan_checks(Report& report, const std::string& group, int count, double seconds) {
  for (int number = 0; number < count; ++number) {
    Result& result = report.results.emplace_back();
    result.check = group + "/routine" + std::to_string(number);
    result.seconds = seconds;
  }
}

}  // namespace

TEST_CASE("a run's progress goes by the time of its checks, and not by their number") {
  Report report;
  report.targets.emplace_back();
  plan_checks(report, "blas/exact", 1000, 0.01);
  plan_checks(report, "threads/sweep", 90, 1);
  Forecast forecast(report);
  size_t done = 0;
  const auto share_after = [&](size_t count) {
    while (done < count) forecast.finish(report.results[done++]);
    return forecast.share_done();
  };
  CHECK(share_after(0) == 0);
  CHECK(share_after(1000) < 0.3);
  CHECK(share_after(1040) == Approx(0.5).margin(0.02));
  CHECK(share_after(1090) == 1);
}

}  // namespace numport
