#include "driver/plan/selection.h"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "driver/discover/memory.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// Strips suffixes such as ".chain" from filters, for use before the algorithms and devices are known.
std::vector<std::string> without_suffixes(std::vector<std::string> filters) {
  for (std::string& filter : filters) {
    if (contains(filter, ".")) filter = without_suffix(filter);
  }
  return filters;
}

bool is_excluded(const std::string& id, const std::string& routine,
                 const std::vector<std::string>& patterns) {
  return !patterns.empty() &&
         (matches_any(patterns, id) || (!routine.empty() && matches_any(patterns, routine)));
}

bool has_match(const std::string& pattern, const std::vector<CheckInfo>& all, std::string CheckInfo::*field) {
  return std::any_of(all.begin(), all.end(),
                     [&](const CheckInfo& check) { return matches(pattern, check.*field); });
}

// The first exclusion that fits no check, or nothing.
std::string idle_exclusion(const std::vector<CheckInfo>& all, const Selection& selection) {
  for (const std::string& pattern : without_suffixes(selection.excluded)) {
    if (!has_match(pattern, all, &CheckInfo::id) && !has_match(pattern, all, &CheckInfo::routine))
      return pattern;
  }
  return "";
}

void require_matches(const char* flag, const std::vector<std::string>& patterns,
                     const std::vector<CheckInfo>& all, std::string CheckInfo::*field) {
  for (const std::string& pattern : patterns) {
    if (has_match(pattern, all, field)) continue;
    std::vector<std::string> known;
    known.reserve(all.size());
    for (const CheckInfo& check : all) known.push_back(check.*field);
    const std::string hint = suggestion(pattern, known);
    throw Error(std::string(flag) + " '" + pattern + "' matches nothing" +
                (hint.empty() ? "; 'numport list' shows what there is" : hint));
  }
}

bool applies(const CheckInfo& check, const Target& target) {
  if (target.dies_on_load || check.id == kLoadCheck || policy_of(check.id).subject != target.subject)
    return false;
  if (target.library.empty()) return check.id != kKernelCheck;
  if (check.id == kKernelCheck) return !target.kernel.wanted.empty();
  return target.skip_reason.empty() && !target.kernel.repeats_another;
}

std::vector<std::string> suffixes_of(const CheckInfo& check, const LibraryFacts& facts) {
  std::vector<std::string> suffixes;
  for (const Algorithm& algorithm : facts.algorithms) {
    if (check.for_each == ForEach::algorithm && algorithm.routine == check.routine)
      suffixes.push_back(algorithm.name);
  }
  for (size_t from = 0; from < facts.devices.size(); ++from) {
    if (check.for_each == ForEach::device) suffixes.push_back(std::to_string(from));
    for (size_t to = 0; check.for_each == ForEach::pair && to < facts.devices.size(); ++to) {
      if (to != from) suffixes.push_back(fmt::format("{}-to-{}", from, to));
    }
  }
  return suffixes;
}

// An algorithm that is set at MPI_Init needs its own process, or it would apply to every check there.
std::string process_for(const CheckInfo& check, const std::string& suffix, const LibraryFacts& facts) {
  std::string process = check.process;
  for (const Algorithm& algorithm : facts.algorithms) {
    if (check.for_each != ForEach::algorithm || algorithm.routine != check.routine ||
        algorithm.name != suffix)
      continue;
    for (const auto& [name, value] : algorithm.at_start)
      process.append(" ").append(name).append("=").append(value);
  }
  return process;
}

// Expands per-algorithm and per-device checks. One stays unexpanded, to be reported as skipped, if there is
// no device or the library lists no algorithms at all.
std::vector<CheckInfo> checks_for(const Target& target, const std::vector<CheckInfo>& checks,
                                  const Selection& selection) {
  std::vector<CheckInfo> own;
  for (const CheckInfo& check : checks) {
    if (!applies(check, target)) continue;
    const std::vector<std::string> suffixes = suffixes_of(check, target.facts);
    if (suffixes.empty() && (check.for_each != ForEach::algorithm || target.facts.algorithms.empty()))
      own.push_back(check);
    for (const std::string& suffix : suffixes) {
      const std::string id = check.id + "." + suffix;
      if (!matches_any(selection.filters, id) && !matches_any(selection.filters, check.id)) continue;
      if (is_excluded(id, "", selection.excluded)) continue;
      own.emplace_back(check).id = id;
      own.back().process = process_for(check, suffix, target.facts);
    }
  }
  return own;
}

// True in a container of another architecture. An emulator passes this file through from the real kernel.
bool is_driver_emulated() {
  const std::string kernels = read_if_present("/proc/sys/kernel/arch");
  return !kernels.empty() && !starts_with(kernels, NUMPORT_ARCHITECTURE);
}

std::string reason_to_skip(const CheckInfo& check, const Target& target) {
  if (!target.skip_reason.empty()) return target.skip_reason;
  if (check.for_each == ForEach::algorithm && suffix_of(check.id).empty())
    return "the library's tool interface lists no algorithm that can be forced";
  if (check.for_each != ForEach::nothing && suffix_of(check.id).empty())
    return target.facts.devices.empty() ? "there is no GPU: " + target.facts.configuration
                                        : "there is only one GPU";
  if (policy_of(check.id).tests_binding && target.mpi.launcher.empty())
    return "the MPI has no launcher, and srun binds as each job asks";
  const int memory_gib = policy_of(check.id).memory_gib;
  if (memory_gib > 0 && available_memory_bytes() >> 30 < static_cast<uint64_t>(memory_gib))
    return fmt::format("it needs {} GiB of free memory", memory_gib);
  if (is_timed(check.id) && (target.platform.is_emulated() || is_driver_emulated()))
    return "QEMU has no real timing";
  return target.platform.is_emulated() ? check.emulator_flaw : "";
}

// More batches balance the load better, but each costs a process and, under QEMU, code translation. A job of
// ranks costs much more: it keeps several cores busy, although it sleeps for much of its startup.
size_t batches_for(const Target& target, int jobs, Level level) {
  // A GPU may admit one process at a time.
  if (target.subject == Subject::cuda || target.subject == Subject::toolchain) return 1;
  if (target.subject != Subject::blas)
    return target.platform.is_emulated() || jobs == 1 ? 1 : std::max(4, jobs / 4);
  // A call may depend on what earlier calls left in the library's buffers, so the batches must not depend on
  // --jobs. Their number is prime, since the costly routines recur with each precision and interface.
  static const size_t native[] = {7, 17, 31};
  static const size_t emulated[] = {7, 11, 17};
  return (target.platform.is_emulated() ? emulated : native)[static_cast<int>(level)];
}

size_t add_result(Report& report, size_t target, const std::string& check) {
  Result& result = report.results.emplace_back();
  result.target = target;
  result.check = check;
  return report.results.size() - 1;
}

}  // namespace

bool matches_any(const std::vector<std::string>& patterns, const std::string& text) {
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(),
                                         [&](const std::string& p) { return matches(p, text); });
}

std::vector<CheckInfo> select_checks(const std::vector<CheckInfo>& all, const Selection& selection) {
  const std::vector<std::string> filters = without_suffixes(selection.filters);
  require_matches("--filter", filters, all, &CheckInfo::id);
  require_matches("--routine", selection.routines, all, &CheckInfo::routine);
  const std::string idle = idle_exclusion(all, selection);
  if (!idle.empty())
    require_matches("--exclude", {idle}, all, contains(idle, "/") ? &CheckInfo::id : &CheckInfo::routine);

  std::vector<CheckInfo> chosen;
  Level needed = Level::quick;
  for (const CheckInfo& check : all) {
    if (!matches_any(selection.routines, check.routine) ||
        is_excluded(check.id, check.routine, selection.excluded) ||
        !matches_any(check.for_each != ForEach::nothing ? filters : selection.filters, check.id) ||
        !matches_any(selection.suites, suite_of(check.id))) {
      continue;
    }
    if (check.level <= selection.level) chosen.push_back(check);
    needed = std::max(needed, check.level);
  }
  if (!chosen.empty()) return chosen;
  throw Error(needed > selection.level
                  ? std::string("the selected checks run only at --level ") + name_of(needed)
                  : "no check matches --suite, --filter and --routine together" +
                        std::string(selection.excluded.empty() ? "" : ", outside --exclude"));
}

std::vector<std::string> suites_in(const Selection& selection) {
  std::vector<std::string> suites;
  for (const std::string& filter : selection.filters) {
    if (!contains(suite_names(), suite_of(filter))) return selection.suites;
    suites.push_back(suite_of(filter));
  }
  return suites.empty() ? selection.suites : suites;
}

bool is_matched_by(const std::vector<CheckInfo>& checks, const Selection& selection) {
  const auto all_match = [&](const std::vector<std::string>& patterns, std::string CheckInfo::*field) {
    return std::all_of(patterns.begin(), patterns.end(),
                       [&](const std::string& pattern) { return has_match(pattern, checks, field); });
  };
  return all_match(without_suffixes(selection.filters), &CheckInfo::id) &&
         all_match(selection.routines, &CheckInfo::routine) && idle_exclusion(checks, selection).empty();
}

bool selects_nothing(const Selection& selection) {
  return selection.suites.empty() && selection.filters.empty() && selection.routines.empty();
}

bool is_timed(const std::string& id) { return policy_of(id).schedule == Schedule::timed; }

bool has_timed(const std::vector<std::string>& ids) { return std::any_of(ids.begin(), ids.end(), is_timed); }

bool names_perf(const RunOptions& options) {
  return has_timed(options.selection.suites) || has_timed(options.selection.filters) ||
         has_timed(options.required_suites) || !options.floors.empty();
}

std::vector<CheckInfo> checks_to_run(const std::vector<CheckInfo>& all, const RunOptions& options) {
  if (options.budget_seconds > 0 && (options.soak_seconds > 0 || names_perf(options)))
    throw Error("--budget cannot cut a measurement or a soak short; run those by themselves");
  const bool only_soaks = options.soak_seconds > 0 && selects_nothing(options.selection);
  const Subjects named = named_subjects(options.targets);
  const bool measures =
      names_perf(options) || (options.offers_perf && !only_soaks && options.budget_seconds == 0 &&
                              selects_nothing(options.selection) && named.empty());
  std::vector<CheckInfo> chosen;
  for (const CheckInfo& check : select_checks(all, options.selection)) {
    const Policy policy = policy_of(check.id);
    const Subject subject = policy.subject;
    const bool is_of_interest = named.empty() || named.count(subject) > 0 || subject == Subject::machine ||
                                (subject == Subject::cuda && !options.node.empty()) ||
                                !options.selection.filters.empty();
    if (policy.schedule == Schedule::timed ? measures && is_of_interest
                                           : !only_soaks && policy.schedule < Schedule::timed)
      chosen.push_back(check);
  }
  if (chosen.empty() && options.soak_seconds == 0)
    throw Error("the selected checks run only with --suite perf, --soak or --launcher");
  return chosen;
}

Subjects wanted_subjects(const std::vector<CheckInfo>& checks, const RunOptions& options) {
  Subjects selected;
  for (const CheckInfo& check : checks) selected.insert(policy_of(check.id).subject);
  Subjects asked = named_subjects(options.targets);
  if (asked.empty() || !options.selection.suites.empty()) return selected;
  for (const auto* names : {&options.required_suites, &options.selection.filters}) {
    for (const std::string& name : *names) {
      if (contains(suite_names(), suite_of(name))) asked.insert(policy_of(name).subject);
    }
  }
  asked.insert(Subject::machine);
  // A node's GPUs are part of it, whichever libraries are named.
  if (!options.node.empty()) asked.insert(Subject::cuda);
  Subjects both;
  std::set_intersection(selected.begin(), selected.end(), asked.begin(), asked.end(),
                        std::inserter(both, both.end()));
  return both.size() == both.count(Subject::machine) && !names_perf(options) ? selected : both;
}

Subjects named_subjects(const TargetOptions& options) {
  Subjects named;
  if (!options.libraries.empty() || !options.lapack.empty() || !options.kernels.empty())
    named.insert(Subject::blas);
  if (!options.mpis.empty()) named.insert(Subject::mpi);
  if (!options.gloos.empty()) named.insert(Subject::gloo);
  if (!options.cuda_driver.empty() || !options.preloads.empty()) named.insert(Subject::cuda);
  if (!options.callees.empty()) named.insert(Subject::toolchain);
  return named;
}

std::vector<Batch> plan_batches(Report& report, std::vector<CheckInfo> checks, const RunOptions& options) {
  // Always check that the library uses the kernel that was asked for, whatever the selection.
  if (std::none_of(checks.begin(), checks.end(),
                   [](const CheckInfo& check) { return check.id == kKernelCheck; })) {
    checks.emplace(checks.begin())->id = kKernelCheck;
  }
  std::vector<Batch> batches;
  for (size_t t = 0; t < report.targets.size(); ++t) {
    const Target& target = report.targets[t];
    const size_t batches_each = batches_for(target, options.jobs, options.selection.level);
    // A process serves one suite, since their thread settings differ.
    std::map<std::pair<std::string, size_t>, std::vector<size_t>> own;
    if (target.dies_on_load) own[{}].push_back(add_result(report, t, kLoadCheck));
    size_t turn = 0;
    const CheckInfo* previous = nullptr;
    const std::vector<CheckInfo> own_checks = checks_for(target, checks, options.selection);
    for (const CheckInfo& check : own_checks) {
      if (previous != nullptr && (previous->routine != check.routine || policy_of(check.id).runs_scripts))
        ++turn;
      previous = &check;
      const size_t index = add_result(report, t, check.id);
      Result& result = report.results[index];
      result.routine = check.routine;
      result.area = check.area;
      result.area_family = check.area_family;
      result.precision = check.precision;
      result.calls_blas = check.calls_blas;
      result.reason = reason_to_skip(check, target);
      result.skipped = result.finished = !result.reason.empty();
      std::string process = is_timed(check.id) ? check.id : check.process;
      // A job gets the ranks of its first check, and the others would lose their cases for more.
      if (const Policy policy = policy_of(check.id); policy.fixed_ranks > 0 || policy.default_ranks > 0)
        process += fmt::format(" ranks={},{}", policy.fixed_ranks, policy.default_ranks);
      if (!result.finished)
        own[{result.suite() + process, process.empty() ? turn % batches_each : 0}].push_back(index);
    }
    for (const auto& entry : own) batches.push_back({t, entry.second, entry.first.first});
  }
  return batches;
}

}  // namespace numport
