#include "driver/model/causes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool is_of_c(const std::string& routine) { return fortran_name_of(routine) != routine; }

// Orders findings for the choice of an example. A Fortran call with plain data and a short id is the easiest
// to read.
auto rank(const Result& result, const Finding& finding) {
  const InputData data = result.policy().data;
  const bool plain = data == (finding.kind == Kind::out_of_bounds ? InputData::guarded : InputData::plain);
  return std::tuple(finding.severity != Severity::fail, !finding.follows.empty(),
                    finding.defect.is_intermittent, !plain, data == InputData::extreme,
                    is_of_c(result.routine), finding.case_id.size());
}

// Drops alpha != 0 and beta != 1. A call with alpha = 0 and beta = 1 does nothing, so nearly every defect has
// these conditions.
Conditions telling_conditions(const Finding& finding) {
  Conditions telling;
  for (const Condition& condition : finding.defect.conditions) {
    const auto excludes_only = [&](const char* name, const char* value) {
      return condition.name == name && condition.among.empty() &&
             condition.except == std::vector<std::string>{value};
    };
    if (!excludes_only("alpha", "0") && !excludes_only("beta", "1")) telling.push_back(condition);
  }
  return telling;
}

// How well a finding fits a cause in the same code. A negative value means that it is a separate defect.
double affinity(const Cause& cause, const Result& result, const Finding& finding) {
  if (!finding.upstream.id.empty()) return 1;
  if (!finding.follows.empty()) {
    const auto is_source = [&](const auto& member) { return member.second->case_id == finding.follows; };
    return std::any_of(cause.members.begin(), cause.members.end(), is_source) ? 1 : 0;
  }
  const size_t most_compared = 16;
  const Conditions own = telling_conditions(finding);
  double best = 0;
  bool may_be_apart = finding.kind == Kind::wrong_result && !own.empty();
  for (size_t index = 0; index < std::min(cause.members.size(), most_compared); ++index) {
    const Finding& other = *cause.members[index].second;
    const Conditions others = telling_conditions(other);
    best = std::max(best, similarity(own, others) + (other.pattern == finding.pattern ? 1 : 0));
    may_be_apart &= !others.empty();
  }
  // If one check reported both as separate defects, keep them separate.
  for (auto member = cause.members.rbegin(); member != cause.members.rend() && member->first == &result;
       ++member) {
    const Finding& other = *member->second;
    if (other.is_like(finding) && !other.defect.is_intermittent && !finding.defect.is_intermittent &&
        (own.empty() || text_of(own) != text_of(telling_conditions(other))))
      return -1;
  }
  return may_be_apart && best == 0 ? -1 : best;
}

}  // namespace

std::string Cause::title(size_t most_routines) const {
  return std::string(name_of(example->kind)) + " in " + short_list(routines, most_routines);
}

size_t Cause::check_count() const {
  size_t count = 0;
  for (size_t index = 0; index < members.size(); ++index)
    count += index == 0 || members[index].first != members[index - 1].first ? 1 : 0;
  return count;
}

std::vector<Cause> causes_of(const Report& report, bool accepted) {
  std::vector<Cause> causes;
  std::map<std::string, std::vector<size_t>> indexes;
  for (const Result& result : report.results) {
    const Target& target = report.targets[result.target];
    for (const Finding& finding : result.findings) {
      if (finding.is_accepted() != accepted) continue;
      const std::string scope = target.cell >= 0 ? name_of(finding.severity)
                                                 : target.facts.vendor + " " + target.platform.architecture;
      std::vector<size_t>& candidates =
          indexes[scope + "\n" + (finding.upstream.id.empty() ? finding.cause : finding.upstream.id)];
      size_t chosen = causes.size();
      double best = -1;
      for (const size_t candidate : candidates) {
        const double own = affinity(causes[candidate], result, finding);
        if (own > best) chosen = candidate;
        best = std::max(best, own);
      }
      if (chosen == causes.size()) {
        candidates.push_back(chosen);
        causes.push_back({&result, &finding, {}, {}, {}, {}});
      }
      Cause& cause = causes[chosen];
      if (rank(result, finding) < rank(*cause.result, *cause.example)) {
        cause.result = &result;
        cause.example = &finding;
      }
      // A scenario's name says more than its routine's.
      const bool scenario = result.routine.empty() ||
                            (!result.policy().shares_calls && !contains(result.check, result.routine));
      const std::string routine =
          !finding.files.empty() ? fs::path(finding.files[0]).filename().string()
          : scenario             ? result.check
                                 : result.routine + result.check.substr(without_suffix(result.check).size());
      if (!contains(cause.routines, routine)) cause.routines.push_back(routine);
      if (std::count(cause.targets.begin(), cause.targets.end(), result.target) == 0)
        cause.targets.push_back(result.target);
      cause.members.emplace_back(&result, &finding);
      cause.nodes.add(result.nodes);
      cause.cases += finding.count;
    }
  }
  for (Cause& cause : causes) {
    std::stable_partition(cause.routines.begin(), cause.routines.end(),
                          [](const std::string& r) { return !is_of_c(r); });
  }
  const auto order = [](const Finding& example) {
    return std::tuple(example.severity != Severity::fail, !example.upstream.id.empty(),
                      example.kind == Kind::special_value);
  };
  std::stable_sort(causes.begin(), causes.end(),
                   [&](const Cause& a, const Cause& b) { return order(*a.example) < order(*b.example); });
  return causes;
}

}  // namespace numport
