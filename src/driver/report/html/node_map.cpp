#include "driver/report/html/node_map.h"

#include <fmt/format.h>

#include "driver/report/html/element.h"
#include "driver/report/nodes.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

// Above this many, squares have no room for names.
constexpr size_t kMostNamedSquares = 256;
constexpr size_t kRowsShown = 12;

// The rows after the first few are folded away.
class Rows {
 public:
  Rows(pugi::xml_node parent, size_t total) : parent_(parent), table_(new_table(parent)), total_(total) {}

  pugi::xml_node add(const std::string& heading, const std::vector<std::string>& lines) {
    if (count_++ == kRowsShown) {
      const pugi::xml_node folded = add_element(parent_, "details");
      add_element(folded, "summary", {}, with_commas(total_ - kRowsShown) + " more");
      table_ = new_table(folded);
    }
    const pugi::xml_node row = add_element(table_, "tr");
    add_element(add_element(row, "th", {{"scope", "row"}}), "code", {}, heading);
    const pugi::xml_node cell = add_element(row, "td");
    for (const std::string& line : lines) add_element(cell, "div", {}, line);
    return row;
  }

 private:
  static pugi::xml_node new_table(pugi::xml_node parent) {
    return add_element(parent, "table", {{"class", "rows"}});
  }

  const pugi::xml_node parent_;
  pugi::xml_node table_;
  const size_t total_;
  size_t count_ = 0;
};

void add_squares(pugi::xml_node body, const Report& report, const ClusterAssessment& assessment) {
  std::map<size_t, size_t> rows;
  for (size_t row = 0; row < assessment.odd.size(); ++row) {
    for (const size_t node : assessment.odd[row].nodes.indexes()) rows[node] = row;
  }
  const bool has_names = report.nodes.size() <= kMostNamedSquares;
  const pugi::xml_node map =
      add_element(body, "div", {{"id", "node-map"}, {"class", has_names ? "named" : "dense"}});
  std::map<std::string, size_t> counts;
  for (size_t node = 0; node < report.nodes.size(); ++node) {
    const std::string& name = report.nodes[node].name;
    Environment attributes = {{"class", assessment.statuses[node]}, {"title", name}};
    if (rows.count(node) > 0) {
      attributes["href"] = "#odd" + std::to_string(rows[node]);
      attributes["title"] += ": " + assessment.odd[rows[node]].reasons[0];
    }
    add_element(map, "a", attributes, has_names ? name : "");
    ++counts[assessment.statuses[node]];
  }
  const pugi::xml_node legend = add_element(body, "p");
  for (const auto& [status, count] : counts)
    add_element(legend, "span", {{"class", "badge " + status}}, with_commas(count) + " " + status);
}

}  // namespace

void add_node_map(pugi::xml_node body, const Report& report) {
  const ClusterAssessment assessment = assess_cluster(report);
  add_element(body, "p", {{"class", "across"}},
              verdicts_text(assessment) + " " + decision_text(report, assessment));
  const std::string drain = drain_command(report, assessment);
  if (!drain.empty()) add_element(body, "code", {{"class", "drain"}}, drain);
  add_squares(body, report, assessment);

  if (!assessment.odd.empty()) add_element(body, "h2", {}, "Odd nodes");
  Rows odd(body, assessment.odd.size());
  for (const ClusterAssessment::Group& group : assessment.odd) {
    pugi::xml_node row = odd.add(brief_hostlist(group.nodes, report), group.reasons);
    row.append_attribute("id") = fmt::format("odd{}", &group - assessment.odd.data()).c_str();
    row.first_child().append_attribute("class") = group.status.c_str();
  }
  add_element(body, "h2", {}, "Identical nodes");
  Rows kinds(body, assessment.kinds.size());
  for (const Detail& kind : kinds_of_nodes(report, assessment)) kinds.add(kind.name, kind.lines);
  add_element(body, "h2", {}, "Checks");
}

}  // namespace numport
