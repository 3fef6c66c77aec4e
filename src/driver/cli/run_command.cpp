// The commands that give a verdict.
#include <unistd.h>

#include <cstdio>
#include <set>

#include "driver/cli/commands.h"
#include "driver/discover/libraries.h"
#include "driver/execute/run.h"
#include "driver/model/causes.h"
#include "driver/report/baseline.h"
#include "driver/report/json.h"
#include "driver/report/junit.h"
#include "driver/report/progress.h"
#include "driver/report/summary.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

bool is_terminal(int file) { return isatty(file) != 0 && environment_value("TERM") != "dumb"; }

// A report on standard output keeps it to itself.
FILE* stream_for_people(const OutputOptions& output) {
  return output.json == "/dev/stdout" || output.junit == "/dev/stdout" || output.emit_c == "/dev/stdout"
             ? stderr
             : stdout;
}

void check_outputs(const RunOptions& options, const OutputOptions& output) {
  std::set<fs::path> taken;
  for (const std::string& name : options.targets.libraries) {
    for (const std::string& library : resolve_blas(name, options.targets.sysroot))
      taken.insert(fs::weakly_canonical(fs::absolute(library)));
  }
  if (!output.baseline.empty() && fs::is_regular_file(output.baseline))
    taken.insert(fs::weakly_canonical(fs::absolute(output.baseline)));
  for (const std::string& path : {output.json, output.junit, output.emit_c}) {
    if (path.empty()) continue;
    check_writable(path);
    if (fs::is_other(path) || taken.insert(fs::weakly_canonical(fs::absolute(path))).second) continue;
    throw Error(path + " is an input or another output of this run, and would be overwritten");
  }
}

Baseline read_baseline(const OutputOptions& output) {
  return output.baseline.empty() ? Baseline() : Baseline(read_report(output.baseline));
}

// One report that cannot be written does not cost the others.
int publish(Report& report, const Baseline& baseline, const OutputOptions& output, SummaryStyle style) {
  for (Result& result : report.results) baseline.mark_known(result, report);
  style.colour = is_terminal(fileno(stream_for_people(output))) && environment_value("NO_COLOR").empty();
  fputs(summary_text(report, style).c_str(), stream_for_people(output));
  fflush(stdout);
  std::string first_error;
  for (const auto& [path, render] : {std::pair(output.json, &to_json), std::pair(output.junit, &to_junit)}) {
    try {
      if (!path.empty()) write_file(path, render(report));
    } catch (const Error& error) {
      if (first_error.empty()) first_error = error.what();
    }
  }
  if (!first_error.empty()) throw Error(first_error);
  return static_cast<int>(report.verdict());
}

void emit_program(const Report& report, const Result& result, const std::string& case_id,
                  const std::string& path) {
  write_file(path, program_of_case(report.targets[result.target], result, case_id, path));
  if (path != "/dev/stdout")
    printf("Wrote %s; its first lines say how to build and run it.\n", printable(path).c_str());
}

}  // namespace

int run_command(const RunOptions& options, const OutputOptions& output) {
  check_outputs(options, output);
  const Baseline baseline = read_baseline(output);
  Report report = [&] {
    Progress progress(is_terminal(STDERR_FILENO));
    const Report* run = nullptr;
    RunObserver observer;
    observer.on_plan = [&](const Report& plan) {
      run = &plan;
      progress.begin(plan);
    };
    observer.on_result = [&](Result& result) {
      baseline.mark_known(result, *run);
      progress.advance(result);
    };
    return run_checks(options, observer);
  }();
  const int code = publish(report, baseline, output, {output.verbose, false, false});
  const std::vector<Cause> causes = causes_of(report);
  if (output.emit_c.empty() || report.interrupted) return code;
  if (causes.empty()) {
    fprintf(stream_for_people(output), "There is no new finding, so %s was not written.\n",
            printable(output.emit_c).c_str());
  } else {
    emit_program(report, *causes[0].result, causes[0].example->case_id, output.emit_c);
  }
  return code;
}

int replay_command(const RunOptions& options, const OutputOptions& output, const std::string& case_id) {
  check_outputs(options, output);
  const Baseline baseline = read_baseline(output);
  Report report = replay_case(options, case_id);
  const int code = publish(report, baseline, output, {true, false, true});
  if (output.emit_c.empty() || report.interrupted) return code;
  const std::vector<Cause> causes = causes_of(report);
  emit_program(report, causes.empty() ? report.results.at(0) : *causes[0].result, case_id, output.emit_c);
  return code;
}

}  // namespace numport
