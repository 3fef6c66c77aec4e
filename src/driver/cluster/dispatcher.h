// Gets an answer from each node, or finds out whether the node or the launching side is at fault.
#pragma once

#include <set>

#include "driver/cluster/launcher.h"

namespace numport {

struct AgentTask {
  std::string node;
  std::vector<std::string> agent;  // the agent's command, without the node's name
  std::string machine;             // the machine that the task needs exclusively, or empty
};

struct NodeLoss {
  bool is_nodes_fault = true;  // false if the cause is unknown
  bool has_started = false;
  bool fell_silent = false;
  std::string reason;
};
using NodeLosses = std::map<std::string, NodeLoss>;

// Its functions throw Error when the launching side is at fault: the allocation has ended, or no node
// can be reached.
class Dispatcher {
 public:
  using Words = std::vector<std::string>;
  // Takes a node's answer. Returns false if the answer says only that the agent was interrupted.
  using Taker = std::function<bool(const std::string& node, const std::string& answer)>;

  Dispatcher(Launcher& launcher, std::string program, double silence)
      : launcher_(launcher), program_(std::move(program)), silence_(silence) {}

  void run(std::vector<AgentTask> tasks, bool with_gpus, const Taker& take,
           const std::function<void(const std::string& node, const NodeLoss&)>& lose);
  // The nodes that Slurm lists as down, and those where no agent starts although one does on another node.
  NodeLosses find_unreachable(const Words& nodes);

 private:
  struct Unanswered {
    MissingAnswer missing;
    bool is_alone = false;         // the loss is not one that its whole command shares
    bool others_answered = false;  // most nodes of its command kept running and answered
    bool was_cut_off = false;      // its launcher was killed
  };
  using UnansweredByNode = std::map<std::string, Unanswered>;

  std::vector<RemoteCommand> remote_commands_for(const std::vector<AgentTask>& tasks, bool with_gpus) const;
  UnansweredByNode send(const std::vector<RemoteCommand>& remotes, size_t width, const Taker& take);
  std::vector<RemoteCommand> calls_to(const std::vector<Words>& groups) const;
  UnansweredByNode call(const std::vector<RemoteCommand>& calls);
  void prove_launcher(const UnansweredByNode& missed);
  NodeLoss loss_of(const MissingAnswer& missing) const;

  Launcher& launcher_;
  const std::string program_;
  const double silence_;
  std::set<std::string> reached_;  // nodes that answered the last command sent to them
};

}  // namespace numport
