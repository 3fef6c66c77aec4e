#include "driver/execute/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "driver/execute/batch.h"
#include "driver/launch/turns.h"
#include "driver/plan/priorities.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kTurnsInBudget = 100;
constexpr double kLongestTurnSeconds = 3;
// A portion whose checks keep ending their probe is given up for now after so many turns.
constexpr double kMostTurnsOfPortion = 8;
constexpr double kShareBeforeStudies = 0.7;

// Makes `result`, which has just run after `before`, hold all that either run found.
void keep_best(Result& result, Result before, bool has_studied) {
  const auto lacks = [](const Result& own, const Finding& finding) {
    return std::none_of(own.findings.begin(), own.findings.end(),
                        [&](const Finding& other) { return other.signature == finding.signature; });
  };
  const bool is_whole = result.finished && (has_studied || result.findings.empty());
  if (is_whole) ++result.levels_run;
  if (!result.finished && before.finished) std::swap(result, before);
  for (Finding& finding : before.findings) {
    if (!lacks(result, finding)) continue;
    // Its cases are numbered in another sequence. If they have all run again, it has not recurred.
    finding.defect.cases.clear();
    finding.defect.is_intermittent |= is_whole && result.findings.empty();
    result.findings.push_back(finding);
  }
}

class BudgetRunner {
 public:
  BudgetRunner(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks,
               const RunOptions& options, Deadline::Time last_sweep, Report& report,
               const std::function<void(Result&)>& on_result)
      : options_(options),
        last_sweep_(last_sweep),
        turn_seconds_(std::min(kLongestTurnSeconds, options.budget_seconds / kTurnsInBudget)),
        first_study_(end_of_budget(Deadline::Clock::now(),
                                   Seconds(last_sweep - Deadline::Clock::now()).count(),
                                   kShareBeforeStudies)),
        report_(report),
        priorities_(batches, checks, turn_seconds_, report),
        planned_(report.results),
        on_result_(on_result) {}

  void work() {
    std::unique_lock lock(mutex_);
    while (!has_thrown_ && !is_interrupted() && Deadline::Clock::now() < last_sweep_) {
      const Deadline::Time start = Deadline::Clock::now();
      const std::optional<Portion> portion = priorities_.take(start >= first_study_);
      if (!portion && running_ == 0) break;
      if (!portion) {
        // What is running may leave more to do.
        has_changed_.wait_for(lock, std::chrono::milliseconds(100));
        continue;
      }
      ++running_;
      lock.unlock();
      const std::vector<bool> has_run = run(*portion);
      lock.lock();
      --running_;
      priorities_.finish(*portion, has_run, Seconds(Deadline::Clock::now() - start).count());
      has_changed_.notify_all();
    }
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    has_thrown_ = true;
  }

 private:
  std::vector<bool> run(const Portion& portion) {
    const std::vector<size_t>& indexes = portion.batch.results;
    std::vector<Result> before;
    before.reserve(indexes.size());
    for (const size_t index : indexes) {
      before.push_back(std::exchange(report_.results[index], planned_[index]));
      report_.results[index].levels_run = before.back().levels_run;
    }
    RunOptions options = options_;
    options.selection.level = portion.level;
    // A short CPU limit may take slow work for a hang, and only a study tells them apart.
    const bool studies = portion.studies || planned_[indexes[0]].policy().limits_cpu;
    const auto on_result = [this](Result& result) {
      const std::lock_guard lock(mutex_);
      on_result_(result);
    };
    run_with_turns(
        1, 1, [&](size_t) { return planned_[indexes[0]].check; },
        [&](size_t) {
          const Deadline::Time last_start =
              end_of_budget(Deadline::Clock::now(), turn_seconds_, kMostTurnsOfPortion);
          run_batch(portion.batch, options, report_, on_result, {last_start, last_sweep_, studies});
        });
    std::vector<bool> has_run;
    for (size_t place = 0; place < indexes.size(); ++place) {
      has_run.push_back(report_.results[indexes[place]].finished);
      keep_best(report_.results[indexes[place]], std::move(before[place]), studies);
    }
    return has_run;
  }

  const RunOptions& options_;
  const Deadline::Time last_sweep_;
  const double turn_seconds_;
  const Deadline::Time first_study_;
  Report& report_;
  Priorities priorities_;
  const std::vector<Result> planned_;
  const std::function<void(Result&)>& on_result_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  int running_ = 0;
  bool has_thrown_ = false;
};

}  // namespace

void run_within_budget(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks,
                       const RunOptions& options, Deadline::Time last_sweep, Report& report,
                       const std::function<void(Result&)>& on_result) {
  BudgetRunner runner(batches, checks, options, last_sweep, report, on_result);
  run_parallel(options.jobs, options.jobs, [&](size_t) {
    try {
      runner.work();
    } catch (...) {
      runner.stop();
      throw;
    }
  });
}

void note_unreached(Report& report) {
  struct Reach {
    bool was_tested = false;
    bool has_untried_check = false;
  };
  std::vector<std::map<std::string, Reach>> units(report.targets.size());
  for (const Result& result : report.results) {
    if (result.levels_planned == 0 || lacks_routine(report.targets[result.target], result)) continue;
    Reach& reach = units[result.target][unit_of(result)];
    reach.was_tested |=
        !result.findings.empty() || (result.levels_run > 0 && (result.calls > 0 || !result.skipped));
    reach.has_untried_check |= result.levels_run == 0;
  }
  for (size_t index = 0; index < units.size(); ++index) {
    std::vector<std::string> missed;
    for (const auto& [unit, reach] : units[index]) {
      if (!reach.was_tested && reach.has_untried_check) missed.push_back(unit);
    }
    if (missed.empty()) continue;
    report.errors.push_back(
        fmt::format("the budget ended without reaching {} of {} ({}); raise --budget or select less",
                    counted(missed.size(), "routine"), report.targets[index].label(), short_list(missed, 4)));
  }
}

}  // namespace numport
