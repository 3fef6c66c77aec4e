#include "driver/launch/watchdog.h"

#include <unistd.h>

#include <algorithm>

#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The fields of a stat file from the state on. The name before them may hold anything.
std::vector<std::string> stat_fields(const std::string& path) {
  const std::string text = read_if_present(path);
  return split(text.substr(text.rfind(')') + 1), ' ');
}

}  // namespace

std::vector<pid_t> threads_of(pid_t pid) {
  std::vector<pid_t> threads;
  for (const fs::path& task : entries_of(printed("/proc/%d/task", pid)))
    threads.push_back(std::stoi(task.filename()));
  std::sort(threads.begin(), threads.end());
  return threads;
}

Activity read_activity(const std::vector<pid_t>& pids) {
  const size_t user_time = 11;
  Activity activity;
  for (const pid_t pid : pids) {
    const std::vector<std::string> fields = stat_fields(printed("/proc/%d/stat", pid));
    if (fields.size() <= user_time + 1) continue;
    activity.cpu_seconds += (std::stod(fields[user_time]) + std::stod(fields[user_time + 1])) /
                            static_cast<double>(sysconf(_SC_CLK_TCK));
    for (const pid_t thread : threads_of(pid)) {
      const std::vector<std::string> own = stat_fields(printed("/proc/%d/task/%d/stat", pid, thread));
      activity.runnable += !own.empty() && own[0] == "R" ? 1 : 0;
      activity.in_io |= !own.empty() && own[0] == "D";
    }
  }
  return activity;
}

void Watchdog::note_progress() {
  asleep_ = spinning_ = 0;
  last_cpu_seconds_ = -1;
}

Watchdog::Opinion Watchdog::note_stall(double elapsed_seconds, const Activity& activity, double patience) {
  // A long gap means that the driver itself was stopped.
  const double elapsed = std::min(elapsed_seconds, 0.5);
  const double used = last_cpu_seconds_ < 0 ? 0 : std::max(0.0, activity.cpu_seconds - last_cpu_seconds_);
  last_cpu_seconds_ = activity.cpu_seconds;
  if (activity.runnable > 0 || used > elapsed / 4) {
    // Threads that wait by spinning take CPU time from the one that works. A thread that yields
    // on a busy machine gets almost none, so some wall time counts too.
    spinning_ += std::clamp(used / std::clamp(activity.runnable, 1, 4), elapsed / 20, elapsed);
  } else {
    asleep_ += activity.in_io ? elapsed / 20 : elapsed;
  }
  if (asleep_ > asleep_limit_) return Opinion::asleep;
  return spinning_ > spinning_limit_ * patience ? Opinion::spinning : Opinion::fine;
}

}  // namespace numport
