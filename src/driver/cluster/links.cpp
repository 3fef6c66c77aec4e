#include "driver/cluster/links.h"

#include <algorithm>
#include <set>

#include "driver/cluster/errands.h"
#include "driver/cluster/stages.h"
#include "driver/model/peers.h"
#include "driver/plan/floors.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Three rounds give each node two partners, which tells a bad node from a bad link.
constexpr size_t kRounds[] = {3, 4, 16};
constexpr int kHopelessStarts = 8;

Link link_of(const char* check, const std::vector<size_t>& nodes) {
  Link link;
  link.check = check;
  for (const size_t node : nodes) link.nodes.add(node);
  return link;
}

bool has_gone_wrong(const Link& link) { return !link.failure.empty() && link.kind != Kind::slow; }

// The other ranks of one that dies or errs only hang.
void take_finding(Link& link, const Finding& finding, size_t node) {
  if (link.failure.empty() || (link.kind == Kind::hang && finding.kind != Kind::hang)) {
    link.failure = (finding.kind == Kind::wrong_result ? "" : "MPI ") + finding.summary;
    link.kind = finding.kind;
    link.witnesses = {};
  }
  if (finding.kind == link.kind) link.witnesses.add(node);
}

void take_answers(Link& link, const ErrandEnd& end, const std::vector<Node>& nodes) {
  size_t finished = 0;
  for (const size_t node : link.nodes.indexes()) {
    const auto answer = end.relayed.answers.find(nodes[node].name);
    if (answer == end.relayed.answers.end()) continue;
    try {
      const Report report = parse_report(answer->second, "the answer of " + nodes[node].name);
      if (report.results.empty()) throw Error(join(report.errors, "; "));
      ++finished;
      link.calls += report.results[0].calls;
      if (link.figures.empty()) link.figures = report.results[0].figures;
      for (const Finding& finding : report.results[0].findings) take_finding(link, finding, node);
    } catch (const Error& error) {
      if (link.error.empty()) link.error = error.what();
    }
  }
  if (!link.failure.empty()) link.error.clear();
  if (link.failure.empty() && link.error.empty() && finished < link.nodes.size())
    link.error = end.fell_silent ? "the job fell silent" : end.last_words;
  if (!link.error.empty()) link.error.insert(0, "an MPI job does not run: ");
}

class LinkRunner {
 public:
  LinkRunner(Report& report, Launcher& launcher, const MpiInstallation& mpi, const RunOptions& options,
             double silence, std::string program)
      : report_(report),
        launcher_(launcher),
        mpi_(mpi),
        floors_(options.floors),
        silence_(silence),
        program_(std::move(program)) {
    options_.targets.mpis = {mpi.library};
    options_.targets.environment = options.targets.environment;
    options_.targets.toolchain = options.targets.toolchain;
    options_.selection.level = options.selection.level;
    options_.timeout = options.timeout;
    for (size_t index = 0; index < report.links.size(); ++index)
      places_[{report.links[index].check, report.links[index].nodes}] = index;
  }

  bool has(const Link& link) const { return places_.count({link.check, link.nodes}) > 0; }

  // Of the jobs of this run, and not of one that it resumes.
  bool none_has_started() const { return failed_starts_ > 0 && !has_started_; }
  int failed_starts() const { return failed_starts_; }

  // A later measurement replaces an earlier one.
  void run(std::vector<Link> links) {
    std::vector<Errand> errands;
    errands.reserve(links.size());
    for (const Link& link : links) errands.push_back(errand_for(link));
    run_errands(errands, silence_, [&](size_t index, const ErrandEnd& end) {
      take_answers(links[index], end, report_.nodes);
      if (!links[index].error.empty() || !links[index].failure.empty()) launcher_.confirm_reservation();
      has_started_ |= links[index].error.empty();
      failed_starts_ += links[index].error.empty() ? 0 : 1;
      hold_to_floors(links[index]);
      const size_t place =
          places_.emplace(std::pair(links[index].check, links[index].nodes), report_.links.size())
              .first->second;
      (place == report_.links.size() ? report_.links.emplace_back() : report_.links[place]) = links[index];
    });
  }

  // Other pairs may have crowded a switch. A wrong answer needs no second look.
  std::vector<Link> doubtful() const {
    std::vector<Link> links;
    const std::vector<std::string> complaints = complaints_about(report_.links);
    for (size_t index = 0; index < complaints.size(); ++index) {
      const Link& link = report_.links[index];
      if (link.check == kLinkCheck && !has_gone_wrong(link) &&
          (link.is_noisy() || !complaints[index].empty()))
        links.push_back(link_of(kLinkCheck, link.nodes.indexes()));
    }
    return links;
  }

 private:
  void hold_to_floors(Link& link) const {
    for (Figure& figure : link.figures) {
      if (misses(figure.value, figure, floors_) && !misses(figure.best, figure, floors_))
        figure.noise = "it has samples on both sides of its floor";
      if (!link.failure.empty() || !figure.noise.empty() || !misses(figure.best, figure, floors_)) continue;
      link.kind = Kind::slow;
      link.failure = shortfall_text(figure, floors_);
    }
  }

  Errand errand_for(const Link& link) const {
    Errand errand;
    std::vector<std::string> names;
    for (const size_t node : link.nodes.indexes()) {
      names.push_back(report_.nodes[node].name);
      errand.machines.push_back(report_.nodes[node].machine.empty() ? names.back()
                                                                    : report_.nodes[node].machine);
    }
    // An argument holds 128 KiB. The agents must get the same order as the launcher.
    const std::string hostlist = fold_hostlist(names);
    names = expand_hostlist(hostlist);
    std::vector<std::string> words = {program_, "rank-agent", link.check, "--nodes", hostlist};
    for (const std::string& flag : flags_of(options_)) words.push_back(flag);
    errand.command = launcher_.across(names, mpi_, words);
    // Nodes that share a machine may have only its loopback, which Open MPI leaves out unless it is told.
    const bool is_one_machine = std::set(errand.machines.begin(), errand.machines.end()).size() == 1;
    for (const std::string layer : {"OMPI_MCA_btl_tcp_if_", "OMPI_MCA_oob_tcp_if_"}) {
      if (is_one_machine && environment_value(layer + "include").empty() &&
          environment_value(layer + "exclude").empty())
        errand.command.set[layer + "include"] = "lo";
    }
    return errand;
  }

  Report& report_;
  Launcher& launcher_;
  const MpiInstallation& mpi_;
  const Floors& floors_;
  const double silence_;
  const std::string program_;
  RunOptions options_;
  bool has_started_ = false;
  int failed_starts_ = 0;
  std::map<std::pair<std::string, NodeSet>, size_t> places_;
};

}  // namespace

void check_links(Report& report, Launcher& launcher, const MpiInstallation& mpi, const RunOptions& options,
                 const ClusterOptions& cluster, const std::string& program,
                 const std::function<void(const std::string&)>& tell) {
  std::vector<size_t> alive;
  for (size_t index = 0; index < report.nodes.size(); ++index) {
    if (!report.nodes[index].is_lost()) alive.push_back(index);
  }
  if (alive.empty()) return;
  if (alive.size() == 1 || mpi.library.empty()) {
    report.links = {link_of(kLinkCheck, alive)};
    report.links[0].skip_reason =
        alive.size() == 1 ? "there is only one node" : "no MPI was found; name its prefix with --mpi";
    if (has_link_floors(options))
      report.errors.push_back("the links have a floor, but " + report.links[0].skip_reason);
    return;
  }

  LinkRunner runner(report, launcher, mpi, options, cluster.silence, program);
  const std::vector<Pairs> rounds =
      rounds_of_pairs(alive.size(), kRounds[static_cast<int>(options.selection.level)]);
  for (size_t round = 0; round < rounds.size() && !is_interrupted(); ++round) {
    std::vector<Link> links;
    for (const auto& [first, second] : rounds[round]) {
      const Link link = link_of(kLinkCheck, {alive[first], alive[second]});
      if (!runner.has(link)) links.push_back(link);
    }
    if (!links.empty())
      tell(printed("links, round %zu of %zu: ", round + 1, rounds.size()) + counted(links.size(), "pair"));
    runner.run(links);
    if (runner.none_has_started() && !is_interrupted() && launcher.change_way_across()) {
      tell("links, through mpirun, since " + report.links.back().error.substr(0, 160));
      runner.run(links);
    }
    if (runner.none_has_started() && runner.failed_starts() > kHopelessStarts) return;
  }
  for (int repeat = 0; repeat < kMostRepeats && !runner.doubtful().empty() && !is_interrupted(); ++repeat) {
    tell("links, again: " + counted(runner.doubtful().size(), "pair"));
    runner.run(runner.doubtful());
  }

  // A node with no working link would only stall the others.
  std::set<size_t> linked;
  for (const Link& link : report.links) {
    for (const size_t node : link.check == kLinkCheck && link.error.empty() && !has_gone_wrong(link)
                                 ? link.nodes.indexes()
                                 : std::vector<size_t>())
      linked.insert(node);
  }
  const Link all = link_of(kFabricCheck, {linked.begin(), linked.end()});
  if (linked.empty() || runner.has(all) || is_interrupted()) return;
  tell("collectives across " + counted(linked.size(), "node"));
  runner.run({all});
}

}  // namespace numport
