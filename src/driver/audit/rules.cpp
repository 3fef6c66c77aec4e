#include "driver/audit/rules.h"

#include "protocol/text.h"

namespace numport {

void Verdicts::add(Kind kind, Severity severity, const std::vector<const Object*>& objects,
                   const std::string& subject, const std::string& summary, const std::string& remedy) {
  Finding finding;
  finding.kind = kind;
  finding.severity = severity;
  finding.summary = summary;
  finding.diagnosis.remedy = remedy;
  std::vector<std::string> names;
  for (const Object* object : objects) {
    finding.files.push_back(object->path);
    names.push_back(object->soname.empty() ? object->name() : object->soname);
  }
  names.push_back(subject);
  finding.signature = join(names, " ");
  // Many files may miss one library.
  finding.cause =
      result_.check + ":" + name_of(severity) + ":" + (subject.empty() ? finding.signature : subject);
  const auto [place, is_new] =
      places_.emplace(join(finding.files, "\n") + "\n" + subject, result_.findings.size());
  if (is_new) result_.findings.push_back(finding);
  if (result_.findings[place->second].severity < severity) result_.findings[place->second] = finding;
}

void Verdicts::skip(const std::string& reason) {
  result_.skipped = true;
  result_.reason = reason;
}

void for_each_pair(const Survey& survey, Part part,
                   const std::function<void(const Object*, const Object*, bool)>& visit) {
  std::set<std::pair<const Object*, const Object*>> seen;
  const auto visit_all = [&](const std::vector<const Object*>& objects, bool together) {
    std::vector<const Object*> earlier;
    for (const Object* second : objects) {
      if (survey.role(second).part != part) continue;
      for (const Object* first : earlier) {
        if (first->architecture == second->architecture && seen.insert(std::minmax(first, second)).second)
          visit(first, second, together);
      }
      earlier.push_back(second);
    }
  };
  for (const Survey::Root& root : survey.roots) visit_all(root.image.scope, true);
  visit_all(survey.objects(), survey.is_one_process);
}

std::string both_names(const Object* first, const Object* second) {
  return first->name() == second->name() ? first->path + " and " + second->path
                                         : first->name() + " and " + second->name();
}

}  // namespace numport
