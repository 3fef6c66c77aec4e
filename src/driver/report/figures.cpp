#include "driver/report/figures.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/model/peers.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string place_of(const Target& target, const Figure& figure) {
  const char* noun = target.subject == Subject::mpi ? "rank" : "thread";
  return target.label() +
         (figure.threads > 1 && figure.threads != target.threads ? ", " + counted(figure.threads, noun) : "");
}

std::string range_text(const std::string& name, double worst, const std::string& holder, double best) {
  return "worst " + amount_text(name, worst) + " on " + holder + ", best " + amount_text(name, best);
}

void add_link_rows(const Report& report, bool all, std::vector<FigureRow>& rows) {
  std::map<std::string, std::vector<std::pair<double, const Link*>>> by_name;
  for (const Link& link : report.links) {
    for (const Figure& figure : link.figures) {
      if (all || !is_detail(figure)) by_name[figure.name].emplace_back(figure.value, &link);
    }
  }
  for (auto& [name, values] : by_name) {
    std::sort(values.begin(), values.end());
    if (quantity_of(name).is_delay) std::reverse(values.begin(), values.end());
    const Link& worst = *values[0].second;
    const bool is_pair = worst.check == kLinkCheck;
    rows.push_back({name, amount_text(name, values[values.size() / 2].first),
                    is_pair ? range_text(name, values[0].first, hostlist_of(worst.nodes, report.nodes),
                                         values.back().first)
                    : worst.is_noisy() ? "noisy"
                                       : "",
                    is_pair ? counted(values.size(), "link") : counted(worst.nodes.size(), "node")});
  }
}

}  // namespace

std::vector<FigureRow> figure_rows(const Report& report, bool all) {
  std::vector<FigureRow> rows;
  for (const Result& result : report.results) {
    for (const Figure& figure : result.figures) {
      if (!all && is_detail(figure)) continue;
      const std::string device = suffix_of(result.check);
      rows.push_back({figure.name, amount_text(figure.name, figure.value),
                      fmt::format("+-{:.1f}%", 50 * (figure.high - figure.low) / figure.value) +
                          (figure.noise.empty() ? "" : ", noisy"),
                      device.empty() ? place_of(report.targets[result.target], figure) : "GPU " + device});
    }
  }
  for (const PeerGroup& group : peer_groups(report)) {
    const Figure& usual = group.usual();
    const PeerGroup::Member& worst = group.members.front();
    if (!all && is_detail(usual)) continue;
    const size_t target = group.members[group.members.size() / 2].measured->target;
    rows.push_back({usual.name, amount_text(usual.name, usual.value),
                    range_text(usual.name, worst.measured->figure.value, report.nodes[worst.node].name,
                               group.members.back().measured->figure.value),
                    place_of(report.targets[target], usual)});
  }
  add_link_rows(report, all, rows);
  return rows;
}

}  // namespace numport
