#include "driver/diagnose/blame.h"

#include <algorithm>
#include <map>

#include "driver/diagnose/symbols.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool waits_for_others(const RankState& rank, const Target& target) {
  for (const CodeAddress& address : rank.stack) {
    const std::string text = lower_case(name_frame(address, target.platform.sysroot).text);
    for (const char* sign : {"wait", "yield", "progress", "poll", "libfabric", "libucp"}) {
      if (contains(text, sign)) return true;
    }
  }
  return false;
}

// Whether another rank is at the same code. That identifies a wait loop in a stripped library, which has no
// names.
bool is_with_others(const RankState& rank, const std::vector<RankState>& ranks) {
  const auto inner_end =
      rank.stack.begin() + std::min<std::ptrdiff_t>(5, rank.stack.end() - rank.stack.begin());
  const auto same = [](const CodeAddress& a, const CodeAddress& b) {
    return a.module == b.module && a.offset == b.offset;
  };
  return std::any_of(ranks.begin(), ranks.end(), [&](const RankState& other) {
    return &other != &rank && std::find_first_of(rank.stack.begin(), inner_end, other.stack.begin(),
                                                 other.stack.end(), same) != inner_end;
  });
}

// A finding names one routine. Most ranks have usually gone on to a later call, and wait there for the few.
std::vector<int> in_rarest_call(std::vector<int> chosen, const std::vector<RankState>& ranks) {
  std::map<std::string, int> callers;
  for (const RankState& rank : ranks) ++callers[rank.operation];
  const auto rarity = [&](int rank) {
    return std::pair(callers[ranks[rank].operation], ranks[rank].operation == "MPI_Barrier");
  };
  const auto rarest =
      std::min_element(chosen.begin(), chosen.end(), [&](int a, int b) { return rarity(a) < rarity(b); });
  if (rarest == chosen.end()) return chosen;
  const std::string& operation = ranks[*rarest].operation;
  const auto is_elsewhere = [&](int rank) { return ranks[rank].operation != operation; };
  chosen.erase(std::remove_if(chosen.begin(), chosen.end(), is_elsewhere), chosen.end());
  return chosen;
}

}  // namespace

std::string ranks_text(const std::vector<int>& ranks) {
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    runs.push_back(std::to_string(ranks[first]) + (last > first ? "-" + std::to_string(ranks[last]) : ""));
  }
  return (ranks.size() == 1 ? "rank " : "ranks ") + join(runs, ", ");
}

std::vector<int> ranks_to_blame(const Outcome& outcome, const Target& target) {
  const auto those = [&](const std::function<bool(const RankState&)>& test) {
    std::vector<int> ranks;
    for (size_t rank = 0; rank < outcome.ranks.size(); ++rank) {
      if (test(outcome.ranks[rank])) ranks.push_back(static_cast<int>(rank));
    }
    return ranks;
  };
  const std::vector<int> dead = those([](const RankState& rank) { return rank.died_first; });
  const std::vector<int> refused = those([](const RankState& rank) { return !rank.refusal.empty(); });
  if (!dead.empty() || !refused.empty()) return dead.empty() ? refused : dead;
  const std::vector<int> inside = those([](const RankState& rank) { return !rank.operation.empty(); });
  for (const bool alone : {true, false}) {
    const std::vector<int> odd = those([&](const RankState& rank) {
      return !rank.operation.empty() && !waits_for_others(rank, target) &&
             !(alone && is_with_others(rank, outcome.ranks));
    });
    if (!odd.empty() && 2 * odd.size() <= inside.size()) return in_rarest_call(odd, outcome.ranks);
  }
  return in_rarest_call(inside, outcome.ranks);
}

std::vector<std::string> locations(const Outcome& outcome, const Target& target) {
  std::map<std::string, std::vector<int>> places;
  for (size_t rank = 0; rank < outcome.ranks.size(); ++rank) {
    const RankState& state = outcome.ranks[rank];
    const Frame frame = culprit_in(state.stack, target.platform.sysroot);
    if (!state.operation.empty())
      places[frame.text.empty() ? state.operation : frame.place()].push_back(static_cast<int>(rank));
  }
  std::vector<std::string> lines;
  lines.reserve(places.size());
  for (const auto& [place, ranks] : places) lines.push_back(ranks_text(ranks) + " in " + place);
  return lines;
}

void put_on_ranks(Finding& finding, const std::vector<int>& ranks, const std::string& host,
                  const std::string& operation) {
  if (ranks.empty()) return;
  finding.ranks = ranks;
  finding.host = host;
  finding.summary = ranks_text(ranks) + " on " + host + (operation.empty() ? "" : ", in " + operation) +
                    ": " + finding.summary;
}

}  // namespace numport
