#include "driver/execute/measure.h"

#include <set>

#include "driver/diagnose/speed.h"
#include "driver/execute/batch.h"
#include "driver/plan/selection.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kMostAttempts = 3;

Result measure_once(Result blank, const Target& target, const RunOptions& options) {
  Report report;
  report.targets = {target};
  blank.target = 0;
  report.results = {blank};
  DeathToll toll;
  run_batch({0, {0}}, options, report, toll, [](Result&) {});
  return report.results[0];
}

bool has_figures(const Result& result) { return result.findings.empty() && !result.figures.empty(); }

}  // namespace

void run_measurement(Result& result, const Target& target, const RunOptions& options) {
  const Result blank = result;
  const auto measure = [&](const Target& own) { return measure_once(blank, own, options); };
  result = measure(target);
  for (int attempt = 1; attempt < kMostAttempts && has_figures(result); ++attempt) {
    const Reading before = reading_of(result, options.floors);
    if (before == Reading::fine) break;
    const Result again = measure(target);
    const Reading now = has_figures(again) ? reading_of(again, options.floors) : Reading::fine;
    if (now >= before) result = again;
    if (now == Reading::short_of_par && before == now) break;
  }
  result.target = blank.target;
  if (has_figures(result)) judge_speed(result, target, options, measure);
  // What is only offered must not make the run incomplete.
  if (result.broken && !names_perf(options)) {
    result.broken = false;
    result.skipped = true;
  }
  if (is_interrupted()) result = blank;
}

void note_unmeasured(Report& report, const RunOptions& options) {
  std::set<std::string> measured;
  for (const Result& result : report.results) {
    for (const Figure& figure : result.figures) measured.insert(figure.name);
    if (result.is_inconclusive() && contains(options.required_suites, "perf"))
      report.errors.push_back("the perf suite is required, but " + result.check + " is " + result.reason);
  }
  for (const auto& floor : options.floors) {
    if (measured.count(floor.first) == 0 && !report.interrupted)
      report.errors.push_back(floor.first + " has a floor, but nothing measured it");
  }
}

}  // namespace numport
