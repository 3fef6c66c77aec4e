// A child process in a process group of its own, with its output drained.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

struct Command {
  std::vector<std::string> words;  // the first is a path
  Environment set;                 // over the driver's own environment
  std::vector<std::string> unset;
};

// This process's own, with the command's changes, as NAME=VALUE.
std::vector<std::string> environment_of(const Command& command);
// For exec. They last as long as the words.
std::vector<char*> pointers_to(const std::vector<std::string>& words);

class Process {
 public:
  // The child is killed if the calling thread ends. Throws Error.
  explicit Process(const Command& command);
  ~Process() { stop(); }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Reads output for about this long. Returns true, at once, when the process has ended.
  bool wait(int milliseconds);
  // Kills what is left of the group.
  void stop();

  bool was_left() const { return left_; }
  pid_t pid() const { return pid_; }
  int exit_code() const { return exit_code_; }  // -1 unless it exited
  int signal() const { return signal_; }
  uint64_t output_bytes() const { return output_bytes_; }
  const std::string& output_tail() const { return output_tail_; }

 private:
  bool has_ended();
  bool read_output(int milliseconds);

  pid_t pid_ = -1;
  int output_ = -1;
  bool stopped_ = false;
  bool left_ = false;
  int exit_code_ = -1;
  int signal_ = 0;
  uint64_t output_bytes_ = 0;
  std::string output_tail_;
};

}  // namespace numport
