#include "driver/plan/priorities.h"

#include <algorithm>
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
    if (is_first_of_unit) units_.push_back({lacks_routine(target, result), false});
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
      group.seconds_each = guessed_seconds(policy, target);
    }
    groups_[entry.group].takes_turns |= takes_turns(result.policy());
    groups_[entry.group].entries.push_back(index);
  }
  for (Group& group : groups_) {
    std::stable_sort(group.entries.begin(), group.entries.end(),
                     [&](size_t a, size_t b) { return ranks[a] < ranks[b]; });
  }
}

// The group's wanted checks that are at the lowest level and can share a probe.
std::optional<Portion> Priorities::portion_of(Group& group, const Filter& is_wanted, size_t most) {
  const auto is_free = [&](const Entry& entry) {
    return !entry.is_over && !entry.is_taken && is_wanted(entry);
  };
  if (group.takes_turns && is_turn_taken_) return std::nullopt;
  const Entry* first = nullptr;
  for (const size_t index : group.entries) {
    const Entry& entry = entries_[index];
    if (is_free(entry) && (first == nullptr || std::pair(entry.level, entry.has_failed) <
                                                   std::pair(first->level, first->has_failed)))
      first = &entry;
  }
  if (first == nullptr) return std::nullopt;
  Portion portion = {
      {report_.results[first->result].target, {}, ""}, static_cast<Level>(first->level), first->has_failed};
  const double fitting = group.turn_seconds / std::max(group.seconds_each, 1e-6);
  most = std::clamp<size_t>(static_cast<size_t>(fitting), 1, most);
  for (const size_t index : group.entries) {
    Entry& entry = entries_[index];
    if (portion.batch.results.size() == most || !is_free(entry) || entry.level != first->level ||
        entry.process != first->process || entry.has_failed != first->has_failed)
      continue;
    entry.is_taken = units_[entry.unit].is_taken = true;
    portion.batch.results.push_back(index);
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
      if (std::optional<Portion> portion = portion_of(group, would_reach, kLargestPortion)) return portion;
    }
  }
  are_all_reached_ = true;
  return std::nullopt;
}

// One check of each cause, since only a study gives the smallest case and tells a race from a regression.
std::optional<Portion> Priorities::new_failure() {
  for (const Entry& entry : entries_) {
    if (entry.new_cause.empty() || studied_causes_.count(entry.new_cause) > 0) continue;
    std::optional<Portion> portion = portion_of(
        groups_[entry.group], [&](const Entry& other) { return &other == &entry; }, 1);
    if (!portion) continue;
    studied_causes_.insert(entry.new_cause);
    return portion;
  }
  return std::nullopt;
}

std::optional<Portion> Priorities::fair_share(const Filter& is_wanted) {
  std::vector<size_t> order(groups_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return groups_[a].seconds < groups_[b].seconds; });
  for (const size_t group : order) {
    if (std::optional<Portion> portion = portion_of(groups_[group], is_wanted, kLargestPortion))
      return portion;
  }
  return std::nullopt;
}

std::optional<Portion> Priorities::take(bool is_late) {
  std::optional<Portion> portion = first_touches();
  if (!portion && !is_late) portion = fair_share([](const Entry& entry) { return !entry.has_failed; });
  if (!portion) portion = new_failure();
  return portion ? portion : fair_share([](const Entry&) { return true; });
}

void Priorities::finish(const Portion& portion, const std::vector<bool>& has_run, double seconds) {
  Group& group = groups_[entries_[portion.batch.results[0]].group];
  group.seconds += seconds - group.turn_seconds;
  if (group.takes_turns) is_turn_taken_ = are_all_reached_ = false;
  const auto count = std::count(has_run.begin(), has_run.end(), true);
  group.seconds_each = seconds / static_cast<double>(std::max<std::ptrdiff_t>(1, count));
  for (size_t place = 0; place < has_run.size(); ++place) {
    Entry& entry = entries_[portion.batch.results[place]];
    const Result& result = report_.results[entry.result];
    Unit& unit = units_[entry.unit];
    entry.is_taken = unit.is_taken = false;
    entry.has_run |= has_run[place];
    entry.has_failed = !result.findings.empty();
    unit.is_reached |= entry.has_failed || result.calls > 0 || (has_run[place] && !result.skipped);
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
