// What has changed in the machines between two reports: their speed, their inventory, and which are there.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct Drift {
  struct Entry {
    std::string nodes;  // a hostlist; empty for a run without nodes
    std::string what;   // the name of a figure, or of a part of the inventory
    std::string text;
    bool fails = false;
  };

  std::vector<Entry> moved;
  std::vector<Entry> changed;
  std::string lost_nodes;  // a hostlist

  bool fails() const;
};

Drift drift_between(const Report& before, const Report& after);

// The part of a cluster's report that is about one node, as a run with --node would have made it. Throws
// Error.
Report part_for_node(const Report& cluster, const std::string& name);

}  // namespace numport
