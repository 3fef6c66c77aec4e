#include "driver/cluster/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/cluster/hostfile.h"
#include "driver/cluster/links.h"
#include "driver/cluster/retiming.h"
#include "driver/discover/mpi.h"
#include "driver/discover/own_files.h"
#include "driver/execute/inputs.h"
#include "driver/execute/inspect.h"
#include "driver/flags/table.h"
#include "driver/model/gaps.h"
#include "driver/model/merge.h"
#include "driver/model/node_comparison.h"
#include "driver/plan/selection.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/interrupt.h"
#include "driver/support/print.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kIdentifyStage = "roll call";
constexpr double kSecondsToReserve[] = {3600, 2 * 3600, 8 * 3600};

std::vector<std::string> names_in(const ClusterOptions& cluster) {
  if (!cluster.nodes.empty() && !cluster.hostfile.empty())
    throw Error("give --nodes or --hostfile, not both");
  if (!cluster.nodes.empty()) return cluster.nodes;
  if (!cluster.hostfile.empty()) return read_hostfile(cluster.hostfile);
  std::vector<std::string> allocated = expand_hostlist(environment_value("SLURM_JOB_NODELIST"));
  if (allocated.empty())
    throw Error("--launcher needs --nodes LIST or --hostfile FILE, unless it runs inside a Slurm allocation");
  return allocated;
}

MpiInstallation mpi_of(const TargetOptions& targets) {
  const std::vector<MpiInstallation> found =
      targets.mpis.empty() ? installed_mpi("") : resolve_mpi(targets.mpis[0]);
  return found.empty() ? MpiInstallation() : found[0];
}

bool tests_gpus(const Stage& stage, const std::vector<CheckInfo>& checks) {
  return stage.options.soak_seconds > 0 ||
         std::any_of(checks.begin(), checks.end(), [](const CheckInfo& check) {
           return policy_of(check.id).schedule == Schedule::gpu && check.for_each == ForEach::device;
         });
}

std::string error_of(const UntestedGpus& untested, const NodeListing& listing) {
  const std::string text = fmt::format("Slurm has {} on it, and {} of them ran checks",
                                       counted(listing.gpus, "GPU"), untested.tested);
  if (listing.gpus_held < listing.gpus)
    return text + fmt::format("; the job holds {}, so allocate with --exclusive or a larger --gres",
                              listing.gpus_held);
  return text + "; " + (untested.reason.empty() ? "the CUDA driver shows no more" : untested.reason);
}

RunOptions without_solve(RunOptions options) {
  options.solve_percent = 0;
  options.scalapack.clear();
  return options;
}

// Gives the settings digest a key for this stage. The files are the same in every stage, but the settings
// differ.
std::shared_ptr<const Environment> inputs_of_stage(Environment inputs, const Stage& stage) {
  inputs["settings of " + stage.name] = inputs[kSettingsInput];
  inputs.erase(kSettingsInput);
  return std::make_shared<Environment>(std::move(inputs));
}

}  // namespace

ClusterRunner::ClusterRunner(const RunOptions& options, const ClusterOptions& cluster,
                             std::function<void()> on_change)
    : options_(options),
      cluster_(cluster),
      on_change_(std::move(on_change)),
      stages_(stages_of(without_solve(options))),
      program_(own_prefix() / "bin/numport") {
  // Check the selection now, so that a bad filter is reported before waiting for an allocation.
  const std::vector<CheckInfo> checks = list_checks(options.targets);
  select_checks(checks, options.selection);
  for (const Stage& stage : stages_) are_gpus_due_ |= tests_gpus(stage, checks_to_run(checks, stage.options));
  merger_.whole = new_report(options);
  merger_.whole.launch = "--launcher " + cluster.launcher;
  for (const std::string& flag : flags_of(options)) merger_.whole.launch += " " + shell_word(flag);
  for (const std::string& name : names_in(cluster)) merger_.add_node(name);
  if (checks_links(options) || cluster.launcher == "mpirun") mpi_ = mpi_of(options.targets);
  if (options.solve_percent > 0) scalapack_for(mpi_, options.scalapack);
  launcher_ = cluster.launcher == "slurm" ? slurm_launcher(cluster) : mpirun_launcher(cluster, mpi_);
  dispatcher_ = std::make_unique<Dispatcher>(*launcher_, program_, cluster.silence);
}

void ClusterRunner::resume_from(const Report& earlier, const std::string& path) {
  if (earlier.launch.empty())
    throw Error("--resume cannot go on with " + path + ": it is not the report of a run with --launcher");
  if (earlier.launch != merger_.whole.launch)
    throw Error("--resume cannot go on with " + path + ": it was made with " + earlier.launch);
  std::set<std::string> names;
  for (const Node& node : nodes_) names.insert(node.name);
  for (const Node& node : earlier.nodes) {
    if (names.count(node.name) == 0)
      throw Error("--resume would lose " + node.name + ", which is in " + path + " but not among the nodes");
  }
  std::vector<bool> has_broken_result(earlier.nodes.size());
  for (const Result& result : earlier.results) {
    const bool is_of_nodes = result.policy().schedule != Schedule::cluster || result.policy().judges_node;
    for (const size_t node : result.broken&& is_of_nodes ? result.nodes.indexes() : std::vector<size_t>())
      has_broken_result[node] = true;
  }
  merger_.add(earlier, [&](size_t node) {
    return !has_broken_result[node] && earlier.nodes[node].errors.empty() && earlier.nodes[node].inputs;
  });
  merger_.whole.strict = options_.strict;
  if (std::none_of(earlier.nodes.begin(), earlier.nodes.end(),
                   [](const Node& node) { return node.inputs; }) &&
      earlier.has_checked())
    fputs("numport: not keeping any node, since the report does not tell which files were tested\n", stderr);
  for (Node& node : nodes_) {
    node.state = Node::State::pending;
    node.reason.clear();
  }
  std::vector<Link>& links = merger_.whole.links;
  const auto is_missing = [&](const Link& link) {
    const std::vector<size_t> ends = link.nodes.indexes();
    return !link.error.empty() || !link.skip_reason.empty() ||
           std::any_of(ends.begin(), ends.end(),
                       [&](size_t end) { return nodes_[end].inputs->count(kLinkSettingsInput) == 0; });
  };
  links.erase(std::remove_if(links.begin(), links.end(), is_missing), links.end());
}

void ClusterRunner::tell(const std::string& news) const {
  print(stderr, "numport: {}\n", printable(news));
  on_change_();
}

bool ClusterRunner::needs(size_t node, const Stage& stage) const {
  return !nodes_[node].is_lost() && !contains(nodes_[node].stages, stage.name);
}

bool ClusterRunner::has_work(size_t node) const {
  return std::any_of(stages_.begin(), stages_.end(), [&](const Stage& stage) { return needs(node, stage); });
}

// Reserves finished nodes too: they are partners in link checks, and must show that they have not changed.
void ClusterRunner::reserve() {
  std::vector<std::string> names;
  names.reserve(nodes_.size());
  for (const Node& node : nodes_) names.push_back(node.name);
  const double seconds =
      kSecondsToReserve[static_cast<int>(options_.selection.level)] + options_.soak_seconds;
  listings_ = launcher_->reserve(names, seconds, options_.soak_seconds);
  for (const auto& [name, listing] : listings_) {
    if (listing.blocker.empty()) continue;
    Node& node = nodes_[merger_.add_node(name)];
    node.state = Node::State::absent;
    node.reason = listing.blocker;
  }
}

void ClusterRunner::lose(const std::string& name, Node::State state, const std::string& reason) {
  Node& node = nodes_[merger_.add_node(name)];
  node.state = state;
  node.reason = reason;
  tell(name + " is lost: " + reason);
}

void ClusterRunner::take_loss(const std::string& name, const NodeLoss& loss, const std::string& stage,
                              bool is_first_call) {
  const std::string when = "in the " + stage + " stage, ";
  if (!loss.is_nodes_fault) {
    const size_t node = merger_.add_node(name);
    add_new(nodes_[node].errors, {when + loss.reason + "; the launching side may be the cause"});
    tell(name + " is undecided: " + when + loss.reason);
  } else if (is_first_call && !loss.has_started) {
    lose(name, Node::State::absent, loss.reason);
  } else {
    lose(name, loss.fell_silent ? Node::State::hung : Node::State::died, when + loss.reason);
  }
}

void ClusterRunner::visit(const std::vector<size_t>& nodes, const Stage& stage, bool only_identifies,
                          const std::function<void(size_t, Report)>& take) {
  std::vector<std::string> agent =
      stage.name == kIdentifyStage ? std::vector<std::string>{"--level", name_of(options_.selection.level)}
                                   : flags_of(stage.options);
  agent.insert(agent.begin(), {program_, "node-agent"});
  if (only_identifies) agent.emplace_back("--identify");
  if (cluster_.jobs > 0) agent.insert(agent.end(), {"--jobs", std::to_string(cluster_.jobs)});
  std::vector<AgentTask> tasks;
  for (const size_t index : nodes) {
    const Node& node = nodes_[index];
    AgentTask& task = tasks.emplace_back(
        AgentTask{node.name, agent, stage.is_timed && !only_identifies ? node.machine : ""});
    if (!only_identifies || stage.name == kIdentifyStage) continue;
    for (const std::string& file : files_among(*node.inputs))
      task.agent.insert(task.agent.end(), {"--file", file});
  }
  const auto take_answer = [&](const std::string& name, const std::string& answer) {
    Report part;
    try {
      part = parse_report(answer, "its answer");
    } catch (const Error& error) {
      part.errors = {error.what()};
    }
    if (part.interrupted) return false;
    if (part.results.empty() && !part.errors.empty()) {
      lose(name, Node::State::refused, part.errors[0]);
      return true;
    }
    Node& own = part.nodes.at(0);
    own.state = Node::State::pending;
    if (!only_identifies) own.stages = {stage.name};
    if (own.inputs) own.inputs = inputs_of_stage(*own.inputs, stage);
    take(merger_.add_node(name), std::move(part));
    return true;
  };
  dispatcher_->run(std::move(tasks), stage.name != kIdentifyStage, take_answer,
                   [&](const std::string& name, const NodeLoss& loss) {
                     take_loss(name, loss, stage.name, only_identifies);
                   });
}

void ClusterRunner::keep(size_t node, const Report& part) {
  if (nodes_[node].is_lost()) return;
  merger_.add(part);
  on_change_();
}

void ClusterRunner::forget_changed_nodes() {
  std::set<size_t> changed;
  std::map<std::string, NodeSet> by_change;
  // A run that checks only links has no stages, so a stand-in is used to compare the files.
  for (const Stage& stage :
       stages_.empty() ? std::vector<Stage>{{"links", without_solve(options_)}} : stages_) {
    std::vector<size_t> nodes;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].inputs && !nodes_[node].is_lost() && changed.count(node) == 0 &&
          (stages_.empty() || contains(nodes_[node].stages, stage.name)))
        nodes.push_back(node);
    }
    if (nodes.empty() || is_interrupted()) continue;
    tell("comparing " + counted(nodes.size(), "node") + " with the report, for the " + stage.name + " stage");
    // A node counts as changed until its answer shows otherwise.
    changed.insert(nodes.begin(), nodes.end());
    visit(nodes, stage, true, [&](size_t node, const Report& part) {
      const Environment& earlier = *nodes_[node].inputs;
      Environment now = part.nodes[0].inputs ? *part.nodes[0].inputs : Environment{{kSettingsInput, ""}};
      if (earlier.count(kLinkSettingsInput) > 0) now[kLinkSettingsInput] = link_settings(mpi_, options_);
      std::string change = first_change(earlier, now);
      if (change.empty()) change = first_change(nodes_[node].identity, part.nodes[0].identity);
      if (change.empty()) changed.erase(node);
      if (!change.empty()) by_change[change].add(node);
    });
    for (const size_t node : nodes) {
      if (nodes_[node].is_lost()) changed.erase(node);
    }
  }
  if (!changed.empty()) merger_.forget(changed);
  for (const auto& [change, nodes] : by_change)
    tell("not keeping " + hostlist_of(nodes, nodes_) + ", since " + change);
}

void ClusterRunner::run_stage(const Stage& stage) {
  std::vector<size_t> nodes;
  for (size_t node = 0; node < nodes_.size(); ++node) {
    if (needs(node, stage) && (has_work(node) || checks_links(options_))) nodes.push_back(node);
  }
  if (nodes.empty() || is_interrupted()) return;
  tell(stage.name + " on " + counted(nodes.size(), "node"));
  if (!stage.is_timed)
    return visit(nodes, stage, stage.name == kIdentifyStage,
                 [&](size_t node, const Report& part) { keep(node, part); });

  Parts parts;
  // If the launcher fails, drop the timings, since a retiming might have cleared a slow node. Keep wrong
  // answers.
  try {
    time_nodes(nodes, stage, parts);
  } catch (const Error&) {
    for (const auto& [node, part] : parts) {
      if (is_interrupted() || has_wrong_answer(part)) keep(node, part);
    }
    throw;
  }
  for (const auto& [node, part] : parts) keep(node, part);
}

void ClusterRunner::time_nodes(std::vector<size_t> nodes, const Stage& stage, Parts& parts) {
  visit(nodes, stage, false, [&](size_t node, Report part) { parts[node] = std::move(part); });
  std::multimap<size_t, Report> controls;
  for (int repeat = 0; repeat < kMostRepeats && !is_interrupted(); ++repeat) {
    const RetimingPlan plan = plan_retiming(parts, merger_);
    nodes.clear();
    std::set_union(plan.doubtful.begin(), plan.doubtful.end(), plan.controls.begin(), plan.controls.end(),
                   std::back_inserter(nodes));
    nodes.erase(
        std::remove_if(nodes.begin(), nodes.end(), [&](size_t node) { return nodes_[node].is_lost(); }),
        nodes.end());
    if (nodes.empty()) break;
    tell(stage.name + ", again: " + counted(nodes.size(), "node"));
    visit(nodes, stage, false, [&](size_t node, const Report& part) {
      if (plan.doubtful.count(node) > 0 || has_wrong_answer(part))
        take_better(parts[node], part, stage.options);
      if (plan.controls.count(node) > 0) controls.emplace(node, part);
    });
  }
  if (!controls.empty()) allow_for_drift(parts, merger_, controls, stage.options);
}

void ClusterRunner::run() {
  bool is_reserved = false;
  try {
    reserve();
    is_reserved = true;
    forget_changed_nodes();
    run_stage({kIdentifyStage, options_});
    for (const Stage& stage : stages_) run_stage(stage);
    if (checks_links(options_) && !is_interrupted()) {
      check_links(
          {merger_, *launcher_, *dispatcher_, mpi_, options_, cluster_.silence, cluster_.takes_all_pairs,
           program_, [&](const std::string& news) { tell(news); },
           [&](const std::string& name, const NodeLoss& loss) { take_loss(name, loss, "links", false); }});
    }
    has_finished_ = !is_interrupted();
  } catch (const Error& error) {
    if (!is_interrupted() && !is_reserved && merger_.whole.results.empty()) throw;
    if (!is_interrupted()) merger_.whole.errors.emplace_back(error.what());
  }
  try {
    // A health check may have drained a node meanwhile.
    if (!listings_.empty() && !is_interrupted()) listings_ = launcher_->look_up();
  } catch (const Error&) {
    // Keep the listings from the start of the run.
  }
  dispatcher_.reset();
  launcher_.reset();
}

Report ClusterRunner::report() const {
  Report report = merger_.whole;
  report.interrupted = !has_finished_;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = report.nodes[index];
    if (!has_work(index) && !node.is_lost()) node.state = Node::State::done;
    if (listings_.count(node.name) == 0) continue;
    const NodeListing& listing = listings_.at(node.name);
    node.gpus = listing.gpus;
    node.out_of_service = listing.out_of_service;
    node.partly_allocated.clear();
    if (listing.gpus_held < listing.gpus) node.partly_allocated.emplace_back(kGpuIdentity);
    if (listing.cpus_held < listing.cpus) node.partly_allocated.emplace_back(kCoresIdentity);
  }
  for (const auto& [index, untested] : untested_gpus(report)) {
    Node& node = report.nodes[index];
    if (are_gpus_due_ && listings_.count(node.name) > 0)
      node.errors.push_back(error_of(untested, listings_.at(node.name)));
  }
  add_new(report.errors, errors_of_links(report, options_));
  return judge_cluster(std::move(report));
}

}  // namespace numport
