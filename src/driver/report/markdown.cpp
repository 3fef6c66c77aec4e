#include "driver/report/markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "driver/model/explanation.h"
#include "driver/report/bits.h"
#include "driver/report/figures.h"
#include "driver/report/grid.h"
#include "driver/report/nodes.h"
#include "driver/report/wording.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

// GitHub takes a summary of up to 1 MiB.
constexpr size_t kMostCauses = 40;
constexpr size_t kMostErrors = 40;
constexpr size_t kMostLogs = 8;
constexpr const char* kMarkdownTitle = "## numport: ";

std::string table_row(const std::vector<std::string>& fields) { return "| " + join(fields, " | ") + " |\n"; }

std::string table_of(const Grid& grid) {
  std::vector<std::string> names;
  for (const auto* part : {&grid.heading_names, &grid.columns}) {
    for (const std::string& name : *part) names.push_back(markdown_escaped(name));
  }
  std::string text = "\n" + table_row(names) + table_row(std::vector<std::string>(names.size(), "---"));
  for (const Grid::Row& row : grid.rows) {
    std::vector<std::string> fields;
    fields.reserve(names.size());
    for (const std::string& heading : row.headings) fields.push_back(markdown_escaped(heading));
    for (const Square& square : row.squares) {
      const std::string status = square.key.empty() ? "" : square.tally.status();
      fields.push_back(contains({"fail", "error", kNotRun}, status) ? "**" + status + "**" : status);
    }
    text += table_row(fields);
  }
  return text;
}

std::string nodes_text(const Report& report) {
  const ClusterAssessment assessment = assess_cluster(report);
  std::string text =
      "\n" + markdown_escaped(verdicts_text(assessment) + " " + decision_text(report, assessment)) + "\n";
  const std::string drain = drain_command(report, assessment);
  if (!drain.empty()) text += "\n    " + drain + "\n";
  if (!assessment.odd.empty())
    text += "\n" + table_row({"nodes", "status", "why"}) + table_row({"---", "---", "---"});
  for (size_t index = 0; index < std::min(assessment.odd.size(), kMostCauses); ++index) {
    const ClusterAssessment::Group& group = assessment.odd[index];
    text += table_row({markdown_escaped(brief_hostlist(group.nodes, report)), group.status,
                       markdown_escaped(join(group.reasons, "; "))});
  }
  return text;
}

std::string figures_markdown(const Report& report) {
  std::string text;
  for (const FigureRow& row : figure_rows(report, false))
    text += table_row({markdown_escaped(row.name), markdown_escaped(row.value), markdown_escaped(row.spread),
                       markdown_escaped(row.where)});
  return text.empty() ? ""
                      : "\n" + table_row({"figure", "value", "spread", "of"}) +
                            table_row({"---", "---", "---", "---"}) + text;
}

std::string builds_markdown(const Report& report) {
  std::string text;
  const auto builders = builders_of(report);
  for (size_t index = 0; index < std::min(builders.size(), kMostErrors); ++index) {
    const std::vector<size_t>& targets = builders[index].second;
    text += "\nBuilt: " + markdown_escaped(builders[index].first) + ", for " +
            markdown_escaped(place_name(report, targets[0])) +
            (targets.size() == 1 ? "" : fmt::format(" and {} more", targets.size() - 1)) + "\n";
  }
  const std::vector<const Cell*> failed = failed_builds(report);
  for (size_t index = 0; index < std::min(failed.size(), kMostLogs); ++index) {
    text += "\nThe end of the build's log for " + markdown_escaped(failed[index]->name()) + ":\n\n";
    for (const std::string& line : failed[index]->build_log) text += "    " + printable(line) + "\n";
  }
  return text;
}

std::string bits_markdown(const Report& report) {
  const std::vector<CallBits> calls = bits_by_call(report);
  const std::string overview = bits_overview(calls);
  std::string text = overview.empty() ? "" : "\nThe bits are " + overview + ".\n";
  const std::vector<BitSplit> splits = splits_of(calls);
  if (!splits.empty())
    text += "\n" + table_row({"routines", "groups", "largest distance", "separated by"}) +
            table_row({"---", "---", "---", "---"});
  for (const BitSplit& split : splits)
    text +=
        table_row({markdown_escaped(join(split.routines, ", ")), std::to_string(split.first->groups.size()),
                   distance_text(split.ulps), markdown_escaped(separation_text(*split.first))});
  for (const std::string& note : variation_notes(report, calls))
    text += "\nNote: " + markdown_escaped(note) + "\n";
  return text;
}

std::string cause_markdown(const Report& report, const Cause& cause, const std::string& across) {
  const Finding& finding = *cause.example;
  std::string text =
      "\n### " + upper_case(name_of(finding.severity)) + " " + markdown_escaped(cause.title(4)) + "\n\n";
  if (!across.empty()) text += "It " + markdown_escaped(across) + ".\n\n";
  std::vector<Detail> all = details(finding);
  all.insert(all.begin(), {"found", {finding.summary}});
  const std::string builders = report.targets[cause.result->target].builders();
  if (!builders.empty()) all.insert(all.begin(), {"built", {builders}});
  all.insert(all.begin(), {"where", {place_text(report, *cause.result)}});
  return text + details_block(all);
}

}  // namespace

std::string markdown_escaped(const std::string& text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (strchr("\\`*_[]<>|&~#$!@:", letter) != nullptr) safe += '\\';
    safe += letter;
  }
  return safe;
}

std::string details_block(const std::vector<Detail>& all) {
  std::string text;
  for (const Detail& detail : all) {
    for (const std::string& line : detail.lines)
      text +=
          fmt::format("    {:<9}", &line == detail.lines.data() ? detail.name : "") + printable(line) + "\n";
  }
  return text;
}

std::string markdown_title(Verdict verdict) {
  return fmt::format("{}{}\n\n", kMarkdownTitle, verdict_word(verdict));
}

std::string to_markdown(const Report& report) {
  const std::vector<Cause> causes = causes_of(report);
  std::string text = markdown_title(report.verdict()) + markdown_escaped(totals_text(report, causes)) + "\n";
  const std::vector<std::string> steps = next_steps(report, causes);
  if (!steps.empty()) text += "\n**Next:** " + markdown_escaped(join(steps, " ")) + "\n";
  if (report.is_cluster()) text += nodes_text(report);
  for (const Grid& grid : grids_of(report)) text += table_of(grid);
  text += figures_markdown(report);
  const std::vector<std::string> errors = report.shortfalls();
  for (size_t index = 0; index < std::min(errors.size(), kMostErrors); ++index)
    text += "\n**Error:** " + markdown_escaped(errors[index]) + "\n";
  text += builds_markdown(report);
  const Explainer explainer(report);
  for (size_t index = 0; index < std::min(causes.size(), kMostCauses); ++index)
    text += cause_markdown(report, causes[index], explainer.explain(causes[index]).sentence);
  if (causes.size() > kMostCauses || errors.size() > kMostErrors)
    text += "\nThe HTML and JSON reports have more.\n";
  size_t waived = 0;
  for (const Cause& cause : causes_of(report, true)) {
    const Finding& finding = *cause.example;
    if (finding.waived && ++waived <= kMostCauses)
      text += "\nWaived: " + markdown_escaped(cause.title(2) + ": " + waiver_text(finding)) + "\n";
  }
  text += bits_markdown(report);
  for (const std::string& note : report.notes) text += "\nNote: " + markdown_escaped(note) + "\n";
  return text;
}

bool is_markdown_report(const std::string& text) {
  const std::string title = text.substr(0, text.find_first_of("\r\n"));
  const std::vector<Verdict> findings = {Verdict::pass, Verdict::fail, Verdict::error};
  return std::any_of(findings.begin(), findings.end(), [&](Verdict verdict) {
    return title == std::string(kMarkdownTitle) + verdict_word(verdict);
  });
}

std::string unfinished_markdown(const std::string& text, const std::string& error) {
  const std::string start = "\n\n**Error:** ";
  size_t rest = text.find('\n');
  if (text.compare(rest, start.size(), start) == 0) rest = text.find('\n', rest + start.size());
  return std::string(kMarkdownTitle) + verdict_word(Verdict::error) + start + markdown_escaped(error) +
         text.substr(rest);
}

}  // namespace numport
