// Assesses each node of a cluster, and decides which to drain.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct ClusterAssessment {
  // Nodes with the same identity, or with the same problems.
  struct Group {
    NodeSet nodes;
    std::string status;
    std::vector<std::string> reasons;  // only for groups in `odd`
    const Environment* identity = nullptr;
  };

  // For each node: "fail" (drain it), "warn", "not-run" or "pass". Findings that every node has do not count.
  std::vector<std::string> statuses;
  std::vector<Group> kinds;  // by identity, the largest first
  std::vector<Group> odd;    // nodes with problems, the worst first
  NodeSet drain;
  bool fails_everywhere = false;  // some failure is on every node, so draining would not help
  bool has_race = false;          // some failure may be a race in the software
  Verdict hardware = Verdict::pass;
  Verdict software = Verdict::pass;
};

// "pass", "fail" or "incomplete".
const char* word_for(Verdict verdict);

ClusterAssessment assess_cluster(const Report& report);

// Whether the check compares nodes or loads their network. A library is tested across them only once that is
// sound, so its failure is the software's.
bool tests_network(const Policy& policy);

}  // namespace numport
