// What a thread waits for, as /proc tells it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <set>
#include <string>

namespace numport {

// Ordered from the least to the most likely to be the process that hangs.
enum class Waiting { for_child, for_input_or_time, for_ever, not_at_all };

Waiting waiting_of(pid_t thread);

struct ThreadUse {
  double cpu_seconds = 0;
  uint64_t sleeps = 0;
  bool is_runnable = false;
  bool is_in_io = false;
};

ThreadUse use_of(pid_t thread);

// Whether the process was forked, and has started no program since.
bool is_forked_copy(pid_t process);

// A number in the thread's status file, or 0.
uint64_t status_field(pid_t thread, const std::string& name, int base);

// Whether every thread waits for a child, or waits with no time limit for a process-private lock. Then none
// can wake another.
bool are_deadlocked(const std::set<pid_t>& threads);

}  // namespace numport
