// How long to go on with a library that ends or stalls the process. One that dies on every call
// must not take hours to reject.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "driver/launch/probe.h"
#include "driver/model/report.h"

namespace numport {

// What a target's deaths have cost, over all of its batches.
class DeathToll {
 public:
  Timeout timeout(double asked) const;
  void add_restart(double seconds, bool hung);
  bool is_spent() const;

  // Calls `shrink` with the seconds that it may take, unless the routine has a small example of
  // this death already or the time for shrinking is spent.
  void shrink_once(const std::string& routine, const Finding& finding,
                   const std::function<void(double)>& shrink);

 private:
  std::atomic<int64_t> restart_milliseconds_{0};
  std::atomic<int64_t> shrink_milliseconds_{0};
  std::atomic<int> hangs_{0};
  std::mutex mutex_;
  std::set<std::string> shrunk_;
};

// The deaths of one check.
class CheckDeaths {
 public:
  // Returns the seconds that this one cost the check.
  double add(const Outcome& outcome, DeathToll& toll);
  bool are_too_many(const DeathToll& toll) const;
  std::vector<std::string> variants_to_avoid(Level level) const;

 private:
  double restart_seconds_ = 0;
  std::map<std::string, int> by_variant_;
};

}  // namespace numport
