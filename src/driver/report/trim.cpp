#include "driver/report/trim.h"

#include <set>

#include "driver/report/json.h"
#include "driver/report/json_fields.h"
#include "protocol/text.h"

namespace numport {
namespace {

Json only_keys(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) kept[key] = object[key];
  }
  return kept;
}

std::string trimmed_target(const Json& target) {
  return one_line(
      only_keys(target, {"architecture", "vendor", "integer_bits", "kernel", "threading", "threads", "cpu",
                         "cpu_features", "toolchain", "ranks", "version", "build", "setup", "environment"}));
}

Json trimmed_result(const Json& result) {
  Json kept = only_keys(result, {"check", "target", "area", "cut_short", "sequence", "sequence_until",
                                 "reference", "reference_until", "findings", "races_not_seen"});
  for (const char* list : {"findings", "races_not_seen"}) {
    if (!kept.contains(list)) continue;
    for (Json& finding : kept[list])
      finding = only_keys(finding, {"kind", "severity", "signature", "pattern", "intermittent", "quiet_runs",
                                    "general", "conditions", "cases", "reference_cases"});
  }
  return kept;
}

}  // namespace

std::string trimmed_baseline(const std::vector<Report>& reports) {
  std::map<std::string, std::set<std::string>> by_target;
  for (const Report& report : reports) {
    const Json whole = Json::parse(to_json(report));
    for (const Json& target : whole["targets"]) {
      if (!target.contains("skip_reason")) by_target.try_emplace(trimmed_target(target));
    }
    for (const Json& result : whole["results"]) {
      if (result["findings"].empty() && !result.contains("races_not_seen")) continue;
      Json kept = trimmed_result(result);
      kept["target"] = 0;
      by_target[trimmed_target(whole["targets"][result["target"].get<size_t>()])].insert(one_line(kept));
    }
  }
  std::vector<std::string> targets;
  std::vector<std::string> results;
  for (const auto& [target, lines] : by_target) {
    for (const std::string& line : lines) {
      Json result = Json::parse(line);
      result["target"] = targets.size();
      results.push_back(one_line(result));
    }
    targets.push_back(target);
  }
  return "{\"schema\":1,\n\"targets\":[\n" + join(targets, ",\n") + "],\n\"results\":[\n" +
         join(results, ",\n") + "]}\n";
}

}  // namespace numport
