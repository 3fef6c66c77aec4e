#include "driver/cluster/stages.h"

#include <algorithm>

#include "driver/plan/selection.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = std::vector<std::string>;

enum class StageKind { checks, speed, links };

// The suites or filters in `words` that belong to this kind of stage.
Words those(const Words& words, StageKind part) {
  Words own;
  std::copy_if(words.begin(), words.end(), std::back_inserter(own), [&](const std::string& word) {
    const Schedule schedule = policy_of(word).schedule;
    return part == (schedule == Schedule::timed     ? StageKind::speed
                    : schedule == Schedule::cluster ? StageKind::links
                                                    : StageKind::checks);
  });
  return own;
}

}  // namespace

std::vector<Stage> stages_of(const RunOptions& options) {
  const Selection& selection = options.selection;
  const bool is_whole = selects_nothing(selection) && options.soak_seconds == 0;
  std::vector<Stage> stages;

  RunOptions checks = options;
  checks.soak_seconds = 0;
  checks.floors.clear();
  checks.selection.suites = those(selection.suites, StageKind::checks);
  checks.selection.filters = those(selection.filters, StageKind::checks);
  checks.required_suites = those(options.required_suites, StageKind::checks);
  const bool is_left_out = checks.selection.suites.empty() != selection.suites.empty() ||
                           checks.selection.filters.empty() != selection.filters.empty();
  if (is_whole || (!selects_nothing(selection) && !is_left_out)) stages.push_back({"checks", checks});

  RunOptions speed = options;
  speed.soak_seconds = 0;
  speed.selection.suites = those(suite_names(), StageKind::speed);
  speed.selection.filters = those(selection.filters, StageKind::speed);
  speed.required_suites = those(options.required_suites, StageKind::speed);
  for (const auto& floor : options.floors) {
    if (quantity_of(floor.first).is_of_links) speed.floors.erase(floor.first);
  }
  RunOptions asked = options;
  asked.floors = speed.floors;
  if (is_whole || names_perf(asked)) stages.push_back({"speed", speed, true});

  RunOptions soak = checks;
  soak.soak_seconds = options.soak_seconds;
  soak.selection = Selection();
  soak.selection.level = selection.level;
  soak.required_suites.clear();
  if (options.soak_seconds > 0) stages.push_back({"soak", soak});

  // If there is no "checks" stage, the first stage enforces --require.
  if (!stages.empty() && stages[0].name != "checks")
    stages[0].options.required_suites = options.required_suites;
  if (stages.empty() && !options.required_suites.empty())
    throw Error("--require names a suite that --filter leaves out");
  return stages;
}

bool has_mpi_suite(const Selection& selection) {
  return std::any_of(selection.suites.begin(), selection.suites.end(),
                     [](const std::string& suite) { return policy_of(suite).subject == Subject::mpi; });
}

bool checks_links(const RunOptions& options) {
  const Selection& selection = options.selection;
  if (options.solve_percent > 0 ||
      std::any_of(options.floors.begin(), options.floors.end(),
                  [](const auto& floor) { return quantity_of(floor.first).is_of_links; }))
    return true;
  if (selects_nothing(selection)) return options.soak_seconds == 0;
  if (!selection.filters.empty()) return !those(selection.filters, StageKind::links).empty();
  return selection.routines.empty() && (has_mpi_suite(selection) || has_timed(selection.suites));
}

// A round-robin tournament: one node stays put while the others rotate. With an odd number, one sits out.
std::vector<Pairs> rounds_of_pairs(size_t nodes, size_t most_rounds) {
  const size_t circle = nodes % 2 == 0 ? nodes - 1 : nodes;
  std::vector<Pairs> rounds(nodes < 2 ? 0 : std::min(circle, most_rounds));
  for (size_t round = 0; round < rounds.size(); ++round) {
    // Spread the rounds over the whole rotation, so that a node's partners are far apart.
    const size_t turn = round * circle / rounds.size();
    if (circle < nodes) rounds[round].emplace_back(turn, circle);
    for (size_t reach = 1; reach <= circle / 2; ++reach)
      rounds[round].push_back(std::minmax({(turn + reach) % circle, (turn + circle - reach) % circle}));
  }
  return rounds;
}

// Each node of the first half meets one of the second, so every pair's path crosses the switch.
std::vector<Pairs> rounds_across(const std::vector<Switch>& switches, const std::vector<std::string>& nodes) {
  std::map<std::string, size_t> numbers;
  for (const std::string& node : nodes) numbers.emplace(node, numbers.size());
  std::map<std::string, size_t> leaves;
  for (const Switch& each : switches) {
    for (const std::string& node : each.level == 0 ? each.nodes : Words())
      leaves.emplace(node, &each - switches.data());
  }
  std::map<int, Pairs> by_level;
  std::set<std::pair<int, size_t>> taken;
  for (const Switch& each : switches) {
    std::vector<std::pair<size_t, size_t>> own;  // a leaf, and a node on it
    for (const std::string& node : each.nodes) {
      if (numbers.count(node) > 0 && taken.emplace(each.level, numbers[node]).second)
        own.emplace_back(leaves[node], numbers[node]);
    }
    std::sort(own.begin(), own.end());
    const size_t reach = (own.size() + 1) / 2;
    for (size_t first = 0; first + reach < own.size(); ++first)
      by_level[each.level].push_back(std::minmax(own[first].second, own[first + reach].second));
  }
  std::vector<Pairs> rounds;
  rounds.reserve(by_level.size());
  for (const auto& entry : by_level) rounds.push_back(entry.second);
  return rounds;
}

}  // namespace numport
