#include "driver/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "driver/audit/audit.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/public_command.h"
#include "driver/support/quoting.h"
#include "driver/support/secrets.h"
#include "driver/support/settings.h"
#include "driver/triage/conclusion.h"
#include "driver/triage/core_file.h"
#include "driver/triage/failure.h"
#include "driver/triage/gpu_fault.h"
#include "driver/triage/live_process.h"
#include "driver/triage/log/reader.h"
#include "driver/triage/mechanisms.h"
#include "driver/triage/platform_checks.h"
#include "driver/triage/python_frames.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr double kSecondsToWatch = 3;

// Keeps only public settings, since the summary may be pasted in public. Leaves out the MPI variables that a
// launcher has set.
Environment numerics_variables(const Environment& all) {
  Environment kept;
  for (const auto& [name, value] : all) {
    const bool may_be_launchers = contains(name, "MPI") || starts_with(name, "PRTE_");
    if (is_public_setting(name) && (!may_be_launchers || value == environment_value(name)))
      kept[name] = value;
  }
  return kept;
}

std::string plan_text(const TriageOptions& options) {
  const bool repeats = options.may_rerun && options.most_runs > 1;
  return "this will run the command " + (repeats ? "up to " + counted(options.most_runs, "time") : "once") +
         (options.timeout > 0 ? fmt::format(", and stop it after {:g} s", options.timeout)
                              : ", with no time limit (Ctrl-C shows where it is)") +
         (repeats ? "; whatever it writes, it will write again" : "");
}

// Audits the process's files. If the loader gave up, only some libraries are mapped, and the audit finds the
// missing ones.
std::unique_ptr<Inventory> survey_of(const ProcessFiles& files, Triage& triage) {
  try {
    if (files.program.empty() && files.libraries.empty())
      throw Error(triage.source == TriageSource::log ? "the log names no library that is on this machine"
                                                     : "what it had loaded could not be read");
    AuditOptions named;
    named.paths = files.libraries;
    named.sysroot = files.sysroot;
    auto inventory =
        files.program.empty() ? std::make_unique<Inventory>(named) : std::make_unique<Inventory>(files);
    triage.audit = audit(
        *inventory, files.program.empty() ? triage.command : files.program, [&](const Finding& finding) {
          AuditOptions options = named;
          if (files.program.empty()) return options;
          options.paths = {files.program};
          std::copy_if(finding.files.begin(), finding.files.end(), std::back_inserter(options.paths),
                       [&](const std::string& file) { return file != files.program; });
          for (const auto& variable : triage.variables) {
            if (starts_with(variable.first, "LD_")) options.environment.insert(variable);
          }
          return options;
        });
    return inventory;
  } catch (const Error& error) {
    triage.run.notes.push_back(std::string("there is no audit: ") + error.what());
    return nullptr;
  }
}

// The same request as flags.
std::string flags_of(const TriageOptions& options, const PublicCommand& command) {
  std::vector<std::string> words;
  if (options.timeout > 0) words = {"--timeout", fmt::format("{:g}", options.timeout)};
  if (options.pid != 0) words.insert(words.end(), {"--pid", std::to_string(options.pid)});
  for (const auto& [flag, value] :
       {std::pair("--log", options.log), {"--core", options.core}, {"--sysroot", options.sysroot}}) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  }
  if (!options.command.empty()) words.emplace_back("--");
  return shell_command(words) + (options.command.empty() ? "" : " " + command.replay);
}

Triage new_triage(const TriageOptions& options, const PublicCommand& command) {
  Triage triage;
  triage.source = options.pid != 0        ? TriageSource::process
                  : !options.core.empty() ? TriageSource::core
                  : !options.log.empty()  ? TriageSource::log
                                          : TriageSource::command;
  triage.command = options.pid != 0 ? std::to_string(options.pid) : options.core + options.log;
  triage.run = new_report(RunOptions());
  Target& target = triage.run.targets.emplace_back();
  target.subject = Subject::command;
  target.library = target.saved.label = triage.command.empty() ? options.command[0] : triage.command;
  target.platform.architecture = host_architecture().name;
  if (triage.command.empty()) triage.command = command.text;
  Result& result = triage.run.results.emplace_back();
  result.check = kCommandCheck;
  result.finished = true;
  return triage;
}

Trace trace_of_command(const TriageOptions& options, const Prompter& user, Reruns& reruns, Triage& triage) {
  user.say(plan_text(options));
  Trace trace = reruns.run_first(triage);
  if (!triage.may_rerun && !is_interrupted() && !trace.is_working)
    triage.may_rerun = user.ask(
        fmt::format("it {}. Run it up to {} more times, {}? Whatever it writes or submits, it will do again.",
                    trace.has_failed() ? "failed" : "did not fail", options.most_runs - 1,
                    trace.has_failed() ? "to try cures on it" : "to see whether it fails now and then"));
  trace = reruns.measure(std::move(trace), triage);
  if (!trace.refusal.empty())
    trace.notes.push_back("this system refuses ptrace, so there is no stack: " + trace.refusal);
  if (trace.left_others)
    trace.notes.push_back(
        std::string("the command left processes running, and ") +
        (trace.spared_others ? "they were not followed further" : "they were ended after 2 s"));
  return trace;
}

Trace trace_without_run(const TriageOptions& options, const Prompter& user) {
  if (!options.core.empty())
    return trace_of_core(options.core, options.command.empty() ? "" : options.command[0], options.sysroot);
  if (!options.log.empty()) return trace_of_log(read_log(options.log), options.sysroot);
  const double seconds = options.timeout > 0 ? options.timeout : kSecondsToWatch;
  user.say(fmt::format("watching it for {:g} s; it goes on running", seconds));
  return trace_of_process(options.pid, seconds);
}

void look_for_cause(const Trace& trace, const Inventory* inventory, const Prompter& user, Reruns& reruns,
                    Triage& triage) {
  Finding& finding = triage.run.results[0].findings[0];
  finding.diagnosis.runs = triage.runs;
  finding.diagnosis.failures = triage.failures;
  if (trace.is_working) return;
  user.say("it failed in " + std::to_string(triage.failures) + " of " + counted(triage.runs, "run") + ": " +
           finding.summary + (triage.may_rerun ? "; looking for a change that cures it" : ""));
  if (has_gpu_address_fault(trace)) return void(triage.gpu_culprit = find_gpu_culprit(trace, reruns, triage));
  reruns.look_for_cure(inventory, trace.files, triage);
  if (!triage.experiments.empty() && triage.experiments.back().cures)
    finding.diagnosis.workaround = triage.experiments.back().change;
}

}  // namespace

Triage run_triage(const TriageOptions& options, const Prompter& user, const RunObserver& observer) {
  const auto start = std::chrono::steady_clock::now();
  const PublicCommand command = options.command.empty() ? PublicCommand() : public_command(options.command);
  for (const std::string& word : command.hidden) hide_argument(word);
  Triage triage = new_triage(options, command);
  Result& result = triage.run.results[0];
  const bool is_run = triage.source == TriageSource::command;

  Reruns reruns(options);
  const Trace trace =
      is_run ? trace_of_command(options, user, reruns, triage) : trace_without_run(options, user);
  hide_ambient_variables(trace.files.variables);
  triage.run.notes = trace.notes;
  triage.variables = numerics_variables(trace.files.variables);
  for (const std::string& frame : trace.python.empty() ? trace.log.python : trace.python)
    triage.python.push_back(public_output(frame));
  if (trace.is_hang() && triage.python.empty() && runs_python(trace.files) &&
      trace.end != Trace::End::stopped)
    triage.run.notes.emplace_back("with py-spy installed, triage shows the Python frames too");
  if (trace.end == Trace::End::interrupted)
    result.reason = "it was interrupted before it had ended or failed";
  if (triage.source == TriageSource::log && !trace.has_failed())
    result.reason = "the log shows no failure in a form that numport knows";
  result.skipped = !result.reason.empty();

  const std::unique_ptr<Inventory> inventory = survey_of(trace.files, triage);
  const Stack stack = stack_of_failure(trace, inventory.get());
  triage.library = faulting_frame(stack).module;
  if (trace.has_failed()) {
    result.findings = {finding_of(trace, stack, inventory.get(), triage.source, options.timeout)};
    result.findings[0].replay = "numport triage " + flags_of(options, command);
    triage.log_line = triage.source == TriageSource::log ? trace.log.line : 0;
    triage.mechanisms = mechanisms_for(trace, stack, inventory.get());
    if (is_run) look_for_cause(trace, inventory.get(), user, reruns, triage);
    if (!is_run && !trace.log.kernel.empty()) triage.gpu_culprit = "the kernel " + trace.log.kernel;
  } else {
    triage.locations = places_of(trace.threads, inventory.get());
  }
  // Checks would take cores and a GPU from a job that is at work.
  triage.has_checked = inventory && !is_interrupted() && (is_run || trace.has_failed());
  if (triage.has_checked) {
    triage.checks = check_platform(*inventory, trace, stack, observer);
    triage.untested = untested_parts(*inventory);
  }
  triage.run.interrupted = triage.checks.interrupted = is_interrupted();
  conclude(trace, stack, inventory.get(), triage);
  if (trace.has_failed()) result.findings[0].diagnosis.conclusion = triage.conclusion;
  triage.run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return triage;
}

}  // namespace numport
