#include "driver/cluster/link_jobs.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/cluster/stages.h"
#include "driver/discover/mpi.h"
#include "driver/flags/table.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The pairs are listed in one argument, which Linux limits to 128 KiB.
constexpr size_t kMostPairsInJob = 4096;
// A job that fails is split into this many, which run in parallel.
constexpr size_t kPartsOfJob = 8;

const std::string& machine_of(const Node& node) { return node.machine.empty() ? node.name : node.machine; }

// Prefers any other finding to a hang: when one rank dies or gets an error, the others just hang.
void take_finding(Link& link, const Finding& finding, size_t node) {
  if (link.failure.empty() || finding.severity > link.severity ||
      (link.kind == Kind::hang && finding.kind != Kind::hang && finding.severity == link.severity)) {
    const std::string culprit = finding.call.empty() ? "MPI" : finding.call;
    link.failure = (finding.is_fatal() ? culprit + " " : "") + finding.summary;
    link.kind = finding.kind;
    link.severity = finding.severity;
    link.seen_by = {};
  }
  if (finding.kind == link.kind) link.seen_by.add(node);
}

// Nodes that share a network namespace may have only its loopback, which libraries leave out unless told.
void prefer_loopback(Command& command) {
  for (const std::string layer : {"OMPI_MCA_btl_tcp_if_", "OMPI_MCA_oob_tcp_if_"}) {
    if (environment_value(layer + "include").empty() && environment_value(layer + "exclude").empty())
      command.set[layer + "include"] = "lo";
  }
  for (const char* variable : {"GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"}) {
    if (environment_value(variable).empty()) command.set[variable] = "lo";
  }
}

// A rank that dies or hangs takes the other pairs of its job with it. A wrong answer does not.
bool has_broken_down(const Link& link) {
  return !link.error.empty() || (link.has_gone_wrong() && link.kind != Kind::wrong_result);
}

// The other ranks would wait in MPI_Init for minutes.
bool has_left_the_job(const std::string& answer) {
  try {
    const Report report = parse_report(answer, "an answer");
    return !report.results.empty() && report.results[0].broken;
  } catch (const Error&) {
    return false;  // outcome_of() reports it
  }
}

}  // namespace

LinkJobs::LinkJobs(const LinkSetting& setting, Taker take)
    : setting_(setting), nodes_(setting.merger.whole.nodes), take_(std::move(take)) {
  RunOptions options;
  options.targets.mpis = {setting.mpi.library};
  options.targets.gloos = setting.options.targets.gloos;
  options.targets.cuda_driver = setting.options.targets.cuda_driver;
  options.targets.environment = setting.options.targets.environment;
  options.targets.toolchain = setting.options.targets.toolchain;
  options.selection.level = setting.options.selection.level;
  options.timeout = setting.options.timeout;
  flags_ = flags_of(options);
}

bool LinkJobs::has_lost_node(const Link& link) const {
  const std::vector<size_t> ends = link.nodes.indexes();
  return std::any_of(ends.begin(), ends.end(), [&](size_t end) { return nodes_[end].is_lost(); });
}

// No job has a machine in two of its pairs, since they would be timed at once.
std::vector<LinkJobs::Job> LinkJobs::jobs_for(const std::vector<Link>& links) const {
  std::vector<Job> shared;
  std::vector<Job> single;
  std::map<std::string, size_t> first_free;  // by machine, the first shared job that may take it
  for (const Link& link : links) {
    const std::vector<size_t> ends = link.nodes.indexes();
    if (std::any_of(ends.begin(), ends.end(), [&](size_t end) { return broken_nodes_.count(end) > 0; })) {
      single.push_back({link});
      continue;
    }
    size_t place = 0;
    for (const size_t end : ends) place = std::max(place, first_free[machine_of(nodes_[end])]);
    while (place < shared.size() && shared[place].size() == kMostPairsInJob) ++place;
    if (place == shared.size()) shared.emplace_back();
    shared[place].push_back(link);
    for (const size_t end : ends) first_free[machine_of(nodes_[end])] = place + 1;
  }
  shared.insert(shared.end(), single.begin(), single.end());
  return shared;
}

RemoteCommand LinkJobs::remote_command_for(const Job& job) const {
  RemoteCommand remote;
  Environment pair_of;
  std::set<std::string> networks;
  for (size_t pair = 0; pair < job.size(); ++pair) {
    for (const size_t node : job[pair].nodes.indexes()) {
      pair_of[nodes_[node].name] = std::to_string(pair + 1);
      remote.nodes.push_back(nodes_[node].name);
      remote.machines.push_back(machine_of(nodes_[node]));
      networks.insert(remote.machines.back() + nodes_[node].network);
    }
  }
  // Folding sorts the nodes, and the agents and the launcher must see the same order.
  const std::string hostlist = fold_hostlist(remote.nodes);
  remote.nodes = expand_hostlist(hostlist);
  std::vector<std::string> words = {setting_.program, "rank-agent", job[0].check, "--nodes", hostlist};
  if (job.size() > 1) {
    std::vector<std::string> pairs;
    pairs.reserve(remote.nodes.size());
    for (const std::string& node : remote.nodes) pairs.push_back(pair_of[node]);
    words.insert(words.end(), {"--pairs", join(pairs, ",")});
  }
  words.insert(words.end(), flags_.begin(), flags_.end());
  if (job[0].check == kSolveCheck) {
    std::map<std::string, int> nodes_on;
    int most = 1;
    for (const std::string& machine : remote.machines) most = std::max(most, ++nodes_on[machine]);
    words.insert(words.end(), {"--solve", fmt::format("{:g}", setting_.options.solve_percent / most),
                               "--scalapack", scalapack_for(setting_.mpi, setting_.options.scalapack)});
  }
  remote.command = setting_.launcher.across(remote.nodes, setting_.mpi, words);
  if (networks.size() == 1) prefer_loopback(remote.command);
  return remote;
}

LinkJobs::Outcome LinkJobs::outcome_of(Link link, const Environment& answers,
                                       const RemoteCommandEnd& end) const {
  Outcome outcome;
  std::string last_output;
  for (const size_t node : link.nodes.indexes()) {
    const std::string& name = nodes_[node].name;
    if (const auto missing = end.missing_answers.find(name); missing != end.missing_answers.end()) {
      outcome.unheard.push_back(name);
      last_output = missing->second.fell_silent ? "the job fell silent" : missing->second.last_output;
      continue;
    }
    try {
      const Report report = parse_report(answers.at(name), "the answer of " + name);
      if (report.interrupted) outcome.unheard.push_back(name);
      if (report.results.empty()) throw Error(join(report.errors, "; "));
      if (report.results[0].broken) throw Error(report.results[0].reason);
      if (!report.nodes.empty() && report.nodes[0].inputs) outcome.inputs[node] = *report.nodes[0].inputs;
      link.calls += report.results[0].calls;
      if (report.results[0].skipped) link.skip_reason = report.results[0].reason;
      if (link.figures.empty()) link.figures = report.results[0].figures;
      for (const Finding& finding : report.results[0].findings) take_finding(link, finding, node);
    } catch (const Error& error) {
      if (link.error.empty()) link.error = error.what();
    }
  }
  if (link.error.empty()) link.error = last_output;
  if (!link.failure.empty()) link.error.clear();
  if (!link.error.empty()) link.error.insert(0, "an MPI job does not run: ");
  outcome.link = std::move(link);
  return outcome;
}

void LinkJobs::take(Outcome outcome) {
  has_started_ |= outcome.link.error.empty();
  for (const size_t node : outcome.link.nodes.indexes()) {
    if (has_broken_down(outcome.link)) broken_nodes_.insert(node);
    if (!has_broken_down(outcome.link)) broken_nodes_.erase(node);
  }
  take_(outcome.link, std::move(outcome.inputs));
}

// Accepts the outcomes that are certain, and adds retries to `next`. A job must fail to answer twice to
// count. In a job of several pairs, a crash or a hang counts only if at most half of the pairs had one.
void LinkJobs::settle(const Job& job, std::vector<Outcome> outcomes, std::vector<Job>& next) {
  size_t failed = 0;
  bool were_all_heard = true;
  for (const Outcome& outcome : outcomes) {
    failed += has_broken_down(outcome.link) && outcome.link.error.empty() ? 1 : 0;
    were_all_heard &= outcome.unheard.empty();
  }
  Job stopped;  // pairs that another pair's failure seems to have stopped
  for (size_t pair = 0; pair < job.size(); ++pair) {
    Outcome& outcome = outcomes[pair];
    const bool is_certain = job.size() == 1
                                ? were_all_heard || !unheard_.insert(job[0].nodes).second
                                : were_all_heard && outcome.link.error.empty() && 2 * failed <= job.size();
    if (!has_broken_down(outcome.link) || (is_certain && !has_lost_node(job[pair]))) {
      take(std::move(outcome));
    } else if (!has_lost_node(job[pair])) {
      (outcome.link.error.empty() ? next.emplace_back() : stopped).push_back(job[pair]);
    }
  }
  const size_t parts = std::min(stopped.size(), stopped.size() == job.size() ? kPartsOfJob : 1);
  const auto start_of = [&](size_t part) {
    return stopped.begin() + static_cast<ptrdiff_t>(part * stopped.size() / parts);
  };
  for (size_t part = 0; part < parts; ++part) next.emplace_back(start_of(part), start_of(part + 1));
}

std::vector<LinkJobs::Job> LinkJobs::attempt(const std::vector<Job>& jobs, size_t width) {
  std::vector<RemoteCommand> remotes;
  remotes.reserve(jobs.size());
  for (const Job& job : jobs) remotes.push_back(remote_command_for(job));
  std::vector<Environment> answers(jobs.size());
  std::map<size_t, std::vector<Outcome>> troubled;
  std::vector<std::string> unheard;
  std::vector<Job> next;
  const auto on_answer = [&](size_t index, const std::string& node, const std::string& answer) {
    answers[index][node] = answer;
  };
  const auto on_end = [&](size_t index, const RemoteCommandEnd& end) {
    std::vector<Outcome> outcomes;
    bool is_sound = true;
    for (const Link& link : jobs[index]) {
      const Outcome& own = outcomes.emplace_back(outcome_of(link, answers[index], end));
      unheard.insert(unheard.end(), own.unheard.begin(), own.unheard.end());
      is_sound &= !has_broken_down(own.link);
    }
    answers[index].clear();
    if (is_sound) return settle(jobs[index], std::move(outcomes), next);
    troubled[index] = std::move(outcomes);
  };
  run_remote_commands(remotes, width, setting_.silence, {on_answer, on_end, has_left_the_job});
  if (is_interrupted() || troubled.empty()) return {};
  std::sort(unheard.begin(), unheard.end());
  unheard.erase(std::unique(unheard.begin(), unheard.end()), unheard.end());
  for (const auto& [node, loss] : setting_.dispatcher.find_unreachable(unheard)) setting_.lose(node, loss);
  for (auto& [index, outcomes] : troubled) settle(jobs[index], std::move(outcomes), next);
  return next;
}

void LinkJobs::run(const std::vector<Link>& links) {
  unheard_.clear();
  std::vector<Link> wanted;
  std::copy_if(links.begin(), links.end(), std::back_inserter(wanted),
               [&](const Link& link) { return !has_lost_node(link); });
  const auto finish = [&](std::vector<Job> jobs) {
    // Retry unanswered jobs with less parallelism, since parallel jobs may have run out of ports.
    while (!jobs.empty())
      jobs = attempt(jobs, unheard_.empty() ? kPartsOfJob : setting_.launcher.safe_width());
  };
  std::vector<Job> jobs = attempt(jobs_for(wanted), kPartsOfJob);
  if (!has_started_ && jobs.size() > 1) {
    // Try a few single pairs first, so that an MPI that cannot start at all does not cost a job for every
    // pair.
    std::vector<Job> trials;
    for (size_t place = 0; place < std::min(jobs.size(), kMostUnstartedPairs); ++place) {
      trials.push_back({jobs[place].back()});
      jobs[place].pop_back();
    }
    jobs.erase(std::remove_if(jobs.begin(), jobs.end(), [](const Job& job) { return job.empty(); }),
               jobs.end());
    const bool are_enough = trials.size() == kMostUnstartedPairs;
    finish(std::move(trials));
    if (none_has_started() && are_enough) return;
  }
  finish(std::move(jobs));
}

}  // namespace numport
