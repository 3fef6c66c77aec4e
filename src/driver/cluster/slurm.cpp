#include "driver/cluster/launcher.h"

#include <algorithm>
#include <set>

#include "driver/cluster/slurm_allocation.h"
#include "driver/launch/outer_job.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = Launcher::Words;

// Ways to start an MPI job, besides the values of srun's --mpi.
constexpr const char* kSitesInterface = "the default of srun";
constexpr const char* kOwnMpirun = "mpirun";

// Many MPIs are built without Slurm support, and start only under their own mpirun. An MPI with no mpirun was
// built for the site's Slurm.
Words ways_to_start(const MpiInstallation& mpi) {
  Words ways = {environment_value("SLURM_MPI_TYPE")};
  if (ways[0].empty()) {
    const std::string offered = ask_slurm({"srun", "--mpi=list"});
    ways = {mpi.is_open_mpi && contains(offered, "pmix") ? "pmix" : "pmi2"};
    if (mpi.launcher.empty()) ways.insert(ways.begin(), kSitesInterface);
    for (const char* way : {"cray_shasta", "pmix", "pmi2"}) {
      if (mpi.launcher.empty() && contains(offered, way) && !contains(ways, way)) ways.emplace_back(way);
    }
  }
  if (!mpi.launcher.empty()) ways.emplace_back(kOwnMpirun);
  return ways;
}

class Slurm : public Launcher {
 public:
  explicit Slurm(const ClusterOptions& options) : options_(options), srun_(slurm_program("srun")) {}

  NodeListings reserve(const Words& nodes, double seconds, double least_seconds) override {
    nodes_ = nodes;
    const std::string users_job = environment_value("SLURM_JOB_ID");
    if (users_job.empty()) {
      allocation_ = allocate_nodes(nodes, seconds, least_seconds, options_);
    } else {
      require_allocated(nodes);
      step_arguments_ = options_.launcher_arguments;
      allocation_ = {users_job, {}, list_nodes(nodes, true).listings, nullptr};
    }
    if (!allocation_.job.empty())
      resources_ = job_resources_in(ask_slurm({"scontrol", "--details", "show", "job", job()}), job());
    return with_job_resources(allocation_.listings);
  }

  NodeListings look_up() const override {
    const JobState now = job().empty() ? JobState{"RUNNING", ""} : state_of_job(job());
    if (now.state != "RUNNING")
      throw Error("the allocation has ended: job " + job() + " is " + now.state + " (" + now.reason + ")");
    return with_job_resources(list_nodes(nodes_, true).listings);
  }

  std::vector<Switch> switches() const override {
    try {
      return switches_in(ask_slurm({"scontrol", "show", "topology"}));
    } catch (const Error&) {
      return {};  // some releases refuse the question where there is no topology
    }
  }

  // Nodes are grouped by GPU count, since a step has the same number of GPUs on each node.
  std::vector<RemoteCommand> on_each(const Words& nodes, const Words& agent, bool with_gpus) const override {
    std::map<int, Words> by_gpus;
    for (const std::string& node : nodes) by_gpus[with_gpus ? gpus_held(node) : 0].push_back(node);
    std::vector<RemoteCommand> remotes;
    remotes.reserve(by_gpus.size());
    for (const auto& [gpus, own] : by_gpus) {
      // Whatever the site's defaults, the end of one task or node must not end the others.
      Words flags = {"--mpi=none", "--no-kill", "--kill-on-bad-exit=0", "--wait=0"};
      remotes.push_back({step(own, gpus, std::move(flags), agent), own, {}});
      // --mpi=none overrides the user's SLURM_MPI_TYPE, which the node's own MPI jobs need, so pass it
      // separately.
      remotes.back().command.set["NUMPORT_SLURM_MPI_TYPE"] = environment_value("SLURM_MPI_TYPE");
    }
    return remotes;
  }

  // Each srun takes several ports from a range that all users of this machine share.
  size_t safe_width() const override { return 1; }

  Command across(const Words& nodes, const MpiInstallation& mpi, const Words& program) override {
    if (ways_.empty()) ways_ = ways_to_start(mpi);
    const std::string& way = ways_[way_];
    if (way == kOwnMpirun) return by_mpirun(nodes, mpi, program);
    // An MPI that is set to use GPUs may not start without them.
    int gpus = INT32_MAX;
    for (const std::string& node : nodes) gpus = std::min(gpus, gpus_held(node));
    Words flags = {"--wait=0"};
    if (way != kSitesInterface) flags.push_back("--mpi=" + way);
    return step(nodes, gpus, std::move(flags), program);
  }

  std::string change_way_across() override {
    way_ = (way_ + 1) % std::max<size_t>(ways_.size(), 1);
    return way_ == 0 ? "" : ways_[way_] == kOwnMpirun ? kOwnMpirun : "srun --mpi=" + ways_[way_];
  }

 private:
  const std::string& job() const { return allocation_.job; }

  static void require_allocated(const Words& nodes) {
    const Words own = expand_hostlist(environment_value("SLURM_JOB_NODELIST"));
    const std::set<std::string> allocated(own.begin(), own.end());
    Words outside;
    std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(outside),
                 [&](const std::string& node) { return allocated.count(node) == 0; });
    if (!outside.empty())
      throw Error("this job's allocation is " + fold_hostlist(own) + ", without " + fold_hostlist(outside));
  }

  int gpus_held(const std::string& node) const {
    const auto held = resources_.gpus.find(node);
    return held == resources_.gpus.end() ? 0 : held->second;
  }

  bool holds_gpus() const {
    return std::any_of(resources_.gpus.begin(), resources_.gpus.end(),
                       [](const auto& held) { return held.second > 0; });
  }

  NodeListings with_job_resources(NodeListings listings) const {
    for (auto& [node, listing] : listings) {
      listing.gpus_held = gpus_held(node);
      // An exclusive job counts as holding all cores, although Slurm may reserve some for the system.
      const auto cpus = resources_.cpus.find(node);
      listing.cpus_held =
          resources_.is_exclusive || cpus == resources_.cpus.end() ? listing.cpus : cpus->second;
    }
    return listings;
  }

  // A step must state its GPU count. It gets none of the GPUs that came with --exclusive unless it asks, and
  // by default it repeats the whole job's request.
  Words flags_for_gpus(int gpus) const {
    if (gpus == 0) return holds_gpus() ? Words{"--gres=none"} : Words();
    Words poorer;
    bool is_mixed = false;
    for (const auto& [node, held] : resources_.gpus) {
      if (held < gpus) poorer.push_back(node);
      is_mixed |= 0 < held && held < gpus;
    }
    // If the job's nodes have different GPU counts, Slurm may limit --gres to the count of any of them, and
    // may refuse a step because of a node that the step does not use.
    const bool per_task = is_mixed && !resources_.has_gpus_per_task;
    Words flags = {(per_task ? "--gpus-per-task=" : "--gres=gpu:") + std::to_string(gpus)};
    if (!poorer.empty()) flags.push_back("--exclude=" + fold_hostlist(poorer));
    return flags;
  }

  // mpirun finds the allocation through Slurm's variables, and starts its daemons with srun.
  Command by_mpirun(const Words& nodes, const MpiInstallation& mpi, const Words& program) const {
    Command command = mpirun_launcher({}, mpi)->across(nodes, mpi, program);
    command.set = {{"SLURM_OVERLAP", "1"}};
    command.unset = step_shaping_variables();
    if (holds_gpus()) command.set["SLURM_GRES"] = "none";
    if (allocation_.nodes.empty()) return command;
    const std::string count = std::to_string(allocation_.nodes.size());
    command.set.insert({{"SLURM_JOBID", job()},
                        {"SLURM_JOB_ID", job()},
                        {"SLURM_NODELIST", join(allocation_.nodes, ",")},
                        {"SLURM_NNODES", count},
                        {"SLURM_TASKS_PER_NODE", "1(x" + count + ")"}});
    return command;
  }

  Command step(const Words& nodes, int gpus, Words flags, const Words& program) const {
    const std::string count = std::to_string(nodes.size());
    Words words = {srun_,
                   "--jobid=" + job(),
                   "--nodelist=" + fold_hostlist(nodes),
                   "--nodes=" + count,
                   "--ntasks=" + count,
                   "--ntasks-per-node=1",
                   "--cpu-bind=none",
                   "--export=ALL",
                   "--quiet"};
    for (const Words& more : {std::move(flags), flags_for_gpus(gpus), step_arguments_, program})
      words.insert(words.end(), more.begin(), more.end());
    // Variables and not flags, since older Slurm releases reject the flags but ignore the variables.
    return {words, {{"SLURM_OVERLAP", "1"}, {"SLURM_WHOLE", "1"}}, step_shaping_variables()};
  }

  const ClusterOptions options_;
  const std::string srun_;
  Words nodes_;
  Words step_arguments_;
  Allocation allocation_;  // inside the user's own job, `nodes` and `releaser` are empty
  JobResources resources_;
  Words ways_;  // ways to start an MPI job, in the order to try
  size_t way_ = 0;
};

}  // namespace

std::unique_ptr<Launcher> slurm_launcher(const ClusterOptions& options) {
  return std::make_unique<Slurm>(options);
}

}  // namespace numport
