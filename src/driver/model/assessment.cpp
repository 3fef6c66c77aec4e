#include "driver/model/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/model/causes.h"
#include "driver/model/tally.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostReasons = 4;

struct NodeRemarks {
  bool drains = false;
  bool is_incomplete = false;
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
};

using Members = std::vector<std::pair<const Result*, const Finding*>>;

// The findings of a cause that some node lacks although it ran their checks. The blas suite is deterministic,
// so its findings are compared one by one. Others are pooled, since a race shows in different checks on
// different nodes.
Members unshared(const Cause& cause, const std::map<std::string, NodeSet>& runners) {
  if (cause.result->policy().across_nodes != Subject::unknown) return {};
  if (cause.result->policy().schedule == Schedule::cluster) return cause.members;
  std::map<std::string, Members> parts;
  for (const auto& [result, finding] : cause.members) {
    const std::string exact =
        result->policy().shares_calls ? join({result->check, finding->signature, finding->pattern}, ":") : "";
    parts[name_of(finding->severity) + exact].emplace_back(result, finding);
  }
  Members members;
  for (const auto& part : parts) {
    std::set<std::string> checks;
    NodeSet ran;
    NodeSet have_it;
    for (const auto& member : part.second) {
      have_it.add(member.first->nodes);
      if (checks.insert(member.first->check).second) ran.add(runners.at(member.first->check));
    }
    if (ran.size() == 1 || ran.size() > have_it.size())
      members.insert(members.end(), part.second.begin(), part.second.end());
  }
  return members;
}

// A race in a library shows on random nodes, so it is no reason to drain them.
bool is_race(const Result& result, const Finding& finding) {
  return finding.defect.is_intermittent && result.policy().is_concurrent;
}

// A defect of the catalogue's is the library's, on whichever nodes it happens to show.
bool marks_node(const Result& result, const Finding& finding) {
  return result.policy().schedule == Schedule::cluster
             ? result.policy().judges_node
             : !is_race(result, finding) && finding.upstream.id.empty();
}

// Sorts what has failed, or has not run, into hardware and software.
class VerdictSplitter {
 public:
  VerdictSplitter(const Report& report, ClusterAssessment& assessment)
      : report_(report), assessment_(assessment) {
    const bool is_complete = !report.interrupted && report.work_undone().empty() && report.has_checked();
    if (!is_complete) assessment.hardware = Verdict::error;
    bool has_software = false;
    for (const Result& result : report.results) {
      const Policy policy = result.policy();
      // The suites whose ranks and threads race say little about a node.
      const bool is_of_network = tests_network(policy);
      if (result.broken && !policy.is_concurrent && (is_of_network || policy.schedule != Schedule::cluster))
        assessment.hardware = Verdict::error;
      if (result.broken && !is_of_network) assessment.software = Verdict::error;
      has_software |= !policy.is_incidental && result.status() != Status::skip;
      for (const Finding& finding : result.findings) {
        if (result.check == kIdentityCheck && is_software_identity(key_of(finding)))
          odd_software_.add(result.nodes);
      }
    }
    if (!is_complete || !has_software || !report.shortfalls().empty()) assessment.software = Verdict::error;
  }

  void take(const Cause& cause, const Members& unshared) {
    const std::set<std::pair<const Result*, const Finding*>> own(unshared.begin(), unshared.end());
    for (const auto& member : cause.members) {
      const auto& [result, finding] = member;
      if (!report_.counts_against(*finding)) continue;
      const bool is_hardware = is_of_hardware(*result, *finding, own.count(member) > 0);
      // With one node, nothing tells its fault from its library's.
      if (is_hardware && report_.nodes.size() == 1 && result->policy().schedule != Schedule::cluster &&
          !result->policy().tests_hardware) {
        assessment_.software = Verdict::fail;
        if (assessment_.hardware == Verdict::pass) assessment_.hardware = Verdict::error;
      } else {
        (is_hardware ? assessment_.hardware : assessment_.software) = Verdict::fail;
      }
    }
  }

 private:
  static std::string key_of(const Finding& finding) {
    return finding.signature.substr(0, finding.signature.rfind(':'));
  }

  bool is_of_hardware(const Result& result, const Finding& finding, bool is_unshared) const {
    const Policy policy = result.policy();
    if (result.check == kIdentityCheck) return !is_software_identity(key_of(finding));
    if (result.check == kAliveCheck) return finding.kind != Kind::runtime_conflict;
    if (policy.schedule == Schedule::cluster) return tests_network(policy);
    if (policy.tests_hardware) return true;
    NodeSet both = odd_software_;
    both.add(result.nodes);
    const bool has_usual_software = both.size() > odd_software_.size();
    return is_unshared && has_usual_software && marks_node(result, finding);
  }

  const Report& report_;
  ClusterAssessment& assessment_;
  NodeSet odd_software_;
};

// Each node gets one remark for a cause, preferably from the cause's example.
void add_remarks(const Report& report, const Cause& cause, Members members,
                 std::vector<NodeRemarks>& remarks) {
  std::stable_partition(members.begin(), members.end(),
                        [&](const auto& member) { return member.second == cause.example; });
  std::stable_partition(members.begin(), members.end(),
                        [&](const auto& member) { return report.counts_against(*member.second); });
  std::set<size_t> told;
  for (const auto& [result, finding] : members) {
    const bool compares = result->policy().schedule == Schedule::cluster;
    // Neither end of a single bad link is known to be at fault.
    const bool drains = report.counts_against(*finding) && marks_node(*result, *finding);
    for (const size_t node : result->nodes.indexes()) {
      if (!told.insert(node).second) continue;
      remarks[node].drains |= drains;
      (drains ? remarks[node].failures : remarks[node].warnings)
          .push_back(compares ? finding->summary
                              : fmt::format("{} in {}: ", name_of(finding->kind), result->check) +
                                    finding->summary);
    }
  }
}

}  // namespace

bool tests_network(const Policy& policy) {
  return policy.schedule == Schedule::cluster && policy.across_nodes == Subject::unknown;
}

const char* word_for(Verdict verdict) { return verdict == Verdict::error ? "incomplete" : name_of(verdict); }

ClusterAssessment assess_cluster(const Report& report) {
  ClusterAssessment assessment;
  std::map<std::string, NodeSet> runners;
  std::vector<NodeRemarks> remarks(report.nodes.size());
  for (const Result& result : report.results) {
    if (!result.findings.empty() || result.status() == Status::pass) runners[result.check].add(result.nodes);
    for (const size_t node : result.broken ? result.nodes.indexes() : std::vector<size_t>())
      remarks[node].is_incomplete = true;
    // Noise in the job across all nodes says nothing about any one node.
    for (const size_t node :
         result.is_inconclusive() && result.check != kFabricCheck && result.check != kNcclNodesCheck
             ? result.nodes.indexes()
             : std::vector<size_t>()) {
      if (remarks[node].warnings.empty())
        remarks[node].warnings = {result.check + " is inconclusive: its speed is noisy"};
    }
  }
  VerdictSplitter splitter(report, assessment);
  for (const Cause& cause : causes_of(report)) {
    const Members members = unshared(cause, runners);
    splitter.take(cause, members);
    assessment.has_race |= std::any_of(members.begin(), members.end(), [&](const auto& member) {
      return report.counts_against(*member.second) && is_race(*member.first, *member.second);
    });
    assessment.fails_everywhere |= members.empty() && report.counts_against(*cause.example);
    add_remarks(report, cause, members, remarks);
  }

  std::map<Environment, size_t> kinds;
  std::map<std::vector<std::string>, size_t> odd;
  for (size_t index = 0; index < remarks.size(); ++index) {
    const Node& node = report.nodes[index];
    std::vector<std::string> reasons = remarks[index].failures;
    reasons.insert(reasons.end(), remarks[index].warnings.begin(), remarks[index].warnings.end());
    const char* status =
        remarks[index].drains                                                                     ? "fail"
        : node.state != Node::State::done || !node.errors.empty() || remarks[index].is_incomplete ? kNotRun
        : reasons.empty()                                                                         ? "pass"
                                                                                                  : "warn";
    assessment.statuses.emplace_back(status);
    if (remarks[index].drains) assessment.drain.add(index);
    if (node.state == Node::State::done) {
      const auto [kind, is_new] = kinds.emplace(node.identity, kinds.size());
      if (is_new) assessment.kinds.push_back({{}, "", {}, &node.identity});
      assessment.kinds[kind->second].nodes.add(index);
    }
    if (reasons.empty()) continue;
    if (reasons.size() > kMostReasons) {
      reasons[kMostReasons - 1] = "and " + counted(reasons.size() - kMostReasons + 1, "more finding");
      reasons.resize(kMostReasons);
    }
    const auto [group, is_new] = odd.emplace(reasons, odd.size());
    if (is_new) assessment.odd.push_back({{}, status, reasons, nullptr});
    assessment.odd[group->second].nodes.add(index);
  }
  std::stable_sort(assessment.kinds.begin(), assessment.kinds.end(),
                   [](const ClusterAssessment::Group& a, const ClusterAssessment::Group& b) {
                     return a.nodes.size() > b.nodes.size();
                   });
  std::stable_partition(assessment.odd.begin(), assessment.odd.end(),
                        [](const ClusterAssessment::Group& group) { return group.status == "fail"; });
  return assessment;
}

}  // namespace numport
