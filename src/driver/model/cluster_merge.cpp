#include "driver/model/cluster_merge.h"

#include <algorithm>

#include "driver/model/merge.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kLeftOut = SIZE_MAX;

// A node that was timed twice keeps both figures, so that the better does not hide the worse.
void add_figure(Node& node, const NodeFigure& added) {
  const auto is_same = [&](const NodeFigure& own) {
    return own.target == added.target && own.check == added.check && own.figure.name == added.figure.name &&
           own.figure.value == added.figure.value;
  };
  if (std::none_of(node.figures.begin(), node.figures.end(), is_same)) node.figures.push_back(added);
}

// Merges a later report of a node. The worse state is kept.
void update(Node& node, const Node& later, bool is_first) {
  if (is_first || (!node.is_lost() && later.state != Node::State::done)) {
    node.state = later.state;
    node.reason = later.reason;
  }
  node.machine = later.machine;
  node.network = later.network;
  if (later.memory_bytes != 0) node.memory_bytes = later.memory_bytes;
  for (const auto& [name, value] : later.identity) node.identity[name] = value;
  add_new(node.stages, later.stages);
  add_new(node.errors, later.errors);
  node.gpus = std::max(node.gpus, later.gpus);
  add_new(node.partly_allocated, later.partly_allocated);
  if (!later.out_of_service.empty()) node.out_of_service = later.out_of_service;
}

}  // namespace

size_t ClusterMerger::add_node(const std::string& name) {
  const auto [entry, is_new] = nodes_.emplace(name, whole.nodes.size());
  if (is_new) whole.nodes.emplace_back().name = name;
  return entry->second;
}

void ClusterMerger::add_inputs(size_t node, Environment inputs) {
  std::shared_ptr<const Environment>& own = whole.nodes[node].inputs;
  for (const auto& [name, digest] : own ? *own : Environment()) {
    std::string& added = inputs.emplace(name, digest).first->second;
    if (added != digest) added.clear();
  }
  std::shared_ptr<const Environment>& shared = inputs_[inputs];
  if (!shared) shared = std::make_shared<Environment>(inputs);
  own = shared;
}

void ClusterMerger::forget(const std::set<size_t>& nodes) {
  Report before = std::move(whole);
  *this = ClusterMerger();
  for (const Node& node : before.nodes) add_node(node.name);
  before.targets.emplace_back().subject = Subject::cluster;
  add(before, [&](size_t node) { return nodes.count(node) == 0; });
  whole.errors = before.errors;
}

size_t ClusterMerger::add_target(const Target& target) {
  const auto [entry, is_new] = targets_.emplace(
      join({target.label(), target.library, target.skip_reason}, "\n"), whole.targets.size());
  if (is_new) whole.targets.push_back(target);
  // A baseline excuses more in the very files and setup that it was made from, so all nodes must have those.
  TargetDigests& digests = whole.targets[entry->second].digests;
  if (digests.build != target.digests.build) digests.build.clear();
  if (digests.setup != target.digests.setup) digests.setup.clear();
  return entry->second;
}

void ClusterMerger::add_result(const Result& result, size_t target, const NodeSet& nodes) {
  std::string key = join({std::to_string(target), result.check, name_of(result.status()), result.reason,
                          result.findings.empty() ? "" : result.sequence.digest},
                         "\n");
  for (const Finding& finding : result.findings)
    key += join({"", name_of(finding.kind), finding.signature, name_of(finding.severity),
                 finding.is_accepted() ? "known" : finding.undecided, finding.extent()},
                "\n");
  const auto [entry, is_new] = results_.emplace(key, whole.results.size());
  if (is_new) {
    Result& own = whole.results.emplace_back(result);
    own.target = target;
    own.nodes = nodes;
    own.figures.clear();
    own.fingerprints.clear();
    return;
  }
  Result& own = whole.results[entry->second];
  own.nodes.add(nodes);
  own.calls += result.calls;
  own.seconds += result.seconds;
  own.library_seconds += result.library_seconds;
}

void ClusterMerger::add(const Report& part, const std::function<bool(size_t)>& wanted) {
  // Nodes run in parallel, so their times do not add up.
  const double seconds = std::max(whole.seconds, part.seconds);
  add_heading(whole, part);
  whole.seconds = seconds;
  if (whole.launch.empty()) whole.launch = part.launch;
  whole.interrupted |= part.is_cluster() && part.interrupted;

  std::vector<size_t> places;
  places.reserve(part.nodes.size());
  for (const Node& node : part.nodes)
    places.push_back(wanted && !wanted(places.size()) ? kLeftOut : add_node(node.name));
  std::map<NodeSet, NodeSet> moved_sets;
  const auto moved = [&](const NodeSet& set) -> const NodeSet& {
    const auto [entry, is_new] = moved_sets.try_emplace(set);
    for (const size_t index : is_new ? set.indexes() : std::vector<size_t>()) {
      if (places[index] != kLeftOut) entry->second.add(places[index]);
    }
    return entry->second;
  };
  std::vector<size_t> targets(part.targets.size(), kLeftOut);
  const auto target_for = [&](size_t own) {
    return targets[own] = targets[own] == kLeftOut ? add_target(part.targets[own]) : targets[own];
  };

  for (size_t index = 0; index < places.size(); ++index) {
    if (places[index] == kLeftOut) continue;
    Node& node = whole.nodes[places[index]];
    update(node, part.nodes[index], reported_.insert(places[index]).second);
    const std::optional<Level> level = part.is_cluster() ? part.nodes[index].level : part.level;
    if (level && (!node.level || *level < *node.level)) node.level = level;
    if (part.nodes[index].inputs) add_inputs(places[index], *part.nodes[index].inputs);
    for (const NodeFigure& own : part.nodes[index].figures)
      add_figure(node, {target_for(own.target), own.check, own.figure});
    if (!part.is_cluster()) add_new(node.errors, part.errors);
  }
  NodeSet sole;
  sole.add(0);
  for (const Result& result : part.results) {
    const NodeSet& nodes = moved(part.is_cluster() ? result.nodes : sole);
    if (nodes.empty() || part.targets[result.target].subject == Subject::cluster) continue;
    add_result(result, target_for(result.target), nodes);
    for (const Figure& figure : result.figures)
      add_figure(whole.nodes[nodes.indexes()[0]], {target_for(result.target), result.check, figure});
  }
  for (const Link& link : part.links) {
    if (moved(link.nodes).size() != link.nodes.size()) continue;
    Link& own = whole.links.emplace_back(link);
    own.nodes = moved(link.nodes);
    own.seen_by = moved(link.seen_by);
  }
}

}  // namespace numport
