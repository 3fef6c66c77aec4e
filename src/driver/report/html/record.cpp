#include "driver/report/html/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/model/causes.h"
#include "driver/model/gaps.h"
#include "driver/model/merge.h"
#include "driver/model/tally.h"
#include "driver/report/figures.h"
#include "driver/report/html/element.h"
#include "driver/report/html/page.h"
#include "driver/report/nodes.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

// So that it stays one page.
constexpr size_t kMostKindsOnRecord = 3;
constexpr size_t kMostRowsOnRecord = 6;
constexpr size_t kMostFiguresOnRecord = 22;

void add_table(pugi::xml_node body, const char* heading, const std::vector<Detail>& rows, size_t most) {
  if (rows.empty()) return;
  add_element(body, "h2", {}, heading);
  const pugi::xml_node table = add_element(body, "table", {{"class", "rows"}});
  for (size_t index = 0; index < std::min(rows.size(), most); ++index) {
    const pugi::xml_node row = add_element(table, "tr");
    add_element(row, "th", {{"scope", "row"}}, rows[index].name);
    add_element(row, "td", {}, join(rows[index].lines, "; "));
  }
  if (rows.size() > most)
    add_element(body, "p", {{"class", "quiet"}},
                fmt::format("The full report has {} more.", rows.size() - most));
}

struct SuiteRun {
  Tally tally;
  NodeSet nodes;
  std::string skip_reason;
};

void add_coverage(pugi::xml_node body, const Report& report) {
  std::map<std::string, SuiteRun> runs;
  for (const Result& result : report.results) {
    SuiteRun& run = runs[result.suite()];
    ++run.tally.checks[result.status()];
    if (result.status() != Status::skip) run.nodes.add(result.nodes);
    if (result.status() == Status::skip) run.skip_reason = result.reason;
  }
  std::vector<Detail> tested;
  for (const auto& [suite, run] : runs) {
    if (!run.nodes.empty())
      tested.push_back({suite, {run.tally.text() + ", on " + brief_hostlist(run.nodes, report)}});
  }
  add_table(body, "Tested", tested, tested.size());

  std::vector<std::string> untested;
  for (const std::string& suite : suite_names()) {
    const SuiteRun& run = runs[suite];
    if (run.nodes.empty())
      untested.push_back("the " + suite + " suite" +
                         (run.skip_reason.empty() ? "" : " (" + run.skip_reason + ")"));
  }
  const auto has_run = [&](const char* check) {
    return std::any_of(report.results.begin(), report.results.end(), [&](const Result& result) {
      return starts_with(result.check, check) && result.status() != Status::skip;
    });
  };
  const auto pairs =
      static_cast<size_t>(std::count_if(report.links.begin(), report.links.end(), [](const Link& link) {
        return link.check == kLinkCheck && link.calls > 0;
      }));
  const size_t all_pairs = report.nodes.size() * (report.nodes.size() - 1) / 2;
  if (pairs < all_pairs)
    untested.push_back(with_commas(all_pairs - pairs) + " of the " + with_commas(all_pairs) +
                       " pairs of nodes");
  if (!has_run(kAlgorithmsCheck)) untested.emplace_back("each of the MPI's algorithms across nodes");
  if (!has_run(kGlooNodesCheck)) untested.emplace_back("gloo across nodes");
  if (!has_run(kNcclNodesCheck)) untested.emplace_back("NCCL across nodes");
  if (!has_run(kSolveCheck)) untested.emplace_back("a solve across all nodes (--solve)");
  if (!has_run(kSoakMemory)) untested.emplace_back("memory and cores under a lasting load (--soak)");
  NodeSet unchecked;
  for (const auto& entry : untested_gpus(report)) unchecked.add(entry.first);
  if (!unchecked.empty()) untested.push_back("GPUs of " + brief_hostlist(unchecked, report));
  untested.emplace_back("disks, parallel file systems, power and cooling");
  add_element(body, "h2", {}, "Not tested");
  add_element(body, "p", {}, join(untested, "; ") + ".");
}

}  // namespace

std::string to_record(const Report& report) {
  if (!report.is_cluster())
    throw Error("--record needs the report of a cluster, or of nodes that ran with --node");
  const ClusterAssessment assessment = assess_cluster(report);
  pugi::xml_document document;
  const pugi::xml_node body = add_element(document, "main");
  const pugi::xml_node title = add_element(body, "h1");
  add_element(title, "span", {}, "Acceptance record");
  for (const auto& [name, verdict] :
       {std::pair("hardware: ", assessment.hardware), {"software: ", assessment.software}})
    add_element(title, "span", {{"class", std::string("badge ") + name_of(verdict)}},
                std::string(name) + word_for(verdict));
  add_element(body, "p", {{"class", "across"}}, decision_text(report, assessment));
  NodeSet all;
  for (size_t node = 0; node < report.nodes.size(); ++node) all.add(node);
  add_element(body, "p", {},
              fmt::format("Nodes {}; started {}; level {}; numport {} {}", brief_hostlist(all, report),
                          report.started, name_of(report.level), report.version, report.launch));
  for (const std::string& error : report.shortfalls().empty()
                                      ? std::vector<std::string>()
                                      : std::vector{short_list(report.shortfalls(), 2)})
    add_element(body, "p", {{"class", "problem"}}, error);

  std::vector<Detail> odd;
  odd.reserve(assessment.odd.size());
  for (const ClusterAssessment::Group& group : assessment.odd)
    odd.push_back({(group.status == "fail" ? "Drain " : "Look at ") + brief_hostlist(group.nodes, report),
                   group.reasons});
  add_table(body, "Odd nodes", odd, kMostRowsOnRecord);
  std::vector<std::string> defects;
  for (const Cause& cause : causes_of(report)) {
    if (report.counts_against(*cause.example) && !tests_network(cause.result->policy()))
      add_new(defects, {cause.title(1)});
  }
  if (!defects.empty()) add_element(body, "h2", {}, "Failures");
  if (!defects.empty()) add_element(body, "p", {}, short_list(defects, kMostRowsOnRecord) + ".");
  add_table(body, "Inventory", kinds_of_nodes(report, assessment), kMostKindsOnRecord);
  std::vector<Detail> figures;
  for (const FigureRow& row : figure_rows(report, false))
    figures.push_back(
        {row.name, {row.value + (row.spread.empty() ? "" : " (" + row.spread + ")"), row.where}});
  add_table(body, "Figures", figures, kMostFiguresOnRecord);
  add_coverage(body, report);
  const pugi::xml_node signatures = add_element(body, "div", {{"class", "signatures"}});
  for (const char* party : {"For the site, with the date", "For the vendor, with the date"})
    add_element(signatures, "span", {}, party);
  return replaced(page_with(body), "<body>", "<body class=\"record\">");
}

}  // namespace numport
