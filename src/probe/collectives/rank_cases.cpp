#include "probe/collectives/rank_cases.h"

#include <algorithm>

#include "probe/arch/machine.h"
#include "probe/core/channel.h"
#include "probe/core/heap_fences.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {

InOperation::InOperation(const std::string& name) { record().rank.operation.set(name); }

InOperation::~InOperation() { record().rank.operation.set(""); }

RankCases::RankCases(Job& job, const std::string& id) : job_(job) {
  check = id;
  knobs.add_integer("ranks", kRanks, 1, job.request.job.ranks > 0 ? job.request.job.ranks : kMostRanks, 1);
  settings[kRanks] = 1;
}

int RankCases::ranks_for(int64_t number, const int64_t (&cases)[3], int64_t& turn) const {
  static const std::vector<int> by_level[] = {
      {2, 4, 3, 1}, {8, 5, 2, 7, 4, 6, 3}, {16, 9, 13, 8, 12, 15, 10, 11, 14, 4}};
  const int level = number < cases[0] ? 0 : number < cases[1] ? 1 : 2;
  const bool chosen = !job_.request.job.rank_counts.empty();
  const std::vector<int>& counts = chosen ? job_.request.job.rank_counts : by_level[level];
  const int64_t index = number - (chosen || level == 0 ? 0 : cases[level - 1]);
  turn = index / static_cast<int64_t>(counts.size());
  return counts[static_cast<size_t>(index) % counts.size()];
}

std::vector<Failure> RankCases::take_part() {
  try {
    std::vector<Failure> failures = perform();
    for (const Failure& damage : take_heap_damage()) failures.push_back(damage);
    return failures;
  } catch (const LibraryError& error) {
    take_heap_damage();
    // The other ranks may now wait for ever, and the driver should know why.
    record().rank.refusal.set(error.what());
    return {failure_of(Kind::api_error, crash_severity(), "refused", error.what())};
  }
}

std::vector<Failure> RankCases::run(bool) {
  const uint64_t start = arch::ticks();
  const std::vector<std::vector<Failure>> by_rank =
      job_.group.run_on_ranks(Assignment{check, settings, job_.error_count},
                              static_cast<int>(settings[kRanks]), [&] { return take_part(); });
  library_ticks += arch::ticks() - start;
  ++record().calls;

  std::vector<Failure> merged;
  for (size_t rank = 0; rank < by_rank.size(); ++rank) {
    record_of_rank(static_cast<int>(rank)).rank.refusal.set("");
    for (Failure failure : by_rank[rank]) {
      failure.severity = std::min(failure.severity, crash_severity());
      auto alike =
          std::find_if(merged.begin(), merged.end(), [&](const Failure& f) { return f.is_like(failure); });
      if (alike == merged.end()) {
        alike = merged.insert(merged.end(), failure);
        alike->host = record_of_rank(static_cast<int>(rank)).rank.host.get();
      }
      if (alike->ranks.empty() || alike->ranks.back() != static_cast<int>(rank))
        alike->ranks.push_back(static_cast<int>(rank));
    }
  }
  const auto refused =
      std::find_if(merged.begin(), merged.end(), [](const Failure& f) { return f.kind == Kind::api_error; });
  if (refused == merged.end()) return merged;
  // After an error on one rank, the results of the others mean nothing.
  ++job_.error_count;
  return {*refused};
}

void follow(Job& job, const std::function<std::unique_ptr<Cases>(const std::string&)>& open) {
  std::unique_ptr<Cases> cases;
  job.group.follow([&](const Assignment& assignment) {
    if (!cases || cases->check != assignment.check) cases = open(assignment.check);
    cases->settings = assignment.settings;
    job.error_count = assignment.error_count;
    return dynamic_cast<RankCases&>(*cases).take_part();
  });
}

}  // namespace collectives
}  // namespace numport
