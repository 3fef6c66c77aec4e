#include "driver/execute/measure.h"

#include <algorithm>

#include "driver/diagnose/speed.h"
#include "driver/execute/batch.h"
#include "driver/model/merge.h"
#include "driver/model/peers.h"
#include "driver/plan/floors.h"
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
  run_batch({0, {0}, ""}, options, report, [](Result&) {});
  return report.results[0];
}

bool has_figures(const Result& result) { return result.findings.empty() && !result.figures.empty(); }

// A floor applies to every library that has its check, so an emulated one, which cannot be timed, is an
// error.
void add_open_floors(const Report& report, const Floors& floors, std::vector<std::string>& errors) {
  Environment checks;  // by figure
  for (const Result& result : report.results) {
    for (const Figure& figure : result.figures) {
      checks[figure.name] = result.check;
      if (leaves_floor_open(figure, floors) && !has_missed_floor(result, figure))
        add_new(errors, {open_floor_text(figure, floors)});
    }
  }
  for (const auto& floor : report.interrupted ? Floors() : floors) {
    const std::string& name = floor.first;
    if (checks.count(name) == 0) errors.push_back(name + " has a floor, but nothing measured it");
    for (const Result& result : report.results) {
      const Target& target = report.targets[result.target];
      if (checks.count(name) > 0 && result.check == checks[name] && target.platform.is_emulated())
        add_new(errors, {name + " has a floor, but cannot be measured for " + target.label()});
    }
  }
}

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
    if (now == Reading::too_slow && before == now) break;
  }
  result.target = blank.target;
  if (has_figures(result)) judge_speed(result, target, options, measure);
  // If the user did not ask for perf, a check that cannot run is a skip and not an error.
  if (result.broken && !names_perf(options)) {
    result.broken = false;
    result.skipped = true;
  }
  if (is_interrupted()) result = blank;
}

std::vector<std::string> errors_of_speed(const Report& report, const RunOptions& options) {
  std::vector<std::string> errors;
  add_open_floors(report, options.floors, errors);
  const bool has_usable = std::any_of(report.results.begin(), report.results.end(), has_usable_speed);
  for (const Result& result : report.results) {
    if (!result.is_inconclusive()) continue;
    if (has_timed(options.required_suites)) {
      errors.push_back("the perf suite is required, but " + result.check + " is " + result.reason);
    } else if (names_perf(options) && !has_usable) {
      add_new(errors,
              {"speed was asked for, but no figure is steady; measure it again when nothing else runs"});
    } else if (names_perf(options) && !has_usable_speed(result) && has_low_share(result)) {
      add_new(errors, {result.check +
                       " is noisy, and slow even at its best; measure it again when nothing else runs"});
    }
  }
  return errors;
}

void note_unmeasured(Report& report, const RunOptions& options) {
  add_new(report.errors, errors_of_speed(report, options));
}

}  // namespace numport
