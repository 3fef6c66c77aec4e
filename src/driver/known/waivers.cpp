#include "driver/known/waivers.h"

#include <fmt/chrono.h>

#include <ctime>
#include <set>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string last_day_in(const toml::table& table) {
  if (!table.contains("expires")) return "";
  tm day = {};
  const std::string quoted = table["expires"].value_or(std::string());
  const char* const end = strptime(quoted.c_str(), "%Y-%m-%d", &day);
  if (end != nullptr && *end == '\0') return fmt::format("{:%Y-%m-%d}", day);
  const std::optional<toml::date> date = table["expires"].value<toml::date>();
  if (!date) throw Error("expires must be a date, such as 2027-06-30");
  return fmt::format("{:04}-{:02}-{:02}", date->year, date->month, date->day);
}

}  // namespace

Waivers::Waivers(const std::vector<std::string>& names) : is_given_(!names.empty()) {
  for (const std::string& name : std::set(names.begin(), names.end())) {
    takes_known_ |= name == kKnownDefects;
    if (name != kKnownDefects) read(name);
  }
}

Waivers::Waiver Waivers::waiver_in(const toml::table& table) {
  Waiver waiver;
  waiver.scope.read(table, {"reason", "link", "expires"});
  waiver.reason = text_in(table, "reason");
  waiver.link = text_in(table, "link");
  waiver.last_day = last_day_in(table);
  waiver.has_expired =
      !waiver.last_day.empty() && waiver.last_day < fmt::format("{:%Y-%m-%d}", fmt::gmtime(time(nullptr)));
  if (waiver.scope.checks.empty() && waiver.scope.routines.empty())
    throw Error("a waiver needs a routine or a check");
  if (waiver.reason.empty()) throw Error("a waiver needs a reason");
  return waiver;
}

void Waivers::read(const std::string& path) {
  const toml::table file = read_toml_file(path, "a waiver file");
  if (file.empty()) return;
  const toml::array* list = file["waiver"].as_array();
  if (list == nullptr || !list->is_array_of_tables() || file.size() > 1)
    throw Error(path +
                ": each waiver must start with the line [[waiver]], and nothing may stand outside them");
  for (const toml::node& entry : *list) {
    const std::string place = path + ":" + std::to_string(entry.source().begin.line);
    try {
      waivers_.emplace_back(waiver_in(*entry.as_table())).place = place;
    } catch (const Error& error) {
      throw Error(place + ": " + error.what());
    }
  }
}

// One waiver if that is enough, or else all that concern the finding, if they cover it between them.
std::vector<const Waivers::Waiver*> Waivers::waivers_of(const Target& target, const Result& result,
                                                        const Finding& finding) const {
  std::vector<const Waiver*> concerned;
  std::vector<const Scope*> scopes;
  for (const Waiver& waiver : waivers_) {
    if (waiver.has_expired || !waiver.scope.concerns(target, result, finding)) continue;
    if (covers({&waiver.scope}, finding.defect)) return {&waiver};
    concerned.push_back(&waiver);
    scopes.push_back(&waiver.scope);
  }
  return covers(scopes, finding.defect) ? concerned : std::vector<const Waiver*>();
}

void Waivers::mark(Result& result, const Target& target) const {
  if (!is_given_) return;
  for (Finding& finding : result.findings) {
    std::vector<std::string> reasons;
    for (const Waiver* waiver : waivers_of(target, result, finding))
      reasons.push_back(waiver->reason + (waiver->link.empty() ? "" : " (" + waiver->link + ")"));
    finding.waiver = join(reasons, "; ");
    finding.waived = !reasons.empty() || (takes_known_ && !finding.upstream.id.empty());
  }
}

std::vector<std::string> Waivers::complaints(const Report& report) const {
  std::set<const Waiver*> used;
  std::map<const Waiver*, std::string> exceeded;
  for (const Result& result : report.results) {
    const Target& target = report.targets[result.target];
    for (const Finding& finding : result.findings) {
      for (const Waiver* waiver : waivers_of(target, result, finding)) used.insert(waiver);
      for (const Waiver& waiver : waivers_) {
        if (!waiver.scope.concerns(target, result, finding)) continue;
        if (covers({&waiver.scope}, finding.defect)) used.insert(&waiver);
        exceeded.emplace(&waiver, result.check);
      }
    }
  }
  std::vector<std::string> lines;
  for (const Waiver& waiver : waivers_) {
    const std::string start = "the waiver at " + waiver.place;
    if (waiver.has_expired) {
      lines.push_back(start + " expired after " + waiver.last_day + ", and waives nothing");
    } else if (used.count(&waiver) == 0) {
      lines.push_back(
          start + " matches nothing in this run" +
          (exceeded.count(&waiver) > 0 ? ": " + exceeded[&waiver] + " fails outside its conditions" : ""));
    }
  }
  return lines;
}

}  // namespace numport
