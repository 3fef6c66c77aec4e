// What /proc tells of processes.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace numport {

struct Activity {
  double cpu_seconds = 0;  // since it started
  int runnable = 0;        // threads that want a CPU
  bool in_io = false;
  bool is_suspended = false;  // stopped by another process, a debugger or a frozen control group
};

// The fields of a stat file from the state on. The name before them may hold anything.
std::vector<std::string> stat_fields(const std::string& path);

// Summed over the processes.
Activity read_activity(const std::vector<pid_t>& pids);
std::vector<pid_t> threads_of(pid_t pid);
// Whether the process is in a frozen control group. `proc` is its folder in /proc.
bool is_frozen(const std::string& proc);

// 0 if the process has gone.
pid_t parent_of(pid_t pid);
bool descends_from(pid_t pid, pid_t ancestor);
bool has_argument(pid_t pid, const std::string& argument);
// The process and its descendants.
std::vector<pid_t> family_of(pid_t pid);
// Kills the process and its descendants, and waits briefly for them to end.
void kill_family(pid_t pid);

}  // namespace numport
