#include "probe/study/study.h"

#include <algorithm>

#include "probe/core/channel.h"
#include "probe/core/runner.h"
#include "probe/study/defects.h"
#include "probe/study/scan.h"

namespace numport {
namespace {

// What one defect's failures may cost a sequence, by level, before the rest of its cases are left out.
constexpr int64_t kFailureBudgets[] = {30000, 100000, 3000000};
constexpr uint64_t kFewestFailures = 3;
constexpr uint64_t kEnoughFailures[] = {40, 150, 500};
// Crashes that are scattered among passing cases get a larger budget, since skipping them makes the check
// incomplete.
constexpr int64_t kScatteredBudgets[] = {5000000, 15000000, 75000000};
constexpr uint64_t kFewestScattered = 100;
constexpr uint64_t kFewestScatteredJobCrashes = 300;  // more than most checks of a job have cases
// By level. The cases that are then left out could only have warned.
constexpr uint64_t kEnoughCostlyWarnings[] = {3, 6, 300};
constexpr size_t kMostListed = 2000;

constexpr uint64_t kReferenceSeed = 1;

class Study {
 public:
  Study(Request& request, const OpenCheck& open, CaseRunner& runner, EarlierDefects& earlier)
      : request_(request), open_(open), runner_(runner), earlier_(earlier), defects_(runner, earlier) {}

  void run(const std::string& check) {
    const Stopwatch stopwatch;
    const std::unique_ptr<Cases> cases = open_(check);
    if (reported_as_skipped(*cases)) return;
    const uint64_t first_failure = runner_.begin_check(*cases);
    const uint64_t reference_length = cases->is_one_call() ? run_reference(check) : 0;
    totals_.sequence = run_sequence(*cases, 0, first_failure);
    if (request_.seed == kReferenceSeed && reference_length > 0) take_as_reference(reference_length);
    defects_.conclude(*cases);
    earlier_.add(*cases, defects_.regions);
    for (const Region& region : defects_.regions) report(*cases, region.failure);
    totals_.calls = runner_.calls();
    totals_.always_dies = only_dies_ && !defects_.has_seen_a_pass();
    stopwatch.report(*cases, totals_);
  }

 private:
  // Runs of any seed and level have these cases in common, and find the same smallest ones from them.
  // Returns their number.
  uint64_t run_reference(const std::string& check) {
    const Level level = request_.level;
    const uint64_t seed = request_.seed;
    request_.level = Level::quick;
    request_.seed = kReferenceSeed;
    const std::unique_ptr<Cases> cases = open_(check);
    // With the reference seed they are the first cases of every level, so they are only counted here.
    totals_.reference = run_sequence(*cases, kReferenceKey, seed == kReferenceSeed ? kNone : 0);
    request_.level = level;
    request_.seed = seed;
    return length_;
  }

  void take_as_reference(uint64_t length) {
    if (totals_.sequence.recorded_until < length)
      totals_.reference.recorded_until = totals_.sequence.recorded_until;
    for (Region& region : defects_.regions) {
      const CaseNumbers& own = region.defect().cases;
      region.defect().reference_cases.assign(own.begin(), std::lower_bound(own.begin(), own.end(), length));
    }
  }

  // The cases before `first` have passed already.
  Sequence run_sequence(Cases& cases, uint64_t keys, uint64_t first) {
    for (Region& region : defects_.regions) {
      region.failures = region.cost = 0;
      region.skips_rest = false;
    }
    sequence_ = Sequence();
    runner_.renew_filter();
    const Cases::Filter skips = [&](const Settings& settings) {
      return skipped_region_of(cases, settings) != nullptr || expects_hang(cases, settings);
    };
    CaseDigest digest;
    Observation ahead;  // of the case at which a series has stopped
    int64_t cost = 0;
    for (length_ = 0; cases.advance(); ++length_) {
      digest.add(cases);
      if (length_ % 1024 == 0) heartbeat();
      if (first == kNone) continue;
      if (length_ >= first && ahead.failures.empty()) {
        if (is_left_out(cases)) continue;
        const int64_t before = runner_.spent();
        ahead = runner_.run_drawn(cases, keys + length_, expects_hang(cases, cases.settings),
                                  is_sure_to_fail(cases) ? AfterError::go_on : AfterError::restart, skips);
        cost = runner_.spent() - before;
        first = ahead.key - keys + (ahead.failures.empty() ? 1 : 0);
      }
      if (length_ < first) {
        defects_.note_pass(cases);
        continue;
      }
      for (const Failure& failure : ahead.failures) note_failure(cases, failure, keys != 0, cost);
      ahead.failures.clear();
    }
    sequence_.digest = digest.text(length_);
    return sequence_;
  }

  void note_failure(Cases& cases, const Failure& failure, bool is_reference, int64_t cost) {
    only_dies_ &= failure.is_death;
    const int64_t spent = runner_.spent();
    const bool had_filter = has_filter();
    Region& region = defects_.place(cases, failure);
    if (runner_.spent() != spent && (had_filter || has_filter())) runner_.renew_filter();
    CaseNumbers& numbers = is_reference ? region.defect().reference_cases : region.defect().cases;
    if (numbers.size() == kMostListed) end_record();
    if (length_ < sequence_.recorded_until) numbers.push_back(length_);
    region.failure.count += is_reference ? 0 : 1;
    region.cost += cost * cases.study_divisor;
    ++region.failures;

    const auto level = static_cast<int>(request_.level);
    // An earlier check has already shown that every such case crashes.
    const bool is_sure = region.failures >= kEnoughFailures[level] ||
                         (region.is_inherited && failure.is_death) ||
                         (region.failures >= kFewestFailures && region.cost >= kFailureBudgets[level]);
    const uint64_t fewest_scattered =
        request_.job.ranks > 0 && failure.kind != Kind::hang ? kFewestScatteredJobCrashes : kFewestScattered;
    const bool has_enough_failures = region.always_fails()
                                         ? is_sure
                                         : failure.is_death && region.failures >= fewest_scattered &&
                                               region.cost >= kScatteredBudgets[level];
    costly_warnings_ += runner_.is_costly_warning(failure) ? 1 : 0;
    if (!has_enough_failures || region.skips_rest) return;
    region.skips_rest = true;
    region.skips_as_sure = region.always_fails();
    runner_.renew_filter();
  }

  bool has_filter() const {
    return std::any_of(defects_.regions.begin(), defects_.regions.end(), [](const Region& region) {
      return region.skips_rest || region.failure.signature == "hang";
    });
  }

  // A single case that survives its failure costs no more than one that passes, so it still runs.
  const Region* skipped_region_of(const Cases& cases, const Settings& settings) const {
    for (const Region& region : defects_.regions) {
      if (region.skips_rest && (region.failure.is_death || cases.is_in_series()) &&
          meets(cases.knobs, settings, region.defect().conditions))
        return &region;
    }
    return nullptr;
  }

  // In a job, no failure of a case is more severe than its crash would be.
  bool could_only_warn_again(Cases& cases) const {
    return !request_.is_strict &&
           costly_warnings_ >= kEnoughCostlyWarnings[static_cast<int>(request_.level)] &&
           cases.crash_severity() == Severity::warn;
  }

  // Widening or a pass has shown that these do not always fail, so they get the budget of scattered crashes.
  void resume_doubtful_regions() {
    for (Region& region : defects_.regions) {
      if (!region.skips_rest || !region.skips_as_sure || !region.failure.is_death || region.always_fails())
        continue;
      region.skips_rest = false;
      runner_.renew_filter();
    }
  }

  bool is_left_out(Cases& cases) {
    resume_doubtful_regions();
    if (could_only_warn_again(cases)) {
      ++totals_.left_out_warnings;
    } else {
      const Region* region = skipped_region_of(cases, cases.settings);
      if (region == nullptr) return false;
      // A crash that only warns must not hide one of an algorithm that is the default.
      if (runner_.has_job() && cases.crash_severity() > region->failure.severity) return false;
      totals_.is_cut_short |= region->failure.is_death && !region->always_fails();
      ++totals_.left_out;
    }
    end_record();
    return true;
  }

  // Such a case is not worth a new job, or a library that refuses every call would take hours to reject.
  bool is_sure_to_fail(const Cases& cases) const {
    return std::any_of(defects_.regions.begin(), defects_.regions.end(), [&](const Region& region) {
      return region.skips_rest && runner_.leaves_job_undefined(region.failure) &&
             meets(cases.knobs, cases.settings, region.defect().conditions);
    });
  }

  // Ranks and threads all spin through each hang, so for them the shorter wait also applies to scattered
  // ones.
  bool expects_hang(const Cases& cases, const Settings& settings) const {
    return std::any_of(defects_.regions.begin(), defects_.regions.end(), [&](const Region& region) {
      return region.failure.signature == "hang" && (region.always_fails() || !cases.is_one_call()) &&
             meets(cases.knobs, settings, region.defect().conditions);
    });
  }

  void end_record() { sequence_.recorded_until = std::min(sequence_.recorded_until, length_); }

  static constexpr uint64_t kNone = UINT64_MAX;

  Request& request_;
  const OpenCheck& open_;
  CaseRunner& runner_;
  EarlierDefects& earlier_;
  Defects defects_;
  CheckTotals totals_;
  bool only_dies_ = true;
  uint64_t costly_warnings_ = 0;
  // Of the sequence that is running:
  Sequence sequence_;
  uint64_t length_ = 0;
};

}  // namespace

bool study(const std::string& check, Request& request, const OpenCheck& open, CaseRunner& runner,
           EarlierDefects& earlier) {
  try {
    Study(request, open, runner, earlier).run(check);
    return true;
  } catch (const NeedsNewProcess&) {
    return false;
  }
}

}  // namespace numport
