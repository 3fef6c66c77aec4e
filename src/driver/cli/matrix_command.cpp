#include <chrono>

#include "driver/cli/checkpoint.h"
#include "driver/cli/publish.h"
#include "driver/matrix/runner.h"
#include "driver/model/tally.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/print.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

#include <fmt/format.h>

#include "driver/cli/review.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

int show_plan(const MatrixRunner& runner) {
  size_t blocked = 0;
  std::map<std::string, std::string> blockers;
  for (const size_t number : runner.pending()) {
    if (is_interrupted()) throw Error("interrupted");
    const auto [known, is_new] = blockers.try_emplace(files_wanted_by(runner.cell(number)));
    if (is_new) known->second = blocker_of(runner.cell(number));
    const std::string& blocker = known->second;
    blocked += blocker.empty() ? 0 : 1;
    puts(printable(runner.cell(number).cell.name() + (blocker.empty() ? "" : ": cannot run: " + blocker))
             .c_str());
  }
  print(stdout, "{} would run{}\n", counted(runner.pending().size() - blocked, "cell"),
        blocked == 0 ? "" : fmt::format(", and {} cannot", blocked));
  if (runner.cell(0).build) print(stdout, "{} would be made\n", counted(runner.builds_to_make(), "build"));
  return blocked == 0 ? 0 : 2;
}

void resume(MatrixRunner& runner, int jobs, const OutputOptions& output) {
  const std::optional<Report> earlier = Checkpoint(output).earlier();
  if (!earlier) return;
  if (earlier->cells.empty())
    throw Error("--resume cannot go on with " + output.json + ": it is not the report of a matrix");
  for (const auto& [change, cells] : runner.resume_from(*earlier, jobs))
    print(stderr, "numport: not keeping {}, since {}\n", counted(cells, "cell"), printable(change));
}

}  // namespace

int matrix_command(const MatrixOptions& matrix, const RunOptions& options, const OutputOptions& output) {
  const std::vector<PlannedCell> cells = plan_cells(read_matrix(matrix.file), {matrix.shard, matrix.shards});
  std::vector<std::string> inputs = {matrix.file};
  for (const PlannedCell& planned : cells) {
    const TargetOptions& targets = planned.options.targets;
    inputs.insert(inputs.end(), targets.libraries.begin(), targets.libraries.end());
    inputs.push_back(targets.lapack);
  }
  check_outputs(inputs, output);
  const Review review(output);
  MatrixRunner runner(cells);
  const fs::path cache = cells[0].build ? build_cache_folder(matrix.build_cache) : fs::path();
  // The matrix's own files may lie in the source, and a new report is no reason for a new build.
  if (cells[0].build)
    runner.plan_builds(
        cache, {matrix.file, output.json, output.junit, output.html, output.markdown, output.baseline});
  if (matrix.resumes) resume(runner, options.jobs, output);
  if (matrix.dry_run) return show_plan(runner);

  const Clock::time_point start = Clock::now();
  const auto judged = [&](Report report) {
    report.strict = options.strict;
    report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    review.mark(report);
    return report;
  };
  const size_t total = runner.pending().size();
  size_t done = 0;
  Checkpoint checkpoint(output);
  print(stderr, "numport: {} of {} to run\n", total, counted(cells.size(), "cell"));
  runner.run(options, [&](const Report& part) {
    const Report own = judged(part);
    print(stderr, "numport: {}/{} {:<5} {}\n", ++done, total, tallies_of_cells(own)[0].status(),
          printable(own.cells[0].name()));
    checkpoint.save([&] { return judged(runner.report()); });
  });
  if (cells[0].build) remove_unused_builds(cache);
  return publish(judged(runner.report()), output, {output.verbose, false, false});
}

}  // namespace numport
