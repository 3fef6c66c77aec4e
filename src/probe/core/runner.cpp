#include "probe/core/runner.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "probe/core/channel.h"
#include "probe/core/pattern.h"
#include "probe/core/tick_clock.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostShrinkAttempts = 1500;
constexpr std::chrono::seconds kLongestShrink(4);
constexpr size_t kMostSignatures = 8;  // in one check

Event event_for(const Cases& cases, EventType type) {
  Event event(type);
  event.check = cases.check;
  return event;
}

// Times a check, and reports its totals.
class Stopwatch {
 public:
  Stopwatch() { record().calls = 0; }

  void report(const Cases& cases, uint64_t avoided, bool finished) const {
    Event event = event_for(cases, EventType::totals);
    event.totals.finished = finished;
    event.totals.calls = record().calls;
    event.totals.avoided = avoided;
    event.totals.threads = cases.most_threads;
    event.totals.curve = cases.curve;
    event.totals.figures = cases.figures;
    event.totals.seconds = clock_.seconds();
    event.totals.library_seconds = std::min(event.totals.seconds, clock_.seconds_in(cases.library_ticks));
    send(event);
    record().calls = 0;
  }

 private:
  TickClock clock_;
};

bool reported_as_skipped(Cases& cases) {
  Event event = event_for(cases, EventType::totals);
  event.totals.skip_reason = cases.obstacle();
  if (event.totals.skip_reason.empty()) return false;
  send(event);
  return true;
}

void report(const Cases& cases, const Failure& failure) {
  Event event = event_for(cases, EventType::failure);
  event.failure = failure;
  send(event);
}

void ask_for_new_process(const Cases& cases, uint64_t next_case) {
  Event event = event_for(cases, EventType::resume);
  event.next_case = next_case;
  send(event);
}

std::string current_id(const Cases& cases) {
  return case_id(cases.check, cases.knobs.essentials(cases.settings));
}

void name_case(Cases& cases, Failure& failure) {
  failure.case_id = current_id(cases);
  failure.call = cases.call();
}

void begin_case(Cases& cases) {
  beat();
  record().patience = 1;
  record().variant.set(cases.variant());
  record().severity = cases.crash_severity();
  record().in_case = 1;
}

// Moves `index` on with the cases, if the check can run several at once.
std::vector<Failure> run_numbered(Cases& cases, uint64_t& index, Cases::Fate& fate) {
  record().case_index = index;
  begin_case(cases);
  std::vector<Failure> failures;
  fate = cases.run_ahead();
  if (fate == Cases::Fate::left_to_run) failures = cases.run(false);
  record().in_case = 0;
  index = record().case_index;
  return failures;
}

// Describing a case costs more than running a small one, so sweeps do without.
std::vector<Failure> run_described(Cases& cases, bool explain) {
  describe(cases);
  begin_case(cases);
  std::vector<Failure> failures = cases.run(explain);
  record().in_case = 0;
  return failures;
}

std::vector<Settings> simpler_cases(Cases& cases) {
  std::vector<Settings> candidates = cases.knobs.simpler(cases.settings);
  const auto invalid = [&](const Settings& candidate) { return !cases.objection(candidate).empty(); };
  candidates.erase(std::remove_if(candidates.begin(), candidates.end(), invalid), candidates.end());
  return candidates;
}

// Replaces `wanted` if the current case has a failure like it.
bool fails_alike(Cases& cases, bool explain, Failure& wanted) {
  if (cases.needs_new_process()) return false;
  for (const Failure& failure : run_described(cases, explain)) {
    if (!failure.is_like(wanted)) continue;
    wanted = failure;
    name_case(cases, wanted);
    return true;
  }
  return false;
}

void shrink(Cases& cases, Failure& failure) {
  const Clock::time_point deadline = Clock::now() + kLongestShrink;
  int attempts = 0;
  for (bool progress = true; progress;) {
    const Settings smallest = cases.settings;
    progress = false;
    for (const Settings& candidate : simpler_cases(cases)) {
      if (++attempts > kMostShrinkAttempts || Clock::now() > deadline) break;
      cases.settings = candidate;
      progress = fails_alike(cases, false, failure);
      if (progress) break;
    }
    if (!progress) cases.settings = smallest;
  }
  fails_alike(cases, true, failure);
  record().case_id.set("");
}

struct Tally {
  Failure smallest;
  Pattern pattern;
};

void count_failure(Cases& cases, Failure failure, std::vector<Tally>& tallies) {
  const Settings current = cases.settings;
  const Parameters parameters = cases.knobs.describe(current);
  for (Tally& tally : tallies) {
    if (!tally.smallest.is_like(failure)) continue;
    ++tally.smallest.count;
    tally.pattern.add(parameters);
    return;
  }
  if (tallies.size() >= kMostSignatures && failure.severity == Severity::warn) return;
  name_case(cases, failure);
  report(cases, failure);  // now, in case a simpler case ends the process
  shrink(cases, failure);
  report(cases, failure);
  cases.settings = current;
  tallies.push_back(Tally{failure, Pattern(parameters)});
}

// Returns whether the case failed.
bool run_and_report(Cases& cases) {
  std::vector<Failure> failures = run_described(cases, true);
  for (Failure& failure : failures) {
    name_case(cases, failure);
    report(cases, failure);
  }
  return !failures.empty();
}

}  // namespace

bool sweep(Cases& cases, uint64_t first_case, const std::vector<std::string>& avoid) {
  if (reported_as_skipped(cases)) return true;
  const Stopwatch stopwatch;
  std::vector<Tally> tallies;
  std::vector<Parameters> passing;  // a sample, taken once something has failed
  uint64_t avoided = 0;
  uint64_t index = 0;
  bool finished = true;
  for (; cases.advance(); ++index) {
    if (index < first_case) continue;
    if (!avoid.empty() && contains(avoid, cases.variant())) {
      ++avoided;
      continue;
    }
    finished = !cases.needs_new_process();
    if (!finished) break;
    Cases::Fate fate = Cases::Fate::left_to_run;
    const std::vector<Failure> failures = run_numbered(cases, index, fate);
    if (fate == Cases::Fate::skipped) continue;
    for (const Failure& failure : failures) count_failure(cases, failure, tallies);
    if (failures.empty() && !tallies.empty() && passing.size() < Pattern::kSampleSize) {
      passing.push_back(cases.knobs.describe(cases.settings));
    }
  }
  for (Tally& tally : tallies) {
    tally.smallest.pattern = tally.pattern.describe(passing);
    report(cases, tally.smallest);
  }
  stopwatch.report(cases, avoided, finished);
  if (!finished) ask_for_new_process(cases, index);
  return finished;
}

void select_case(Cases& cases, const std::string& id) {
  cases.knobs.parse(parameters_of(id), cases.settings);
  const std::string objection = cases.objection(cases.settings);
  if (!objection.empty()) throw std::invalid_argument(objection);
}

void describe(Cases& cases) {
  record().case_id.set(current_id(cases));
  record().call.set(cases.call());
}

void replay(Cases& cases) {
  if (reported_as_skipped(cases)) return;
  const Stopwatch stopwatch;
  run_and_report(cases);
  stopwatch.report(cases, 0, true);
}

void try_simpler(Cases& cases, uint64_t first_case) {
  const std::vector<Settings> candidates = simpler_cases(cases);
  for (uint64_t index = first_case; index < candidates.size(); ++index) {
    cases.settings = candidates[index];
    if (cases.needs_new_process()) return ask_for_new_process(cases, index);
    record().case_index = index;
    if (run_and_report(cases)) return ask_for_new_process(cases, index + 1);
  }
}

}  // namespace numport
