// What probes and users' commands have in common as child processes.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/support/descriptor.h"
#include "protocol/messages.h"

namespace numport {

struct Command {
  std::vector<std::string> words;  // the first is a path
  Environment set;                 // over the driver's own environment
  std::vector<std::string> unset;
  bool has_remote_tasks = false;  // it needs SIGTERM before SIGKILL, or its remote tasks outlive it
};

// Redirects the command's standard output to `file`. Only standard error goes to the pipe.
Command with_output_in(Command command, const std::string& file);

// The limit on open files that the user set, and that children get. The driver raises its own, since
// it needs three files for each job.
rlim_t users_file_limit();

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

// A command prepared before fork(). The child may make only system calls, since other threads may have held
// locks.
class Spawn {
 public:
  // `command` must outlive this.
  explicit Spawn(const Command& command);

  bool has_remote_tasks() const { return command_.has_remote_tasks; }

  // These throw Error, naming the command.
  Pipe open_pipe(int flags = 0) const;
  [[noreturn]] void fail(int error) const;

  // Call in the child. Gives it a new process group, default signals, the user's limits and no core file,
  // makes it die with `parent`, and sends its output to `output`.
  void enter(pid_t parent, const Descriptor& output) const;
  // Looks on PATH if the first word has no slash. Returns only if it fails.
  void execute() const;

 private:
  const Command& command_;
  const rlim_t file_limit_ = users_file_limit();
  std::vector<std::string> variables_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
};

// These two are also safe to call after fork().
void set_soft_limit(int resource, rlim_t value);
void take_no_input();

// Drains what a child prints, and keeps the end of it.
class OutputTail {
 public:
  void attach(Descriptor pipe) { pipe_ = std::move(pipe); }
  // Also hands all of the output to `listener`, piece by piece.
  void copy_to(std::function<void(std::string_view)> listener) { listener_ = std::move(listener); }
  const Descriptor& pipe() const { return pipe_; }

  // Returns false if nothing came in that time.
  bool read(int milliseconds);
  // Takes what is left, and closes the pipe.
  void finish();

  uint64_t bytes() const { return bytes_; }
  const std::string& text() const { return text_; }

 private:
  Descriptor pipe_;
  std::function<void(std::string_view)> listener_;
  uint64_t bytes_ = 0;
  std::string text_;
};

}  // namespace numport
