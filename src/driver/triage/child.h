// A user's command, held back until its tracer is ready, and what its output says.
#pragma once

#include <atomic>
#include <thread>

#include "driver/triage/log/reader.h"
#include "driver/triage/tracer.h"

namespace numport {

class Child {
 public:
  // Throws Error.
  explicit Child(const Launch& launch);
  ~Child() { stop_reading(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }
  void release();
  // Keeps draining the output of processes that outlive numport, and discards it.
  void keep_output_open();
  // Call these two after the command has ended. start_error() is an errno, or 0 if the command started.
  int start_error() const;
  JobLog take_log();

 private:
  void stop_reading();

  pid_t pid_ = -1;
  Descriptor gate_;
  Descriptor errors_;
  LogReader log_;
  OutputTail output_;
  std::atomic<bool> has_ended_{false};
  std::thread reader_;
};

}  // namespace numport
