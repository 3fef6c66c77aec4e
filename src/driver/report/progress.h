// Progress on standard error: one changing line on a terminal, plain lines in a log.
#pragma once

#include <chrono>
#include <set>

#include "driver/model/report.h"

namespace numport {

class Progress {
 public:
  explicit Progress(bool terminal) : terminal_(terminal) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin(const Report& report);
  void advance(const Result& result);

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_;
  size_t total_ = 0;
  size_t done_ = 0;
  std::set<std::string> failures_;
  Clock::time_point last_shown_;
};

}  // namespace numport
