#include "driver/model/recognition.h"

#include <algorithm>
#include <set>

#include "driver/support/quoting.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Findings = std::vector<const Finding*>;

// Equal for checks that make the same calls, and so hit the same defects.
std::string routine_key(const std::string& check) {
  return policy_of(check).shares_calls ? suite_of(check) + check.substr(check.rfind('/')) : check;
}

bool meets(const Example& example, const Conditions& conditions, const std::string& varied,
           const std::string& value) {
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    const auto own = example.find(condition.name);
    return own != example.end() && condition.admits(condition.name == varied ? value : own->second.at(0));
  });
}

// Of the conditions, those on parameters that the other defect's check has too.
Conditions shared_conditions(const Defect& own, const Defect& other) {
  Conditions shared;
  for (const Condition& condition : own.conditions) {
    if (!other.examples.empty() && other.examples[0].count(condition.name) > 0) shared.push_back(condition);
  }
  return shared;
}

bool has_condition(const Conditions& conditions, const Condition& wanted) {
  return std::any_of(conditions.begin(), conditions.end(),
                     [&](const Condition& own) { return own.text() == wanted.text(); });
}

// For findings of one routine in the same files. Another seed may see a defect reach further, or meet it with
// another check's data, where it is of another kind.
bool is_same_defect(const Finding& earlier, const Finding& finding) {
  if (!earlier.defect.has_cases || earlier.signature != finding.signature ||
      earlier.severity < finding.severity)
    return false;
  if (earlier.case_id == finding.case_id && earlier.kind == finding.kind) return true;
  const Conditions before = shared_conditions(earlier.defect, finding.defect);
  const Conditions now = shared_conditions(finding.defect, earlier.defect);
  const auto held_before = [&](const Condition& own) { return has_condition(before, own); };
  return !now.empty() && std::all_of(now.begin(), now.end(), held_before) &&
         !finding.defect.examples.empty() && meets(finding.defect.examples[0], before, "", "");
}

// Whether the findings have a condition in common, and the later one's smallest case is at most one parameter
// outside the earlier one. A special value in that parameter, or a rare case, gives one defect such an edge.
bool adjoins(const Finding& earlier, const Finding& finding) {
  if (earlier.signature != finding.signature || finding.defect.examples.empty()) return false;
  const Conditions before = shared_conditions(earlier.defect, finding.defect);
  const auto still_holds = [&](const Condition& own) {
    return has_condition(finding.defect.conditions, own);
  };
  const auto is_broken = [&](const Condition& own) {
    return !meets(finding.defect.examples[0], {own}, "", "");
  };
  return std::any_of(before.begin(), before.end(), still_holds) &&
         std::count_if(before.begin(), before.end(), is_broken) <= 1;
}

bool is_explained_by(const Defect& defect, const Findings& known) {
  std::vector<const Conditions*> alternatives;
  for (const Finding* other : known) alternatives.push_back(&other->defect.conditions);
  return lies_within(defect, alternatives);
}

enum class Precedent { none, all_failed_before, one_passed_before };

Precedent precedent_in(const Sequence& before, const Sequence& now, CaseNumbers Defect::*numbers,
                       const Defect& defect, const Findings& known) {
  if (before.digest.empty() || before.digest != now.digest) return Precedent::none;
  const CaseNumbers& own = defect.*numbers;
  for (const uint64_t number : own) {
    const auto has_it = [&](const Finding* other) {
      return std::binary_search((other->defect.*numbers).begin(), (other->defect.*numbers).end(), number);
    };
    if (number >= before.recorded_until) return Precedent::none;
    if (std::none_of(known.begin(), known.end(), has_it)) return Precedent::one_passed_before;
  }
  return own.empty() || now.recorded_until != UINT64_MAX ? Precedent::none : Precedent::all_failed_before;
}

template <typename Predicate>
Findings those(Findings findings, Predicate is_wanted) {
  findings.erase(
      std::remove_if(findings.begin(), findings.end(), [&](const Finding* f) { return !is_wanted(*f); }),
      findings.end());
  return findings;
}

Findings findings_of(const Result& result) {
  Findings all;
  for (const auto* list : {&result.findings, &result.races_not_seen}) {
    for (const Finding& finding : *list) all.push_back(&finding);
  }
  return all;
}

// Whether failing cases can be compared one by one. They cannot if another CPU selected other kernels, whose
// known defects show in other cases.
bool runs_alike(const Target& before, const Target& target) {
  return lower_case(before.facts.kernel) == lower_case(target.facts.kernel) ||
         before.facts.cpu_features == target.facts.cpu_features;
}

bool is_same_setup(const Target& before, const Target& target) {
  return !target.digests.setup.empty() && target.digests.setup == before.digests.setup;
}

// A hidden variable may select different code, so if there is one the setup digests must match too.
bool is_same_code(const Target& before, const Target& target) {
  const bool shows_all = std::all_of(target.variables.given.begin(), target.variables.given.end(),
                                     [](const auto& variable) { return is_public_setting(variable.first); });
  return !target.digests.build.empty() && target.digests.build == before.digests.build &&
         (is_same_setup(before, target) || shows_all);
}

bool is_same_library(const Target& before, const Target& target) {
  return is_same_code(before, target) &&
         (is_same_setup(before, target) || target.variables.given == before.variables.given);
}

// The same files and settings on the same machine.
bool is_unchanged(const Target& before, const Target& target) {
  return is_same_library(before, target) && is_same_setup(before, target);
}

// Whether `earlier`, a result of the same check, already has the finding.
bool is_known_to(const Result& earlier, const Target& before, const Target& target, const Result& result,
                 const Finding& finding, const Findings& relatives) {
  const Defect& defect = finding.defect;
  const Findings alike =
      those(findings_of(earlier), [&](const Finding& f) { return may_explain(f, finding); });
  if (!defect.has_cases) return !alike.empty();
  // An earlier race explains a new race. If it has conditions and the code is the same, it also explains a
  // failure that now occurs every time.
  const bool is_same = is_same_code(before, target);
  Findings known = those(alike, [&](const Finding& other) {
    return other.defect.has_cases && (!other.defect.is_intermittent || defect.is_intermittent ||
                                      (is_same && !other.defect.conditions.empty()));
  });
  const bool is_by_chance =
      defect.is_intermittent || std::any_of(known.begin(), known.end(), [&](const Finding* other) {
        return other->defect.is_intermittent && is_explained_by(defect, {other});
      });
  if (runs_alike(before, target) && !is_by_chance) {
    const Precedent own = precedent_in(earlier.sequence, result.sequence, &Defect::cases, defect, alike);
    const Precedent reference =
        precedent_in(earlier.reference, result.reference, &Defect::reference_cases, defect, alike);
    if (own == Precedent::one_passed_before || reference == Precedent::one_passed_before) return false;
    // Shrinking goes beyond the drawn cases, and in another build it may come to one that passed before.
    const auto has_smallest = [&](const Finding* other) {
      return meets(defect.examples.at(0), other->defect.conditions, "", "");
    };
    if (own == Precedent::all_failed_before &&
        (is_same || defect.examples.empty() || std::any_of(alike.begin(), alike.end(), has_smallest)))
      return true;
  }
  known.insert(known.end(), relatives.begin(), relatives.end());
  return is_explained_by(defect, known);
}

// A damaged heap ends the same cases with one signal or another, as its layout happens to be.
bool crashed_in_same_setup(const Target& before, const Result& earlier, const Target& target,
                           const Result& result, const Finding& finding) {
  const Findings crashes = those(findings_of(earlier), [&](const Finding& other) {
    return other.kind == Kind::crash && other.severity >= finding.severity;
  });
  return finding.kind == Kind::crash && is_unchanged(before, target) &&
         precedent_in(earlier.sequence, result.sequence, &Defect::cases, finding.defect, crashes) ==
             Precedent::all_failed_before;
}

// The same files on the same machine cannot have regressed. If a concurrent check gives a different result,
// that is a race that was always there.
bool is_race_of_same_setup(const Target& before, const Result& earlier, const Target& target,
                           const Result& result, const Finding& finding) {
  const bool has_failed =
      std::any_of(earlier.findings.begin(), earlier.findings.end(),
                  [&](const Finding& other) { return other.severity >= finding.severity; });
  return is_concurrent(target, result) && is_unchanged(before, target) && !earlier.sequence.digest.empty() &&
         (finding.defect.is_intermittent || (has_failed && result.policy().runs_scripts));
}

}  // namespace

History::History(const Report& report) : report_(report) {
  for (const Result& result : report.results) {
    results_.emplace(std::pair(result.target, result.check), &result);
    if (!result.findings.empty()) failed_.emplace(result.target, &result);
    for (const Finding* finding : findings_of(result)) {
      if (finding->defect.is_intermittent) racing_checks_.insert(result.check);
    }
  }
}

std::vector<size_t> History::nearest(std::vector<size_t> candidates, const Report& later,
                                     const Target& target) const {
  const auto traits = [](const Report& report, const Target& own) {
    std::string variables;
    for (const auto& [name, value] : public_settings(own.variables.given))
      variables.append(name).append("=").append(value).append("\n");
    std::string ranks;
    for (const int count : own.ranks) ranks += std::to_string(count) + ",";
    return std::vector<std::string>{lower_case(own.facts.kernel),
                                    own.facts.threading,
                                    own.cell < 0 ? "" : report.cells[own.cell].name(),
                                    std::to_string(own.threads),
                                    own.platform.cpu,
                                    own.platform.toolchain,
                                    ranks,
                                    own.library,
                                    variables,
                                    own.facts.version};
  };
  const std::vector<std::string> wanted = traits(later, target);
  for (size_t trait = 0; trait < wanted.size() && candidates.size() > 1; ++trait) {
    std::vector<size_t> same;
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(same), [&](size_t index) {
      return traits(report_, report_.targets[index])[trait] == wanted[trait];
    });
    if (!same.empty()) candidates = same;
  }
  return candidates;
}

std::vector<const Result*> History::results_of(const std::vector<size_t>& targets,
                                               const std::string& check) const {
  std::vector<const Result*> found;
  for (const size_t target : targets) {
    const auto [first, end] = results_.equal_range({target, check});
    for (auto entry = first; entry != end; ++entry) found.push_back(entry->second);
  }
  return found;
}

std::vector<History::Failed> History::findings_in(size_t target) const {
  std::vector<Failed> found;
  const auto [first, end] = failed_.equal_range(target);
  for (auto entry = first; entry != end; ++entry) {
    for (const Finding& finding : entry->second->findings) found.emplace_back(entry->second, &finding);
  }
  return found;
}

// Earlier findings of other checks that may be the same defect. A defect affects several checks, but a given
// seed may find it in only some.
std::vector<const Finding*> History::relatives_of(const std::vector<size_t>& targets, const Target& target,
                                                  const Result& result, const Finding& finding) const {
  Findings relatives;
  for (const size_t index : targets) {
    // Other routines count only for the same build, since a new build may break one routine just as another
    // was already broken.
    const bool is_same = is_same_library(report_.targets[index], target);
    for (const auto& [earlier, other] : findings_in(index)) {
      if (!other->defect.has_cases || other->defect.is_intermittent || !may_explain(*other, finding))
        continue;
      const bool is_akin =
          (other->defect.is_general && earlier->routine == result.routine) ||
          (earlier->suite() == result.suite() &&
           (earlier->area == result.area || (!other->pattern.empty() && other->pattern == finding.pattern)));
      if ((is_same && is_akin) ||
          (other->defect.is_general && routine_key(earlier->check) == routine_key(result.check)))
        relatives.push_back(other);
    }
  }
  return relatives;
}

bool History::has_in_same_files(const std::vector<size_t>& targets, const Target& target,
                                const Result& result, const Finding& finding) const {
  for (const size_t index : targets) {
    if (result.routine.empty() || !finding.defect.has_cases ||
        !is_same_library(report_.targets[index], target))
      continue;
    for (const auto& [earlier, other] : findings_in(index)) {
      if (earlier->routine == result.routine && is_same_defect(*other, finding)) return true;
    }
  }
  return false;
}

// With the same files on the same machine nothing can have regressed, so other cases may show more of a
// defect.
bool History::extends_in_same_setup(const std::vector<size_t>& targets, const Target& target,
                                    const Result& result, const Finding& finding) const {
  if (!finding.defect.has_cases || finding.defect.is_intermittent) return false;
  for (const Result* earlier : results_of(targets, result.check)) {
    const Findings known = findings_of(*earlier);
    if (precedent_in(earlier->sequence, result.sequence, &Defect::cases, finding.defect, known) ==
            Precedent::one_passed_before ||
        precedent_in(earlier->reference, result.reference, &Defect::reference_cases, finding.defect, known) ==
            Precedent::one_passed_before)
      return false;
  }
  for (const size_t index : targets) {
    if (!is_unchanged(report_.targets[index], target)) continue;
    for (const auto& [earlier, other] : findings_in(index)) {
      if (other->severity < finding.severity || !other->defect.has_cases || other->defect.is_intermittent)
        continue;
      if (!finding.upstream.id.empty() && other->upstream.id == finding.upstream.id) return true;
      if (!result.routine.empty() && earlier->routine == result.routine && adjoins(*other, finding))
        return true;
    }
  }
  return false;
}

Recognition History::recognise(const std::vector<size_t>& targets, const Target& target, const Result& result,
                               const Finding& finding) const {
  const std::vector<const Result*> earlier = results_of(targets, result.check);
  // The same files may still fail in more cases on other hardware.
  const bool has_spread = std::any_of(earlier.begin(), earlier.end(), [&](const Result* other) {
    return !is_same_setup(report_.targets[other->target], target) && !finding.defect.is_intermittent &&
           precedent_in(other->sequence, result.sequence, &Defect::cases, finding.defect,
                        findings_of(*other)) == Precedent::one_passed_before;
  });
  if (!has_spread && has_in_same_files(targets, target, result, finding)) return Recognition::known;
  if (extends_in_same_setup(targets, target, result, finding)) return Recognition::known;
  const Findings relatives = relatives_of(targets, target, result, finding);
  if (earlier.empty())
    return finding.defect.has_cases && is_explained_by(finding.defect, relatives) ? Recognition::known
                                                                                  : Recognition::is_new;
  Recognition recognition = Recognition::is_new;
  for (const Result* other : earlier) {
    const Target& before = report_.targets[other->target];
    const auto lacks_cases = [&](const Finding& own) {
      return own.kind == finding.kind && own.signature == finding.signature &&
             (own.lacks_cases(*other) || finding.lacks_cases(result));
    };
    if (std::any_of(other->findings.begin(), other->findings.end(), lacks_cases)) {
      recognition = Recognition::undecided;
    } else if (is_known_to(*other, before, target, result, finding, relatives) ||
               crashed_in_same_setup(before, *other, target, result, finding) ||
               is_race_of_same_setup(before, *other, target, result, finding)) {
      return Recognition::known;
    }
  }
  return recognition;
}

bool History::was_cut_alike(const std::vector<size_t>& targets, const Target& target,
                            const Result& result) const {
  const std::vector<const Result*> earlier = results_of(targets, result.check);
  return result.is_cut_short && std::any_of(earlier.begin(), earlier.end(), [&](const Result* other) {
           return other->is_cut_short && other->sequence.digest == result.sequence.digest &&
                  is_same_library(report_.targets[other->target], target);
         });
}

bool may_explain(const Finding& earlier, const Finding& finding) {
  // A wrong value may happen to be near the right one, and a race may end in any way.
  const bool is_milder = earlier.kind == Kind::wrong_result && finding.kind == Kind::precision;
  const bool are_races = earlier.defect.is_intermittent && finding.defect.is_intermittent;
  return earlier.severity >= finding.severity && (are_races || (earlier.signature == finding.signature &&
                                                                (earlier.kind == finding.kind || is_milder)));
}

bool lies_within(const Defect& defect, const std::vector<const Conditions*>& alternatives) {
  const auto is_met = [&](const Example& example, const std::string& name, const std::string& value) {
    return std::any_of(alternatives.begin(), alternatives.end(), [&](const Conditions* conditions) {
      return meets(example, *conditions, name, value);
    });
  };
  for (const Example& example : defect.examples) {
    if (!is_met(example, "", "")) return false;
    for (const auto& [name, values] : example) {
      for (const std::string& value : values) {
        if (!is_met(example, name, value)) return false;
      }
    }
  }
  return !alternatives.empty();
}

bool overlaps(const Defect& a, const Defect& b) {
  const auto reaches = [](const Defect& own, const Defect& other) {
    return std::any_of(own.examples.begin(), own.examples.end(),
                       [&](const Example& example) { return meets(example, other.conditions, "", ""); });
  };
  return reaches(a, b) || reaches(b, a);
}

std::string advice_to_remake(const Report& report, const Target& target, const std::string& path) {
  const std::string lead = path +
                           " does not say which cases failed, so it cannot tell a known failure from a new "
                           "one; remake it, on the build that it was made from, with: ";
  if (!report.cells.empty()) return lead + "numport matrix MATRIX.toml --json " + shell_word(path);
  std::vector<std::string> words = {"numport", "run"};
  const auto add = [&](const std::vector<std::string>& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  if (report.is_cluster()) add({"--launcher", "slurm|mpirun"});
  Target own = target;
  if (own.library.empty()) own.library = "LIBRARY";
  if (own.mpi.selector.empty() && own.subject == Subject::mpi) own.mpi.selector = own.library;
  add(own.flags(""));
  // A trimmed baseline has no version, and only its failing checks.
  std::set<std::string> checks;
  std::set<std::string> suites;
  for (const Result& result : report.results) checks.insert(result.check), suites.insert(result.suite());
  const size_t most_checks = 8;
  const std::set<std::string>& chosen =
      checks.size() <= most_checks && !report.version.empty() ? checks : suites;
  add({&chosen == &checks ? "--filter" : "--suite", join({chosen.begin(), chosen.end()}, ",")});
  if (report.level != Level::standard) add({"--level", name_of(report.level)});
  if (report.seed != 1) add({"--seed", std::to_string(report.seed)});
  add({"--json", path});
  return lead + shell_command(words);
}

}  // namespace numport
