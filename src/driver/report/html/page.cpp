#include "driver/report/html/page.h"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "driver/model/explanation.h"
#include "driver/report/figures.h"
#include "driver/report/grid.h"
#include "driver/report/html/bit_table.h"
#include "driver/report/html/element.h"
#include "driver/report/html/node_map.h"
#include "driver/report/html/plots.h"
#include "driver/report/wording.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kBodyMark = "<!-- report -->";

using Element = pugi::xml_node;

void add_badge(Element parent, const std::string& status, const std::string& text) {
  add_element(parent, "span", {{"class", "badge " + status}}, text);
}

void add_title(Element body, Verdict verdict) {
  const Element title = add_element(body, "h1");
  add_element(title, "span", {}, "numport");
  add_badge(title, name_of(verdict), verdict_word(verdict));
}

std::string markup_of(Element element) {
  std::ostringstream text;
  element.print(text, "", pugi::format_raw | pugi::format_no_empty_element_tags);
  return text.str();
}

void add_next_steps(Element body, const std::vector<std::string>& steps) {
  if (steps.empty()) return;
  Element box = add_element(body, "p", {{"class", "next"}});
  add_element(box, "b", {}, "Next:");
  // A line must not break inside a flag.
  for (const std::string& word : split(join(steps, " "), ' ')) {
    box.append_child(pugi::node_pcdata).set_value(starts_with(word, "--") ? " " : (" " + word).c_str());
    if (starts_with(word, "--")) add_element(box, "code", {}, word);
  }
}

void add_heading(Element body, const Report& report, const std::vector<Cause>& causes) {
  add_title(body, report.verdict());
  add_element(body, "p", {}, totals_text(report, causes));
  add_next_steps(body, next_steps(report, causes));
  add_element(body, "p", {{"class", "quiet"}},
              fmt::format("Level {}, seed ", name_of(report.level)) + std::to_string(report.seed) +
                  ", numport " + report.version + ", " + report.started);
}

void add_grid(Element body, const Grid& grid) {
  const Element table =
      add_element(add_element(body, "div", {{"class", "scroll"}}), "table", {{"class", "grid"}});
  const Element top = add_element(table, "tr");
  for (const std::string& name : grid.heading_names) add_element(top, "th", {{"class", "quiet"}}, name);
  for (const std::string& name : grid.columns) add_element(top, "th", {}, name);
  for (const Grid::Row& row : grid.rows) {
    const Element line = add_element(table, "tr");
    for (const std::string& heading : row.headings) add_element(line, "th", {{"scope", "row"}}, heading);
    for (const Square& square : row.squares) {
      const Element place = add_element(line, "td");
      if (square.key.empty()) continue;
      const Element button = add_element(
          place, "button",
          {{"class", square.tally.status()}, {"data-square", square.key}, {"title", square.name}});
      add_element(button, "b", {}, square.tally.status());
      const Element counts = add_element(button, "small");
      for (const std::string& count :
           split(square.tally.checks.empty() ? "nothing was checked"
                                             : replaced(square.tally.text(), ", ", ",\n"),
                 '\n'))
        add_element(counts, "span", {}, count);
    }
  }
}

void add_figures(Element body, const Report& report) {
  const std::vector<FigureRow> rows = figure_rows(report, true);
  if (rows.empty()) return;
  add_element(body, "h2", {}, "Speed");
  const Element table =
      add_element(add_element(body, "div", {{"class", "scroll"}}), "table", {{"class", "rows figures"}});
  for (const FigureRow& row : rows) {
    const Element line = add_element(table, "tr");
    add_element(line, "th", {{"scope", "row"}}, row.name);
    add_element(line, "td", {}, row.value);
    for (const std::string& text : {row.spread, row.where})
      add_element(line, "td", {{"class", "quiet"}}, text);
  }
}

void add_trouble(Element body, const Report& report) {
  std::map<std::string, size_t> broken;
  for (const Result& result : report.results) {
    if (result.broken) ++broken[result.reason];
  }
  for (const std::string& error : report.shortfalls()) add_element(body, "p", {{"class", "problem"}}, error);
  for (const Cell* cell : failed_builds(report)) {
    const Element folded = add_element(body, "details", {{"class", "log"}});
    add_element(folded, "summary", {}, "The end of the build's log for " + cell->name());
    for (const std::string& line : cell->build_log) add_element(add_element(folded, "div"), "code", {}, line);
  }
  for (const auto& [reason, count] : broken)
    add_element(body, "p", {{"class", "problem"}}, counted(count, "check") + " could not run: " + reason);
}

void add_remarks(Element body, const Report& report) {
  for (const std::string& note : report.notes) add_element(body, "p", {{"class", "quiet"}}, "Note: " + note);
  std::map<std::string, size_t> skipped;
  for (const Result& result : report.results) {
    if (result.status() == Status::skip) ++skipped[result.reason];
  }
  if (skipped.empty()) return;
  const Element folded = add_element(body, "details", {{"class", "quiet"}});
  add_element(folded, "summary", {}, "Why checks were skipped");
  for (const auto& [reason, count] : skipped)
    add_element(folded, "div", {}, counted(count, "check") + ": " + reason);
}

void add_builders(Element body, const Report& report) {
  for (const auto& [builders, targets] : builders_of(report)) {
    const Element folded = add_element(body, "details", {{"class", "quiet"}});
    add_element(folded, "summary", {}, "Built: " + builders);
    for (const size_t target : targets)
      add_element(folded, "div", {}, place_text(report, report.targets[target]));
  }
}

void add_filters(Element body, const std::vector<Cause>& causes) {
  const Element form = add_element(body, "form", {{"id", "filters"}});
  const auto add_choice = [&](const char* name, const std::set<std::string>& values) {
    const Element select = add_element(form, "select", {{"name", name}, {"aria-label", name}});
    add_element(select, "option", {{"value", ""}}, std::string("any ") + name);
    for (const std::string& value : values) add_element(select, "option", {}, value);
  };
  std::set<std::string> kinds;
  std::set<std::string> suites;
  for (const Cause& cause : causes) {
    for (const auto& [result, finding] : cause.members) {
      kinds.insert(name_of(finding->kind));
      suites.insert(result->suite());
    }
  }
  add_choice("status", {"fail", "warn", "known", "waived"});
  add_choice("kind", kinds);
  add_choice("suite", suites);
}

void add_finding(Element article, const Report& report, const Result& result, const Finding& finding) {
  const Element folded = add_element(article, "details",
                                     {{"class", "finding"},
                                      {"data-status", status_of(finding)},
                                      {"data-kind", name_of(finding.kind)},
                                      {"data-suite", result.suite()},
                                      {"data-square", square_key(report, result)}});
  const Element summary = add_element(folded, "summary");
  add_element(summary, "code", {}, result.check);
  add_element(summary, "span", {}, finding.summary);
  const Element list = add_element(folded, "dl");
  const Target& target = report.targets[result.target];
  std::vector<Detail> all = details(finding);
  if (!target.builders().empty()) all.insert(all.begin(), {"built", {target.builders()}});
  all.insert(all.begin(), {"where", {place_text(report, result)}});
  for (const Detail& detail : all) {
    add_element(list, "dt", {}, detail.name);
    const Element lines = add_element(list, "dd", {{"data-name", detail.name}});
    for (const std::string& line : detail.lines) add_element(lines, "div", {}, line);
  }
}

void add_cause(Element body, const Report& report, const Cause& cause, const std::string& across) {
  const Element article = add_element(body, "article");
  const Element title = add_element(article, "h3");
  add_badge(title, status_of(*cause.example), status_of(*cause.example));
  add_element(title, "span", {}, cause.title(4));
  const Finding& example = *cause.example;
  if (example.is_uncatalogued || !example.upstream.id.empty())
    add_element(title, "small", {},
                example.is_uncatalogued ? "not in the catalogue" : upstream_text(example.upstream));
  if (!across.empty()) add_element(article, "p", {{"class", "across"}}, "It " + across + ".");
  add_finding(article, report, *cause.result, *cause.example);
  for (const auto& [result, finding] : cause.members) {
    if (finding != cause.example) add_finding(article, report, *result, *finding);
  }
}

}  // namespace

std::string to_html(const Report& report) {
  pugi::xml_document document;
  const Element body = add_element(document, "main");
  std::vector<Cause> causes = causes_of(report);
  add_heading(body, report, causes);
  if (report.is_cluster()) add_node_map(body, report);
  for (const Grid& grid : grids_of(report)) add_grid(body, grid);
  add_trouble(body, report);
  for (const Cause& accepted : causes_of(report, true)) causes.push_back(accepted);
  add_element(body, "h2", {}, causes.empty() ? "No findings" : "Findings");
  const Element findings = add_element(body, "section");
  if (!causes.empty()) add_filters(findings, causes);
  const Explainer explainer(report);
  for (const Cause& cause : causes) add_cause(findings, report, cause, explainer.explain(cause).sentence);

  add_figures(body, report);
  // A merged result has the curve of one node only.
  if (!report.trends.empty()) add_element(body, "h2", {}, "Over time");
  if (!report.trends.empty()) add_trend_plots(add_element(body, "section", {{"class", "plots"}}), report);
  if (!report.is_cluster()) add_plots(add_element(body, "section", {{"class", "plots"}}), report);
  add_element(body, "h2", {}, "About this run");
  add_builders(body, report);
  add_remarks(body, report);
  add_bit_table(body, report);
  return page_with(body);
}

std::string page_with(pugi::xml_node body) {
  std::string page = kPageFrame;
  return page.replace(page.find(kBodyMark), strlen(kBodyMark), markup_of(body));
}

bool is_html_report(const std::string& text) {
  const size_t title = text.find("<title>numport report</title>");
  return starts_with(text, "<!DOCTYPE html>") && title != std::string::npos && title == text.find("<title>");
}

std::string unfinished_html(std::string page, const std::string& error) {
  pugi::xml_document document;
  const Element header = add_element(document, "header");
  add_title(header, Verdict::error);
  add_element(header, "p", {{"class", "problem"}}, error);
  // The page starts with its title, or with the header that an earlier call added.
  const size_t start = page.find("<main>") + strlen("<main>");
  const std::string closing =
      page.compare(start, strlen("<header>"), "<header>") == 0 ? "</header>" : "</h1>";
  return page.replace(start, page.find(closing, start) + closing.size() - start, markup_of(header));
}

}  // namespace numport
