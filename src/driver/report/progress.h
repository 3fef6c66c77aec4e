// Progress on standard error: one changing line on a terminal, plain lines in a log.
#pragma once

#include <chrono>
#include <set>

#include "driver/model/forecast.h"

namespace numport {

class Progress {
 public:
  explicit Progress(bool terminal, double budget_seconds = 0)
      : terminal_(terminal), budget_seconds_(budget_seconds) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin(const Report& report);
  void advance(const Result& result);

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_;
  double budget_seconds_;
  Clock::time_point start_ = Clock::now();
  size_t total_ = 0;
  Forecast forecast_;
  std::set<const Result*> done_;  // under a budget, a check ends once for each level
  std::set<std::string> failures_;
  Clock::time_point last_shown_;
};

}  // namespace numport
