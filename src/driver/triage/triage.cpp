#include "driver/triage/triage.h"

#include <algorithm>
#include <chrono>
#include <csignal>

#include "driver/audit/audit.h"
#include "driver/diagnose/findings.h"
#include "driver/diagnose/symbols.h"
#include "driver/execute/run.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "driver/triage/conclusion.h"
#include "driver/triage/platform_checks.h"
#include "driver/triage/reruns.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The summary is for pasting in public. A launcher's own variables hold addresses and keys.
Environment numerics_variables(const Environment& all) {
  const auto has_any = [](const std::string& name, std::initializer_list<const char*> parts,
                          bool (*test)(const std::string&, const std::string&)) {
    return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return test(name, part); });
  };
  Environment kept;
  for (const auto& [name, value] : all) {
    const bool is_setting =
        has_any(name,
                {"OMP_", "GOMP_", "KMP_", "OPENBLAS_", "GOTO_", "BLIS_", "MKL_", "CUDA_", "CUBLAS_", "NCCL_",
                 "GLOO_", "UCX_", "FI_PROVIDER", "LD_LIBRARY_PATH", "LD_PRELOAD"},
                starts_with);
    const bool is_users_own =
        has_any(name, {"OMPI_MCA_", "MPIR_CVAR_", "I_MPI_"}, starts_with) && value == environment_value(name);
    if ((is_setting || is_users_own) &&
        !has_any(upper_case(name), {"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL", "_ID", "ADDR"},
                 contains))
      kept[name] = value;
  }
  return kept;
}

// A command may set variables too, as with env.
std::string public_command(std::vector<std::string> words) {
  for (std::string& word : words) {
    const size_t equals = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (equals == 0 || equals == std::string::npos || word[equals] != '=') continue;
    if (numerics_variables({{word.substr(0, equals), word.substr(equals + 1)}}).empty())
      word.replace(equals + 1, std::string::npos, "...");
  }
  return shell_command(words);
}

// In a hang, a library's idle workers say nothing, and the main thread may only be joining the others.
Stack telling_stack(const Trace& trace, const Survey* survey) {
  const auto interest = [&](const Stack& stack) {
    const auto is_programs = [&](const CodeAddress& address) {
      return !is_bystander(address) && !is_platforms(address, survey);
    };
    const auto joins = [](const CodeAddress& address) {
      return contains(name_frame(address, "").function, "join");
    };
    if (std::none_of(stack.begin(), stack.end(), is_programs)) return 0;
    return is_platforms(faulting_frame(stack), survey)      ? 3
           : std::any_of(stack.begin(), stack.end(), joins) ? 1
                                                            : 2;
  };
  const auto best =
      std::max_element(trace.stacks.begin(), trace.stacks.end(),
                       [&](const Stack& a, const Stack& b) { return interest(a) < interest(b); });
  return best == trace.stacks.end() ? Stack() : *best;
}

// A stripped file's frames have no names, and a caller's name must not stand in for them.
Stack inner_part(const Stack& stack) {
  const std::string file = faulting_frame(stack).module;
  return {stack.begin(), std::find_if(stack.begin(), stack.end(), [&](const CodeAddress& a) {
            return !is_bystander(a) && a.module != file;
          })};
}

Finding finding_of(const Trace& trace, const Stack& stack, double timeout) {
  Finding finding;
  const Frame culprit = culprit_in(inner_part(stack), "");
  const std::string place = culprit.text.empty() ? "" : " in " + culprit.place();
  finding.function = culprit.function;
  for (const CodeAddress& address : stack) finding.stack.push_back(name_frame(address, "").text);
  finding.output = last_line(trace.output);
  finding.kind = trace.end == Trace::End::asleep || trace.end == Trace::End::busy ? Kind::hang : Kind::crash;
  if (finding.kind == Kind::hang) {
    finding.signature = "hang";
    finding.summary = printed("it had not ended after %g s, and was %s", timeout,
                              trace.end == Trace::End::asleep ? "asleep" : "busy") +
                      place;
    std::map<std::string, size_t> places;
    for (const Stack& own : trace.stacks) ++places[culprit_in(inner_part(own), "").place()];
    for (const auto& [where, count] : places)
      finding.stuck.push_back(counted(count, "thread") + " in " + (where.empty() ? "a runtime" : where));
  } else if (trace.end == Trace::End::exited) {
    finding.signature = "exit";
    finding.summary = "it exits with status " + std::to_string(trace.code);
  } else {
    if (trace.code == SIGILL) finding.kind = Kind::illegal_instruction;
    finding.signature = signal_name(trace.code);
    const bool has_address = (trace.code == SIGSEGV || trace.code == SIGBUS) && !stack.empty();
    finding.summary =
        finding.signature + place +
        (has_address ? printed(", at address 0x%llx", static_cast<unsigned long long>(trace.address)) : "");
  }
  finding.cause = finding.signature;
  return finding;
}

// A process that the loader gave up on has mapped only some of what it needs, and the audit says which.
std::unique_ptr<Survey> survey_of(const ProcessFiles& files, Triage& triage) {
  try {
    if (files.program.empty()) throw Error("what it had loaded could not be read");
    auto survey = std::make_unique<Survey>(files);
    triage.audit = audit(*survey, files.program, [&](const Finding& finding) {
      AuditOptions options;
      options.paths = {files.program};
      std::copy_if(finding.files.begin(), finding.files.end(), std::back_inserter(options.paths),
                   [&](const std::string& file) { return file != files.program; });
      for (const auto& variable : triage.variables) {
        if (starts_with(variable.first, "LD_")) options.environment.insert(variable);
      }
      return options;
    });
    return survey;
  } catch (const Error& error) {
    triage.run.notes.push_back(std::string("there is no audit: ") + error.what());
    return nullptr;
  }
}

}  // namespace

Triage run_triage(const TriageOptions& options, const std::function<void(const std::string&)>& say) {
  const auto start = std::chrono::steady_clock::now();
  Triage triage;
  triage.command = public_command(options.command);
  triage.run = new_report(RunOptions());
  Target& target = triage.run.targets.emplace_back();
  target.subject = Subject::command;
  target.library = target.saved_label = options.command[0];
  target.platform.architecture = host_architecture().name;
  Result& result = triage.run.results.emplace_back();
  result.check = "triage/command/run";
  result.finished = true;

  Reruns reruns(options);
  const Trace trace = reruns.measure(triage);
  if (triage.runs == 0) throw Error("interrupted");
  if (!trace.refusal.empty())
    triage.run.notes.push_back("this system refuses ptrace, so there is no stack: " + trace.refusal);
  if (trace.left_others)
    triage.run.notes.emplace_back("the command left processes running, and they were ended after 2 s");
  triage.variables = numerics_variables(trace.files.variables);
  const std::unique_ptr<Survey> survey = survey_of(trace.files, triage);
  const Stack stack = telling_stack(trace, survey.get());
  triage.library = faulting_frame(stack).module;
  if (trace.has_failed()) {
    Finding& finding = result.findings.emplace_back(finding_of(trace, stack, options.timeout));
    finding.replay = "numport triage -- " + triage.command;
    finding.diagnosis.runs = triage.runs;
    finding.diagnosis.failures = triage.failures;
    say("it failed in " + std::to_string(triage.failures) + " of " + counted(triage.runs, "run") + ": " +
        finding.summary + "; looking for a change that cures it");
    reruns.look_for_cure(survey.get(), trace.files, triage);
    if (!triage.experiments.empty() && triage.experiments.back().cures)
      finding.diagnosis.workaround = triage.experiments.back().change;
  }
  if (survey) say("testing the numerics libraries that it loaded");
  if (survey) triage.checks = check_platform(*survey, trace.files, stack);
  triage.run.interrupted = triage.checks.interrupted = is_interrupted();
  conclude(trace, stack, survey.get(), triage);
  if (trace.has_failed()) result.findings[0].diagnosis.conclusion = triage.conclusion;
  triage.run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return triage;
}

}  // namespace numport
