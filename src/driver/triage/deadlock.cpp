#include "driver/triage/deadlock.h"

#include <fmt/format.h>

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "driver/launch/process_table.h"
#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The number of the thread's current system call, and then its arguments.
std::vector<std::string> system_call_of(pid_t thread) {
  return split(read_if_present(fmt::format("/proc/{}/syscall", thread)), ' ');
}

bool is_in_shared_memory(pid_t thread, uint64_t address) {
  const std::vector<std::string> maps = split(read_if_present(fmt::format("/proc/{}/maps", thread)), '\n');
  return std::any_of(maps.begin(), maps.end(), [&](const std::string& line) {
    char* rest = nullptr;
    const uint64_t start = strtoull(line.c_str(), &rest, 16);
    const uint64_t end = strtoull(rest + 1, &rest, 16);
    return start <= address && address < end && rest[4] == 's';
  });
}

bool waits_for_own_lock(pid_t thread) {
  const std::vector<std::string> call = system_call_of(thread);
  const bool may_have_timer = (status_field(thread, "SigCgt", 16) >> (SIGALRM - 1) & 1) != 0 ||
                              !read_if_present(fmt::format("/proc/{}/timers", thread)).empty();
  return call.size() > 1 && atol(call[0].c_str()) == SYS_futex && !may_have_timer &&
         !is_in_shared_memory(thread, strtoull(call[1].c_str(), nullptr, 16));
}

}  // namespace

Waiting waiting_of(pid_t thread) {
  const std::vector<std::string> call = system_call_of(thread);
  if (call.size() < 5) return call.empty() ? Waiting::for_input_or_time : Waiting::not_at_all;
  const long number = atol(call[0].c_str());
  if (number == SYS_wait4 || number == SYS_waitid || number == SYS_rt_sigsuspend) return Waiting::for_child;
#ifdef SYS_pause
  if (number == SYS_pause) return Waiting::for_ever;
#endif
  return number == SYS_futex && call[4] == "0x0" ? Waiting::for_ever : Waiting::for_input_or_time;
}

ThreadUse use_of(pid_t thread) {
  const size_t user_time = 11;
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{0}/task/{0}/stat", thread));
  if (fields.size() <= user_time + 1) return {};
  return {(std::stod(fields[user_time]) + std::stod(fields[user_time + 1])) /
              static_cast<double>(sysconf(_SC_CLK_TCK)),
          status_field(thread, "voluntary_ctxt_switches", 10), fields[0] == "R", fields[0] == "D"};
}

bool is_forked_copy(pid_t process) {
  const size_t flags = 6;
  const uint64_t forked_without_exec = 0x40;
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}/stat", process));
  return fields.size() > flags && (std::stoull(fields[flags]) & forked_without_exec) != 0;
}

uint64_t status_field(pid_t thread, const std::string& name, int base) {
  const std::string status = read_if_present(fmt::format("/proc/{}/status", thread));
  const size_t at = status.find("\n" + name + ":");
  return at == std::string::npos ? 0 : strtoull(status.c_str() + at + name.size() + 2, nullptr, base);
}

bool are_deadlocked(const std::set<pid_t>& threads) {
  std::vector<pid_t> locked;
  for (const pid_t thread : threads) {
    const Waiting waiting = waiting_of(thread);
    if (waiting != Waiting::for_child && waiting != Waiting::for_ever) return false;
    if (waiting == Waiting::for_ever) locked.push_back(thread);
  }
  return !locked.empty() && std::all_of(locked.begin(), locked.end(), waits_for_own_lock);
}

}  // namespace numport
