// The commands that test one selection of libraries.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "driver/cli/checkpoint.h"
#include "driver/cli/publish.h"
#include "driver/cluster/identity.h"
#include "driver/discover/libraries.h"
#include "driver/execute/run.h"
#include "driver/model/causes.h"
#include "driver/report/progress.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/print.h"
#include "driver/support/quoting.h"

#include <fmt/format.h>

#include "driver/cli/review.h"
#include "driver/report/issue.h"

namespace numport {
namespace {

std::vector<std::string> inputs_of(const TargetOptions& options) {
  std::vector<std::string> inputs = {options.cuda_driver, options.lapack};
  for (const auto* names : {&options.mpis, &options.gloos, &options.preloads, &options.callees})
    inputs.insert(inputs.end(), names->begin(), names->end());
  for (const std::string& name : options.libraries) {
    for (const std::string& library : resolve_blas(name, options.sysroot)) inputs.push_back(library);
  }
  return inputs;
}

// A checkpoint of a run in progress. It is marked as interrupted, so that it cannot read as a pass if the run
// is killed.
Report unfinished(Report report, double seconds, const std::string& done, const RunOptions& options,
                  const Review& review) {
  report.interrupted = true;
  report.seconds = seconds;
  report.notes.push_back(done);
  report.skip_unfinished("it has not had its turn");
  if (!options.node.empty()) mark_as_node(report, options.node);
  review.mark(report);
  return report;
}

// `finding` is null for a case that passed.
void emit(const Report& report, const Result& result, const std::string& case_id, const Finding* finding,
          const OutputOptions& output) {
  const Target& target = report.targets[result.target];
  if (!output.emit_c.empty()) {
    write_output(output, Form::program, program_of_case(target, result, case_id, output.emit_c));
    if (!is_standard_output(output.emit_c))
      print(stream_for_people(output),
            "Wrote {}; its first lines say how to build and run it. The library is {}\n{}",
            printable(output.emit_c), printable(target.library),
            target.lapack.empty() ? "" : "The LAPACK is " + printable(target.lapack) + "\n");
  }
  if (output.emit_issue.empty()) return;
  if (finding == nullptr)
    return print(stream_for_people(output), "There is no finding, so {} was not written.\n",
                 printable(output.emit_issue));
  std::string program;
  try {
    program = program_of_case(target, result, case_id, "bug.c");
  } catch (const Error& error) {
    print(stream_for_people(output), "The issue has no program: {}\n", printable(error.what()));
  }
  write_output(output, Form::issue, issue_text(report, result, *finding, program));
  print(stream_for_people(output), "Wrote {}; read it before you send it.\n", printable(output.emit_issue));
}

bool emits_nothing(const Report& report, const OutputOptions& output) {
  return (output.emit_c.empty() && output.emit_issue.empty()) || report.interrupted;
}

}  // namespace

int run_command(const RunOptions& options, const OutputOptions& output) {
  if (!output.record.empty() || options.solve_percent > 0)
    throw Error("--record and --solve are for a cluster, so they need --launcher");
  check_outputs(inputs_of(options.targets), output);
  const Review review(output);
  Report report = [&] {
    Progress progress(is_terminal(STDERR_FILENO), options.budget_seconds);
    const Report* run = nullptr;
    RunObserver observer;
    observer.on_plan = [&](const Report& plan) {
      run = &plan;
      progress.begin(plan);
    };
    observer.on_result = [&](Result& result) {
      review.mark(result, *run);
      progress.advance(result);
    };
    Checkpoint checkpoint(output);
    int minutes = -1;
    observer.on_soak = [&](const Report& so_far, double seconds) {
      const std::string done =
          fmt::format("the soak has run for {:.0f} of {:g} s", seconds, options.soak_seconds);
      if (std::exchange(minutes, static_cast<int>(seconds / 60)) != static_cast<int>(seconds / 60))
        print(stderr, "numport: {}\n", done);
      checkpoint.save([&] { return unfinished(so_far, seconds, done, options, review); });
    };
    return run_checks(options, observer);
  }();
  if (!options.node.empty()) mark_as_node(report, options.node);
  review.mark(report);
  const int code = publish(report, output, {output.verbose, false, false});
  const std::vector<Cause> causes = causes_of(report);
  if (emits_nothing(report, output)) return code;
  const auto first = std::find_if(causes.begin(), causes.end(),
                                  [](const Cause& cause) { return cause.result->policy().has_program; });
  if (first == causes.end()) {
    print(stream_for_people(output), "There is no new finding{}, so {} was not written.\n",
          causes.empty() ? "" : " that a program can show",
          printable(output.emit_c.empty() ? output.emit_issue : output.emit_c));
  } else {
    emit(report, *first->result, first->example->case_id, first->example, output);
  }
  return code;
}

int replay_command(const RunOptions& options, const OutputOptions& output, const std::string& case_id) {
  check_outputs(inputs_of(options.targets), output);
  const Review review(output);
  Report report = replay_case(options, case_id);
  review.mark(report);
  const int code = publish(report, output, {true, false, true});
  if (emits_nothing(report, output)) return code;
  const std::vector<Cause> causes = causes_of(report);
  const Result& result = causes.empty() ? report.results.at(0) : *causes[0].result;
  emit(report, result, case_id, result.findings.empty() ? nullptr : result.findings.data(), output);
  return code;
}

}  // namespace numport
