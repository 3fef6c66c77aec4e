#include "driver/cluster/launcher.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "driver/cluster/last_will.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = Launcher::Words;

constexpr int kLooksPerSurvey = 300;
constexpr int kMostAttempts = 6;

std::string slurm_program(const std::string& name) {
  std::string path = find_program(name);
  if (path.empty()) throw Error("--launcher slurm needs " + name + ", which is not on PATH");
  return path;
}

// A busy controller lets a question time out now and then.
std::string ask(Words words) {
  const ScratchFolder folder;
  const std::string file = folder.path() + "/output";
  const std::string name = std::exchange(words[0], slurm_program(words[0]));
  for (int attempt = 1;; ++attempt) {
    Process process(with_output_in({words, {}, {}}, file));
    while (!process.wait(100)) {
      if (is_interrupted()) throw Error("interrupted");
    }
    process.stop();
    std::string output = read_if_present(file) + process.output_tail();
    if (process.exit_code() == 0) return output;
    if (attempt == kMostAttempts || !contains(output, "timed out"))
      throw Error(name + " fails: " + condensed(output));
  }
}

struct Survey {
  Environment unavailable;
  Words available;
  std::string partition;  // one that has them all, the default if it does
  double most_seconds = INFINITY;
};

// "DAYS-HOURS:MINUTES:SECONDS", any end of that, or "infinite".
double seconds_of_limit(const std::string& limit) {
  if (isdigit(limit[0]) == 0) return INFINITY;
  const size_t dash = limit.find('-');
  double seconds = 0;
  for (const std::string& part : split(limit.substr(dash + 1), ':'))
    seconds = 60 * seconds + atof(part.c_str());
  return seconds + (dash == std::string::npos ? 0 : 86400 * atof(limit.c_str()));
}

// salloc would wait for ever for a node that is down.
Survey survey(const Words& nodes, bool is_allocated) {
  Environment states;
  Environment limits;
  std::map<std::string, std::set<std::string>> partitions;
  for (const std::string& line :
       split(ask({"sinfo", "--all", "--noheader", "--Node", "--format=%N %P %l %T %E"}), '\n')) {
    const Words words = split(line, ' ');
    if (words.size() < 4) continue;
    limits[words[1]] = words[2];
    partitions[words[1]].insert(words[0]);
    const std::string reason = join({words.begin() + 4, words.end()}, " ");
    states[words[0]] = words[3] + (reason == "none" ? "" : " (" + reason + ")");
  }
  Survey found;
  Words unknown;
  for (const std::string& node : nodes) {
    if (states.count(node) == 0) unknown.push_back(node);
    const std::string state = states[node].substr(0, states[node].find(' '));
    const Words bad =
        is_allocated ? Words{"down"} : Words{"down", "drain", "fail", "inval", "unk", "future", "*"};
    if (std::any_of(bad.begin(), bad.end(), [&](const std::string& word) { return contains(state, word); })) {
      found.unavailable[node] = "Slurm has it as " + states[node];
    } else {
      found.available.push_back(node);
    }
  }
  if (!unknown.empty()) throw Error("Slurm has no node " + fold_hostlist(unknown) + " in any partition");
  for (const auto& entry : partitions) {
    const bool has_all = std::all_of(nodes.begin(), nodes.end(),
                                     [&](const std::string& node) { return entry.second.count(node) > 0; });
    if (!has_all || !(found.partition.empty() || entry.first.back() == '*')) continue;
    found.partition = entry.first.substr(0, entry.first.find('*'));
    found.most_seconds = seconds_of_limit(limits[entry.first]);
  }
  return found;
}

class Slurm : public Launcher {
 public:
  explicit Slurm(const ClusterOptions& options)
      : arguments_(options.launcher_arguments),
        srun_(slurm_program("srun")),
        job_(environment_value("SLURM_JOB_ID")) {}

  Environment reserve(const Words& nodes, double seconds) override {
    if (!job_.empty()) {
      const Words own = expand_hostlist(environment_value("SLURM_JOB_NODELIST"));
      const std::set<std::string> allocated(own.begin(), own.end());
      Words outside;
      std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(outside),
                   [&](const std::string& node) { return allocated.count(node) == 0; });
      if (!outside.empty())
        throw Error("this job's allocation is " + fold_hostlist(own) + ", without " + fold_hostlist(outside));
      step_arguments_ = arguments_;
      return survey(nodes, true).unavailable;
    }
    for (;;) {
      const Survey found = survey(nodes, false);
      if (found.available.empty() || allocate(found, seconds)) return found.unavailable;
    }
  }

  void confirm_reservation() const override {
    const std::string state =
        condensed(ask({"squeue", "--noheader", "--states=all", "--jobs=" + job_, "--format=%T (%r)"}));
    if (!starts_with(state, "RUNNING")) throw Error("the allocation has ended: job " + job_ + " is " + state);
  }

  Command on_node(const std::string& node, const Words& program) const override {
    return step({node}, "none", program);
  }

  Command across(const Words& nodes, const MpiInstallation& mpi, const Words& program) override {
    if (uses_mpirun_) return by_mpirun(nodes, mpi, program);
    if (interface_.empty()) interface_ = environment_value("SLURM_MPI_TYPE");
    if (interface_.empty())
      interface_ = mpi.is_open_mpi && contains(ask({"srun", "--mpi=list"}), "pmix") ? "pmix" : "pmi2";
    return step(nodes, interface_, program);
  }

  // Many an MPI is built without Slurm's interfaces, and starts only under its own mpirun.
  bool change_way_across() override { return !std::exchange(uses_mpirun_, true); }

 private:
  // It finds the allocation by these, and has srun start its daemons.
  Command by_mpirun(const Words& nodes, const MpiInstallation& mpi, const Words& program) const {
    Command command = mpirun_launcher({}, mpi)->across(nodes, mpi, program);
    command.set = {{"SLURM_OVERLAP", "1"}};
    if (allocated_.empty()) return command;
    const std::string count = std::to_string(allocated_.size());
    command.set.insert({{"SLURM_JOBID", job_},
                        {"SLURM_JOB_ID", job_},
                        {"SLURM_NODELIST", join(allocated_, ",")},
                        {"SLURM_NNODES", count},
                        {"SLURM_TASKS_PER_NODE", "1(x" + count + ")"}});
    return command;
  }

  // Returns false if a node went down while it waited.
  bool allocate(const Survey& found, double seconds) {
    Words words = {slurm_program("salloc"),
                   "--no-shell",
                   "--no-kill",
                   "--exclusive",
                   "--job-name=numport",
                   "--nodelist=" + fold_hostlist(found.available),
                   printed("--nodes=%zu", found.available.size())};
    const auto offer = [&](const char* variable, const std::string& flag) {
      if (environment_value(variable).empty()) words.push_back(flag);
    };
    offer("SALLOC_MEM_PER_NODE", "--mem=0");
    offer("SALLOC_TIMELIMIT", printed("--time=%.0f", std::min(seconds, found.most_seconds) / 60));
    if (!found.partition.empty()) offer("SALLOC_PARTITION", "--partition=" + found.partition);
    words.insert(words.end(), arguments_.begin(), arguments_.end());

    job_.clear();
    allocated_ = found.available;
    Process salloc({words, {}, {}});
    for (int look = 1;; ++look) {
      const bool has_ended = salloc.wait(100);
      if (has_ended) salloc.stop();
      take_job_from(salloc.output_tail());
      if (has_ended) break;
      if (is_interrupted()) throw Error("interrupted");
      if (look == 20) fprintf(stderr, "numport: %s\n", printable(condensed(salloc.output_tail())).c_str());
      if (look % kLooksPerSurvey == 0 && !survey(found.available, false).unavailable.empty()) return false;
    }
    if (salloc.exit_code() != 0 || job_.empty())
      throw Error("Slurm gives no allocation: " + condensed(salloc.output_tail()));
    return true;
  }

  // "Pending job allocation 12", or "Granted".
  void take_job_from(const std::string& output) {
    const std::string phrase = "job allocation ";
    const size_t at = output.find(phrase);
    if (!job_.empty() || at == std::string::npos) return;
    const size_t first = at + phrase.size();
    const size_t end = output.find_first_not_of("0123456789", first);
    if (end == first || end == std::string::npos) return;
    job_ = output.substr(first, end - first);
    releaser_ = std::make_unique<LastWill>(Words{slurm_program("scancel"), job_});
  }

  Command step(const Words& nodes, const std::string& interface, const Words& program) const {
    const std::string count = std::to_string(nodes.size());
    Words words = {srun_,
                   "--jobid=" + job_,
                   "--nodelist=" + fold_hostlist(nodes),
                   "--nodes=" + count,
                   "--ntasks=" + count,
                   "--ntasks-per-node=1",
                   "--cpu-bind=none",
                   "--mpi=" + interface,
                   "--export=ALL",
                   "--quiet"};
    words.insert(words.end(), step_arguments_.begin(), step_arguments_.end());
    words.insert(words.end(), program.begin(), program.end());
    // A release that lacks these as flags passes over them as variables.
    return {words,
            {{"SLURM_OVERLAP", "1"}, {"SLURM_WHOLE", "1"}},
            {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_LABELIO"}};
  }

  const Words arguments_;
  Words step_arguments_;
  const std::string srun_;
  std::string job_;
  Words allocated_;  // empty inside the user's own job
  bool uses_mpirun_ = false;
  std::string interface_;  // by which ranks find each other
  std::unique_ptr<LastWill> releaser_;
};

}  // namespace

std::unique_ptr<Launcher> slurm_launcher(const ClusterOptions& options) {
  return std::make_unique<Slurm>(options);
}

}  // namespace numport
