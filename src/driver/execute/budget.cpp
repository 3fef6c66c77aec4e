#include "driver/execute/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "driver/execute/batch.h"
#include "driver/launch/turns.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr Level kLevels[] = {Level::quick, Level::standard, Level::deep};

// What a run must meet at least once on each target.
std::string unit_of(const Result& result) {
  return result.routine.empty() ? result.suite() + "/" + result.group() : result.routine;
}

// Makes `result`, which has just run one level above `before`, hold all that either run found.
void keep_best(Result& result, Result before) {
  const auto lacks = [](const Result& own, const Finding& finding) {
    return std::none_of(own.findings.begin(), own.findings.end(),
                        [&](const Finding& other) { return other.signature == finding.signature; });
  };
  if (result.finished) ++result.levels_run;
  if (!result.finished && before.finished) std::swap(result, before);
  for (Finding& finding : before.findings) {
    if (!lacks(result, finding)) continue;
    // Its cases are numbered in the sequence of another level.
    finding.defect.cases.clear();
    result.findings.push_back(finding);
  }
}

class BudgetRunner {
 public:
  BudgetRunner(const std::vector<Batch>& batches, RunOptions options, Deadline::Time last_sweep,
               Report& report, const std::function<void(Result&)>& on_result)
      : batches_(batches),
        options_(std::move(options)),
        last_sweep_(last_sweep),
        report_(report),
        planned_(report.results),
        on_result_(on_result) {}

  void run() {
    std::set<std::pair<size_t, std::string>> routines;
    std::set<std::pair<size_t, std::string>> groups;
    for (const Level level : kLevels) {
      run_pass(level,
               [&](const Result& result) { return routines.emplace(result.target, unit_of(result)).second; });
    }
    for (const Result& result : report_.results) {
      if (result.levels_run > 0) groups.emplace(result.target, result.suite() + result.group());
    }
    for (const Level level : kLevels) {
      run_pass(level, [&](const Result& result) {
        return groups.emplace(result.target, result.suite() + result.group()).second;
      });
    }
    // A check that has not run is likelier to find something than more cases of one that has passed, and one
    // that has failed mostly finds its defect again, slowly.
    for (const Level level : kLevels) {
      run_pass(level, [](const Result& result) { return result.levels_run == 0; });
      run_pass(level, [](const Result& result) { return result.findings.empty(); });
      run_pass(level, [](const Result&) { return true; });
    }
  }

 private:
  bool is_due(const Result& result, Level level) const {
    const int left = result.levels_planned - result.levels_run;
    return left > 0 && !result.broken &&
           static_cast<int>(level) == static_cast<int>(report_.level) - left + 1;
  }

  // Runs the checks whose next level is `level` and which `takes` accepts.
  void run_pass(Level level, const std::function<bool(const Result&)>& takes) {
    std::vector<Batch> parts;
    for (const Batch& batch : batches_) {
      Batch part = {batch.target, {}};
      for (const size_t index : batch.results) {
        if (is_due(report_.results[index], level) && takes(report_.results[index]))
          part.results.push_back(index);
      }
      if (!part.results.empty()) parts.push_back(part);
    }
    options_.selection.level = level;
    const auto check_of_part = [&](size_t index) { return planned_[parts[index].results[0]].check; };
    run_with_turns(parts.size(), options_.jobs, check_of_part, [&](size_t index) { run_part(parts[index]); });
  }

  void run_part(const Batch& part) {
    if (is_interrupted() || Deadline::Clock::now() >= last_sweep_) return;
    std::map<size_t, Result> before;
    for (const size_t index : part.results) {
      before[index] = std::exchange(report_.results[index], planned_[index]);
      report_.results[index].levels_run = before[index].levels_run;
    }
    const auto on_result = [this](Result& result) {
      const std::lock_guard lock(mutex_);
      on_result_(result);
    };
    run_batch(part, options_, report_, on_result, last_sweep_);
    for (auto& [index, earlier] : before) keep_best(report_.results[index], std::move(earlier));
  }

  const std::vector<Batch>& batches_;
  RunOptions options_;
  Deadline::Time last_sweep_;
  Report& report_;
  std::vector<Result> planned_;
  const std::function<void(Result&)>& on_result_;
  std::mutex mutex_;
};

}  // namespace

void run_within_budget(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks,
                       const RunOptions& options, Deadline::Time last_sweep, Report& report,
                       const std::function<void(Result&)>& on_result) {
  std::map<std::string, Level> first_levels;
  for (const CheckInfo& check : checks) first_levels[check.id] = check.level;
  for (Result& result : report.results) {
    if (result.finished) continue;
    const auto first =
        first_levels.find(first_levels.count(result.check) > 0 ? result.check : without_suffix(result.check));
    const Level level = first == first_levels.end() ? Level::quick : first->second;
    result.levels_planned = static_cast<int>(report.level) - static_cast<int>(level) + 1;
  }
  BudgetRunner(batches, options, last_sweep, report, on_result).run();
}

void note_unreached(Report& report) {
  struct Reach {
    bool has_run = false;
    bool was_tested = false;
    bool has_work_left = false;
  };
  std::vector<std::map<std::string, Reach>> units(report.targets.size());
  for (const Result& result : report.results) {
    if (result.levels_planned == 0) continue;
    Reach& reach = units[result.target][unit_of(result)];
    reach.has_run |= result.levels_run > 0;
    reach.was_tested |= result.levels_run > 0 && (result.calls > 0 || !result.skipped);
    reach.has_work_left |= result.levels_run < result.levels_planned;
  }
  for (size_t index = 0; index < units.size(); ++index) {
    std::vector<std::string> missed;
    for (const auto& [unit, reach] : units[index]) {
      if (reach.was_tested || !reach.has_work_left) continue;
      // A skip settles only a routine that the library lacks.
      if (!reach.has_run || contains(report.targets[index].facts.routines, unit)) missed.push_back(unit);
    }
    if (missed.empty()) continue;
    report.errors.push_back(
        fmt::format("the budget ended without reaching {} of {} ({}); raise --budget or select less",
                    counted(missed.size(), "routine"), report.targets[index].label(), short_list(missed, 4)));
  }
}

}  // namespace numport
