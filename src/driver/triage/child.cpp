#include "driver/triage/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "driver/support/error.h"

namespace numport {
namespace {

constexpr size_t kTailBytes = 2000;

// A file can be read again by each run. A terminal or a pipe cannot, so those runs get no input.
void prepare_input() {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_SET) == 0)
    return;
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
}

void set_soft_limit(int resource, rlim_t value) {
  rlimit limit;
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

}  // namespace

Child::Child(const Launch& launch) {
  const std::vector<std::string> entries = environment_of(launch.command);
  std::vector<char*> arguments = pointers_to(launch.command.words);
  std::vector<char*> environment = pointers_to(entries);
  int gate[2];
  int errors[2];
  int output[2];
  if (pipe2(gate, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC | O_NONBLOCK) == 0 &&
      pipe2(output, O_CLOEXEC) == 0)
    pid_ = fork();
  if (pid_ < 0) throw Error("cannot start " + launch.command.words[0] + ": " + strerror(errno));
  if (pid_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const int number : {SIGPIPE, SIGXFSZ}) signal(number, SIG_DFL);
    set_soft_limit(RLIMIT_CORE, 0);
    if (launch.stack_bytes > 0) set_soft_limit(RLIMIT_STACK, launch.stack_bytes);
    dup2(output[1], STDOUT_FILENO);
    dup2(output[1], STDERR_FILENO);
    prepare_input();
    close(gate[1]);
    char unused = 0;
    if (read(gate[0], &unused, 1) == 1) execvpe(arguments[0], arguments.data(), environment.data());
    const int error = errno;
    _exit(write(errors[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  for (const int end : {gate[0], errors[1], output[1]}) close(end);
  gate_ = gate[1];
  errors_ = errors[0];
  output_ = output[0];
  reader_ = std::thread([this] { read_output(); });
}

Child::~Child() {
  take_output();
  for (const int end : {gate_, errors_, output_}) close(end);
}

void Child::release() {
  if (write(gate_, "", 1) != 1) kill(pid_, SIGKILL);
}

int Child::start_error() const {
  int error = 0;
  return read(errors_, &error, sizeof error) == sizeof error ? error : 0;
}

// A process that has escaped may keep the pipe open, and go on writing.
void Child::read_output() {
  char buffer[1 << 16];
  for (int last_reads = 0; last_reads < 4; last_reads += has_ended_ ? 1 : 0) {
    pollfd readable = {output_, POLLIN, 0};
    if (poll(&readable, 1, 20) <= 0) continue;
    const ssize_t count = read(output_, buffer, sizeof buffer);
    if (count <= 0) return;
    tail_.append(buffer, count);
    if (tail_.size() > kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
  }
}

std::string Child::take_output() {
  has_ended_ = true;
  if (reader_.joinable()) reader_.join();
  return std::move(tail_);
}

}  // namespace numport
