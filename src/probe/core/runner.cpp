#include "probe/core/runner.h"

#include <algorithm>
#include <stdexcept>

#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace {

Event event_for(const Cases& cases, EventType type) {
  Event event(type);
  event.check = cases.check;
  return event;
}

std::string current_id(const Cases& cases) {
  return case_id(cases.check, cases.knobs.essentials(cases.settings));
}

// Moves `index` on with the cases, if the check can run several at once.
std::vector<Failure> run_numbered(Cases& cases, uint64_t& index) {
  record().case_index = index;
  begin_case(cases);
  std::vector<Failure> failures;
  if (cases.run_series(nullptr) == Cases::SeriesResult::needs_single_run) failures = cases.run(false);
  record().in_case = 0;
  index = record().case_index;
  return failures;
}

void report_first_failure(Cases& cases, uint64_t index, std::vector<Failure> failures) {
  for (Failure& failure : failures) name_case(cases, failure);
  Event event = event_for(cases, EventType::observation);
  event.example = cases.knobs.example(cases.settings);
  event.observation.check = cases.check;
  event.observation.key = index;
  event.observation.failures = std::move(failures);
  send(event);
}

}  // namespace

Stopwatch::Stopwatch() { record().calls = 0; }

void Stopwatch::report(const Cases& cases, CheckTotals totals) const {
  totals.calls += record().calls;
  totals.threads = cases.most_threads;
  totals.curve = cases.curve;
  totals.figures = cases.figures;
  totals.fingerprints = cases.fingerprints;
  totals.seconds = clock_.seconds();
  totals.library_seconds = std::min(totals.seconds, clock_.seconds_in(cases.library_ticks));
  Event event = event_for(cases, EventType::totals);
  event.totals = std::move(totals);
  send(event);
  record().calls = 0;
}

// The sum lets the processor work on several slots at once.
uint64_t digest_of(uint64_t digest, const Settings& settings) {
  uint64_t factor = 0x9E3779B97F4A7C15ULL;
  for (const int64_t value : settings) {
    digest += static_cast<uint64_t>(value) * factor;
    factor = factor * 6364136223846793005ULL + 2;
  }
  return scramble(digest);
}

std::string CaseDigest::text(uint64_t length) const {
  return printed("%012llx", static_cast<unsigned long long>(scramble(digest_ + length) >> 16));
}

void begin_case(Cases& cases) {
  heartbeat();
  record().timeout_factor = 1;
  record().severity = cases.crash_severity();
  record().in_case = 1;
}

void name_case(Cases& cases, Failure& failure) {
  failure.case_id = current_id(cases);
  failure.call = cases.call();
}

void report(const Cases& cases, const Failure& failure) {
  Event event = event_for(cases, EventType::failure);
  event.failure = failure;
  send(event);
}

bool reported_as_skipped(Cases& cases) {
  Event event = event_for(cases, EventType::totals);
  event.totals.skip_reason = cases.skip_reason();
  if (event.totals.skip_reason.empty()) return false;
  send(event);
  return true;
}

bool sweep(Cases& cases, uint64_t first_case, uint64_t end_case) {
  if (reported_as_skipped(cases)) return true;
  const Stopwatch stopwatch;
  CaseDigest digest;
  CheckTotals totals;
  uint64_t index = 0;
  for (; index < end_case && cases.advance(); ++index) {
    digest.add(cases);
    if (index < first_case) continue;
    totals.finished = !cases.needs_new_process();
    if (!totals.finished) break;
    const std::vector<Failure> failures = run_numbered(cases, index);
    if (failures.empty()) continue;
    report_first_failure(cases, index, failures);
    break;
  }
  totals.sequence.digest = digest.text(index);
  stopwatch.report(cases, totals);
  if (totals.finished) return true;
  Event event = event_for(cases, EventType::resume);
  event.next_case = index;
  send(event);
  return false;
}

void name_numbered(Cases& cases, uint64_t number) {
  for (uint64_t index = 0; index <= number; ++index) {
    if (!cases.advance()) return;
    heartbeat();
  }
  report_first_failure(cases, number, {Failure()});
}

void select_case(Cases& cases, const std::string& id) {
  cases.knobs.parse(parameters_of(id), cases.settings);
  const std::string reason = cases.invalid_reason(cases.settings);
  if (!reason.empty()) throw std::invalid_argument(reason);
}

void replay(Cases& cases) {
  if (reported_as_skipped(cases)) return;
  const Stopwatch stopwatch;
  Event event = event_for(cases, EventType::example);
  event.example = cases.knobs.example(cases.settings);
  send(event);
  record().case_id.set(current_id(cases));
  record().call.set(cases.call());
  begin_case(cases);
  std::vector<Failure> failures = cases.run(true);
  record().in_case = 0;
  for (Failure& failure : failures) {
    name_case(cases, failure);
    report(cases, failure);
  }
  CheckTotals totals;
  totals.skip_reason = cases.late_skip_reason;
  stopwatch.report(cases, totals);
}

}  // namespace numport
