#include "driver/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "driver/model/explanation.h"
#include "driver/model/tally.h"
#include "driver/report/figures.h"
#include "driver/report/nodes.h"
#include "driver/report/summary_lines.h"
#include "driver/report/summary_targets.h"
#include "driver/report/tree.h"
#include "driver/report/wording.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kCausesInFull = 3;
constexpr size_t kCausesShown = 8;
constexpr size_t kOddGroupsShown = 12;
constexpr size_t kLongestBriefLine = 110;

std::string tag(const std::string& word, const SummaryStyle& style) {
  const char* colour = word == "PASS" ? "32" : word == "WARN" ? "33" : "31";
  return style.colour ? fmt::format("\033[1;{}m{}\033[0m", colour, word) : word;
}

std::string details_of(const Finding& finding, bool in_full) {
  std::string text;
  for (const Detail& each : details(finding)) {
    for (const std::string& own : each.lines) {
      if (in_full || each.name != "stack")
        text += detail(&own == each.lines.data() ? each.name.c_str() : "", own);
    }
  }
  return text;
}

std::string where(const Report& report, const Cause& cause) {
  if (report.is_cluster()) return " on " + brief_hostlist(cause.nodes, report);
  if (report.targets.size() == 1 || !report.cells.empty()) return "";
  std::vector<std::string> numbers;
  numbers.reserve(cause.targets.size());
  for (const size_t target : cause.targets) numbers.push_back(std::to_string(target + 1));
  return " [" + short_list(numbers, 5) + "]";
}

std::string cause_text(const Report& report, const Cause& cause, const std::string& across, bool detailed,
                       const SummaryStyle& style) {
  const Finding& finding = *cause.example;
  const std::string heading = tag(finding.severity == Severity::fail ? "FAIL" : "WARN", style) + " ";
  const std::string subject = cause.title(detailed ? 4 : 2) + where(report, cause);
  if (!detailed) {
    std::string brief = subject + " (" + cause.result->group() + "): " +
                        (finding.upstream.id.empty() ? finding.summary : upstream_text(finding.upstream));
    // An audit's findings often differ only at their ends.
    if (brief.size() > kLongestBriefLine && report.files.empty() && finding.upstream.id.empty())
      brief = brief.substr(0, kLongestBriefLine - 3) + "...";
    return heading + line(brief) + detail("matrix", across);
  }
  const std::string extent =
      style.replayed || !report.files.empty() || report.is_cluster() || finding.kind == Kind::slow
          ? ""
          : " (" + with_commas(cause.cases) + (cause.cases == 1 ? " case in " : " cases in ") +
                counted(cause.check_count(), "check") + ")";
  return heading + line(subject + extent) + detail("matrix", across) +
         detail("built", report.cells.empty() ? "" : report.targets[cause.result->target].builders()) +
         detail("found", finding.summary) + details_of(finding, style.verbose);
}

std::string kinds_text(const Report& report, const ClusterAssessment& assessment, const SummaryStyle& style) {
  const std::vector<Detail> kinds = kinds_of_nodes(report, assessment);
  std::string text;
  for (size_t index = 0; index < kinds.size() && (style.verbose || index < kTargetsShown); ++index) {
    text += line(kinds[index].name + (index == 0 ? ":" : ", alike but for:"));
    for (const std::string& part : kinds[index].lines) text += line("     " + part);
  }
  return text + (style.verbose || kinds.size() <= kTargetsShown
                     ? ""
                     : line("... and " + counted(kinds.size() - kTargetsShown, "more kind")));
}

std::string odd_nodes_text(const Report& report, const ClusterAssessment& assessment,
                           const SummaryStyle& style) {
  std::string text;
  for (size_t index = 0; index < assessment.odd.size() && (style.verbose || index < kOddGroupsShown);
       ++index) {
    const ClusterAssessment::Group& group = assessment.odd[index];
    text += tag(group.status == "fail" ? "DRAIN" : "WARN", style) + " " +
            line(brief_hostlist(group.nodes, report));
    for (const std::string& reason : group.reasons) text += line("     " + reason);
  }
  if (style.verbose || assessment.odd.size() <= kOddGroupsShown) return text;
  return text + line("... and " + std::to_string(assessment.odd.size() - kOddGroupsShown) +
                     " more; --verbose, --html or --json has them all");
}

std::string figures_text(const Report& report, const SummaryStyle& style) {
  const std::vector<FigureRow> rows = figure_rows(report, style.verbose);
  size_t width = 0;
  for (const FigureRow& row : rows) width = std::max(width, row.spread.size());
  std::string text;
  for (size_t index = 0; index < rows.size(); ++index) {
    const FigureRow& row = rows[index];
    const bool is_repeated = index > 0 && rows[index - 1].where == row.where;
    text += line(fmt::format("  {:<21} {:>14}  {:<{}}", row.name, row.value, row.spread,
                             is_repeated ? 0 : static_cast<int>(width + 2)) +
                 (is_repeated ? "" : row.where));
  }
  return text;
}

std::string trends_text(const Report& report) {
  std::string text;
  for (const Trend& trend : report.trends) {
    const Trend::Point& first = trend.points.front();
    const Trend::Point& last = trend.points.back();
    text += line(fmt::format("  {:<21} {} on {:.10}, {} on {:.10}  {}", trend.name,
                             amount_text(trend.name, first.usual), first.started,
                             amount_text(trend.name, last.usual), last.started, trend.place));
  }
  return text.empty() ? "" : line("Over time:") + text;
}

std::string trouble_text(const Report& report, const SummaryStyle& style) {
  std::map<std::string, std::vector<std::string>> broken;
  std::map<std::string, size_t> skipped;
  std::vector<std::string> cut_short;
  std::string doubts;
  for (const Result& result : report.results) {
    if (result.broken) broken[result.reason].push_back(result.check);
    if (result.is_inconclusive() && !report.is_cluster())
      doubts += line("Note: " + result.check + " is " + result.reason);
    if (result.check == kLinkCheck && result.skipped && !result.is_inconclusive())
      doubts += line("Note: the links were not checked: " + result.reason);
    if (result.status() == Status::skip) ++skipped[result.reason];
    if (!result.findings.empty() && !result.reason.empty() && !result.broken)
      cut_short.push_back(result.check);
  }
  std::string text;
  const std::vector<std::string> errors = report.shortfalls();
  for (size_t index = 0; index < errors.size() && (style.verbose || index < kCausesShown); ++index)
    text += tag("ERROR", style) + " " + line(errors[index]);
  if (!style.verbose && errors.size() > kCausesShown)
    text += line("... and " + counted(errors.size() - kCausesShown, "more error"));
  size_t shown = 0;
  for (const auto& [reason, checks] : broken) {
    if (++shown <= kCausesInFull || style.verbose)
      text += tag("ERROR", style) + " " + line(short_list(checks, 1) + ": " + reason);
  }
  for (const auto& [reason, count] : skipped) {
    if (style.verbose) text += line("Skipped " + counted(count, "check") + ": " + reason);
  }
  if (!cut_short.empty())
    text += line("Note: cases that could only repeat a defect or add a warning were left out, in " +
                 short_list(cut_short, 1));
  for (const std::string& note : report.notes) text += line("Note: " + note);
  return text + doubts;
}

std::string verdict_text(const Report& report, const std::vector<Cause>& causes, const SummaryStyle& style) {
  std::string text = tag(verdict_word(report.verdict()), style) + ": " + line(totals_text(report, causes));
  const std::vector<std::string> steps =
      style.replayed ? std::vector<std::string>() : next_steps(report, causes);
  for (const std::string& step : steps) text += line((&step == steps.data() ? "Next: " : "      ") + step);
  return text;
}

std::string waived_text(const Report& report, const SummaryStyle& style) {
  std::string text;
  size_t count = 0;
  for (const Cause& cause : causes_of(report, true)) {
    const Finding& finding = *cause.example;
    if (!finding.waived || (++count > kCausesShown && !style.verbose)) continue;
    text += line("WAIVED " + cause.title(2) + where(report, cause) + ": " + waiver_text(finding));
    if (style.verbose) text += detail("found", finding.summary) + details_of(finding, true);
  }
  return text + (style.verbose || count <= kCausesShown
                     ? ""
                     : line(fmt::format("... and {} more waived", count - kCausesShown)));
}

}  // namespace

std::string finding_text(const Finding& finding) {
  return line(std::string(status_of(finding)) + " " + name_of(finding.kind) + ": " + finding.summary) +
         details_of(finding, true);
}

std::string summary_text(const Report& report, const SummaryStyle& style) {
  const std::vector<Cause> all_causes = causes_of(report);
  const ClusterAssessment assessment = report.is_cluster() ? assess_cluster(report) : ClusterAssessment();
  // Findings from comparing nodes are listed by node below, and not as causes.
  std::vector<Cause> causes;
  std::copy_if(all_causes.begin(), all_causes.end(), std::back_inserter(causes),
               [&](const Cause& cause) { return !tests_network(cause.result->policy()); });
  const Explainer explainer(report);
  std::string text = stack_tree(report.files, style.verbose);
  text += report.is_cluster()    ? kinds_text(report, assessment, style)
          : report.cells.empty() ? targets_text(report, style)
                                 : cells_text(report);
  text += builders_text(report, style) + figures_text(report, style);
  for (size_t index = 0; index < causes.size() && (style.verbose || index < kCausesShown); ++index) {
    // If there are failures, warnings get only one line each.
    const bool detailed = style.verbose || (index < kCausesInFull &&
                                            causes[index].example->severity == causes[0].example->severity);
    text += cause_text(report, causes[index], explainer.explain(causes[index]).sentence, detailed, style);
  }
  if (!style.verbose && causes.size() > kCausesShown)
    text += line("... and " + std::to_string(causes.size() - kCausesShown) +
                 " more; --verbose or --json has them all");
  text += waived_text(report, style) + odd_nodes_text(report, assessment, style) + bits_text(report, style) +
          logs_text(report, style) + trouble_text(report, style) + verdict_text(report, all_causes, style);
  if (report.is_cluster())
    text += trends_text(report) + line(verdicts_text(assessment)) + line(decision_text(report, assessment));
  const std::string drain = drain_command(report, assessment);
  return text + (drain.empty() ? "" : line("To drain: " + drain));
}

}  // namespace numport
