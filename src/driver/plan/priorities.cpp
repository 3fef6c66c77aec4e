#include "driver/plan/priorities.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "driver/launch/turns.h"
#include "driver/model/forecast.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kLargestPortion = 512;
// Starting a job, a GPU or an emulator is dear, so their turns are longer.
constexpr double kLongTurnFactor = 4;

// A job's checks at `quick` take about this share of what the forecast guesses for any level.
constexpr double kQuickShareOfJob = 0.2;

// Roughly how much longer a check takes than at `quick`.
double growth_at(Level level) { return std::pow(5, static_cast<int>(level)); }

template <typename Key>
size_t number_of(std::map<Key, size_t>& numbers, const Key& key) {
  return numbers.emplace(key, numbers.size()).first->second;
}

// The routines that programs call most have the most kernels, and double precision has the most users.
int rank_of(const CheckInfo& check) {
  return (check.is_most_used ? 0 : 2) + (check.precision == "d" ? 0 : 1);
}

}  // namespace

std::string unit_of(const Result& result) {
  return result.routine.empty() ? result.suite() + "/" + result.group() : result.routine;
}

bool lacks_routine(const Target& target, const Result& result) {
  return target.subject == Subject::blas && !result.routine.empty() &&
         !contains(target.facts.routines, result.routine);
}

Priorities::Priorities(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks,
                       double turn_seconds, Report& report)
    : report_(report), entries_(report.results.size()) {
  std::map<std::string, const CheckInfo*> by_id;
  for (const CheckInfo& check : checks) by_id[check.id] = &check;
  std::vector<const Batch*> batch_of(entries_.size());
  for (const Batch& batch : batches) {
    for (const size_t index : batch.results) batch_of[index] = &batch;
  }
  std::map<std::pair<size_t, std::string>, size_t> groups;
  std::map<std::pair<size_t, std::string>, size_t> units;
  std::map<std::string, size_t> processes;
  std::vector<int> ranks(entries_.size());
  const CheckInfo unlisted;
  for (size_t index = 0; index < entries_.size(); ++index) {
    Result& result = report.results[index];
    Entry& entry = entries_[index];
    entry.is_over = batch_of[index] == nullptr;
    if (entry.is_over) continue;
    const Target& target = report.targets[result.target];
    const auto listed =
        by_id.find(by_id.count(result.check) > 0 ? result.check : without_suffix(result.check));
    const CheckInfo& check = listed == by_id.end() ? unlisted : *listed->second;
    entry.result = index;
    entry.process = number_of(processes, batch_of[index]->process);
    entry.group = number_of(groups, {result.target, result.suite() + "/" + result.group()});
    entry.unit = number_of(units, {result.target, unit_of(result)});
    const bool is_first_of_unit = entry.unit == units_.size();
    if (is_first_of_unit) units_.push_back({lacks_routine(target, result), false, false});
    // A routine that has no check at `quick` is still reached with few cases.
    entry.level = is_first_of_unit && check.level == Level::standard ? 0 : static_cast<int>(check.level);
    result.levels_planned = static_cast<int>(report.level) - entry.level + 1;
    ranks[index] = rank_of(check);
    if (entry.group == groups_.size()) {
      const Policy policy = result.policy();
      const bool is_emulated = target.platform.is_emulated();
      Group& group = groups_.emplace_back();
      group.is_job = policy.is_job;
      group.turn_seconds =
          turn_seconds * (policy.is_job || policy.uses_cuda || is_emulated ? kLongTurnFactor : 1);
      group.seconds_each = guessed_seconds(policy, target) * (policy.is_job ? kQuickShareOfJob : 1);
    }
    groups_[entry.group].takes_turns |= takes_turns(result.policy());
    groups_[entry.group].entries.push_back(index);
  }
  for (Group& group : groups_) {
    std::stable_sort(group.entries.begin(), group.entries.end(),
                     [&](size_t a, size_t b) { return ranks[a] < ranks[b]; });
  }
}

std::vector<size_t> Priorities::least_served_first() const {
  std::vector<size_t> order(groups_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return groups_[a].seconds < groups_[b].seconds; });
  return order;
}

void Priorities::fill(Portion& portion, const Group& group, const Filter& fits, double& seconds_left) {
  const double seconds_each = group.seconds_each * growth_at(portion.level);
  std::vector<size_t>& taken = portion.batch.results;
  for (const size_t index : group.entries) {
    Entry& entry = entries_[index];
    if (taken.size() == kLargestPortion || (!taken.empty() && seconds_left < seconds_each)) return;
    if (!fits(entry)) continue;
    entry.is_taken = units_[entry.unit].is_taken = true;
    taken.push_back(index);
    seconds_left -= seconds_each;
  }
}

const Priorities::Entry* Priorities::lowest_of(const Group& group, const Filter& is_free) const {
  const Entry* first = nullptr;
  for (const size_t index : group.entries) {
    const Entry& entry = entries_[index];
    if (is_free(entry) && (first == nullptr || std::pair(entry.level, entry.has_failed) <
                                                   std::pair(first->level, first->has_failed)))
      first = &entry;
  }
  return first;
}

// The group's wanted checks that are at the lowest level and can share a probe.
std::optional<Portion> Priorities::portion_of(Group& group, const Filter& is_wanted) {
  const auto is_free = [&](const Entry& entry) {
    return !entry.is_over && !entry.is_taken && is_wanted(entry);
  };
  if (group.takes_turns && is_turn_taken_) return std::nullopt;
  const Entry* first = lowest_of(group, is_free);
  if (first == nullptr) return std::nullopt;
  Portion portion = {
      {report_.results[first->result].target, {}, ""}, static_cast<Level>(first->level), first->has_failed};
  const auto fits = [&](const Entry& entry) {
    return is_free(entry) && entry.level == first->level && entry.process == first->process &&
           entry.has_failed == first->has_failed &&
           report_.results[entry.result].target == portion.batch.target;
  };
  double seconds_left = group.turn_seconds;
  fill(portion, group, fits, seconds_left);
  // Most groups take less time than a job takes to start, so others join.
  if (group.is_job) {
    for (const size_t other : least_served_first()) {
      const Entry* lowest = lowest_of(groups_[other], is_free);
      if (lowest != nullptr && lowest->level == first->level &&
          groups_[other].takes_turns == group.takes_turns)
        fill(portion, groups_[other], fits, seconds_left);
    }
  }
  // It is charged in advance, or every worker would turn to the same group.
  group.seconds += group.turn_seconds;
  is_turn_taken_ |= group.takes_turns;
  return portion;
}

// Jobs come last, since a hang in one takes seconds.
std::optional<Portion> Priorities::first_touches() {
  const auto would_reach = [&](const Entry& entry) {
    return !entry.has_run && !units_[entry.unit].is_reached && !units_[entry.unit].is_taken;
  };
  for (const bool is_job : {false, true}) {
    for (Group& group : groups_) {
      if (are_all_reached_ || group.is_job != is_job) continue;
      if (std::optional<Portion> portion = portion_of(group, would_reach)) return portion;
    }
  }
  are_all_reached_ = true;
  return std::nullopt;
}

// One check of each cause, since only a study gives the smallest case and tells a race from a regression.
std::optional<Portion> Priorities::new_failure() {
  for (const Entry& entry : entries_) {
    if (entry.new_cause.empty() || studied_causes_.count(entry.new_cause) > 0) continue;
    std::optional<Portion> portion =
        portion_of(groups_[entry.group], [&](const Entry& other) { return &other == &entry; });
    if (!portion) continue;
    studied_causes_.insert(entry.new_cause);
    return portion;
  }
  return std::nullopt;
}

std::optional<Portion> Priorities::fair_share(const Filter& is_wanted) {
  for (const size_t group : least_served_first()) {
    if (std::optional<Portion> portion = portion_of(groups_[group], is_wanted)) return portion;
  }
  return std::nullopt;
}

std::optional<Portion> Priorities::take(bool is_late) {
  std::optional<Portion> portion = first_touches();
  // A routine that has hung in a job would probably spend seconds on the same defect in each of its other
  // checks.
  const auto is_promising = [&](const Entry& entry) {
    return !entry.has_failed && !units_[entry.unit].has_hung;
  };
  if (!portion && !is_late) portion = fair_share(is_promising);
  if (!portion) portion = new_failure();
  return portion ? portion : fair_share([](const Entry&) { return true; });
}

// Time outside the checks goes to those that failed, since crashes and hangs take most of it.
void Priorities::charge(const Portion& portion, const std::vector<bool>& has_run, double seconds) {
  struct Use {
    double checks = 0;
    double failures = 0;
    double seconds = 0;
  };
  std::map<size_t, Use> by_group;
  Use all;
  for (size_t place = 0; place < has_run.size(); ++place) {
    // The first check is charged even if it got nowhere.
    if (!has_run[place] && place > 0) continue;
    const size_t index = portion.batch.results[place];
    for (Use* use : {&all, &by_group[entries_[index].group]}) {
      ++use->checks;
      use->failures += report_.results[index].findings.empty() ? 0 : 1;
      use->seconds += has_run[place] ? report_.results[index].seconds : 0;
    }
  }
  const double outside = std::max(0.0, seconds - all.seconds);
  for (const auto& [number, use] : by_group) {
    const double own =
        use.seconds + outside * (all.failures > 0 ? use.failures / all.failures : use.checks / all.checks);
    groups_[number].seconds += own;
    groups_[number].seconds_each = own / use.checks / growth_at(portion.level);
  }
}

void Priorities::finish(const Portion& portion, const std::vector<bool>& has_run, double seconds) {
  Group& group = groups_[entries_[portion.batch.results[0]].group];
  group.seconds -= group.turn_seconds;
  charge(portion, has_run, seconds);
  if (group.takes_turns) is_turn_taken_ = are_all_reached_ = false;
  for (size_t place = 0; place < has_run.size(); ++place) {
    Entry& entry = entries_[portion.batch.results[place]];
    const Result& result = report_.results[entry.result];
    Unit& unit = units_[entry.unit];
    entry.is_taken = unit.is_taken = false;
    entry.has_run |= has_run[place];
    entry.has_failed = !result.findings.empty();
    unit.is_reached |= entry.has_failed || result.calls > 0 || (has_run[place] && !result.skipped);
    // A forced algorithm's hang says nothing of the routine's other checks.
    unit.has_hung |= group.is_job && !result.routine.empty() && suffix_of(result.check).empty() &&
                     std::any_of(result.findings.begin(), result.findings.end(),
                                 [](const Finding& finding) { return finding.kind == Kind::hang; });
    are_all_reached_ &= unit.is_reached;
    const int levels_left = result.levels_planned - result.levels_run;
    const int level = static_cast<int>(report_.level) - levels_left + 1;
    const bool has_advanced = std::exchange(entry.level, level) != level;
    entry.is_over = levels_left == 0 || result.broken;
    if (!has_run[place]) continue;
    entry.new_cause.clear();
    for (const Finding& finding : result.findings) {
      if (!has_advanced && report_.counts_against(finding)) entry.new_cause = finding.cause;
    }
  }
}

}  // namespace numport
