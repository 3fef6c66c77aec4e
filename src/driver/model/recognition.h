// Decides whether an earlier report has a finding. Baselines and comparisons both use this.
#pragma once

#include <map>
#include <set>

#include "driver/model/report.h"

namespace numport {

enum class Recognition {
  known,
  is_new,
  undecided,  // a report lacks the cases that would tell
};

// The results of an earlier report, ready to be looked up. The report must outlive it.
class History {
 public:
  explicit History(const Report& report);

  // The `candidates` that are most like `target`, which belongs to the report `later`.
  std::vector<size_t> nearest(std::vector<size_t> candidates, const Report& later,
                              const Target& target) const;
  std::vector<const Result*> results_of(const std::vector<size_t>& targets, const std::string& check) const;
  Recognition recognise(const std::vector<size_t>& targets, const Target& target, const Result& result,
                        const Finding& finding) const;
  bool has_race_in(const std::string& check) const { return racing_checks_.count(check) > 0; }
  // Whether the check was cut short before too, on the same files and cases, so that nothing can have
  // changed.
  bool was_cut_alike(const std::vector<size_t>& targets, const Target& target, const Result& result) const;

 private:
  using Failed = std::pair<const Result*, const Finding*>;

  std::vector<Failed> findings_in(size_t target) const;
  bool has_in_same_files(const std::vector<size_t>& targets, const Target& target, const Result& result,
                         const Finding& finding) const;
  bool extends_in_same_setup(const std::vector<size_t>& targets, const Target& target, const Result& result,
                             const Finding& finding) const;
  std::vector<const Finding*> relatives_of(const std::vector<size_t>& targets, const Target& target,
                                           const Result& result, const Finding& finding) const;

  const Report& report_;
  std::multimap<std::pair<size_t, std::string>, const Result*> results_;  // by target and check
  std::multimap<size_t, const Result*> failed_;
  std::set<std::string> racing_checks_;
};

// Whether the two findings may be one defect, ignoring their cases.
bool may_explain(const Finding& earlier, const Finding& finding);

// Whether every case that was seen to fail, in exploring the defect, meets one of these sets of conditions.
bool lies_within(const Defect& defect, const std::vector<const Conditions*>& alternatives);
// Whether an example of either meets the conditions of the other.
bool overlaps(const Defect& a, const Defect& b);

// What to do about a report that lacks its cases. `path` is the file that holds it.
std::string advice_to_remake(const Report& report, const Target& target, const std::string& path);

}  // namespace numport
