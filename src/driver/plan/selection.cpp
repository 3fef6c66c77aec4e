#include "driver/plan/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& text) {
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(),
                                         [&](const std::string& p) { return matches(p, text); });
}

void require_matches(const char* flag, const std::vector<std::string>& patterns,
                     const std::vector<CheckInfo>& all, std::string CheckInfo::*field) {
  for (const std::string& pattern : patterns) {
    if (std::any_of(all.begin(), all.end(),
                    [&](const CheckInfo& check) { return matches(pattern, check.*field); }))
      continue;
    std::vector<std::string> known;
    known.reserve(all.size());
    for (const CheckInfo& check : all) known.push_back(check.*field);
    const std::string hint = suggestion(pattern, known);
    throw Error(std::string(flag) + " '" + pattern + "' matches nothing" +
                (hint.empty() ? "; 'numport list' shows what there is" : hint));
  }
}

bool applies(const CheckInfo& check, const Target& target) {
  if (target.dies_on_load || check.id == kLoadCheck) return false;
  if (check.id == kKernelCheck) return !target.wanted_kernel.empty();
  return target.skip_reason.empty() && !target.repeats_another;
}

size_t add_result(Report& report, size_t target, const std::string& check) {
  Result& result = report.results.emplace_back();
  result.target = target;
  result.check = check;
  return report.results.size() - 1;
}

}  // namespace

const std::vector<std::string>& suite_names() {
  static const std::vector<std::string> names = {"blas", "threads", "abi", "mpi", "gloo", "cuda", "perf"};
  return names;
}

std::vector<CheckInfo> select_checks(const std::vector<CheckInfo>& all, const Selection& selection) {
  require_matches("--filter", selection.filters, all, &CheckInfo::id);
  require_matches("--routine", selection.routines, all, &CheckInfo::routine);
  for (const std::string& suite : selection.suites) {
    if (std::any_of(all.begin(), all.end(),
                    [&](const CheckInfo& check) { return starts_with(check.id, suite + "/"); }))
      continue;
    throw Error("this version of numport has no checks in the " + suite + " suite");
  }
  std::vector<CheckInfo> chosen;
  Level needed = Level::quick;
  for (const CheckInfo& check : all) {
    if (!matches_any(selection.routines, check.routine) || !matches_any(selection.filters, check.id) ||
        !matches_any(selection.suites, check.id.substr(0, check.id.find('/')))) {
      continue;
    }
    if (check.level <= selection.level) chosen.push_back(check);
    needed = std::max(needed, check.level);
  }
  if (!chosen.empty()) return chosen;
  throw Error(needed > selection.level
                  ? std::string("the selected checks run only at --level ") + name_of(needed)
                  : "no check matches --suite, --filter and --routine together");
}

std::vector<Batch> plan_batches(Report& report, std::vector<CheckInfo> checks, int jobs) {
  // Whatever is tested, it matters whether the kernel is the one asked for.
  if (std::none_of(checks.begin(), checks.end(),
                   [](const CheckInfo& check) { return check.id == kKernelCheck; })) {
    checks.emplace(checks.begin())->id = kKernelCheck;
  }
  // Several batches a job even out the load. Each costs a process, and under QEMU its translation.
  const size_t batches_each =
      jobs == 1 ? 1 : std::max<size_t>(1, static_cast<size_t>(jobs) * 4 / report.targets.size());
  std::vector<Batch> batches;
  for (size_t t = 0; t < report.targets.size(); ++t) {
    const Target& target = report.targets[t];
    // A process serves one suite, since their thread settings differ.
    std::map<std::pair<std::string, size_t>, std::vector<size_t>> own;
    if (target.dies_on_load) own[{}].push_back(add_result(report, t, kLoadCheck));
    size_t turn = 0;
    const CheckInfo* previous = nullptr;
    for (const CheckInfo& check : checks) {
      if (!applies(check, target)) continue;
      if (previous != nullptr && (previous->routine != check.routine || starts_with(check.id, "threads/")))
        ++turn;
      previous = &check;
      const size_t index = add_result(report, t, check.id);
      Result& result = report.results[index];
      result.routine = check.routine;
      result.area = check.area;
      result.reason = target.skip_reason.empty() && target.platform.is_emulated() ? check.emulator_flaw
                                                                                  : target.skip_reason;
      result.skipped = result.finished = !result.reason.empty();
      if (!result.finished) own[{result.suite(), turn % batches_each}].push_back(index);
    }
    for (const auto& entry : own) batches.push_back({t, entry.second});
  }
  return batches;
}

}  // namespace numport
