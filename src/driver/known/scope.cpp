#include "driver/known/scope.h"

#include <fnmatch.h>

#include <algorithm>

#include "driver/known/conditions.h"
#include "driver/model/recognition.h"
#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

const std::pair<const char*, std::vector<std::string> Scope::*> kLists[] = {
    {"check", &Scope::checks},       {"routine", &Scope::routines},
    {"kind", &Scope::kinds},         {"signature", &Scope::signatures},
    {"library", &Scope::libraries},  {"architecture", &Scope::architectures},
    {"kernel", &Scope::kernels},     {"threading", &Scope::threadings},
    {"function", &Scope::functions}, {"summary", &Scope::summaries}};

bool admits(const std::vector<std::string>& globs, const std::string& text) {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
         });
}

// Only so many values of a size are tried, so a defect with no upper bound may go on past any of them.
bool ends_below(const Defect& defect, const Condition& bound) {
  return bound.most == INT64_MAX ||
         std::any_of(defect.conditions.begin(), defect.conditions.end(), [&](const Condition& own) {
           return own.name == bound.name && (own.most <= bound.most || !own.among.empty());
         });
}

}  // namespace

void Scope::read(const toml::table& table, std::vector<std::string> own_keys) {
  own_keys.insert(own_keys.end(), {"conditions", "intermittent"});
  for (const auto& [key, list] : kLists) {
    own_keys.emplace_back(key);
    if (table.contains(key)) this->*list = texts_in(table, key);
  }
  for (const auto& entry : table) {
    const std::string key(entry.first.str());
    if (contains(own_keys, key)) continue;
    const std::string hint = suggestion(key, own_keys);
    throw Error("there is no key '" + key + "'" +
                (hint.empty() ? "; the keys are " + join(own_keys, ", ") : hint));
  }
  if (table.contains("intermittent") && !table["intermittent"].is_boolean())
    throw Error("intermittent must be true or false, without quotes");
  is_intermittent = table["intermittent"].value_or(is_intermittent);
  for (const std::string& text : texts_in(table, "conditions")) {
    for (const Condition& condition : parse_conditions(text)) conditions.push_back(condition);
  }
}

bool Scope::concerns(const Target& target, const Result& result, const Finding& finding) const {
  return admits(checks, result.check) &&
         (admits(routines, result.routine) || admits(routines, fortran_name_of(result.routine))) &&
         admits(kinds, name_of(finding.kind)) && admits(signatures, finding.signature) &&
         admits(functions, finding.function) && admits(summaries, finding.summary) &&
         admits(libraries, target.facts.vendor) && admits(architectures, target.platform.architecture) &&
         admits(kernels, target.facts.kernel) && admits(threadings, target.facts.threading) &&
         (!is_intermittent || finding.defect.is_intermittent);
}

bool covers(const std::vector<const Scope*>& scopes, const Defect& defect) {
  std::vector<const Conditions*> alternatives;
  for (const Scope* scope : scopes) {
    const Conditions& conditions = scope->conditions;
    if (conditions.empty()) return true;
    if (std::all_of(conditions.begin(), conditions.end(),
                    [&](const Condition& condition) { return ends_below(defect, condition); }))
      alternatives.push_back(&conditions);
  }
  return !defect.examples.empty() && lies_within(defect, alternatives);
}

std::string text_in(const toml::table& table, const std::string& key) {
  if (table.contains(key) && !table[key].is_string()) throw Error(key + " must be a string in quotes");
  return table[key].value_or(std::string());
}

std::vector<std::string> texts_in(const toml::table& table, const std::string& key) {
  if (!table.contains(key)) return {};
  const toml::array* list = table[key].as_array();
  if (list == nullptr) return {text_in(table, key)};
  if (!list->is_homogeneous<std::string>()) throw Error(key + " must be a string, or a list of one or more");
  std::vector<std::string> texts;
  for (const toml::node& each : *list) texts.push_back(each.value_or(std::string()));
  return texts;
}

}  // namespace numport
