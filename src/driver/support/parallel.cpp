#include "driver/support/parallel.h"

#include <sched.h>

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace numport {

int available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

void run_parallel(size_t count, int jobs, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next(0);
  std::mutex mutex;
  std::exception_ptr first_error;
  const auto take_work = [&] {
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
