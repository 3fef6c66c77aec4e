// Text about a cluster's nodes, shared by the human-readable reports.
#pragma once

#include "driver/model/assessment.h"
#include "driver/report/wording.h"

namespace numport {

// A hostlist, cut short if it is long.
std::string brief_hostlist(const NodeSet& set, const Report& report);

// For each kind of node, its hostlist and identity: in full for the first kind, and only the differences for
// the rest.
std::vector<Detail> kinds_of_nodes(const Report& report, const ClusterAssessment& assessment);

// "Hardware: pass. Software: fail."
std::string verdicts_text(const ClusterAssessment& assessment);
// "Accept: all 64 nodes pass.", or why not.
std::string decision_text(const Report& report, const ClusterAssessment& assessment);
// The scontrol command that drains the failing nodes, or empty. Nodes already out of service are left out, to
// keep their reasons.
std::string drain_command(const Report& report, const ClusterAssessment& assessment);

}  // namespace numport
