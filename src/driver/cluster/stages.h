// The stages of a run on a cluster.
#pragma once

#include "driver/cluster/launcher.h"

namespace numport {

// How often a noisy or slow timing of a node or a link is repeated.
constexpr int kMostRepeats = 2;

// A run of numport on every node.
struct Stage {
  std::string name;
  RunOptions options;
  bool is_timed = false;
};

std::vector<Stage> stages_of(const RunOptions& options);
bool has_mpi_suite(const Selection& selection);
bool checks_links(const RunOptions& options);
using Pairs = std::vector<std::pair<size_t, size_t>>;
// No node is in two pairs of one round, and no pair is repeated. With enough rounds, every pair occurs.
std::vector<Pairs> rounds_of_pairs(size_t nodes, size_t most_rounds);
// A round for each level of switches, of indexes into `nodes`.
std::vector<Pairs> rounds_across(const std::vector<Switch>& switches, const std::vector<std::string>& nodes);

}  // namespace numport
