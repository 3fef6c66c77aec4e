#include <chrono>

#include "driver/cli/publish.h"
#include "driver/matrix/runner.h"
#include "driver/model/tally.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

int show_plan(const MatrixRunner& runner) {
  size_t blocked = 0;
  for (const size_t number : runner.pending()) {
    const std::string obstacle = obstacle_to(runner.cell(number));
    blocked += obstacle.empty() ? 0 : 1;
    puts(printable(runner.cell(number).cell.name() + (obstacle.empty() ? "" : ": cannot run: " + obstacle))
             .c_str());
  }
  printf("%s would run%s\n", counted(runner.pending().size() - blocked, "cell").c_str(),
         blocked == 0 ? "" : printed(", and %zu cannot", blocked).c_str());
  return blocked == 0 ? 0 : 2;
}

void resume(MatrixRunner& runner, const OutputOptions& output) {
  if (output.json.empty() || is_stream(output.json))
    throw Error("--resume needs --json FILE, the report to go on with");
  if (!is_present(output.json)) return;
  const Report earlier = read_report(output.json);
  if (earlier.cells.empty())
    throw Error("--resume cannot go on with " + output.json + ": it is not the report of a matrix");
  runner.resume_from(earlier);
}

}  // namespace

int matrix_command(const MatrixOptions& matrix, const RunOptions& options, const OutputOptions& output) {
  const std::vector<PlannedCell> cells = plan_cells(read_matrix(matrix.file), {matrix.shard, matrix.shards});
  std::vector<std::string> inputs = {matrix.file};
  for (const PlannedCell& planned : cells)
    inputs.insert(inputs.end(), planned.options.targets.libraries.begin(),
                  planned.options.targets.libraries.end());
  check_outputs(inputs, output);
  const Baseline baseline = read_baseline(output);
  MatrixRunner runner(cells);
  if (matrix.resumes) resume(runner, output);
  if (matrix.dry_run) return show_plan(runner);

  const Clock::time_point start = Clock::now();
  const auto judged = [&](Report report) {
    report.strict = options.strict;
    report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    mark_known(report, baseline);
    return report;
  };
  const size_t total = runner.pending().size();
  size_t done = 0;
  Clock::time_point next_save = start;
  fprintf(stderr, "numport: %zu of %s to run\n", total, counted(cells.size(), "cell").c_str());
  runner.run(options.jobs, options.diagnoses, [&](const Report& part) {
    const Report own = judged(part);
    fprintf(stderr, "numport: %zu/%zu %-5s %s\n", ++done, total, tallies_of_cells(own)[0].status(),
            printable(own.cells[0].name()).c_str());
    // What --resume goes on with. Saving takes at most a tenth of the time.
    const Clock::time_point before = Clock::now();
    if (output.json.empty() || is_stream(output.json) || before < next_save) return;
    try {
      write_file(output.json, to_json(judged(runner.report())));
    } catch (const Error& error) {
      fprintf(stderr, "numport: %s\n", printable(error.what()).c_str());
    }
    next_save = before + 10 * (Clock::now() - before);
  });
  return publish(judged(runner.report()), output, {output.verbose, false, false});
}

}  // namespace numport
