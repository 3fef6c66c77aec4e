#include "driver/support/deadline.h"

#include <algorithm>

namespace numport {
namespace {

thread_local Deadline::Time deadline_of_thread = Deadline::Time::max();

}  // namespace

Deadline::Deadline(Time time) : outer_(deadline_of_thread) { deadline_of_thread = std::min(outer_, time); }

Deadline::~Deadline() { deadline_of_thread = outer_; }

Deadline::Time Deadline::current() { return deadline_of_thread; }

bool Deadline::has_passed() {
  return deadline_of_thread != Time::max() && Clock::now() >= deadline_of_thread;
}

Deadline::Time end_of_budget(Deadline::Time start, double seconds, double share) {
  if (seconds == 0) return Deadline::Time::max();
  return start + std::chrono::duration_cast<Deadline::Clock::duration>(
                     std::chrono::duration<double>(seconds * share));
}

}  // namespace numport
