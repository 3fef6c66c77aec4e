#include "driver/report/nodes.h"

#include <algorithm>
#include <set>

#include "driver/model/gaps.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {

std::string brief_hostlist(const NodeSet& set, const Report& report) {
  const size_t most_bytes = 60;
  std::string whole = hostlist_of(set, report.nodes);
  if (whole.size() <= most_bytes) return whole;
  return whole.substr(0, whole.rfind(',', most_bytes)) + ",... (" + with_commas(set.size()) + " nodes)";
}

std::vector<Detail> kinds_of_nodes(const Report& report, const ClusterAssessment& assessment) {
  std::vector<Detail> kinds;
  for (const ClusterAssessment::Group& group : assessment.kinds) {
    const Environment& usual = *assessment.kinds[0].identity;
    Detail kind = {brief_hostlist(group.nodes, report), {}};
    for (const auto& [name, value] : *group.identity) {
      const bool differs = usual.count(name) == 0 || usual.at(name) != value;
      if (kinds.empty() || differs) kind.lines.push_back(std::string(name).append(": ").append(value));
    }
    for (const auto& part : usual) {
      if (group.identity->count(part.first) == 0) kind.lines.push_back(part.first + ": absent");
    }
    const uint64_t memory = report.nodes[group.nodes.indexes()[0]].memory_bytes;
    std::set<uint64_t> sizes;
    for (const size_t node : group.nodes.indexes()) sizes.insert(report.nodes[node].memory_bytes);
    if (memory != 0)
      kind.lines.push_back(
          "memory: " + memory_text(*sizes.begin()) +
          (is_same_memory(*sizes.begin(), *sizes.rbegin()) ? "" : " to " + memory_text(*sizes.rbegin())));
    std::stable_partition(kind.lines.begin(), kind.lines.end(),
                          [](const std::string& line) { return line[0] != '/'; });
    kinds.push_back(kind);
  }
  return kinds;
}

std::string verdicts_text(const ClusterAssessment& assessment) {
  return std::string("Hardware: ") + word_for(assessment.hardware) +
         ". Software: " + word_for(assessment.software) + ".";
}

std::string decision_text(const Report& report, const ClusterAssessment& assessment) {
  const std::string total =
      with_commas(report.nodes.size()) + (report.nodes.size() == 1 ? " node" : " nodes");
  if (report.verdict() == Verdict::pass) {
    NodeSet unchecked;
    for (const auto& entry : untested_gpus(report)) unchecked.add(entry.first);
    if (unchecked.empty()) return "Accept: no failure on " + total + ".";
    return "No failure on " + total + " in what was selected, which leaves out the GPUs of " +
           brief_hostlist(unchecked, report) + ". Run the cuda suite too before you accept them.";
  }
  NodeSet already;
  for (const size_t node : assessment.drain.indexes()) {
    if (!report.nodes[node].out_of_service.empty()) already.add(node);
  }
  if (report.verdict() == Verdict::error)
    return std::string("Undecided: the run is incomplete.") +
           (report.launch.empty() ? "" : " --resume runs what is missing.");
  if (assessment.hardware == Verdict::pass && assessment.drain.empty())
    return "No node to drain, of " + total +
           ". The failures are the software's: --waive known accepts those that upstream " +
           "has too, and --baseline any others." +
           (assessment.has_race ? " A race drains no node; replay it on another to confirm that." : "");
  return "Reject: " + (assessment.drain.empty() ? "none" : with_commas(assessment.drain.size())) + " of " +
         total + " to drain." +
         (already.empty() ? ""
                          : " Slurm has " + brief_hostlist(already, report) +
                                " out of service already, and its reason is left as it is.") +
         (assessment.fails_everywhere
              ? " A defect that every node has is the software's; --baseline accepts it."
              : "") +
         (assessment.has_race
              ? " A race drains no node; replay it on another to see whether it is the software's."
              : "");
}

std::string drain_command(const Report& report, const ClusterAssessment& assessment) {
  NodeSet in_service;
  for (const size_t node : assessment.drain.indexes()) {
    if (report.nodes[node].out_of_service.empty()) in_service.add(node);
  }
  if (in_service.empty()) return "";
  return shell_command({"scontrol", "update", "nodename=" + hostlist_of(in_service, report.nodes),
                        "state=drain", "reason=numport"});
}

}  // namespace numport
