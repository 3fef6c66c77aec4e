// Runs the MPI jobs that check links: one for many pairs, and smaller ones where that one fails.
#pragma once

#include "driver/cluster/dispatcher.h"
#include "driver/model/cluster_merge.h"

namespace numport {

struct LinkSetting {
  ClusterMerger& merger;
  Launcher& launcher;
  Dispatcher& dispatcher;
  const MpiInstallation& mpi;
  const RunOptions& options;
  double silence;
  bool takes_all_pairs;
  std::string program;  // the numport executable that runs the agents
  std::function<void(const std::string& news)> tell;
  std::function<void(const std::string& node, const NodeLoss&)> lose;
};

// If this many pairs fail to start and none has started, the rest are not tried.
constexpr size_t kMostUnstartedPairs = 8;

class LinkJobs {
 public:
  // Takes a link's outcome, and the input digests of the nodes that reported any.
  using Taker = std::function<void(const Link&, std::map<size_t, Environment>)>;

  LinkJobs(const LinkSetting& setting, Taker take);

  // Leaves out the links of nodes that are lost, and most of the links if none starts. Throws Error if the
  // launching side is at fault.
  void run(const std::vector<Link>& links);
  // Counts only the jobs of this run, not those of a resumed report.
  bool none_has_started() const { return !has_started_ && !broken_nodes_.empty(); }

 private:
  using Job = std::vector<Link>;
  struct Outcome {
    Link link;
    std::map<size_t, Environment> inputs;
    std::vector<std::string> unheard;
  };

  std::vector<Job> jobs_for(const std::vector<Link>& links) const;
  RemoteCommand remote_command_for(const Job& job) const;
  Outcome outcome_of(Link link, const Environment& answers, const RemoteCommandEnd& end) const;
  // Runs the jobs, and returns the retries that they need.
  std::vector<Job> attempt(const std::vector<Job>& jobs, size_t width);
  void settle(const Job& job, std::vector<Outcome> outcomes, std::vector<Job>& next);
  void take(Outcome outcome);
  bool has_lost_node(const Link& link) const;

  const LinkSetting& setting_;
  const std::vector<Node>& nodes_;
  const Taker take_;
  std::vector<std::string> flags_;
  bool has_started_ = false;
  std::set<size_t> broken_nodes_;  // their last link broke down, so their pairs run in separate jobs
  std::set<NodeSet> unheard_;      // links of this round whose own job has already failed to answer once
};

}  // namespace numport
