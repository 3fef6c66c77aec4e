#include "driver/launch/turns.h"

#include <mutex>
#include <vector>

#include "driver/support/parallel.h"

namespace numport {

bool takes_turns(const Policy& policy) { return policy.schedule == Schedule::gpu || policy.memory_gib > 0; }

void run_with_turns(size_t count, int jobs, const std::function<std::string(size_t)>& check_of_work,
                    const std::function<void(size_t)>& work) {
  std::vector<size_t> in_turn;
  std::vector<size_t> others;
  for (size_t index = 0; index < count; ++index)
    (takes_turns(policy_of(check_of_work(index))) ? in_turn : others).push_back(index);
  run_parallel(others.size(), jobs, [&](size_t at) { work(others[at]); });
  // A process-wide lock, since the cells of a matrix run in parallel.
  static std::mutex turn;
  for (const size_t index : in_turn) {
    const std::lock_guard lock(turn);
    work(index);
  }
}

}  // namespace numport
