#include "driver/model/comparison.h"

#include <algorithm>
#include <map>

#include "protocol/text.h"

namespace numport {
namespace {

std::string place_of(const Report& report, const Result& result) {
  const Target& target = report.targets[result.target];
  const LibraryFacts& facts = target.facts;
  std::vector<std::string> ranks(target.ranks.size());
  std::transform(target.ranks.begin(), target.ranks.end(), ranks.begin(),
                 [](int count) { return std::to_string(count); });
  return join({target.cell < 0 ? "" : report.cells[target.cell].name(), target.platform.architecture,
               target.platform.toolchain, target.platform.cpu, facts.vendor,
               target.subject == Subject::toolchain ? split(facts.version + ".0", '.')[0] : "",
               facts.threading, std::to_string(facts.abi.integer_bits), lower_case(target.wanted_kernel),
               std::to_string(target.threads), join(ranks, ","), result.check},
              "\n");
}

bool has_run(const Result& result) {
  return result.status() != Status::skip && result.status() != Status::error;
}

struct Index {
  explicit Index(const Report& report) {
    for (const Result& result : report.results) {
      const std::string place = place_of(report, result);
      runs[place] += has_run(result) ? 1 : 0;
      const Result*& best = results[place];
      if (best == nullptr || !has_run(*best)) best = &result;
      for (const Finding& finding : result.findings) {
        Change& worst = findings[join({place, name_of(finding.kind), finding.signature}, "\n")];
        if (worst.finding == nullptr || worst.finding->severity < finding.severity)
          worst = {&report, &result, &finding, ""};
      }
    }
  }

  std::map<std::string, const Result*> results;
  std::map<std::string, int> runs;  // several builds of one library share a place
  std::map<std::string, Change> findings;
};

// Empty if the check has run as far as before.
std::string loss_of(const Result& before, Level level_before, const Result* after, Level level_after) {
  if (after == nullptr) return "it is not in the new report";
  if (!has_run(*after) || (!after->reason.empty() && before.reason.empty()))
    return after->reason.empty() ? "it did not run" : after->reason;
  return level_after < level_before
             ? printed("it ran at %s, not %s", name_of(level_after), name_of(level_before))
             : "";
}

}  // namespace

Comparison compare_reports(const Report& before, const Report& after) {
  const Index old_index(before);
  const Index new_index(after);
  Comparison comparison;
  comparison.shortfalls = after.shortfalls();
  const auto broken = std::find_if(after.results.begin(), after.results.end(),
                                   [](const Result& result) { return result.broken; });
  if (broken != after.results.end()) comparison.shortfalls.push_back(broken->check + ": " + broken->reason);
  if (after.interrupted || !after.has_checked())
    comparison.shortfalls.emplace_back(after.interrupted ? "it was interrupted" : "it checked nothing");
  std::map<std::string, bool> is_lost;
  for (const auto& [place, result] : old_index.results) {
    const auto now = new_index.results.find(place);
    std::string loss =
        loss_of(*result, before.level, now == new_index.results.end() ? nullptr : now->second, after.level);
    if (loss.empty() && new_index.runs.at(place) < old_index.runs.at(place))
      loss = "it ran on fewer such libraries";
    is_lost[place] = !loss.empty();
    const bool was_noisy = now != new_index.results.end() && now->second->is_inconclusive();
    if (has_run(*result) && !loss.empty() && !was_noisy)
      comparison.lost.push_back({&before, result, nullptr, loss});
  }
  for (const auto& [key, change] : new_index.findings) {
    const auto earlier = old_index.findings.find(key);
    const bool is_new =
        earlier == old_index.findings.end() || earlier->second.finding->severity < change.finding->severity;
    (is_new ? comparison.added : comparison.unchanged).push_back(change);
  }
  for (const auto& [key, change] : old_index.findings) {
    if (new_index.findings.count(key) == 0 && !is_lost[place_of(before, *change.result)])
      comparison.fixed.push_back(change);
  }
  std::stable_partition(comparison.added.begin(), comparison.added.end(),
                        [](const Change& change) { return change.finding->severity == Severity::fail; });
  return comparison;
}

Verdict Comparison::verdict(bool strict, bool allows_lost) const {
  if (!added.empty() && (strict || added[0].finding->severity == Severity::fail)) return Verdict::fail;
  return shortfalls.empty() && (lost.empty() || allows_lost) ? Verdict::pass : Verdict::error;
}

}  // namespace numport
