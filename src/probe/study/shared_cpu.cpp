#include "probe/study/shared_cpu.h"

#include <algorithm>

#include "probe/core/cores.h"

namespace numport {
namespace {

constexpr std::chrono::milliseconds kLongestStay(20);

}  // namespace

SharedCpu::SharedCpu() : allowed_(true_affinity()), chosen_() {}

void SharedCpu::bring(pid_t worker) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_chosen_) {
    const int cpu = sched_getcpu();
    if (cpu < 0 || cpu >= CPU_SETSIZE) return;
    CPU_ZERO(&chosen_);
    CPU_SET(cpu, &chosen_);
    is_chosen_ = sched_setaffinity(0, sizeof chosen_, &chosen_) == 0;
    since_ = now;
  }
  if (std::count(workers_.begin(), workers_.end(), worker) == 0) {
    workers_.push_back(worker);
    sched_setaffinity(worker, sizeof chosen_, &chosen_);
  }
  if (now - since_ > kLongestStay) release();
}

void SharedCpu::forget(pid_t worker) {
  workers_.erase(std::remove(workers_.begin(), workers_.end(), worker), workers_.end());
}

void SharedCpu::release() {
  if (is_chosen_) sched_setaffinity(0, sizeof allowed_, &allowed_);
  for (const pid_t worker : workers_) sched_setaffinity(worker, sizeof allowed_, &allowed_);
  workers_.clear();
  is_chosen_ = false;
}

}  // namespace numport
