#include "driver/support/parallel.h"

#include <sched.h>

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "driver/support/deadline.h"

namespace numport {

std::vector<int> available_cpus() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const int count = known ? CPU_SETSIZE : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  std::vector<int> cpus;
  for (int cpu = 0; cpu < count; ++cpu) {
    if (!known || CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

int available_cores() { return static_cast<int>(available_cpus().size()); }

void run_parallel(size_t count, int jobs, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next(0);
  std::mutex mutex;
  std::exception_ptr first_error;
  const Deadline::Time inherited = Deadline::current();
  const auto take_work = [&] {
    const Deadline deadline(inherited);
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      if (!first_error) first_error = std::current_exception();
    }
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min(count, static_cast<size_t>(jobs))) helpers.emplace_back(take_work);
  } catch (const std::system_error&) {
    // A low process limit only makes the run slower.
  }
  take_work();
  for (std::thread& helper : helpers) helper.join();
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace numport
