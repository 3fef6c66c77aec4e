#include "driver/triage/child.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <system_error>

namespace numport {
namespace {

constexpr int kFilesToClose = 1024;

// Keeps standard input if it is a file, which each run rereads, or a pipe and this is the only run. Reading a
// terminal would stop the command, which is in a background process group.
void prepare_input(bool is_only_run) {
  if (is_only_run && isatty(STDIN_FILENO) == 0) return;
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode) || lseek(STDIN_FILENO, 0, SEEK_SET) != 0)
    take_no_input();
}

}  // namespace

Child::Child(const Launch& launch) {
  const Spawn spawn(launch.command);
  Pipe gate = spawn.open_pipe();
  Pipe errors = spawn.open_pipe(O_NONBLOCK);
  Pipe output = spawn.open_pipe();
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) spawn.fail(errno);
  if (pid_ == 0) {
    spawn.enter(parent, output.writing);
    if (launch.stack_bytes > 0) set_soft_limit(RLIMIT_STACK, launch.stack_bytes);
    prepare_input(launch.is_only_run);
    gate.writing.reset();
    char unused = 0;
    if (read(gate.reading.number(), &unused, 1) == 1) spawn.execute();
    const int error = errno;
    _exit(write(errors.writing.number(), &error, sizeof error) < 0 ? 126 : 127);
  }
  gate_ = std::move(gate.writing);
  errors_ = std::move(errors.reading);
  output_.copy_to([this](std::string_view bytes) { log_.take(bytes); });
  output_.attach(std::move(output.reading));
  try {
    reader_ = std::thread([this] {
      while (!has_ended_ && output_.pipe().is_open()) output_.read(20);
    });
  } catch (const std::system_error& error) {
    spawn.fail(error.code().value());
  }
}

void Child::release() {
  if (write(gate_.number(), "", 1) != 1) kill(pid_, SIGKILL);
}

int Child::start_error() const {
  int error = 0;
  return read(errors_.number(), &error, sizeof error) == sizeof error ? error : 0;
}

// A process whose output has no reader dies of SIGPIPE.
void Child::keep_output_open() {
  stop_reading();
  output_.read(0);
  if (!output_.pipe().is_open() || fork() != 0) return;
  setsid();
  dup2(output_.pipe().number(), STDIN_FILENO);
  // Whoever reads numport's own output must not wait for this process.
  for (int file = STDOUT_FILENO; file < kFilesToClose; ++file) close(file);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) signal(number, SIG_DFL);
  char buffer[4096];
  while (read(STDIN_FILENO, buffer, sizeof buffer) > 0) continue;
  _exit(0);
}

void Child::stop_reading() {
  has_ended_ = true;
  if (reader_.joinable()) reader_.join();
}

JobLog Child::take_log() {
  stop_reading();
  output_.finish();
  return log_.finish();
}

}  // namespace numport
