#include "driver/report/triage_summary.h"

#include <fmt/format.h>

#include "driver/model/causes.h"
#include "driver/model/tally.h"
#include "driver/report/json.h"
#include "driver/report/json_fields.h"
#include "driver/report/tree.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kFramesShown = 12;
constexpr size_t kPythonFramesShown = 6;
constexpr size_t kPlatformCausesShown = 5;
constexpr const char* kSources[] = {"command", "process", "core", "log"};
constexpr const char* kSides[] = {"platform", "program", "site", "unknown"};

std::string section(const char* name, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!line.empty()) text += fmt::format("{:<12}", text.empty() ? name : "") + printable(line) + "\n";
  }
  return text;
}

std::string outcome_of(const Experiment& experiment) {
  if (experiment.is_overridden) return "the command overrides this, so try it there";
  if (experiment.failures > 0) return "still fails";
  return "passed " + counted(experiment.runs, "run") +
         (experiment.cures ? "" : ", too few to call it a cure");
}

std::string python_section(Lines frames) {
  frames.resize(std::min(frames.size(), kPythonFramesShown));
  return section("python", frames);
}

std::string rate_text(const Triage& triage) {
  if (triage.source != TriageSource::command)
    return triage.log_line == 0 ? "" : "at line " + with_commas(triage.log_line) + " of the log";
  std::string text = "in " + std::to_string(triage.failures) + " of " + counted(triage.runs, "run");
  std::map<std::string, int> others;
  for (const std::string& way : triage.other_failures) ++others[way];
  for (const auto& [way, count] : others) text += fmt::format("; {} failed differently, with {}", count, way);
  return text;
}

Lines mechanism_lines(const Triage& triage) {
  Lines lines;
  for (const Mechanism& mechanism : triage.mechanisms)
    lines.insert(lines.end(), {mechanism.explanation, "  to test: " + mechanism.test});
  return triage.blame == Blame::undecided || triage.is_inferred ? lines : Lines();
}

std::string failure_text(const Triage& triage, const Finding& failure) {
  Lines stack = failure.stack;
  stack.resize(std::min(stack.size(), kFramesShown));
  Lines tried;
  Lines untried;
  for (const Experiment& experiment : triage.experiments) {
    if (experiment.runs > 0) tried.push_back(experiment.change + ": " + outcome_of(experiment));
    if (experiment.runs == 0) untried.push_back(experiment.change);
  }
  if (!untried.empty())
    untried.emplace_back(triage.may_rerun ? "(a larger --max-runs would try these)"
                                          : "(--rerun tries these, if the command is safe to repeat)");
  const std::string& workaround = failure.diagnosis.workaround;
  const std::string cure =
      !triage.cured_check.empty()
          ? section("avoid by",
                    {workaround, "(it cures " + triage.cured_check + ", and is not proven on the command)"})
          : section("cured by",
                    {workaround.empty() && !tried.empty() ? "nothing that was tried" : workaround});
  return section("failure", {failure.summary, rate_text(triage)}) + section("library", {triage.library}) +
         section("stack", stack) + python_section(triage.python) + section("threads", failure.stuck) +
         section("gpu", {triage.gpu_culprit}) + section("output", {failure.output}) +
         section("tried", tried) + cure + section("not tried", untried);
}

void add_findings(const Report& report, Lines& lines) {
  const std::vector<Cause> causes = causes_of(report);
  for (size_t index = 0; index < std::min(causes.size(), kPlatformCausesShown); ++index) {
    const Finding& finding = *causes[index].example;
    const std::string line =
        upper_case(name_of(finding.severity)) + " " + causes[index].title(2) + ": " + finding.summary;
    if (!contains(lines, line)) lines.push_back(line);
    if (!finding.diagnosis.remedy.empty()) lines.push_back("     remedy: " + finding.diagnosis.remedy);
  }
  if (causes.size() > kPlatformCausesShown)
    lines.push_back("... and " + std::to_string(causes.size() - kPlatformCausesShown) + " more in --json");
  for (const std::string& error : report.errors) lines.push_back("ERROR " + error);
}

Lines checks_lines(const Triage& triage) {
  const Report& checks = triage.checks;
  std::vector<Tally> tallies(checks.targets.size());
  std::vector<Lines> groups(checks.targets.size());
  for (const Result& result : checks.results) {
    ++tallies[result.target].checks[result.status()];
    const std::string what = result.routine.empty() ? result.suite() : result.routine;
    if (result.status() != Status::skip && !contains(groups[result.target], what))
      groups[result.target].push_back(what);
  }
  Lines lines;
  for (size_t index = 0; index < tallies.size(); ++index)
    lines.push_back(checks.targets[index].label() + ": " + tallies[index].text() + " (" +
                    short_list(groups[index], 4) + ")");
  add_findings(checks, lines);
  if (lines.empty() && !checks.interrupted)
    lines.emplace_back(triage.source == TriageSource::log
                           ? "none: the files that it names hold no BLAS, MPI, gloo or CUDA driver"
                           : "none: it loads no BLAS, MPI, gloo or CUDA driver as a shared library");
  if (!triage.untested.empty()) lines.push_back("not tested: " + join(triage.untested, ", "));
  return lines;
}

}  // namespace

std::string triage_text(const Triage& triage) {
  Lines variables;
  for (const auto& [name, value] : triage.variables) variables.push_back(name + "=" + shell_word(value));
  Lines audit;
  add_findings(triage.audit, audit);
  if (audit.empty() && !triage.audit.files.empty())
    audit = {"nothing wrong in " + counted(triage.audit.files.size(), "file")};
  return "numport " + triage.run.version + " triage, on " + triage.run.targets[0].platform.architecture +
         "\n" + section(kSources[static_cast<int>(triage.source)], {triage.command}) +
         (triage.failure() != nullptr ? failure_text(triage, *triage.failure())
                                      : python_section(triage.python)) +
         section("threads", triage.locations) + section("settings", variables) +
         section("loaded", split(stack_tree(triage.audit.files, false), '\n')) + section("audit", audit) +
         (triage.has_checked ? section("checks", checks_lines(triage)) : "") +
         section("note", triage.run.notes) +
         section("note", {triage.run.interrupted ? "it was interrupted" : ""}) +
         section("may be", mechanism_lines(triage)) + section("conclusion", {triage.conclusion}) +
         section("replay", {triage.replay});
}

std::string triage_json(const Triage& triage) {
  static const char* const blames[] = {"never-failed", "platform", "program", "undecided"};
  Json whole = Json::parse(to_json(triage.run));
  Json& own = whole["triage"] = {{"source", kSources[static_cast<int>(triage.source)]},
                                 {"command", triage.command},
                                 {"log_line", triage.log_line},
                                 {"other_failures", triage.other_failures},
                                 {"python", triage.python},
                                 {"gpu_culprit", triage.gpu_culprit},
                                 {"untested", triage.untested},
                                 {"inferred", triage.is_inferred},
                                 {"mechanisms", Json::array()},
                                 {"runs", triage.runs},
                                 {"failures", triage.failures},
                                 {"library", triage.library},
                                 {"blame", blames[static_cast<int>(triage.blame)]},
                                 {"conclusion", triage.conclusion},
                                 {"replay", triage.replay},
                                 {"cured_check", triage.cured_check},
                                 {"environment", triage.variables},
                                 {"experiments", Json::array()}};
  for (const Experiment& experiment : triage.experiments)
    own["experiments"].push_back({{"change", experiment.change},
                                  {"runs", experiment.runs},
                                  {"failures", experiment.failures},
                                  {"cures", experiment.cures},
                                  {"overridden", experiment.is_overridden}});
  for (const Mechanism& mechanism : triage.mechanisms)
    own["mechanisms"].push_back({{"name", mechanism.name},
                                 {"side", kSides[static_cast<int>(mechanism.side)]},
                                 {"explanation", mechanism.explanation},
                                 {"test", mechanism.test}});
  if (!triage.audit.results.empty()) own["audit"] = Json::parse(to_json(triage.audit));
  if (!triage.checks.version.empty()) own["checks"] = Json::parse(to_json(triage.checks));
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace numport
