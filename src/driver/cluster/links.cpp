#include "driver/cluster/links.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/cluster/retiming.h"
#include "driver/cluster/stages.h"
#include "driver/execute/inputs.h"
#include "driver/launch/load_log.h"
#include "driver/model/merge.h"
#include "driver/model/peers.h"
#include "driver/plan/floors.h"
#include "driver/plan/selection.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

// By level. Three rounds give each node at least two partners, which tells a bad node from a bad link.
constexpr size_t kRounds[] = {3, 4, 16};

Link link_of(const std::string& check, const std::vector<size_t>& nodes) {
  Link link;
  link.check = check;
  for (const size_t node : nodes) link.nodes.add(node);
  return link;
}

bool has_open_floor(const Link& link, const Floors& floors) {
  return link.failure.empty() &&
         std::any_of(link.figures.begin(), link.figures.end(),
                     [&](const Figure& figure) { return leaves_floor_open(figure, floors); });
}

// As on a single node, naming libraries leaves out the other kinds, but never the GPUs.
bool is_selected(const std::string& check, const RunOptions& options) {
  const Selection& selection = options.selection;
  const Subject subject = policy_of(check).across_nodes;
  if (!selection.excluded.empty() && matches_any(selection.excluded, check)) return false;
  if (!selection.filters.empty()) return matches_any(selection.filters, check);
  if (!selection.suites.empty()) {
    return std::any_of(selection.suites.begin(), selection.suites.end(),
                       [&](const std::string& suite) { return policy_of(suite).subject == subject; });
  }
  const Subjects named = named_subjects(options.targets);
  return selection.routines.empty() &&
         (named.empty() || named.count(subject) > 0 || subject == Subject::cuda);
}

class LinkRunner {
 public:
  explicit LinkRunner(const LinkSetting& setting)
      : jobs(setting, [this](const Link& link, auto inputs) { keep(link, std::move(inputs)); }),
        merger_(setting.merger),
        report_(setting.merger.whole),
        floors_(setting.options.floors),
        settings_(link_settings(setting.mpi, setting.options)) {
    for (size_t index = 0; index < report_.links.size(); ++index)
      places_[{report_.links[index].check, report_.links[index].nodes}] = index;
  }

  bool has(const Link& link) const { return places_.count({link.check, link.nodes}) > 0; }

  bool is_unsettled(const Link& link) const {
    return !has(link) || has_open_floor(report_.links[places_.at({link.check, link.nodes})], floors_);
  }

  // The slow or noisy links to retime, since other pairs may have congested a switch. A wrong answer is
  // final.
  std::vector<Link> doubtful() const {
    std::vector<Link> links;
    const std::vector<std::string> problems = problems_of(report_.links);
    for (size_t index = 0; index < problems.size(); ++index) {
      const Link& link = report_.links[index];
      if (link.check == kLinkCheck && !link.has_gone_wrong() && (link.is_noisy() || !problems[index].empty()))
        links.push_back(link_of(kLinkCheck, link.nodes.indexes()));
    }
    return links;
  }

  // The job across all nodes. It leaves out nodes with no working link, which would stall the others.
  Link fabric() const {
    Link all = link_of(kFabricCheck, {});
    for (const Link& link : report_.links) {
      if (link.check != kLinkCheck || !link.error.empty() || link.has_gone_wrong()) continue;
      for (const size_t node : link.nodes.indexes()) {
        if (!report_.nodes[node].is_lost()) all.nodes.add(node);
      }
    }
    return all;
  }

  // The job that tests a library across the nodes of `network`. NCCL gets those that are known to have GPUs.
  Link library_job(const char* check, const Link& network) const {
    Link job = link_of(check, {});
    for (const size_t node : network.nodes.indexes()) {
      if (report_.nodes[node].identity.count(kGpuIdentity) > 0) job.nodes.add(node);
    }
    if (policy_of(check).across_nodes != Subject::cuda || job.nodes.size() < 2) job.nodes = network.nodes;
    return job;
  }

  bool is_sound(const Link& link) const {
    if (!has(link)) return false;
    const Link& kept = report_.links[places_.at({link.check, link.nodes})];
    return kept.error.empty() && !kept.has_gone_wrong();
  }

  // A job across many nodes gets a second try, since one start in many fails on a sound network.
  void run_across(const Link& link) {
    last_error.clear();
    jobs.run({link});
    if (!last_error.empty() && !is_interrupted()) jobs.run({link});
    confirm_hangs();
  }

  // Reruns the links that hung, since a rank that is starved of CPU looks hung to its partner.
  void confirm_hangs() {
    std::vector<Link> links;
    links.reserve(hung_.size());
    for (const size_t place : hung_)
      links.push_back(link_of(report_.links[place].check, report_.links[place].nodes.indexes()));
    const std::set<size_t> hung = hung_;
    if (!links.empty() && !is_interrupted()) jobs.run(links);
    for (const size_t place : hung) {
      const Link& link = report_.links[place];
      if (link.has_gone_wrong() || !link.error.empty()) continue;
      report_.errors.push_back("MPI hung once on " + hostlist_of(link.nodes, report_.nodes) +
                               ", but not a second time; run again when the nodes are idle");
    }
    hung_.clear();
  }

  LinkJobs jobs;
  std::string last_error;

 private:
  void keep(const Link& link, std::map<size_t, Environment> inputs) {
    for (auto& [node, own] : inputs) {
      own[kLinkSettingsInput] = settings_;
      merger_.add_inputs(node, std::move(own));
    }
    if (!link.error.empty()) last_error = link.error;
    const size_t place =
        places_.emplace(std::pair(link.check, link.nodes), report_.links.size()).first->second;
    Link& kept = place == report_.links.size() ? report_.links.emplace_back() : report_.links[place];
    kept = better_link(kept, link);
    if (kept.check == kSolveCheck && !kept.figures.empty()) add_share_of_peak(kept);
    hold_to_floors(kept);
    if (kept.has_gone_wrong() && kept.kind == Kind::hang) hung_.insert(place);
  }

  // Nodes that share a machine share its peak. Without the peak of every node there is no share.
  void add_share_of_peak(Link& solve) const {
    std::map<std::string, double> peaks;
    for (const size_t index : solve.nodes.indexes()) {
      const Node& node = report_.nodes[index];
      double& peak = peaks[node.machine.empty() ? node.name : node.machine];
      for (const NodeFigure& own : node.figures) {
        if (own.figure.name == "peak-node") peak = std::max(peak, own.figure.value);
      }
      if (peak == 0) return;
    }
    double sum = 0;
    for (const auto& entry : peaks) sum += entry.second;
    solve.figures.push_back(figure_of("solve-share", {100 * solve.figures[0].value / sum}));
  }

  void hold_to_floors(Link& link) const {
    for (Figure& figure : link.figures) {
      if (misses(figure.value, figure, floors_) && !misses(figure.best, figure, floors_)) {
        figure.noise = kStraddles;
        figure.straddles_floor = true;
      }
      if (!link.failure.empty() || !figure.noise.empty() || !misses(figure.best, figure, floors_)) continue;
      link.kind = Kind::slow;
      link.failure = shortfall_text(figure, floors_);
    }
  }

  ClusterMerger& merger_;
  Report& report_;
  const Floors& floors_;
  const std::string settings_;
  std::map<std::pair<std::string, NodeSet>, size_t> places_;
  std::set<size_t> hung_;  // indexes of the links that have hung once
};

}  // namespace

std::string link_settings(const MpiInstallation& mpi, const RunOptions& options) {
  return digest_of_text(mpi.library + digest_of_variables(steering_variables()) +
                        digest_of_variables(options.targets.environment));
}

void check_links(const LinkSetting& setting) {
  Report& report = setting.merger.whole;
  const auto& tell = setting.tell;
  std::vector<size_t> alive;
  for (size_t index = 0; index < report.nodes.size(); ++index) {
    if (!report.nodes[index].is_lost()) alive.push_back(index);
  }
  if (alive.empty()) return;
  if (alive.size() == 1 || setting.mpi.library.empty()) {
    report.links.push_back(link_of(kLinkCheck, alive));
    report.links.back().skip_reason =
        alive.size() == 1 ? "there is only one node"
                          : "no MPI was found where the run began; name its prefix with --mpi";
    return;
  }

  LinkRunner runner(setting);
  size_t pairs_tried = 0;
  std::vector<Pairs> rounds = rounds_of_pairs(
      alive.size(),
      setting.takes_all_pairs ? alive.size() : kRounds[static_cast<int>(setting.options.selection.level)]);
  std::vector<std::string> names;
  names.reserve(alive.size());
  for (const size_t node : alive) names.push_back(report.nodes[node].name);
  for (Pairs& round : rounds_across(setting.launcher.switches(), names)) rounds.push_back(std::move(round));
  for (size_t round = 0; round < rounds.size() && !is_interrupted(); ++round) {
    std::vector<Link> links;
    for (const auto& [first, second] : rounds[round]) {
      const Link link = link_of(kLinkCheck, {alive[first], alive[second]});
      if (!runner.has(link)) links.push_back(link);
    }
    if (!links.empty())
      tell(fmt::format("links, round {} of {}: ", round + 1, rounds.size()) + counted(links.size(), "pair"));
    runner.jobs.run(links);
    for (std::string way; runner.jobs.none_has_started() && !is_interrupted() &&
                          !(way = setting.launcher.change_way_across()).empty();) {
      tell("links, through " + way + ", since " + runner.last_error.substr(0, 160));
      runner.jobs.run(links);
    }
    pairs_tried += links.size();
    if (runner.jobs.none_has_started() && pairs_tried >= kMostUnstartedPairs) break;
  }
  if (runner.jobs.none_has_started()) return;
  for (int repeat = 0; repeat < kMostRepeats && !runner.doubtful().empty() && !is_interrupted(); ++repeat) {
    tell("links, again: " + counted(runner.doubtful().size(), "pair"));
    runner.jobs.run(runner.doubtful());
  }
  runner.confirm_hangs();
  for (int attempt = 0; attempt <= kMostRepeats && !is_interrupted(); ++attempt) {
    const Link all = runner.fabric();
    if (all.nodes.size() < 2 || !runner.is_unsettled(all)) break;
    tell("collectives across " + counted(all.nodes.size(), "node"));
    runner.run_across(all);
  }
  for (const char* check : {kAlgorithmsCheck, kGlooNodesCheck, kNcclNodesCheck}) {
    // On a network that corrupts messages, the libraries would be blamed for it.
    const Link all = runner.fabric();
    const Link job = runner.library_job(check, all);
    if (!runner.is_sound(all) || !runner.is_unsettled(job) || !is_selected(check, setting.options) ||
        is_interrupted())
      continue;
    tell(fmt::format("{} across {}", check, counted(job.nodes.size(), "node")));
    runner.run_across(job);
  }
  Link solve = runner.fabric();
  solve.check = kSolveCheck;
  if (setting.options.solve_percent == 0 || solve.nodes.empty() || runner.has(solve) || is_interrupted())
    return;
  tell("a solve across " + counted(solve.nodes.size(), "node"));
  runner.run_across(solve);
}

std::vector<std::string> errors_of_links(const Report& report, const RunOptions& options) {
  std::vector<std::string> errors;
  const bool nodes_have_mpi = std::any_of(
      report.targets.begin(), report.targets.end(),
      [](const Target& target) { return target.subject == Subject::mpi && !target.library.empty(); });
  // With no selection, a cluster that has no MPI at all has no links to check.
  const bool is_due =
      nodes_have_mpi || !options.selection.filters.empty() || has_mpi_suite(options.selection);
  std::set<std::string> measured;
  for (const Link& link : report.links) {
    if (link.check == kLinkCheck && !link.skip_reason.empty() && is_due && link.nodes.size() > 1)
      errors.push_back("the links were not checked: " + link.skip_reason);
    if (link.check != kLinkCheck && !link.skip_reason.empty() &&
        contains(options.selection.filters, link.check))
      errors.push_back(link.check + " could not run: " + link.skip_reason);
    if (link.is_noisy() && has_timed(options.required_suites))
      add_new(errors, {"the perf suite is required, but the speed of some links is inconclusive"});
    for (const Figure& figure : link.figures) {
      measured.insert(figure.name);
      if (link.failure.empty() && leaves_floor_open(figure, options.floors))
        add_new(errors, {open_floor_text(figure, options.floors)});
    }
  }
  const auto is_solve = [](const Link& link) { return link.check == kSolveCheck; };
  if (options.solve_percent > 0 && !report.interrupted &&
      std::none_of(report.links.begin(), report.links.end(), is_solve))
    errors.emplace_back("the solve did not run, since it needs two nodes with a working link");
  for (const auto& floor : options.floors) {
    if (quantity_of(floor.first).is_of_links && measured.count(floor.first) == 0 && !report.interrupted)
      errors.push_back(floor.first + " has a floor, but nothing measured it");
  }
  return errors;
}

}  // namespace numport
