#include <poll.h>
#include <unistd.h>

#include "driver/cli/publish.h"
#include "driver/report/progress.h"
#include "driver/report/triage_summary.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/print.h"
#include "driver/support/quoting.h"
#include "driver/triage/triage.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Returns true only if the user types yes at this process's terminal.
bool ask_at_terminal(const std::string& question) {
  if (isatty(STDERR_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) != getpgrp()) return false;
  print(stderr, "numport: {} [y/N] ", question);
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  while (!is_interrupted() && poll(&input, 1, 100) <= 0) continue;
  char line[256];
  const ssize_t count = is_interrupted() ? 0 : read(STDIN_FILENO, line, sizeof line);
  const std::string answer = count > 0 ? lower_case(std::string(line, count)) : "";
  return answer == "y\n" || answer == "yes\n";
}

// Slurm's clients only ask for the job, which then runs elsewhere.
void refuse_slurm_client(const std::string& program) {
  const std::string name = fs::path(program).filename();
  if (name == "srun")
    throw Error(
        "srun runs its tasks elsewhere, so triage would see only srun itself, and nothing was run; put "
        "triage "
        "inside the step (srun numport triage -- PROGRAM), or read the job's output with --log");
  if (name == "sbatch" || name == "salloc")
    throw Error(
        name +
        " only asks Slurm for a job, so nothing was submitted; put 'numport triage --' before the program "
        "inside the job's script, or read its output afterwards: numport triage --log slurm-JOB.out");
}

void settle_source(TriageOptions& options) {
  const int sources = (options.pid != 0 ? 1 : 0) + (options.log.empty() ? 0 : 1) +
                      (options.core.empty() && options.command.empty() ? 0 : 1);
  if (sources == 0 && isatty(STDIN_FILENO) == 0 && !fs::is_character_file("/dev/stdin")) {
    options.log = "-";
  } else if (sources != 1) {
    throw Error(
        "triage needs one of --log FILE, --core FILE, --pid N, or a command: numport triage -- python "
        "train.py");
  }
  const bool runs = options.core.empty() && !options.command.empty();
  if (options.may_rerun && !runs) throw Error("--rerun and --max-runs apply only to a command");
  if (runs) refuse_slurm_client(options.command[0]);
  if (options.sysroot.empty()) return;
  if (runs || options.pid != 0) throw Error("--sysroot applies only to --core and --log");
  if (!fs::is_directory(options.sysroot)) throw Error("--sysroot " + options.sysroot + " is not a folder");
  options.sysroot = fs::canonical(options.sysroot) == "/" ? "" : fs::canonical(options.sysroot).string();
}

}  // namespace

int triage_command(TriageOptions options, const OutputOptions& output) {
  settle_source(options);
  std::vector<std::string> inputs = options.command;
  inputs.insert(inputs.end(), {options.core, options.log});
  check_outputs(inputs, output);
  const auto say = [](const std::string& text) { print(stderr, "numport: {}\n", printable(text)); };
  std::optional<Progress> progress;
  const RunObserver observer = {
      [&](const Report& plan) { progress.emplace(is_terminal(STDERR_FILENO)).begin(plan); },
      [&](Result& result) { progress->advance(result); }};
  const Triage triage = run_triage(options, {say, ask_at_terminal}, observer);
  progress.reset();
  fputs(triage_text(triage).c_str(), stream_for_people(output));
  fflush(stdout);
  write_output(output, Form::json, triage_json(triage));
  return static_cast<int>(triage.run.verdict());
}

}  // namespace numport
