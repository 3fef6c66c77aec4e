#include "driver/model/node_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/model/gaps.h"
#include "driver/model/merge.h"
#include "driver/model/peers.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

NodeSet only(size_t node) {
  NodeSet set;
  set.add(node);
  return set;
}

Kind kind_of_trouble(const Link& link) {
  return !link.error.empty() ? Kind::api_error : link.failure.empty() ? Kind::slow : link.kind;
}

class NodeComparer {
 public:
  explicit NodeComparer(Report& report) : report_(report), nodes_(report.nodes) {
    Target& target = report.targets.emplace_back();
    target.subject = Subject::cluster;
    target.platform.architecture =
        report.targets.size() > 1 ? report.targets[0].platform.architecture : NUMPORT_ARCHITECTURE;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].state == Node::State::done) done_.push_back(index);
    }
  }

  void name_lost_nodes() {
    std::map<std::pair<Node::State, std::string>, NodeSet> lost;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].is_lost()) lost[{nodes_[index].state, nodes_[index].reason}].add(index);
    }
    const auto has_worked = [](const Node& node) {
      return node.state != Node::State::absent && node.state != Node::State::refused;
    };
    // If no node worked, the command is more likely at fault than all the nodes.
    if (!lost.empty() && std::none_of(nodes_.begin(), nodes_.end(), has_worked))
      return add_new(report_.errors,
                     {"no node could be checked; " + nodes_[0].name + ": " + nodes_[0].reason});
    for (const auto& [fate, set] : lost) {
      const auto& [state, reason] = fate;
      const std::string what = state == Node::State::absent    ? "never started"
                               : state == Node::State::refused ? "could not be checked"
                                                               : name_of(state);
      const Kind kind = state == Node::State::hung      ? Kind::hang
                        : state == Node::State::refused ? Kind::runtime_conflict
                                                        : Kind::crash;
      add_finding(kAliveCheck, set, kind, name_of(state), fmt::format("{}: {}", what, reason));
    }
    add_pass(kAliveCheck, done_);
  }

  void compare_identities() {
    std::map<std::string, std::map<std::string, NodeSet>> holders;
    for (const size_t index : done_) {
      for (const auto& [name, value] : nodes_[index].identity) {
        if (shows(index, name)) holders[name][value].add(index);
      }
    }
    for (auto& [name, by_value] : holders) {
      size_t compared = 0;
      for (const size_t index : done_) {
        if (!shows(index, name)) continue;
        ++compared;
        if (nodes_[index].identity.count(name) == 0) by_value["absent"].add(index);
      }
      const auto usual = std::max_element(by_value.begin(), by_value.end(), [](const auto& a, const auto& b) {
        return a.second.size() < b.second.size();
      });
      const size_t count = usual->second.size();
      for (const auto& [value, set] : by_value) {
        if (value == usual->first) continue;
        Finding& finding = add_finding(
            kIdentityCheck, set, Kind::runtime_conflict, name,
            fmt::format("{} is {}, but {} on {}", name, value, usual->first, counted(count, "other node")));
        // With no majority it is unclear which nodes are wrong, so only warn.
        if (2 * count <= compared || is_firmware_identity(name)) finding.severity = Severity::warn;
      }
    }
    compare_memory();
    add_pass(kIdentityCheck, done_);
  }

  void compare_speeds() {
    std::set<size_t> compared;
    for (const PeerGroup& group : peer_groups(report_)) {
      for (const auto& [node, measured] : group.members) {
        if (group.members.front().node != group.members.back().node) compared.insert(node);
        if (!is_outlier(measured->figure, group.usual().value)) continue;
        const Target& target = report_.targets[measured->target];
        const std::string where = target.subject == Subject::blas   ? ", with " + target.label()
                                  : target.subject == Subject::cuda ? ", on GPU " + suffix_of(measured->check)
                                                                    : "";
        add_finding(kSpeedCheck, only(node), Kind::slow, measured->figure.name,
                    outlier_text(measured->figure, group.usual().value) + where)
            .cause = "slow:outlier";
      }
    }
    add_pass(kSpeedCheck, {compared.begin(), compared.end()});
  }

  void judge_links() {
    const std::vector<Link>& links = report_.links;
    const std::vector<std::string> problems = problems_of(links);
    const bool any_started = std::any_of(links.begin(), links.end(), [](const Link& link) {
      return link.error.empty() && link.skip_reason.empty();
    });
    const std::vector<bool> blamed = any_started ? blame_nodes(problems) : std::vector<bool>(nodes_.size());
    std::map<std::pair<std::string, bool>, Result> sound;  // by check, and whether it was noisy
    for (size_t index = 0; index < links.size(); ++index) {
      const Link& link = links[index];
      const std::vector<size_t> ends = link.nodes.indexes();
      const bool is_of_library = policy_of(link.check).across_nodes != Subject::unknown;
      if (problems[index].empty() || !any_started ||
          ((link.check == kSolveCheck || is_of_library) && !link.error.empty())) {
        const bool is_noisy = link.is_noisy();
        Result& result = sound[{link.check, is_noisy}];
        result.nodes.add(link.nodes);
        result.calls += link.calls;
        result.skipped = is_noisy || !link.skip_reason.empty();
        result.broken = !link.error.empty();
        result.reason = link.skip_reason + link.error;
        if (is_noisy && !result.broken)
          result.make_inconclusive(Inconclusive::noise, "the links are right, but their speed is noisy");
      } else if (link.check == kFabricCheck && link.seen_by.size() == 1 && ends.size() > 2) {
        add_finding(kNetworkCheck, link.seen_by, link.kind, "collectives",
                    problems[index] + ", on this node alone");
      } else if (is_of_library) {
        // A rooted collective shows a library's defect on one node too, so that node is only named.
        const std::string where =
            link.seen_by.empty() ? "" : "on " + hostlist_of(link.seen_by, nodes_) + ", ";
        add_finding(link.check, link.nodes, kind_of_trouble(link), "link", where + problems[index]).severity =
            link.severity;
      } else if (std::none_of(ends.begin(), ends.end(), [&](size_t end) { return blamed[end]; })) {
        add_finding(link.check, link.nodes, kind_of_trouble(link), "link",
                    "between them, " + problems[index]);
      }
    }
    for (auto& [key, result] : sound) {
      const std::string& check = key.first;
      result.routine = check == kLinkCheck     ? "MPI_Send"
                       : check == kSolveCheck  ? "pdgesv"
                       : check == kFabricCheck ? "MPI_Allreduce"
                                               : "";
      add_result(check, std::move(result));
    }
  }

  void name_gaps() {
    for (const Gap& gap : gaps_in(report_)) {
      Result& result = add_result(gap.check, {});
      result.nodes = gap.nodes;
      result.broken = true;
      result.reason = gap.reason;
    }
  }

 private:
  // More memory than usual harms no job, so it only warns.
  void compare_memory() {
    std::vector<uint64_t> sizes;
    for (const size_t index : done_) {
      if (nodes_[index].memory_bytes != 0) sizes.push_back(nodes_[index].memory_bytes);
    }
    if (sizes.empty()) return;
    std::sort(sizes.begin(), sizes.end());
    const uint64_t usual = sizes[sizes.size() / 2];
    const auto count = static_cast<size_t>(std::count_if(
        sizes.begin(), sizes.end(), [&](uint64_t size) { return is_same_memory(usual, size); }));
    std::map<std::pair<bool, std::string>, NodeSet> odd;
    for (const size_t index : done_) {
      const uint64_t own = nodes_[index].memory_bytes;
      if (!is_same_memory(usual, own)) odd[{own > usual, memory_text(own)}].add(index);
    }
    for (const auto& [size, set] : odd) {
      Finding& finding = add_finding(kIdentityCheck, set, Kind::runtime_conflict, "memory",
                                     fmt::format("memory is {}, but {} on {}", size.second,
                                                 memory_text(usual), counted(count, "other node")));
      if (size.first || 2 * count <= sizes.size()) finding.severity = Severity::warn;
    }
  }

  // Whether this identity key can be compared for the node. It cannot if the job held only part of that
  // resource. The CUDA driver's entry depends on the GPUs held too.
  bool shows(size_t node, const std::string& name) const {
    const std::vector<std::string>& partly_allocated = nodes_[node].partly_allocated;
    const auto is_driver = [&](const Target& target) {
      return target.subject == Subject::cuda && target.library == name;
    };
    return !contains(partly_allocated, name) &&
           !(contains(partly_allocated, kGpuIdentity) &&
             std::any_of(report_.targets.begin(), report_.targets.end(), is_driver));
  }

  // A node is at fault if it has two or more bad links and no good one, while some other link is good.
  // A noisy link that never reaches the usual speed is neither.
  std::vector<bool> blame_nodes(const std::vector<std::string>& problems) {
    std::vector<std::vector<size_t>> bad(nodes_.size());
    std::vector<bool> has_good(nodes_.size());
    std::vector<bool> has_unsure(nodes_.size());
    const std::vector<bool> lags = which_lag(report_.links);
    for (size_t index = 0; index < problems.size(); ++index) {
      if (report_.links[index].check != kLinkCheck) continue;
      for (const size_t end : report_.links[index].nodes.indexes()) {
        if (problems[index].empty()) (lags[index] ? has_unsure : has_good)[end] = true;
        if (!problems[index].empty()) bad[end].push_back(index);
      }
    }
    std::vector<bool> blamed(nodes_.size());
    if (std::count(has_good.begin(), has_good.end(), true) == 0) return blamed;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      blamed[node] = !has_good[node] && bad[node].size() > 1;
      if (!blamed[node]) continue;
      add_finding(kNetworkCheck, only(node), kind_of_trouble(report_.links[bad[node][0]]), "links",
                  "on each of its " + counted(bad[node].size(), has_unsure[node] ? "steady link" : "link") +
                      ", " + problems[bad[node][0]]);
    }
    return blamed;
  }

  Result& add_result(const std::string& check, Result result) {
    result.target = report_.targets.size() - 1;
    result.check = check;
    result.finished = true;
    return report_.results.emplace_back(std::move(result));
  }

  // The signature names the nodes, so that a baseline excuses only those.
  Finding& add_finding(const std::string& check, const NodeSet& set, Kind kind, const std::string& what,
                       const std::string& summary) {
    Result& result = add_result(check, {});
    result.nodes = set;
    const std::string hosts = hostlist_of(set, nodes_);
    for (const size_t index : set.indexes()) named_[check].insert(index);
    Finding& finding = result.findings.emplace_back();
    finding.kind = kind;
    finding.signature = what + ":" + hosts;
    finding.cause = std::string(name_of(kind)) + ":" + what;
    finding.summary = summary;
    finding.case_id = check;
    if (!report_.launch.empty())
      finding.replay = "numport run " + report_.launch + " --nodes " + shell_word(with_peers(set));
    return finding;
  }

  // Adds a few other nodes, since replaying a comparison needs peers.
  std::string with_peers(NodeSet set) const {
    for (size_t index = 0; index < std::min<size_t>(done_.size(), 4); ++index) set.add(done_[index]);
    return hostlist_of(set, nodes_);
  }

  void add_pass(const std::string& check, const std::vector<size_t>& candidates) {
    Result result;
    for (const size_t index : candidates) {
      if (named_[check].count(index) == 0) result.nodes.add(index);
    }
    if (!result.nodes.empty()) add_result(check, std::move(result));
  }

  Report& report_;
  const std::vector<Node>& nodes_;
  std::vector<size_t> done_;
  std::map<std::string, std::set<size_t>> named_;  // by check
};

}  // namespace

Report judge_cluster(Report report) {
  NodeComparer comparer(report);
  comparer.name_lost_nodes();
  comparer.compare_identities();
  comparer.compare_speeds();
  comparer.judge_links();
  comparer.name_gaps();
  return report;
}

}  // namespace numport
