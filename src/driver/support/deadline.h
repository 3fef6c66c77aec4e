// A time after which work stops as it would for an interrupt.
#pragma once

#include <chrono>

namespace numport {

// While it lives, it binds the thread that made it and the workers of that thread's run_parallel(). It never
// extends a deadline that already holds.
class Deadline {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;

  explicit Deadline(Time time);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

  static Time current();
  static bool has_passed();

 private:
  Time outer_;
};

// A share of a budget after `start`, or never if the budget is 0.
Deadline::Time end_of_budget(Deadline::Time start, double seconds, double share = 1);

}  // namespace numport
