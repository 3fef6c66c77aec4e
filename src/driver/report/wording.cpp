#include "driver/report/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {

namespace {

constexpr size_t kPrintedLinesShown = 4;

// The summary of a death already quotes its last line.
std::vector<std::string> printed_lines(const Finding& finding) {
  std::vector<std::string> lines = split(finding.is_fatal() ? "" : finding.output, '\n');
  lines.erase(lines.begin(),
              lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kPrintedLinesShown)));
  return lines;
}

std::vector<std::string> upstream_lines(const Finding& finding) {
  const Upstream& upstream = finding.upstream;
  if (upstream.id.empty()) return {finding.is_uncatalogued ? "not in the catalogue of known defects" : ""};
  std::vector<std::string> lines = {upstream_text(upstream), upstream.title + " [" + upstream.id + "]"};
  if (!upstream.url.empty()) lines.push_back(upstream.url);
  return lines;
}

}  // namespace

std::string upstream_text(const Upstream& upstream) {
  return "known in " + upstream.affected +
         (upstream.fixed_in.empty() ? "; no fix seen" : "; fixed in " + upstream.fixed_in);
}

std::string waiver_text(const Finding& finding) {
  return finding.waiver.empty() ? upstream_text(finding.upstream) : finding.waiver;
}

const char* status_of(const Finding& finding) {
  return finding.waived ? "waived" : finding.known ? "known" : name_of(finding.severity);
}

std::vector<std::string> next_steps(const Report& report, const std::vector<Cause>& causes) {
  if (!report.files.empty() || report.is_cluster() ||
      (!causes.empty() && !causes[0].result->policy().has_program))
    return {};
  if (report.verdict() != Verdict::fail) {
    if (!causes.empty())
      return {"warnings take unusual conditions. --verbose explains each; --strict fails on them."};
    if (report.verdict() == Verdict::pass && report.level != Level::deep)
      return {"--level deep and --kernel all look further."};
    return {};
  }
  size_t catalogued = 0;
  size_t others = 0;
  for (const Cause& cause : causes) {
    if (report.counts_against(*cause.example)) ++(cause.example->upstream.id.empty() ? others : catalogued);
  }
  const auto are = [](size_t count) { return counted(count, "defect") + (count == 1 ? " is" : " are"); };
  std::vector<std::string> steps;
  if (others > 0) {
    steps = {are(others) +
                 " not in the catalogue. To report one, add --emit-issue bug.md or --emit-c bug.c to its "
                 "replay command.",
             "To accept it, pass --waive FILE, or save this run with --json FILE and pass --baseline FILE."};
  }
  if (catalogued > 0)
    steps.push_back(
        are(catalogued) +
        " known upstream. --waive known accepts those, and --for PROGRAM tests only what yours uses.");
  return steps;
}

std::vector<Detail> details(const Finding& finding) {
  const Diagnosis& diagnosis = finding.diagnosis;
  std::vector<Detail> all = {
      {"call", {finding.call}},
      {"only", {finding.pattern.empty() ? "" : "when " + finding.pattern}},
      {"seen",
       {finding.defect.is_intermittent ? "intermittently: its case fails in some runs and passes in others"
                                       : ""}},
      {"printed", printed_lines(finding)},
      {"upstream", upstream_lines(finding)},
      {"waived", {finding.waiver}},
      {"follows", {finding.follows}},
      {"stack", finding.stack},
      {"stuck", {join(finding.stuck, "; ")}},
      {"tried", {diagnosis.conclusion}},
      {"machine", diagnosis.evidence},
      {"files", finding.files},
      {"avoid by", {diagnosis.workaround.empty() ? finding.upstream.workaround : diagnosis.workaround}},
      {"remedy", {diagnosis.remedy}},
      {"rebuild", {diagnosis.build_option}},
      {"replay", {finding.replay}}};
  const auto is_empty = [](const Detail& detail) { return detail.lines.empty() || detail.lines[0].empty(); };
  all.erase(std::remove_if(all.begin(), all.end(), is_empty), all.end());
  return all;
}

std::vector<const Cell*> failed_builds(const Report& report) {
  std::vector<const Cell*> cells;
  std::set<std::vector<std::string>> seen;
  for (const Cell& cell : report.cells) {
    if (!cell.build_log.empty() && seen.insert(cell.build_log).second) cells.push_back(&cell);
  }
  return cells;
}

std::vector<std::pair<std::string, std::vector<size_t>>> builders_of(const Report& report) {
  std::vector<std::pair<std::string, std::vector<size_t>>> all;
  std::map<std::string, size_t> positions;
  for (size_t index = 0; index < report.targets.size(); ++index) {
    const std::string text = report.targets[index].builders();
    if (text.empty() || report.targets[index].library.empty()) continue;
    const auto [position, is_new] = positions.emplace(text, all.size());
    if (is_new) all.push_back({text, {}});
    all[position->second].second.push_back(index);
  }
  return all;
}

const char* verdict_word(Verdict verdict) {
  static const char* const words[] = {"PASS", "FAIL", "INCOMPLETE"};
  return words[static_cast<int>(verdict)];
}

std::string totals_text(const Report& report, const std::vector<Cause>& causes) {
  uint64_t calls = 0;
  size_t known = 0;
  size_t waived = 0;
  size_t doubtful = 0;
  for (const Result& result : report.results) {
    calls += result.calls;
    doubtful += result.is_inconclusive() ? 1 : 0;
    const auto is_waived = [](const Finding& finding) { return finding.waived; };
    const bool has_waived = std::any_of(result.findings.begin(), result.findings.end(), is_waived);
    waived += has_waived ? 1 : 0;
    known += result.status() == Status::known && !has_waived ? 1 : 0;
  }
  const uint64_t count = report.files.empty() ? calls : report.files.size();
  const auto failures =
      static_cast<size_t>(std::count_if(causes.begin(), causes.end(), [](const Cause& cause) {
        return cause.example->severity == Severity::fail;
      }));
  const double coverage = report.coverage().value_or(1);
  return (report.interrupted ? "interrupted; " : "") + counted(failures, "defect") + ", " +
         counted(causes.size() - failures, "warning") +
         (doubtful > 0 ? ", " + counted(doubtful, "inconclusive check") : "") +
         (known > 0 ? ", " + counted(known, "check") + " with known findings" : "") +
         (waived > 0 ? ", " + counted(waived, "check") + " with waived findings" : "") +
         fmt::format("; {} {}{} in {:.1f} s", with_commas(count), report.files.empty() ? "call" : "file",
                     count == 1 ? "" : "s", report.seconds) +
         (coverage < 1 ? fmt::format("; the budget allowed {}% of the work", static_cast<int>(coverage * 100))
                       : "");
}

std::string place_text(const Report& report, const Result& result) {
  const std::string place = place_text(report, report.targets[result.target]);
  return result.nodes.empty() ? place : place + " on " + hostlist_of(result.nodes, report.nodes);
}

std::string place_text(const Report& report, const Target& target) {
  return target.label() + (target.cell < 0 ? "" : " [" + report.cells[target.cell].name() + "]");
}

}  // namespace numport
