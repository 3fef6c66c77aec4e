#include "driver/launch/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kTailBytes = 4096;
constexpr std::chrono::seconds kTimeToDie(5);

// Other threads may hold any lock, so this makes only system calls.
[[noreturn]] void become(char** arguments, char** environment, int output, pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGQUIT}) signal(number, SIG_DFL);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
  execve(arguments[0], arguments, environment);
  const char message[] = "the file cannot be executed\n";
  _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 126 : 127);
}

}  // namespace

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

Process::Process(const Command& command) {
  const std::vector<std::string> entries = environment_of(command);
  std::vector<char*> arguments = pointers_to(command.words);
  std::vector<char*> environment = pointers_to(entries);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot start " + command.words[0] + ": " + strerror(errno));
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) become(arguments.data(), environment.data(), ends[1], parent);
  const int error = errno;
  close(ends[1]);
  if (pid_ < 0) {
    close(ends[0]);
    throw Error("cannot start " + command.words[0] + ": " + strerror(error));
  }
  setpgid(pid_, pid_);
  output_ = ends[0];
}

// The child is left unreaped, so that its id cannot pass to another process before stop().
bool Process::has_ended() {
  siginfo_t info = {};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return false;
  (info.si_code == CLD_EXITED ? exit_code_ : signal_) = info.si_status;
  return true;
}

bool Process::read_output(int milliseconds) {
  pollfd readable = {output_, POLLIN, 0};
  if (output_ < 0 || poll(&readable, 1, milliseconds) <= 0) return false;
  char buffer[1 << 16];
  const ssize_t count = read(output_, buffer, sizeof buffer);
  if (count <= 0) {
    close(output_);
    output_ = -1;
    return false;
  }
  output_bytes_ += count;
  output_tail_.append(buffer, count);
  if (output_tail_.size() > kTailBytes) output_tail_.erase(0, output_tail_.size() - kTailBytes);
  return true;
}

bool Process::wait(int milliseconds) {
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(milliseconds);
  // The output closes just before the process ends, unless the library closed it.
  for (useconds_t pause = 100; !has_ended(); pause = std::min(pause * 2, 20000U)) {
    if (Clock::now() >= deadline) return false;
    if (output_ < 0) usleep(pause);
    read_output(milliseconds);
  }
  return true;
}

void Process::stop() {
  if (stopped_) return;
  stopped_ = true;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  // A process stuck in a driver cannot be killed, and is left.
  left_ = !wait(static_cast<int>(std::chrono::milliseconds(kTimeToDie).count()));
  waitpid(pid_, nullptr, WNOHANG);
  for (int reads = 0; reads < 64 && read_output(0);) ++reads;
  if (output_ >= 0) close(output_);
  output_ = -1;
}

}  // namespace numport
