#include "driver/model/standing.h"

#include <algorithm>
#include <set>

#include "driver/model/causes.h"
#include "driver/model/tally.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostReasons = 4;

struct Remarks {
  bool drains = false;
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
};

// Returns whether every node that ran its checks has it.
bool is_everywhere(const Cause& cause, const std::map<std::string, NodeSet>& runners) {
  if (cause.result->suite() == "cluster") return false;
  std::set<std::string> checks;
  NodeSet ran;
  for (const auto& member : cause.members) {
    if (checks.insert(member.first->check).second) ran.add(runners.at(member.first->check));
  }
  return ran.size() > 1 && ran.size() == cause.nodes.size();
}

// A node gets one remark for a cause, from the example if it has that.
void add_remarks(const Report& report, const Cause& cause, std::vector<Remarks>& remarks) {
  auto members = cause.members;
  std::stable_partition(members.begin(), members.end(),
                        [&](const auto& member) { return member.second == cause.example; });
  std::stable_partition(members.begin(), members.end(),
                        [&](const auto& member) { return report.counts_against(*member.second); });
  std::set<size_t> told;
  for (const auto& [result, finding] : members) {
    const bool compares = result->suite() == "cluster";
    // Neither end of a single bad link is known to be at fault.
    const bool drains = report.counts_against(*finding) && (!compares || result->group() == "node");
    for (const size_t node : result->nodes.indexes()) {
      if (!told.insert(node).second) continue;
      remarks[node].drains |= drains;
      (drains ? remarks[node].failures : remarks[node].warnings)
          .push_back(compares ? finding->summary
                              : printed("%s in %s: ", name_of(finding->kind), result->check.c_str()) +
                                    finding->summary);
    }
  }
}

}  // namespace

Standing standing_of(const Report& report) {
  Standing standing;
  std::map<std::string, NodeSet> runners;
  std::vector<Remarks> remarks(report.nodes.size());
  for (const Result& result : report.results) {
    runners[result.check].add(result.nodes);
    for (const size_t node : result.is_inconclusive() ? result.nodes.indexes() : std::vector<size_t>()) {
      if (remarks[node].warnings.empty())
        remarks[node].warnings = {"its speed is inconclusive: the node was noisy"};
    }
  }
  for (const Cause& cause : causes_of(report)) {
    const bool everywhere = is_everywhere(cause, runners);
    standing.fails_everywhere |= everywhere && report.counts_against(*cause.example);
    if (!everywhere) add_remarks(report, cause, remarks);
  }

  std::map<Environment, size_t> kinds;
  std::map<std::vector<std::string>, size_t> odd;
  for (size_t index = 0; index < remarks.size(); ++index) {
    const Node& node = report.nodes[index];
    std::vector<std::string> reasons = remarks[index].failures;
    reasons.insert(reasons.end(), remarks[index].warnings.begin(), remarks[index].warnings.end());
    const char* status = remarks[index].drains             ? "fail"
                         : node.state != Node::State::done ? kNotRun
                         : reasons.empty()                 ? "pass"
                                                           : "warn";
    standing.statuses.emplace_back(status);
    if (remarks[index].drains) standing.drain.add(index);
    if (node.state == Node::State::done) {
      const auto [kind, is_new] = kinds.emplace(node.identity, kinds.size());
      if (is_new) standing.kinds.push_back({{}, "", {}, &node.identity});
      standing.kinds[kind->second].nodes.add(index);
    }
    if (reasons.empty()) continue;
    if (reasons.size() > kMostReasons) {
      reasons[kMostReasons - 1] = "and " + counted(reasons.size() - kMostReasons + 1, "more finding");
      reasons.resize(kMostReasons);
    }
    const auto [group, is_new] = odd.emplace(reasons, odd.size());
    if (is_new) standing.odd.push_back({{}, status, reasons, nullptr});
    standing.odd[group->second].nodes.add(index);
  }
  std::stable_sort(
      standing.kinds.begin(), standing.kinds.end(),
      [](const Standing::Group& a, const Standing::Group& b) { return a.nodes.size() > b.nodes.size(); });
  std::stable_partition(standing.odd.begin(), standing.odd.end(),
                        [](const Standing::Group& group) { return group.status == "fail"; });
  return standing;
}

}  // namespace numport
