#include "driver/report/changes.h"

#include <fmt/format.h>

#include "driver/report/json_fields.h"
#include "driver/report/markdown.h"
#include "driver/report/wording.h"
#include "driver/support/hostlist.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostShown = 10;
constexpr size_t kMostInMarkdown = 100;

std::string place_of_change(const Change& change) {
  return place_text(*change.report, change.report->targets[change.result->target]);
}

std::vector<std::string> finding_lines(const std::vector<Change>& changes, bool with_replay) {
  std::vector<std::string> lines;
  for (const Change& change : changes) {
    const Finding& finding = *change.finding;
    lines.push_back(
        printable(fmt::format("{} {} in ", name_of(finding.severity), name_of(finding.kind)) +
                  change.result->check + " on " + place_of_change(change) + ": " + finding.summary) +
        (finding.pattern.empty() ? "" : "\n          only when " + printable(finding.pattern)) +
        (change.reason.empty() ? "" : "\n          " + printable(change.reason)) +
        (with_replay && !finding.replay.empty() ? "\n          " + printable(finding.replay) : ""));
  }
  return lines;
}

std::vector<std::string> drift_lines(const std::vector<Drift::Entry>& entries) {
  const size_t most_bytes = 200;
  std::vector<std::string> lines;
  lines.reserve(entries.size());
  for (const Drift::Entry& entry : entries) {
    const std::string nodes =
        entry.nodes.size() > most_bytes ? entry.nodes.substr(0, most_bytes) + "..." : entry.nodes;
    lines.push_back(
        printable((entry.fails ? "fail " : "") + (nodes.empty() ? "" : nodes + ": ") + entry.text));
  }
  return lines;
}

std::vector<std::string> loss_lines(const Comparison& comparison) {
  const std::vector<Change>& changes = comparison.lost;
  std::map<std::string, std::vector<std::string>> checks;
  for (const Change& change : changes)
    checks[place_of_change(change) + ": " + change.reason].push_back(change.result->check);
  std::vector<std::string> lines;
  if (!comparison.drift.lost_nodes.empty())
    lines.push_back(printable("nodes " + comparison.drift.lost_nodes));
  for (const auto& [loss, own] : checks) lines.push_back(printable(short_list(own, 1) + " on " + loss));
  return lines;
}

std::string counts_text(const Comparison& comparison) {
  const auto if_any = [](const auto& changes, const char* word) {
    return changes.empty() ? "" : fmt::format(", {} {}", changes.size(), word);
  };
  return fmt::format("{} new, {} fixed, {} unchanged{}{}; {} lost", comparison.added.size(),
                     comparison.fixed.size(), comparison.unchanged.size(),
                     if_any(comparison.not_seen, "not seen"), if_any(comparison.undecided, "undecided"),
                     counted(comparison.lost.size(), "check")) +
         if_any(expand_hostlist(comparison.drift.lost_nodes), "of the nodes lost") +
         if_any(comparison.drift.moved, "moved in speed") +
         if_any(comparison.drift.changed, "changed in the inventory");
}

std::vector<std::string> errors_of(const Comparison& comparison) {
  std::vector<std::string> errors = comparison.shortfalls;
  for (const Change& change : comparison.undecided) {
    if (!contains(errors, change.reason)) errors.push_back(change.reason);
  }
  return errors;
}

}  // namespace

std::string changes_text(const Comparison& comparison, Verdict verdict, bool verbose) {
  std::string text;
  const auto add = [&](const char* word, const std::vector<std::string>& lines) {
    const size_t shown = verbose ? lines.size() : std::min(lines.size(), kMostShown);
    for (size_t index = 0; index < shown; ++index) text += fmt::format("{:<10}", word) + lines[index] + "\n";
    if (shown < lines.size())
      text += fmt::format("{:<10}... and {} more; --verbose has them all\n", word, lines.size() - shown);
  };
  add("new", finding_lines(comparison.added, true));
  std::vector<std::string> errors = errors_of(comparison);
  std::transform(errors.begin(), errors.end(), errors.begin(), printable);
  add("error", errors);
  add("lost", loss_lines(comparison));
  add("moved", drift_lines(comparison.drift.moved));
  add("changed", drift_lines(comparison.drift.changed));
  add("fixed", finding_lines(comparison.fixed, false));
  add("not seen", finding_lines(comparison.not_seen, true));
  if (verbose) add("undecided", finding_lines(comparison.undecided, false));
  if (verbose) add("unchanged", finding_lines(comparison.unchanged, false));
  return text + verdict_word(verdict) + ": " + counts_text(comparison) + "\n";
}

std::string changes_markdown(const Comparison& comparison, Verdict verdict) {
  std::string text = markdown_title(verdict) + counts_text(comparison) + "\n";
  const auto add = [&](const char* heading, const std::vector<std::string>& entries) {
    if (!entries.empty()) text += fmt::format("\n### {}\n\n", heading);
    for (size_t index = 0; index < std::min(entries.size(), kMostInMarkdown); ++index) {
      for (const std::string& own : split(entries[index], '\n')) text += "    " + printable(own) + "\n";
    }
    if (entries.size() > kMostInMarkdown)
      text += fmt::format("\nThe JSON has {} more.\n", entries.size() - kMostInMarkdown);
  };
  add("New", finding_lines(comparison.added, true));
  add("Errors", errors_of(comparison));
  add("Lost", loss_lines(comparison));
  add("Moved", drift_lines(comparison.drift.moved));
  add("Changed", drift_lines(comparison.drift.changed));
  add("Fixed", finding_lines(comparison.fixed, false));
  add("Not seen", finding_lines(comparison.not_seen, true));
  return text;
}

std::string changes_json(const Comparison& comparison, Verdict verdict) {
  const auto list = [](const std::vector<Change>& changes) {
    Json entries = Json::array();
    for (const Change& change : changes) {
      Json& entry =
          entries.emplace_back(Json{{"target", place_of_change(change)}, {"check", change.result->check}});
      if (const Finding* finding = change.finding) {
        entry.update({{"kind", name_of(finding->kind)},
                      {"severity", name_of(finding->severity)},
                      {"summary", finding->summary},
                      {"pattern", finding->pattern},
                      {"intermittent", finding->defect.is_intermittent},
                      {"replay", finding->replay}});
      }
      if (!change.reason.empty()) entry["reason"] = change.reason;
    }
    return entries;
  };
  const auto drifts = [](const std::vector<Drift::Entry>& entries) {
    Json all = Json::array();
    for (const Drift::Entry& entry : entries)
      all.push_back(
          {{"nodes", entry.nodes}, {"name", entry.what}, {"summary", entry.text}, {"fails", entry.fails}});
    return all;
  };
  const Json whole = {{"schema", 1},
                      {"verdict", name_of(verdict)},
                      {"new", list(comparison.added)},
                      {"fixed", list(comparison.fixed)},
                      {"unchanged", list(comparison.unchanged)},
                      {"not_seen", list(comparison.not_seen)},
                      {"undecided", list(comparison.undecided)},
                      {"lost", list(comparison.lost)},
                      {"lost_nodes", comparison.drift.lost_nodes},
                      {"moved", drifts(comparison.drift.moved)},
                      {"changed", drifts(comparison.drift.changed)},
                      {"errors", errors_of(comparison)}};
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace numport
