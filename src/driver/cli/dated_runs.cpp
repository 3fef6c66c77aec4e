#include "driver/cli/dated_runs.h"

#include <algorithm>
#include <set>

#include "driver/model/peers.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Points = std::map<std::pair<std::string, std::string>, std::map<std::string, Trend::Point>>;

void add_points(const Report& report, Points& points) {
  for (const PeerGroup& group : peer_groups(report)) {
    const PeerGroup::Member& worst = group.members.front();
    const Node& node = report.nodes[worst.node];
    // The file's name and not the label, so that a line goes on across an upgrade.
    const std::string library = report.targets[worst.measured->target].library;
    const std::string place = (library.empty() ? "" : library.substr(library.rfind('/') + 1) + " on ") +
                              (node.identity.count("CPU") > 0 ? node.identity.at("CPU") : "the nodes");
    if (!is_detail(group.usual()))
      points[{group.usual().name, place}][report.started] = {report.started, group.usual().value,
                                                             worst.measured->figure.value, node.name};
  }
  std::map<std::string, std::vector<std::pair<double, const Link*>>> of_links;
  for (const Link& link : report.links) {
    for (const Figure& figure : link.figures) {
      if (figure.noise.empty() && !is_detail(figure)) of_links[figure.name].emplace_back(figure.value, &link);
    }
  }
  for (auto& [name, values] : of_links) {
    std::sort(values.begin(), values.end());
    const auto& worst = quantity_of(name).is_delay ? values.back() : values.front();
    points[{name, "the links"}][report.started] = {report.started, values[values.size() / 2].first,
                                                   worst.first,
                                                   hostlist_of(worst.second->nodes, report.nodes)};
  }
}

}  // namespace

std::optional<Report> latest_of_dated_runs(const std::vector<std::string>& files) {
  const size_t letters_of_day = 10;
  std::optional<Report> latest;
  std::set<std::string> days;
  std::set<std::string> checks;
  std::set<std::string> checks_of_latest;
  std::set<std::string> nodes;
  Points points;
  for (const std::string& file : files.size() > 1 ? files : std::vector<std::string>()) {
    if (is_interrupted()) throw Error("interrupted");
    Report report = read_report(file);
    if (!report.is_cluster() || report.started.empty() ||
        !days.insert(report.started.substr(0, letters_of_day)).second)
      return {};
    // Runs on other nodes are parts of one whole.
    const size_t known = nodes.size();
    for (const Node& node : report.nodes) nodes.insert(node.name);
    if (known > 0 && 2 * (nodes.size() - known) > report.nodes.size()) return {};
    std::set<std::string> own;
    for (const Result& result : report.results) {
      if (result.policy().schedule != Schedule::cluster) own.insert(without_suffix(result.check));
    }
    checks.insert(own.begin(), own.end());
    add_points(report, points);
    if (latest && latest->started > report.started) continue;
    checks_of_latest = own;
    latest = std::move(report);
  }
  if (!latest || checks != checks_of_latest) return {};
  for (const auto& [key, by_date] : points) {
    Trend& trend = latest->trends.emplace_back(Trend{key.first, key.second, {}});
    for (const auto& entry : by_date) trend.points.push_back(entry.second);
  }
  latest->notes.push_back("these are " + counted(files.size(), "run") +
                          " on different days; the verdict is that of the latest, of " + latest->started);
  return latest;
}

}  // namespace numport
