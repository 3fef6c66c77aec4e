#include "driver/model/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "driver/model/recognition.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string place_of(const Report& report, const Target& target) {
  const LibraryFacts& facts = target.facts;
  std::vector<std::string> ranks(target.ranks.size());
  std::transform(target.ranks.begin(), target.ranks.end(), ranks.begin(),
                 [](int count) { return std::to_string(count); });
  return join({target.cell < 0 ? "" : report.cells[target.cell].name(), target.platform.architecture,
               target.platform.toolchain, target.platform.cpu, facts.vendor,
               target.subject == Subject::toolchain ? split(facts.version + ".0", '.')[0] : "",
               facts.threading, std::to_string(facts.abi.integer_bits), lower_case(target.kernel.wanted),
               std::to_string(target.threads), join(ranks, ",")},
              "\n");
}

// A thread sweep that happened to see only one thread is a skip, but its calls were still verified.
bool has_run(const Result& result) {
  return !result.broken && !result.is_cut_short && (!result.skipped || result.calls > 0);
}

// One of the two reports.
struct Side {
  explicit Side(const Report& the_report) : report(the_report), history(the_report) {
    for (const Target& target : report.targets) {
      places.push_back(place_of(report, target));
      targets[places.back()].push_back(places.size() - 1);
    }
    for (const Result& result : report.results) {
      if (has_run(result)) runs[{places[result.target], result.check}].insert(result.target);
    }
  }

  // For each target of the other report, the matching targets of this one.
  std::vector<std::vector<size_t>> counterparts_for(const Side& other) {
    std::vector<std::vector<size_t>> found;
    found.reserve(other.places.size());
    for (size_t index = 0; index < other.places.size(); ++index)
      found.push_back(
          history.nearest(targets[other.places[index]], other.report, other.report.targets[index]));
    return found;
  }

  const Report& report;
  History history;
  std::vector<std::string> places;
  std::map<std::string, std::vector<size_t>> targets;  // several builds of one library share a place
  std::map<std::pair<std::string, std::string>, std::set<size_t>> runs;
};

// Empty if the check has run as far as before.
std::string loss_of(const std::vector<const Result*>& after, Level level_before, const Report& report) {
  if (after.empty()) return "it is not in the new report";
  if (std::none_of(after.begin(), after.end(), [](const Result* result) { return has_run(*result); }))
    return after[0]->reason.empty() ? "it did not run" : after[0]->reason;
  Level level_after = report.level;
  for (const Result* result : after) level_after = std::min(level_after, report.level_of(*result));
  return level_after < level_before
             ? fmt::format("it ran at {}, not {}", name_of(level_after), name_of(level_before))
             : "";
}

// Empty if the finding's cases have run again and passed.
std::string why_not_fixed(const Report& before, const Result& earlier, const Finding& finding,
                          const Report& after, const Result& result) {
  const Defect& defect = finding.defect;
  if (defect.is_intermittent) return "it is intermittent, so one run without it proves nothing";
  if (after.interrupted && result.skipped) return "its check was interrupted";
  // A failure that a budget cut short was met one level above its result's.
  if (earlier.levels_run < earlier.levels_planned && defect.cases.empty() &&
      after.level_of(result) < before.level)
    return "the new report has other cases; replay it";
  if (!defect.has_cases && !finding.lacks_cases(earlier)) return "";
  const bool has_same_cases =
      !earlier.sequence.digest.empty() && earlier.sequence.digest == result.sequence.digest;
  // A higher level includes all the cases of a lower one, except for scripts, whose cases depend on the
  // machine.
  const bool has_more_cases =
      before.version == after.version && before.seed == after.seed && !earlier.policy().runs_scripts &&
      (after.level_of(result) > before.level_of(earlier) || earlier.sequence.digest.empty());
  if ((!has_same_cases && !has_more_cases) || (defect.has_cases && defect.cases.empty()))
    return "the new report has other cases; replay it";
  if (!has_same_cases || defect.cases.empty()) return result.findings.empty() ? "" : "its check still fails";
  if (defect.cases.back() >= result.sequence.recorded_until) return "not all of its cases have run again";
  for (const Finding& other : result.findings) {
    const CaseNumbers& failing = other.defect.cases;
    const auto still_fails = [&](uint64_t number) {
      return std::binary_search(failing.begin(), failing.end(), number);
    };
    // A crash or a hang masks whatever else the case would have shown.
    if ((other.is_fatal() || finding.is_fatal()) &&
        std::any_of(defect.cases.begin(), defect.cases.end(), still_fails))
      return "some of its cases fail in another way";
  }
  return "";
}

// Whether `result` has a finding with some of the same cases or, if cases cannot be compared, the same
// description.
bool persists(const Result& earlier, const Finding& finding, const Result& result) {
  return std::any_of(result.findings.begin(), result.findings.end(), [&](const Finding& other) {
    if (other.signature != finding.signature) return false;
    const CaseNumbers& own = finding.defect.cases;
    const CaseNumbers& others = other.defect.cases;
    if (earlier.sequence.digest != result.sequence.digest || own.empty() || others.empty())
      return other.kind == finding.kind &&
             (!finding.defect.has_cases || !other.defect.has_cases || overlaps(finding.defect, other.defect));
    return std::any_of(own.begin(), own.end(), [&](uint64_t number) {
      return std::binary_search(others.begin(), others.end(), number);
    });
  });
}

class Comparer {
 public:
  Comparer(const Report& before, const Report& after) : old_(before), new_(after) {}

  void sort_new_findings(const std::string& path_before, const std::string& path_after) {
    const std::vector<std::vector<size_t>> counterparts = old_.counterparts_for(new_);
    for (const Result& result : new_.report.results) {
      const Target& target = new_.report.targets[result.target];
      const std::vector<size_t>& earlier = counterparts[result.target];
      for (const Finding& finding : result.findings) {
        const Recognition recognition = old_.history.recognise(earlier, target, result, finding);
        Change change = {&new_.report, &result, &finding, ""};
        if (recognition == Recognition::undecided) {
          change.reason = finding.lacks_cases(result)
                              ? advice_to_remake(new_.report, target, path_after)
                              : advice_to_remake(old_.report, old_.report.targets[earlier[0]], path_before);
        }
        (recognition == Recognition::known    ? comparison.unchanged
         : recognition == Recognition::is_new ? comparison.added
                                              : comparison.undecided)
            .push_back(change);
      }
    }
  }

  void sort_old_results() {
    const std::vector<std::vector<size_t>> counterparts = new_.counterparts_for(old_);
    std::set<std::pair<std::string, std::string>> lost;
    for (const Result& earlier : old_.report.results) {
      const std::pair place(old_.places[earlier.target], earlier.check);
      const std::vector<const Result*> now =
          new_.history.results_of(counterparts[earlier.target], earlier.check);
      std::string loss = loss_of(now, old_.report.level_of(earlier), new_.report);
      if (loss.empty() && new_.runs[place].size() < old_.runs[place].size())
        loss = "it ran on fewer such libraries";
      const bool was_noisy = !now.empty() && now[0]->is_inconclusive();
      if (!loss.empty() && has_run(earlier) && !was_noisy && lost.insert(place).second)
        comparison.lost.push_back({&old_.report, &earlier, nullptr, loss});
      if (!loss.empty() || was_noisy) continue;
      for (const auto* list : {&earlier.findings, &earlier.races_not_seen}) {
        for (const Finding& finding : *list) sort_old_finding(earlier, finding, now);
      }
    }
  }

  const Result* first_broken() {
    const std::vector<std::vector<size_t>> counterparts = old_.counterparts_for(new_);
    for (const Result& result : new_.report.results) {
      const Target& target = new_.report.targets[result.target];
      if ((result.broken || result.is_cut_short) &&
          !old_.history.was_cut_alike(counterparts[result.target], target, result))
        return &result;
    }
    return nullptr;
  }

  Comparison comparison;

 private:
  void sort_old_finding(const Result& earlier, const Finding& finding,
                        const std::vector<const Result*>& now) {
    std::string doubt;
    for (const Result* result : now) {
      if (persists(earlier, finding, *result)) return;
      if (doubt.empty()) doubt = why_not_fixed(old_.report, earlier, finding, new_.report, *result);
    }
    (doubt.empty() ? comparison.fixed : comparison.not_seen)
        .push_back({&old_.report, &earlier, &finding, doubt});
  }

  Side old_;
  Side new_;
};

bool counts(const std::vector<Change>& changes, bool strict) {
  return std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
    return strict || change.finding->severity == Severity::fail;
  });
}

}  // namespace

Comparison compare_reports(const Report& before, const Report& after, const std::string& path_before,
                           const std::string& path_after) {
  Comparer comparer(before, after);
  comparer.sort_new_findings(path_before, path_after);
  comparer.sort_old_results();
  Comparison& comparison = comparer.comparison;
  comparison.drift = drift_between(before, after);
  comparison.shortfalls = after.work_undone();
  if (const Result* broken = comparer.first_broken())
    comparison.shortfalls.push_back(broken->check + ": " + broken->reason);
  if (after.interrupted || !after.has_checked())
    comparison.shortfalls.emplace_back(after.interrupted ? "it was interrupted" : "it checked nothing");
  std::stable_partition(comparison.added.begin(), comparison.added.end(),
                        [](const Change& change) { return change.finding->severity == Severity::fail; });
  return comparison;
}

Verdict Comparison::verdict(bool strict, bool allows_lost) const {
  if (counts(added, strict) || drift.fails()) return Verdict::fail;
  const bool is_complete = shortfalls.empty() && !counts(undecided, strict) &&
                           ((lost.empty() && drift.lost_nodes.empty()) || allows_lost);
  return is_complete ? Verdict::pass : Verdict::error;
}

}  // namespace numport
