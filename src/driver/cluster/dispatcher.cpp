#include "driver/cluster/dispatcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/support/error.h"
#include "driver/support/interrupt.h"

namespace numport {
namespace {

constexpr int kMostSendings = 3;
constexpr size_t kMostControls = 3;
constexpr size_t kMostControlNodes = 8;

template <typename Map>
std::vector<std::string> nodes_in(const Map& by_node) {
  std::vector<std::string> nodes;
  nodes.reserve(by_node.size());
  for (const auto& entry : by_node) nodes.push_back(entry.first);
  return nodes;
}

}  // namespace

// Nodes that share a machine take turns, with separate commands for each turn.
std::vector<RemoteCommand> Dispatcher::remote_commands_for(const std::vector<AgentTask>& tasks,
                                                           bool with_gpus) const {
  std::map<std::string, size_t> turns;
  Environment machines;
  std::map<std::pair<size_t, Words>, Words> groups;
  for (const AgentTask& task : tasks) {
    groups[{task.machine.empty() ? 0 : turns[task.machine]++, task.agent}].push_back(task.node);
    if (!task.machine.empty()) machines[task.node] = task.machine;
  }
  std::vector<RemoteCommand> remotes;
  for (const auto& [key, nodes] : groups) {
    for (RemoteCommand& remote : launcher_.on_each(nodes, key.second, with_gpus)) {
      for (const std::string& node : remote.nodes) {
        if (machines.count(node) > 0) remote.machines.push_back(machines[node]);
      }
      remotes.push_back(std::move(remote));
    }
  }
  return remotes;
}

Dispatcher::UnansweredByNode Dispatcher::send(const std::vector<RemoteCommand>& remotes, size_t width,
                                              const Taker& take) {
  UnansweredByNode misses;
  std::vector<Words> stopped(remotes.size());
  const auto on_answer = [&](size_t index, const std::string& node, const std::string& answer) {
    reached_.insert(node);
    if (!take(node, answer)) stopped[index].push_back(node);
  };
  const auto on_end = [&](size_t index, const RemoteCommandEnd& end) {
    std::map<std::string, MissingAnswer> missing_answers = end.missing_answers;
    for (const std::string& node : stopped[index])
      missing_answers[node] = {true, false, false, "it was told to stop"};
    // If a launch fails on any node, srun cancels the whole step, and some nodes may still answer before the
    // cancellation reaches them.
    const bool went_on = 2 * missing_answers.size() <= remotes[index].nodes.size() &&
                         std::all_of(missing_answers.begin(), missing_answers.end(),
                                     [](const auto& entry) { return entry.second.has_started; });
    for (const auto& [node, missing] : missing_answers) {
      reached_.erase(node);
      misses[node] = {missing, missing_answers.size() == 1 || missing.was_cut_short,
                      went_on && missing.was_outlived && !missing.was_cut_short, end.was_killed};
    }
  };
  run_remote_commands(remotes, width, silence_, {on_answer, on_end});
  if (is_interrupted()) throw Error("interrupted");
  return misses;
}

// Commands that only identify each node. They ask for no resources, which a launcher might refuse to some
// nodes.
std::vector<RemoteCommand> Dispatcher::calls_to(const std::vector<Words>& groups) const {
  std::vector<RemoteCommand> calls;
  for (const Words& group : groups) {
    for (RemoteCommand& remote : launcher_.on_each(group, {program_, "node-agent", "--identify"}, false))
      calls.push_back(std::move(remote));
  }
  return calls;
}

Dispatcher::UnansweredByNode Dispatcher::call(const std::vector<RemoteCommand>& calls) {
  return send(calls, launcher_.safe_width(), [](const std::string&, const std::string&) { return true; });
}

// Throws Error unless the launcher can reach some node now. Tries nodes that it has reached before, and then
// some of `missed`.
void Dispatcher::prove_launcher(const UnansweredByNode& missed) {
  std::vector<Words> controls;
  for (auto node = reached_.begin(); node != reached_.end() && controls.size() < kMostControls; ++node)
    controls.push_back({*node});
  const Words missed_nodes = nodes_in(missed);
  const size_t count = std::min(missed_nodes.size(), kMostControlNodes);
  for (size_t place = 0; place < count; ++place)
    controls.push_back({missed_nodes[place * missed_nodes.size() / count]});
  std::string reason;
  for (const Words& control : controls) {
    const UnansweredByNode own = call(calls_to({control}));
    if (own.empty()) return;
    if (reason.empty()) reason = "for " + control[0] + ", " + loss_of(own.begin()->second.missing).reason;
  }
  launcher_.look_up();
  throw Error("the launcher reaches no node, so none is blamed; " + reason);
}

NodeLoss Dispatcher::loss_of(const MissingAnswer& missing) const {
  return {true, missing.has_started, missing.fell_silent,
          missing.fell_silent ? fmt::format("it was silent for {:g} s", silence_) : missing.last_output};
}

// One unreachable node fails the command for its whole group, so failing groups are bisected.
NodeLosses Dispatcher::find_unreachable(const Words& nodes) {
  NodeLosses losses;
  NodeListings listings = launcher_.look_up();
  Words rest;
  for (const std::string& node : nodes) {
    reached_.erase(node);
    const std::string& blocker = listings[node].blocker;
    if (blocker.empty()) rest.push_back(node);
    if (!blocker.empty()) losses[node] = {true, false, false, blocker};
  }
  std::set<std::string> missed_alone;
  for (std::vector<RemoteCommand> calls = calls_to({rest}); !calls.empty();) {
    const UnansweredByNode misses = call(calls);
    if (!misses.empty()) prove_launcher(misses);
    std::vector<Words> groups;
    for (const RemoteCommand& each : calls) {
      Words own;
      std::copy_if(
          each.nodes.begin(), each.nodes.end(), std::back_inserter(own),
          [&](const std::string& node) { return misses.count(node) > 0 && reached_.count(node) == 0; });
      if (each.nodes.size() == 1 && own.size() == 1 && !missed_alone.insert(own[0]).second) {
        losses[own[0]] = loss_of(misses.at(own[0]).missing);
        continue;
      }
      const auto middle = own.begin() + static_cast<ptrdiff_t>(own.size() / 2);
      groups.insert(groups.end(), {{own.begin(), middle}, {middle, own.end()}});
    }
    calls = calls_to(groups);
  }
  return losses;
}

void Dispatcher::run(std::vector<AgentTask> tasks, bool with_gpus, const Taker& take,
                     const std::function<void(const std::string&, const NodeLoss&)>& lose) {
  bool has_any_answered = false;
  UnansweredByNode earlier;  // nodes that started but did not answer in an earlier attempt
  for (int sending = 1; !tasks.empty(); ++sending) {
    const UnansweredByNode misses = send(remote_commands_for(tasks, with_gpus),
                                         sending == 1 ? kMostRemoteCommands : launcher_.safe_width(), take);
    has_any_answered |= misses.size() < tasks.size();
    const NodeLosses unreachable = misses.empty() ? NodeLosses() : find_unreachable(nodes_in(misses));

    // Returns whether the node is to run again.
    const auto settle = [&](const std::string& node) {
      const auto before = earlier.find(node);
      if (misses.count(node) == 0) {
        if (before == earlier.end() || !before->second.is_alone) return false;
        const std::string first = loss_of(before->second.missing).reason;
        lose(node, {false, true, false, "it was lost once, and not when it ran again: " + first});
        return false;
      }
      const Unanswered& miss = misses.at(node);
      NodeLoss loss = loss_of(miss.missing);
      const bool was_at_work = miss.missing.has_started && !miss.was_cut_off;
      if (unreachable.count(node) > 0) {
        // Keep the agent's own failure as the reason, unless it only ended along with its whole command.
        if (!was_at_work || !(miss.is_alone || miss.others_answered)) loss = unreachable.at(node);
      } else if (!miss.others_answered && !(was_at_work && before != earlier.end() && has_any_answered)) {
        if (was_at_work) earlier.emplace(node, miss);
        if (sending < kMostSendings) return true;
        loss.is_nodes_fault = false;
      }
      lose(node, loss);
      return false;
    };
    std::vector<AgentTask> again;
    for (AgentTask& task : tasks) {
      if (settle(task.node)) again.push_back(std::move(task));
    }
    tasks = std::move(again);
  }
}

}  // namespace numport
