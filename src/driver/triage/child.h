// A user's command, held back until its tracer is ready, and the end of what it prints.
#pragma once

#include <atomic>
#include <thread>

#include "driver/triage/tracer.h"

namespace numport {

class Child {
 public:
  explicit Child(const Launch& launch);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }
  void release();
  // These two are for when it has ended. The first is 0 if the command started.
  int start_error() const;
  std::string take_output();

 private:
  void read_output();

  pid_t pid_ = -1;
  int gate_ = -1;
  int errors_ = -1;
  int output_ = -1;
  std::string tail_;
  std::atomic<bool> has_ended_{false};
  std::thread reader_;
};

}  // namespace numport
