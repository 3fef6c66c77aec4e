#include "driver/matrix/runner.h"

#include <algorithm>
#include <mutex>

#include "driver/execute/inputs.h"
#include "driver/model/merge.h"
#include "driver/plan/selection.h"
#include "driver/support/deadline.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"

namespace numport {
namespace {

Report run_cell(const PlannedCell& planned) {
  const RunOptions& options = planned.options;
  Report part = new_report(options);
  Environment inputs;
  try {
    const std::string blocker = blocker_of(planned);
    if (!blocker.empty()) throw Error(blocker);
    part = run_noting_inputs(options, {[](const Report&) {}, [](Result&) {}}, inputs);
  } catch (const Error& error) {
    part.errors = {error.what()};
  }
  Cell& cell = part.cells.emplace_back(planned.cell);
  if (!part.interrupted) cell.state = Cell::State::ended;
  if (!part.interrupted) cell.errors = part.errors;
  if (!part.interrupted) cell.inputs = inputs;
  part.errors.clear();
  for (Target& target : part.targets) target.cell = 0;
  return part;
}

bool has_run_in_full(const Report& part) {
  return !part.cells.empty() && part.cells[0].state == Cell::State::ended && part.cells[0].errors.empty() &&
         part.coverage().value_or(1) == 1 &&
         std::none_of(part.results.begin(), part.results.end(),
                      [](const Result& result) { return result.broken; });
}

}  // namespace

MatrixRunner::MatrixRunner(std::vector<PlannedCell> cells) : cells_(std::move(cells)) {
  for (const PlannedCell& planned : cells_)
    parts_.emplace_back(new_report(planned.options)).cells = {planned.cell};
}

void MatrixRunner::plan_builds(const fs::path& cache, const std::vector<std::string>& left_out) {
  std::vector<std::string> all_left_out = left_out;
  all_left_out.push_back(cache);
  for (const PlannedCell& planned : cells_) {
    for (const fs::path& product : planned.recipe.products_in(planned.recipe.source))
      all_left_out.push_back(product);
  }
  const auto source = std::make_shared<const Source>(cells_[0].recipe.source, all_left_out);
  for (const size_t number : pending()) {
    const PlannedCell& planned = cells_[number];
    if (planned.build && blocker_of(planned).empty())
      builds_.try_emplace(number, planned.recipe, *planned.build, source, cache);
  }
}

size_t MatrixRunner::builds_to_make() const {
  std::set<fs::path> folders;
  for (const size_t number : pending()) {
    if (builds_.count(number) > 0 && !builds_.at(number).is_cached())
      folders.insert(builds_.at(number).folder());
  }
  return folders.size();
}

RunOptions MatrixRunner::options_of(size_t number) const {
  RunOptions options = cells_[number].options;
  if (builds_.count(number) > 0) options.targets = builds_.at(number).applied_to(options.targets);
  return options;
}

// One at a time, each with all the cores. A failure is not cached, but the cells that share a build share it.
void MatrixRunner::make_builds(int jobs, const std::function<void(const Report&)>& on_cell) {
  std::map<fs::path, BuildFailure> failures;
  for (const size_t number : pending()) {
    if (builds_.count(number) == 0) continue;
    const Build& build = builds_.at(number);
    try {
      if (failures.count(build.folder()) == 0) build.make(jobs);
    } catch (const BuildFailure& failure) {
      failures.emplace(build.folder(), failure);
    } catch (const Error&) {
      return;  // interrupted
    }
    const auto failure = failures.find(build.folder());
    if (failure == failures.end()) continue;
    Cell& cell = parts_[number].cells[0];
    cell.state = Cell::State::ended;
    cell.errors = {failure->second.what()};
    cell.build_log = failure->second.log;
    on_cell(parts_[number]);
  }
}

std::map<std::string, size_t> MatrixRunner::resume_from(const Report& earlier, int jobs) {
  std::map<std::string, Report> done;
  for (Report& part : split_by_cell(earlier)) {
    if (!has_run_in_full(part)) continue;
    const std::string key = part.cells[0].settings + part.cells[0].name();
    done[key] = std::move(part);
  }
  std::map<std::string, size_t> changes;
  std::mutex mutex;
  run_parallel(cells_.size(), jobs, [&](size_t number) {
    const PlannedCell& planned = cells_[number];
    const auto found = done.find(planned.cell.settings + planned.cell.name());
    if (found == done.end()) return;
    const Environment& inputs = found->second.cells[0].inputs;
    const bool lacks_build = planned.build && (builds_.count(number) == 0 || !builds_.at(number).is_cached());
    const std::string change =
        inputs.empty() ? "the report does not tell which files were tested"
        : lacks_build  ? "the cache has no build of the source as it is now"
                       : first_change(inputs, inputs_now(options_of(number), files_among(inputs)));
    if (is_interrupted()) throw Error("interrupted");
    const std::lock_guard lock(mutex);
    if (change.empty()) parts_[number] = found->second;
    if (!change.empty()) ++changes[change];
  });
  return changes;
}

std::vector<size_t> MatrixRunner::pending() const {
  std::vector<size_t> numbers;
  for (size_t number = 0; number < parts_.size(); ++number) {
    if (parts_[number].cells[0].state == Cell::State::pending) numbers.push_back(number);
  }
  return numbers;
}

void MatrixRunner::run(const RunOptions& shared, const std::function<void(const Report&)>& on_cell) {
  const int jobs = shared.jobs;
  const Deadline::Time end = end_of_budget(Deadline::Clock::now(), shared.budget_seconds);
  {
    const Deadline deadline(end);
    make_builds(jobs, on_cell);
  }
  // Cells are grouped by the cores that they need: one for each thread, since libraries that spin crawl with
  // fewer, and all of them for a timed cell.
  std::map<int, std::vector<size_t>> by_threads;
  for (const size_t number : pending()) {
    const std::vector<int>& threads = cells_[number].options.targets.threads;
    by_threads[names_perf(cells_[number].options) ? jobs
               : threads.empty()                  ? 1
                                                  : threads[0]]
        .push_back(number);
  }
  const auto probes_for = [&](int threads) { return std::max(1, jobs / threads); };
  // How many times the cores fill up, for so many cells.
  const auto rounds_for = [&](int threads, size_t cells) {
    return (cells + probes_for(threads) - 1) / probes_for(threads);
  };
  size_t later_rounds = 0;
  for (const auto& [threads, numbers] : by_threads) later_rounds += rounds_for(threads, numbers.size());
  std::mutex mutex;
  for (const auto& group : by_threads) {
    const std::vector<size_t>& numbers = group.second;
    const int probes = probes_for(group.first);
    const size_t rounds = rounds_for(group.first, numbers.size());
    later_rounds -= rounds;
    const int at_a_time = std::min(static_cast<int>(numbers.size()), probes);
    run_parallel(numbers.size(), at_a_time, [&](size_t index) {
      const double seconds_left = std::chrono::duration<double>(end - Deadline::Clock::now()).count();
      if (is_interrupted() || seconds_left <= 0) return;
      PlannedCell planned = cells_[numbers[index]];
      planned.options = options_of(numbers[index]);
      planned.options.jobs = probes / at_a_time;
      planned.options.diagnoses = shared.diagnoses;
      // The time that a cell leaves goes to the later ones.
      const size_t rounds_left = later_rounds + rounds - index / at_a_time;
      if (shared.budget_seconds > 0)
        planned.options.budget_seconds = seconds_left / static_cast<double>(rounds_left);
      Report part = run_cell(planned);
      const std::lock_guard lock(mutex);
      parts_[numbers[index]] = std::move(part);
      if (!is_interrupted()) on_cell(parts_[numbers[index]]);
    });
  }
}

Report MatrixRunner::report() const {
  Report whole = merged(parts_);
  whole.interrupted = is_interrupted() && !pending().empty();
  return whole;
}

}  // namespace numport
