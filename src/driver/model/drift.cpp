#include "driver/model/drift.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <unordered_map>

#include "driver/model/cluster_merge.h"
#include "driver/model/peers.h"
#include "driver/support/error.h"
#include "driver/support/hostlist.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Runs differ by more than the samples of one run do.
constexpr double kLeastMove = 0.1;

// By the node or link, and the measurement.
using Measurements = std::map<std::pair<std::string, std::string>, const Figure*>;

// Not by the library's path, which an upgrade may change, unless there are several to tell apart.
Measurements measurements_in(const Report& report) {
  std::map<Subject, std::set<std::string>> libraries;
  for (const Target& target : report.targets) libraries[target.subject].insert(target.library);
  Measurements all;
  const auto add = [&](const std::string& place, Target target, const std::string& check,
                       const Figure& figure) {
    if (libraries[target.subject].size() == 1) target.library.clear();
    if (figure.noise.empty() && !is_detail(figure))
      all[{place, measurement_key(target, check, figure) + suffix_of(check) + "/" +
                      std::to_string(figure.threads)}] = &figure;
  };
  std::vector<Target> brief(report.targets.size());
  for (size_t index = 0; index < brief.size(); ++index) {
    const Target& target = report.targets[index];
    brief[index].subject = target.subject;
    brief[index].library = target.library;
    brief[index].threads = target.threads;
    brief[index].kernel.wanted = target.variables.inherited.empty() ? target.kernel.wanted : "";
  }
  for (const Node& node : report.nodes) {
    for (const NodeFigure& own : node.figures) add(node.name, brief[own.target], own.check, own.figure);
  }
  for (const Result& result : report.results) {
    for (const Figure& figure : result.figures)
      add(report.nodes.empty() ? "" : report.nodes[0].name, brief[result.target], result.check, figure);
  }
  for (const Link& link : report.links) {
    const std::string ends = link.figures.empty() ? "" : hostlist_of(link.nodes, report.nodes);
    for (const Figure& figure : link.figures) add(ends, Target(), link.check, figure);
  }
  return all;
}

bool has_moved(const Figure& old, const Figure& now) {
  const double spreads = old.high - old.low + now.high - now.low;
  return std::abs(now.value - old.value) > std::max(spreads, kLeastMove * old.value);
}

std::vector<Drift::Entry> moved_figures(const Report& before, const Report& after) {
  // Two runs without nodes may be of different machines, so speed counts only if nothing else was asked for.
  const bool counts = !after.nodes.empty() ||
                      std::all_of(after.results.begin(), after.results.end(), [](const Result& result) {
                        return result.policy().schedule == Schedule::timed || result.policy().is_incidental;
                      });
  struct Group {
    std::vector<std::string> nodes;
    std::vector<std::pair<const Figure*, const Figure*>> pairs;
  };
  std::map<std::tuple<bool, bool, std::string>, Group> groups;  // those that fail come first
  const Measurements earlier = measurements_in(before);
  for (const auto& [key, now] : measurements_in(after)) {
    const auto old = earlier.find(key);
    if (old == earlier.end() || !has_moved(*old->second, *now)) continue;
    const bool is_better = quantity_of(now->name).is_worse(old->second->value, now->value);
    Group& group = groups[{!(counts && is_behind(*now, old->second->value)), is_better, key.second}];
    for (std::string& node : expand_hostlist(key.first)) group.nodes.push_back(std::move(node));
    group.pairs.emplace_back(old->second, now);
  }
  std::vector<Drift::Entry> moved;
  for (auto& [key, group] : groups) {
    const auto ratio = [](const auto& pair) { return pair.second->value / pair.first->value; };
    std::sort(group.pairs.begin(), group.pairs.end(),
              [&](const auto& a, const auto& b) { return ratio(a) < ratio(b); });
    const auto& [old, now] = group.pairs[group.pairs.size() / 2];
    std::sort(group.nodes.begin(), group.nodes.end());
    group.nodes.erase(std::unique(group.nodes.begin(), group.nodes.end()), group.nodes.end());
    moved.push_back(
        {fold_hostlist(group.nodes), now->name,
         fmt::format("{} went from {} to {} ({:+.0f}%){}", now->name, amount_text(now->name, old->value),
                     amount_text(now->name, now->value), 100 * (now->value / old->value - 1),
                     group.pairs.size() > 1 ? ", in the median" : ""),
         !std::get<0>(key)});
  }
  return moved;
}

// A run without nodes has only its libraries.
Environment libraries_in(const Report& report) {
  Environment libraries;
  for (const Target& target : report.targets) {
    const LibraryFacts& facts = target.facts;
    if (!target.library.empty() && target.cell < 0 && target.kernel.wanted.empty())
      libraries[target.library] = join({facts.vendor, facts.version, facts.kernel}, " ");
  }
  return libraries;
}

using Differences = std::map<std::tuple<bool, std::string, std::string>, std::vector<std::string>>;

// A key that only the later report has is new to numport, or is a library that was not tested before.
void add_differences(const Environment& old, const Environment& now, const std::string& node,
                     Differences& differences) {
  for (const auto& [name, value] : old) {
    const auto own = now.find(name);
    if (own != now.end() && own->second == value) continue;
    const bool fails =
        !node.empty() && !is_software_identity(name) && !is_firmware_identity(name) && own != now.end();
    differences[{!fails, name,
                 fmt::format("{} was {}, and is {}", name, value,
                             own == now.end() ? "not there" : own->second)}]
        .push_back(node);
  }
}

}  // namespace

bool Drift::fails() const {
  const auto is_failure = [](const Entry& entry) { return entry.fails; };
  return std::any_of(moved.begin(), moved.end(), is_failure) ||
         std::any_of(changed.begin(), changed.end(), is_failure);
}

Drift drift_between(const Report& before, const Report& after) {
  Drift drift;
  drift.moved = moved_figures(before, after);
  std::unordered_map<std::string, const Node*> present;
  for (const Node& node : after.nodes) {
    if (!node.is_lost()) present[node.name] = &node;
  }
  std::vector<std::string> lost;
  Differences differences;
  if (before.nodes.empty() && after.nodes.empty())
    add_differences(libraries_in(before), libraries_in(after), "", differences);
  for (const Node& old : before.nodes) {
    // Two single nodes are compared with each other, whatever their names.
    if (old.is_lost() || !(before.is_cluster() || after.is_cluster() || present.count(old.name) > 0))
      continue;
    if (present.count(old.name) == 0) {
      lost.push_back(old.name);
      continue;
    }
    const Node& now = *present.at(old.name);
    Environment compared = old.identity;
    for (const Node* side : {&old, &now}) {
      for (const std::string& key : side->partly_allocated) compared.erase(key);
    }
    add_differences(compared, now.identity, old.name, differences);
    if (!is_same_memory(old.memory_bytes, now.memory_bytes))
      differences[{now.memory_bytes > old.memory_bytes, "memory",
                   "memory was " + memory_text(old.memory_bytes) + ", and is " +
                       memory_text(now.memory_bytes)}]
          .push_back(old.name);
  }
  for (const auto& [key, nodes] : differences)
    drift.changed.push_back({nodes[0].empty() ? "" : fold_hostlist(nodes), std::get<1>(key), std::get<2>(key),
                             !std::get<0>(key)});
  drift.lost_nodes = fold_hostlist(lost);
  return drift;
}

Report part_for_node(const Report& cluster, const std::string& name) {
  ClusterMerger merger;
  merger.add(cluster,
             [&](size_t node) { return cluster.nodes[node].name == name && !cluster.nodes[node].is_lost(); });
  if (merger.whole.nodes.empty())
    throw Error("the earlier report has no results of " + name + "; take one in which it passed");
  merger.whole.interrupted = false;
  return std::move(merger.whole);
}

}  // namespace numport
