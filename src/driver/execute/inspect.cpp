#include "driver/execute/inspect.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/diagnose/findings.h"
#include "driver/discover/platform.h"
#include "driver/execute/providers.h"
#include "driver/launch/probe.h"
#include "driver/plan/selection.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string load_error(const Target& target, const std::string& message) {
  if (contains(message, "cannot dynamically load"))
    return target.library + " is a program; to test what it loads, name it with --for";
  const size_t missing = message.find(": cannot open shared object file");
  if (missing == std::string::npos)
    return contains(message, target.library) ? message : "cannot load " + target.library + ": " + message;
  return target.library + " needs " + message.substr(0, missing) + ", which is not installed" +
         (target.platform.sysroot.empty() ? "" : " in " + target.platform.sysroot) +
         "; add its folder with --env LD_LIBRARY_PATH=DIR";
}

std::string start_error(const Target& target, const Outcome& outcome) {
  Outcome quiet = outcome;
  quiet.output.clear();
  const std::string said = condensed(outcome.output);
  const std::string starter =
      target.subject == Subject::mpi
          ? (target.mpi.launcher.empty() ? "srun" : target.mpi.launcher) + " cannot start a job with "
          : "cannot start a job with ";
  return starter + target.library + ": " +
         (outcome.is_fatal() ? finding_from(quiet, target).summary : outcome.error) +
         (said.empty() ? "" : "; it says: " + said);
}

}  // namespace

Environment inherited_variables(const Environment& given, const std::vector<std::string>& prefixes) {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    const bool steers = std::any_of(prefixes.begin(), prefixes.end(),
                                    [&](const std::string& prefix) { return starts_with(name, prefix); });
    if (steers && !contains(name, "_NUM_THREADS") && given.count(name) == 0)
      variables[name] = environment_value(name);
  }
  return variables;
}

std::vector<std::string> inspect(Target& target, const std::vector<SymbolStyle>& styles, double timeout) {
  Request request = request_for(Task::inspect, target, "");
  request.blas.symbol_styles = styles;
  for (;;) {
    const Outcome outcome = run_probe_with_retry(target, request, {timeout});
    if (outcome.ending == Ending::interrupted) throw Error("interrupted");
    if (outcome.ending == Ending::done) {
      target.facts = outcome.find(EventType::facts)->facts;
      settle_providers(target);
      return request.resume.avoid;
    }
    const bool dependency_missing = contains(outcome.error + (outcome.ranks.empty() ? "" : outcome.output),
                                             "cannot open shared object file");
    if (dependency_missing && target.variables.library_path.empty()) {
      target.variables.library_path = fs::path(target.library).parent_path();
    } else if (target.subject == Subject::cuda) {
      // If cuInit itself crashes or hangs, keep the target, so that its check reports the failure.
      if (outcome.ending == Ending::error) throw Error(load_error(target, outcome.error));
      if (outcome.last.call != "cuInit")
        throw Error("while " + outcome.last.call + " is loaded, the probe " +
                    finding_from(outcome, target).summary);
      target.facts.vendor = "CUDA";
      target.facts.configuration = "cuInit does not return";
      return {};
    } else if (target.subject != Subject::blas) {
      throw Error(start_error(target, outcome));
    } else if (outcome.ending == Ending::error) {
      throw Error(load_error(target, outcome.error));
    } else if (outcome.last.step == kLoadStep || contains(request.resume.avoid, outcome.last.step)) {
      target.dies_on_load = true;
      return request.resume.avoid;
    } else {
      request.resume.avoid.push_back(outcome.last.step);
    }
  }
}

std::vector<CheckInfo> list_checks(const TargetOptions& options, const std::vector<std::string>& suites) {
  Target host;
  const auto ask = [&](const Platform& platform) {
    host.platform = platform;
    Request request = request_for(Task::list, host, "");
    request.checks = suites;
    return run_probe(host, request, {});
  };
  Outcome outcome = ask(native_platform());
  // A driver that is itself emulated can start its probe only through the emulator.
  if (outcome.ending == Ending::error && !options.qemu.empty())
    outcome = ask(platform_for("numport", host_architecture(), options, false));
  const Event* list = outcome.find(EventType::checks);
  if (list == nullptr)
    throw Error(outcome.ending == Ending::interrupted ? "interrupted"
                                                      : "cannot list the checks: " + outcome.error);
  std::vector<CheckInfo> checks = std::move(outcome.events[list - outcome.events.data()].checks);
  if (!checks.empty() && policy_of(checks.back().id).subject == Subject::unknown)
    throw Error("the probe has the check " + checks.back().id +
                ", whose suite has no row in the table of suites");
  return checks;
}

Signatures list_signatures() {
  Target host;
  host.platform = native_platform();
  const Outcome outcome = run_probe(host, request_for(Task::describe, host, ""), {});
  const Event* list = outcome.find(EventType::signatures);
  if (list == nullptr) throw Error("cannot list the routines: " + outcome.error);
  return list->signatures;
}

std::vector<CheckInfo> checks_to_run(const RunOptions& options) {
  const std::vector<std::string> suites = suites_in(options.selection);
  std::vector<CheckInfo> listed = list_checks(options.targets, suites);
  // Only the whole list can tell a mistyped pattern from one that belongs to another suite.
  if (!suites.empty() && !is_matched_by(listed, options.selection)) listed = list_checks(options.targets);
  return checks_to_run(listed, options);
}

}  // namespace numport
