#include "driver/launch/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kTailBytes = 4096;
constexpr int kMostLastReads = 64;  // a process that could not be killed may go on writing

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    if (command.set.count(name) == 0 && !contains(command.unset, name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.set)
    entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Command with_output_in(Command command, const std::string& file) {
  command.words.insert(command.words.begin(), {"/bin/sh", "-c", "exec \"$@\" >\"$0\"", file});
  return command;
}

rlim_t users_file_limit() {
  static const rlim_t users = [] {
    rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    set_soft_limit(RLIMIT_NOFILE, limit.rlim_max);
    return limit.rlim_cur;
  }();
  return users;
}

Spawn::Spawn(const Command& command)
    : command_(command),
      variables_(environment_of(command)),
      arguments_(pointers_to(command.words)),
      environment_(pointers_to(variables_)) {}

Pipe Spawn::open_pipe(int flags) const {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | flags) != 0) fail(errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void Spawn::fail(int error) const {
  throw Error("cannot start " + command_.words[0] + ": " + strerror(error) +
              (error == EAGAIN ? "; the limit on processes (ulimit -u) may be too low" : ""));
}

void Spawn::enter(pid_t parent, const Descriptor& output) const {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGQUIT}) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  set_soft_limit(RLIMIT_CORE, 0);
  set_soft_limit(RLIMIT_NOFILE, file_limit_);
  dup2(output.number(), STDOUT_FILENO);
  dup2(output.number(), STDERR_FILENO);
}

void Spawn::execute() const { execvpe(arguments_[0], arguments_.data(), environment_.data()); }

void set_soft_limit(int resource, rlim_t value) {
  rlimit limit;
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

void take_no_input() {
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
}

bool OutputTail::read(int milliseconds) {
  pollfd readable = {pipe_.number(), POLLIN, 0};
  if (!pipe_.is_open() || poll(&readable, 1, milliseconds) <= 0) return false;
  char buffer[1 << 16];
  const ssize_t count = ::read(pipe_.number(), buffer, sizeof buffer);
  if (count <= 0) {
    pipe_.reset();
    return false;
  }
  bytes_ += count;
  if (listener_) listener_({buffer, static_cast<size_t>(count)});
  const size_t kept = std::min<size_t>(count, kTailBytes);
  text_.append(buffer + count - kept, kept);
  if (text_.size() > kTailBytes) text_.erase(0, text_.size() - kTailBytes);
  return true;
}

void OutputTail::finish() {
  for (int reads = 0; reads < kMostLastReads && read(0);) ++reads;
  pipe_.reset();
}

}  // namespace numport
