#include "driver/model/explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/model/separation.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostAlternatives = 3;

using Values = std::set<std::string>;

struct Phrasing {
  const char* preposition;
  std::string noun;
  std::string before;  // text before and after the values
  const char* after;
};

Phrasing phrasing_of(const std::string& axis) {
  static const std::map<std::string, Phrasing> known = {
      {"architecture", {"on", "architecture", "", ""}},
      {"toolchain", {"under", "toolchain", "the ", " toolchain"}},
      {kFlagsAxis, {"with", "set of flags", "the flags ", ""}},
      {"library", {"with", "library", "", ""}},
      {kLapackAxis, {"with", "LAPACK", "the LAPACK ", ""}},
      {"cpu", {"on", "CPU model", "the ", " CPU"}},
      {"kernel", {"with", "kernel", "the ", " kernels"}},
      {kThreadsAxis, {"with", "thread count", "", " threads"}},
      {kMpiAxis, {"with", "MPI", "the MPI ", ""}},
      {"environment", {"in", "environment", "the environment ", ""}}};
  return known.count(axis) > 0 ? known.at(axis) : Phrasing{"with", "value of " + axis, axis + "=", ""};
}

Values values_on(size_t axis, const Points& points) {
  Values values;
  for (const Point& point : points) values.insert(point[axis]);
  return values;
}

// Describes the failing thread counts as a threshold. Empty if they do not form one.
std::string threshold_phrase(const Values& failing, const Values& all) {
  int least_failing = INT32_MAX;
  int most_passing = 0;
  for (const std::string& count : all) {
    if (failing.count(count) > 0) least_failing = std::min(least_failing, atoi(count.c_str()));
    if (failing.count(count) == 0) most_passing = std::max(most_passing, atoi(count.c_str()));
  }
  if (most_passing >= least_failing) return failing == Values{"1"} ? "with one thread" : "";
  return most_passing == 1 ? "with more than one thread"
                           : "with " + std::to_string(least_failing) + " or more threads";
}

class Evidence {
 public:
  Evidence(std::vector<std::string> names, Points failing, Points passing)
      : names_(std::move(names)), failing_(std::move(failing)), passing_(std::move(passing)), all_(failing_) {
    all_.insert(passing_.begin(), passing_.end());
  }

  void explain(const std::string& verb, const Points& planned, Explanation& explanation) const {
    if (passing_.empty()) {
      explanation.sentence =
          verb + (failing_.size() == 1 ? " in the one cell that ran it" : " in every cell that ran it");
      return;
    }
    const std::vector<Axes> fewest = smallest_separations({failing_, passing_});
    const std::string condition = fewest.empty() ? "" : condition_on(fewest[0]);
    if (condition.empty()) {
      explanation.sentence =
          fmt::format("{} in {} of {} cells, and no axis explains which", verb, failing_.size(), all_.size());
      return;
    }
    std::vector<std::string> indifferent;
    for (size_t axis = 0; axis < names_.size(); ++axis) {
      const Values values = values_on(axis, failing_);
      const Phrasing phrasing = phrasing_of(names_[axis]);
      if (fewest[0][axis]) explanation.axes.push_back(names_[axis]);
      if (!fewest[0][axis] && values.size() > 1 && values == values_on(axis, all_))
        indifferent.push_back(fmt::format("{} every {}{}", phrasing.preposition, phrasing.noun,
                                          values == values_on(axis, planned) ? "" : " that ran it"));
    }
    explanation.sentence =
        verb + " " + condition + (indifferent.empty() ? "" : ", " + join(indifferent, " and "));
    const std::string rival = fewest.size() > 1 ? condition_on(fewest[1]) : "";
    if (!rival.empty())
      explanation.sentence += "; or else " + rival + ": the cells that ran cannot tell which";
  }

 private:
  // Whether no passing cell lies within the values that these points have on each axis.
  bool spans_only_failures(const Points& points, Axes axes) const {
    std::vector<Values> values(names_.size());
    for (size_t axis = 0; axis < names_.size(); ++axis) values[axis] = values_on(axis, points);
    return std::none_of(passing_.begin(), passing_.end(), [&](const Point& point) {
      bool within = true;
      for (size_t axis = 0; axis < point.size(); ++axis)
        within &= !axes[axis] || values[axis].count(point[axis]) > 0;
      return within;
    });
  }

  std::string phrase(const Points& points, Axes axes) const {
    std::vector<std::string> parts;
    for (size_t axis = 0; axis < names_.size(); ++axis) {
      const Values values = values_on(axis, points);
      const Values all = values_on(axis, all_);
      if (!axes[axis] || values == all) continue;
      const Phrasing phrasing = phrasing_of(names_[axis]);
      const std::string threshold = names_[axis] == kThreadsAxis ? threshold_phrase(values, all) : "";
      parts.push_back(!threshold.empty() ? threshold
                                         : fmt::format("{} {}", phrasing.preposition, phrasing.before) +
                                               join({values.begin(), values.end()}, " or ") + phrasing.after);
    }
    return join(parts, " ");
  }

  // Describes the failing cells as a few groups. Each cell joins the first group that then still covers no
  // passing cell.
  std::string condition_on(Axes axes) const {
    std::vector<Points> groups;
    for (const Point& point : projected(failing_, axes)) {
      const auto takes_it = [&](Points group) {
        return group.insert(point), spans_only_failures(group, axes);
      };
      const auto group = std::find_if(groups.begin(), groups.end(), takes_it);
      (group == groups.end() ? groups.emplace_back() : *group).insert(point);
      if (groups.size() > kMostAlternatives) return "";
    }
    // A list of single cells explains nothing.
    if (groups.size() > 1 && failing_.size() < 2 * groups.size()) return "";
    std::vector<std::string> phrases;
    phrases.reserve(groups.size());
    for (const Points& group : groups) phrases.push_back(phrase(group, axes));
    return join(phrases, ", and ");
  }

  const std::vector<std::string> names_;
  const Points failing_;
  const Points passing_;
  Points all_;
};

}  // namespace

Explainer::Explainer(const Report& report) : report_(report) {
  for (const Result& result : report.results) {
    const int cell = report.targets[result.target].cell;
    if (cell < 0 || result.status() == Status::skip || result.status() == Status::error) continue;
    // A check that was cut short may not have reached the failing case.
    if (result.reason.empty()) cells_by_check_[result.check].insert(cell);
    for (const Finding& finding : result.findings) {
      cells_by_cause_[{finding.cause, finding.is_accepted() ? "known" : name_of(finding.severity)}].insert(
          cell);
    }
  }
}

Explanation Explainer::explain(const Cause& cause) const {
  Explanation explanation;
  std::set<int> ran;
  for (const auto& [result, finding] : cause.members) {
    const int cell = report_.targets[result->target].cell;
    if (cell < 0) return explanation;
    explanation.cells.insert(cell);
    const auto others = cells_by_check_.find(result->check);
    if (others != cells_by_check_.end()) ran.insert(others->second.begin(), others->second.end());
  }
  std::vector<std::string> names;
  for (const auto& axis : report_.cells[*explanation.cells.begin()].axes) names.push_back(axis.first);
  names.resize(std::min(names.size(), kMostAxes));
  const auto point_of = [&](int cell) {
    const Environment values(report_.cells[cell].axes.begin(), report_.cells[cell].axes.end());
    Point point;
    for (const std::string& name : names) point.push_back(values.count(name) > 0 ? values.at(name) : "");
    return point;
  };
  // The cause also counts as present in cells where it is known or has the other severity.
  std::set<int> showing = explanation.cells;
  for (const char* form : {"known", cause.example->severity == Severity::fail ? "warn" : "fail"}) {
    const auto alike = cells_by_cause_.find({cause.example->cause, form});
    if (alike != cells_by_cause_.end()) showing.insert(alike->second.begin(), alike->second.end());
  }
  Points failing;
  Points passing;
  for (const int cell : showing) failing.insert(point_of(cell));
  Points planned;
  for (size_t cell = 0; cell < report_.cells.size(); ++cell) planned.insert(point_of(static_cast<int>(cell)));
  for (const int cell : ran) {
    if (showing.count(cell) == 0) passing.insert(point_of(cell));
  }
  const std::string verb = cause.example->severity == Severity::fail ? "fails" : "occurs";
  const bool is_by_chance = std::all_of(cause.members.begin(), cause.members.end(), [](const auto& member) {
    return member.second->defect.is_intermittent;
  });
  if (is_by_chance && !passing.empty()) {
    explanation.sentence =
        fmt::format("{} intermittently, in {} of {} cells; one pass does not clear the others", verb,
                    failing.size(), failing.size() + passing.size());
  } else {
    Evidence(names, failing, passing).explain(verb, planned, explanation);
  }
  return explanation;
}

}  // namespace numport
