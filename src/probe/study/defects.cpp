#include "probe/study/defects.h"

#include <algorithm>

#include "probe/core/runner.h"
#include "probe/study/scan.h"
#include "probe/study/shrink.h"

namespace numport {
namespace {

// In the runner's nominal microseconds.
constexpr int64_t kShrinkBudget = 2500000;
constexpr int64_t kScanBudget = 1500000;
constexpr int64_t kConditionTestBudget = 500000;
constexpr int64_t kRepeatBudget = 500000;
constexpr int64_t kBudgetOfCheck = 10000000;

constexpr size_t kMostPassesKept = 4096;
constexpr size_t kMostDrawnKept = 256;
constexpr size_t kCasesKept = 12;  // by a region
constexpr size_t kTestsPerCondition = 40;
constexpr int kDrawsForKnob = 6;

void keep(std::vector<Settings>& kept, const Settings& settings) {
  if (kept.size() < kCasesKept) kept.push_back(settings);
}

Answer answer_in(const Observation& seen, Failure& latest) {
  Answer answer = Answer::passes;
  for (const Failure& failure : seen.failures) {
    if (failure.is_like(latest)) return latest = failure, Answer::fails;
    if (failure.is_death || failure.signature == latest.signature) answer = Answer::unknown;
  }
  return answer;
}

// Makes a case that breaks condition number `broken` and mostly meets the others, from values of drawn cases.
Settings case_outside(const Region& region, size_t broken, const Knobs& knobs,
                      const std::vector<Settings>& drawn, Random& random) {
  const Conditions& conditions = region.defect().conditions;
  Settings settings = region.smallest;
  for (const Knob& knob : knobs) {
    const auto condition = std::find_if(conditions.begin(), conditions.end(),
                                        [&](const Condition& own) { return own.name == knob.name; });
    const bool is_broken = condition == conditions.begin() + static_cast<std::ptrdiff_t>(broken);
    const bool is_free = condition == conditions.end() || (!is_broken && random.one_in(4));
    for (int attempt = 0; attempt < kDrawsForKnob; ++attempt) {
      const Settings& other = drawn[random.between(0, static_cast<int64_t>(drawn.size()) - 1)];
      if (!is_free && condition->admits(knob.word(other)) == is_broken) continue;
      std::copy_n(other.begin() + knob.slot, knob.is_scalar() ? 2 : 1, settings.begin() + knob.slot);
      break;
    }
  }
  // Some paths are for square matrices, or for equal strides.
  const auto model = std::find_if(knobs.begin(), knobs.end(),
                                  [&](const Knob& knob) { return knob.name == conditions[broken].name; });
  if ((model->type != Knob::Type::size && model->type != Knob::Type::integer) || !random.one_in(4))
    return settings;
  const int64_t value = settings[model->slot];
  for (const Knob& knob : knobs) {
    if (knob.type == model->type && value >= knob.low && value <= knob.high) settings[knob.slot] = value;
  }
  return settings;
}

}  // namespace

void Defects::note_pass(const Cases& cases) {
  has_seen_a_pass_ = true;
  if (drawn_.size() < kMostDrawnKept) drawn_.push_back(cases.settings);
  passed_.reserve(kMostPassesKept);
  if (passed_.size() < kMostPassesKept) passed_.push_back(cases.settings);
  for (Region& region : regions) {
    if (region.passing.size() < kCasesKept && meets(cases.knobs, cases.settings, region.defect().conditions))
      region.passing.push_back(cases.settings);
  }
}

Region* Defects::find(const Knobs& knobs, const Settings& settings, const Failure& failure) {
  for (Region& region : regions) {
    if (region.takes(failure) && meets(knobs, settings, region.defect().conditions)) return &region;
  }
  return nullptr;
}

Region& Defects::place(Cases& cases, const Failure& failure) {
  const Settings failing = cases.settings;
  const auto is_alike = [&](const Region& region) { return region.takes(failure); };
  if (drawn_.size() < kMostDrawnKept) drawn_.push_back(failing);
  Region* region = find(cases.knobs, failing, failure);
  if (region == nullptr) region = inherit(cases, failure);
  if (region == nullptr) {
    Failure latest = failure;
    const Experiment again = experiment_for(cases, latest, INT64_MAX / 2);
    // A failure with threads or ranks may be a race, so it must recur twice. One that costs a launch gets one
    // run.
    const int runs = cases.is_one_call() || failure.is_death || runner_.leaves_job_undefined(failure) ? 1 : 2;
    for (int run = 0; run < runs && region == nullptr; ++run) {
      if (again(failing) != Answer::fails) region = &place_intermittent(cases, failure);
    }
  }
  // Shrinking may end in a different defect. The next attempt then avoids that defect's region.
  while (region == nullptr) {
    if ((spent_exploring_ > kBudgetOfCheck || runner_.is_costly_warning(failure)) &&
        std::any_of(regions.begin(), regions.end(), is_alike))
      break;
    explore(cases, failure);
    region = find(cases.knobs, failing, failure);
  }
  if (region == nullptr) {
    region = &*std::find_if(regions.rbegin(), regions.rend(), is_alike);
    Conditions& conditions = region->defect().conditions;
    const auto is_unmet = [&](const Condition& condition) {
      return !meets(cases.knobs, failing, {condition});
    };
    conditions.erase(std::remove_if(conditions.begin(), conditions.end(), is_unmet), conditions.end());
    region->defect().examples.push_back(cases.knobs.example(failing));
    region->is_widened = true;
  }
  keep(region->failing, failing);
  return *region;
}

Region& Defects::place_intermittent(Cases& cases, const Failure& failure) {
  for (Region& region : regions) {
    if (!region.is_scanned && region.failure.is_like(failure)) return region;
  }
  Region region;
  region.failure = failure;
  region.failure.count = 0;
  name_case(cases, region.failure);
  region.defect().has_cases = region.defect().is_intermittent = true;
  region.defect().examples = {cases.knobs.example(cases.settings)};
  regions.push_back(region);
  return regions.back();
}

Region* Defects::inherit(Cases& cases, const Failure& failure) {
  for (Region& region : earlier_.holding(cases, failure)) {
    Failure latest = failure;
    const Experiment again = experiment_for(cases, latest, INT64_MAX / 2, true);
    // The earlier case may be another kind of call here, such as a legal one among illegal ones.
    if (again(region.smallest) != Answer::fails) {
      const Experiment simpler = experiment_for(cases, latest, kShrinkBudget);
      region.smallest = shrink(cases.knobs, cases.settings, [&](const Settings& candidate) {
        return meets(cases.knobs, candidate, region.defect().conditions) ? simpler(candidate)
                                                                         : Answer::unknown;
      });
      if (again(region.smallest) != Answer::fails) continue;
      region.is_widened = true;
    }
    latest.defect = region.defect();
    region.failure = latest;
    add(cases, region, cases.knobs.example(region.smallest));
    return &regions.back();
  }
  return nullptr;
}

void Defects::add(Cases& cases, Region region, const Example& example) {
  const Settings current = cases.settings;
  cases.settings = region.smallest;
  name_case(cases, region.failure);
  cases.settings = current;
  region.failure.count = 0;
  region.defect().has_cases = true;
  region.defect().examples = {example};
  for (const Settings& settings : passed_) {
    if (meets(cases.knobs, settings, region.defect().conditions)) keep(region.passing, settings);
  }
  regions.push_back(region);
}

// Returns whether the smallest case fails again, in a job that has had no error.
bool Defects::shrink_into(Region& region, Cases& cases, int64_t budget, AfterError after_error) {
  const Experiment simpler = experiment_for(cases, region.failure, budget, false, after_error);
  const bool is_death = region.failure.is_death;
  region.after_error = after_error;
  region.smallest = shrink(cases.knobs, cases.settings, [&](const Settings& candidate) {
    return find(cases.knobs, candidate, region.failure) != nullptr ? Answer::unknown : simpler(candidate);
  });
  return is_death ||
         experiment_for(cases, region.failure, INT64_MAX / 2, true)(region.smallest) == Answer::fails;
}

void Defects::explore(Cases& cases, const Failure& failure) {
  const int64_t spent_before = runner_.spent();
  const bool is_worth_it =
      spent_exploring_ <= kBudgetOfCheck && (regions.empty() || !runner_.is_costly_warning(failure));
  const int64_t share = is_worth_it ? 1 : 0;
  Region region;
  region.is_scanned = true;
  region.failure = failure;
  // Most errors do a job no harm, so each experiment gets a new job only if shrinking without has gone
  // astray.
  bool repeats = shrink_into(region, cases, share * kShrinkBudget,
                             failure.is_death ? AfterError::restart : AfterError::go_on);
  if (!repeats && runner_.has_job()) {
    region.failure = failure;
    repeats = shrink_into(region, cases, share * kShrinkBudget, AfterError::restart);
  }
  const Settings smallest = region.smallest;

  Failure latest = failure;
  const Experiment varied = experiment_for(cases, latest, share * kScanBudget, false, region.after_error);
  int tries = failure.is_death || failure.kind == Kind::out_of_bounds ? 1 : cases.is_one_call() ? 3 : 2;
  for (int number = 1; number <= 4 && tries == 3; ++number) {
    if (varied(cases.knobs.with_other_data(smallest, number)) == Answer::passes) tries = 8;
  }
  const Scan found = scan(cases.knobs, smallest, tries, varied);

  region.is_widened = share == 0;
  region.defect().is_intermittent = !repeats;
  region.defect().conditions = region.first_conditions = found.conditions;
  add(cases, region, found.example);
  join_last(regions);
  spent_exploring_ += (runner_.spent() - spent_before) * cases.study_divisor;
}

Experiment Defects::experiment_for(Cases& cases, Failure& latest, int64_t budget, bool explains,
                                   AfterError after_error) {
  budget /= cases.study_divisor;
  const int64_t end = runner_.spent() + budget;
  const int64_t dearest = latest.severity == Severity::warn ? runner_.cost_of_small_case() : INT64_MAX;
  const int64_t cost_limit = std::max(std::min(budget / 16, cases.is_one_call() ? dearest : INT64_MAX),
                                      runner_.cost_of_running(cases) * 2);
  return [=, &cases, &latest](const Settings& candidate) -> Answer {
    if (runner_.spent() >= end || !cases.invalid_reason(candidate).empty()) return Answer::unknown;
    const Settings current = cases.settings;
    cases.settings = candidate;
    const Answer answer =
        runner_.cost_of_running(cases) > cost_limit
            ? Answer::unknown
            : answer_in(runner_.run_experiment(cases, explains, latest.signature == "hang", after_error),
                        latest);
    cases.settings = current;
    has_seen_a_pass_ |= answer == Answer::passes;
    return answer;
  };
}

// A condition found by varying one parameter may hold only near the smallest case, so try cases that break it
// elsewhere.
void Defects::test_conditions(Cases& cases, Region region) {  // a copy, since regions may be joined
  const size_t count = region.defect().conditions.size();
  Random random(digest_of(count, region.smallest));
  cases.settings = region.smallest;
  const Experiment beside = experiment_for(cases, region.failure, kConditionTestBudget);
  for (size_t trial = 0; trial < kTestsPerCondition * count && spent_exploring_ <= kBudgetOfCheck; ++trial) {
    const Settings settings = case_outside(region, trial % count, cases.knobs, drawn_, random);
    if (find(cases.knobs, settings, region.failure) != nullptr || beside(settings) != Answer::fails) continue;
    cases.settings = settings;
    place(cases, region.failure);
  }
}

// An intermittent failure must be marked, or each new failing case would look like a regression.
bool Defects::repeats(Cases& cases, const Region& region) {
  if (region.always_fails() && (cases.is_one_call() || region.failure.is_death)) return true;
  Failure latest = region.failure;
  cases.settings = region.failing.front();
  const Experiment again = experiment_for(cases, latest, kRepeatBudget, false, region.after_error);
  for (size_t i = kCasesKept; i-- > 0;) {
    if (i < region.failing.size() && again(region.failing[i]) == Answer::passes) return false;
    if (i < region.passing.size() && again(region.passing[i]) == Answer::fails) return false;
  }
  return true;
}

void Defects::conclude(Cases& cases) {
  const auto is_due = [this](const Region& region) {
    return region.is_scanned && !region.are_conditions_tested && !runner_.is_costly_warning(region.failure);
  };
  for (auto due = regions.begin();
       (due = std::find_if(regions.begin(), regions.end(), is_due)) != regions.end();) {
    due->are_conditions_tested = true;
    test_conditions(cases, *due);
  }
  for (Region& region : regions) {
    if (!region.defect().is_intermittent && !region.failing.empty() &&
        !runner_.is_costly_warning(region.failure))
      region.defect().is_intermittent = !repeats(cases, region);
  }
  join_pairs(regions);
  for (Region& region : regions) {
    region.defect().is_general = region.always_fails() && cases.is_ordinary();
    // It may have been found only by the reference cases, or by an experiment.
    region.failure.count =
        std::max<uint64_t>({1, region.failure.count, region.defect().reference_cases.size()});
  }
}

}  // namespace numport
