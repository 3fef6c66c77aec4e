#include "driver/launch/process_table.h"

#include <fmt/format.h>

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "driver/launch/library_files.h"
#include "driver/support/control_groups.h"
#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool is_running(pid_t pid) {
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}/stat", pid));
  return !fields.empty() && fields[0] != "Z";
}

// Whether the thread has stopped its own process. If so, it is still inside the kill() call.
bool has_sent_stop(pid_t pid, pid_t thread) {
  const std::vector<std::string> call =
      split(read_if_present(fmt::format("/proc/{}/task/{}/syscall", pid, thread)), ' ');
  if (call.size() < 4) return false;
  const long number = strtol(call[0].c_str(), nullptr, 10);
  if (number != SYS_kill && number != SYS_tkill && number != SYS_tgkill) return false;
  const auto signal = static_cast<int>(strtoul(call[number == SYS_tgkill ? 3 : 2].c_str(), nullptr, 16));
  return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

}  // namespace

std::vector<std::string> stat_fields(const std::string& path) {
  const std::string text = read_if_present(path);
  return split(text.substr(text.rfind(')') + 1), ' ');
}

bool is_frozen(const std::string& proc) {
  const std::vector<fs::path> groups = control_groups(proc, "freezer");
  return std::any_of(groups.begin(), groups.end(), [](const fs::path& group) {
    const std::string state = read_if_present(group / "freezer.state");
    return contains(read_if_present(group / "cgroup.events"), "frozen 1") || contains(state, "FROZEN") ||
           contains(state, "FREEZING");
  });
}

std::vector<pid_t> threads_of(pid_t pid) {
  std::vector<pid_t> threads;
  for (const fs::path& task : entries_of(fmt::format("/proc/{}/task", pid)))
    threads.push_back(std::stoi(task.filename()));
  std::sort(threads.begin(), threads.end());
  return threads;
}

Activity read_activity(const std::vector<pid_t>& pids) {
  const size_t user_time = 11;
  Activity activity;
  bool stopped = false;
  bool stopped_itself = false;
  for (const pid_t pid : pids) {
    const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}/stat", pid));
    if (fields.size() <= user_time + 1) continue;
    activity.cpu_seconds += (std::stod(fields[user_time]) + std::stod(fields[user_time + 1])) /
                            static_cast<double>(sysconf(_SC_CLK_TCK));
    for (const pid_t thread : threads_of(pid)) {
      const std::vector<std::string> own = stat_fields(fmt::format("/proc/{}/task/{}/stat", pid, thread));
      if (own.empty()) continue;
      activity.runnable += own[0] == "R" ? 1 : 0;
      activity.in_io |= own[0] == "D";
      stopped |= own[0] == "T" || own[0] == "t";
      stopped_itself |= own[0] == "T" && has_sent_stop(pid, thread);
    }
    // A frozen process looks as if it slept or waited for a disk.
    activity.is_suspended |= fields[0] != "R" && is_frozen(fmt::format("/proc/{}", pid));
  }
  activity.is_suspended |= stopped && !stopped_itself;
  return activity;
}

pid_t parent_of(pid_t pid) {
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}/stat", pid));
  return fields.size() > 1 ? std::stoi(fields[1]) : 0;
}

bool descends_from(pid_t pid, pid_t ancestor) {
  while (pid > 1 && pid != ancestor) pid = parent_of(pid);
  return pid == ancestor;
}

bool has_argument(pid_t pid, const std::string& argument) {
  return contains(split(read_if_present(fmt::format("/proc/{}/cmdline", pid)), '\0'), argument);
}

std::vector<pid_t> family_of(pid_t pid) {
  std::multimap<pid_t, pid_t> children;
  for (const fs::path& entry : entries_of("/proc")) {
    const pid_t other = atoi(entry.filename().c_str());
    if (other > 0) children.emplace(parent_of(other), other);
  }
  std::vector<pid_t> family = {pid};
  for (size_t next = 0; next < family.size(); ++next) {
    const auto [first, end] = children.equal_range(family[next]);
    for (auto child = first; child != end; ++child) family.push_back(child->second);
  }
  return family;
}

void kill_family(pid_t pid) {
  const int most_looks = 500;
  // Stop it first, so that it starts no more children.
  kill(pid, SIGSTOP);
  const std::vector<pid_t> family = family_of(pid);
  for (auto member = family.rbegin(); member != family.rend(); ++member) {
    remove_files_of_launcher(*member);
    kill(*member, SIGKILL);
  }
  for (int look = 0; look < most_looks && std::any_of(family.begin(), family.end(), is_running); ++look)
    usleep(4000);
}

}  // namespace numport
