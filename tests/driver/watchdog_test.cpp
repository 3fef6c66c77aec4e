#include "driver/launch/watchdog.h"

#include <catch2/catch.hpp>

using namespace numport;

namespace {

// Wall seconds until a process that never progresses is called hung.
double time_to_verdict(double cpu_share, int runnable, Watchdog::Opinion expected) {
  Watchdog watchdog(3, 2);
  Activity activity;
  activity.runnable = runnable;
  for (int looks = 1;; ++looks) {
    activity.cpu_seconds += cpu_share / 10;
    const Watchdog::Opinion opinion = watchdog.note_stall(0.1, activity, 1);
    if (opinion == Watchdog::Opinion::fine) continue;
    CHECK(opinion == expected);
    return looks / 10.0;
  }
}

}  // namespace

TEST_CASE("the watchdog counts sleep in wall time and spinning in CPU time") {
  CHECK(time_to_verdict(0, 0, Watchdog::Opinion::asleep) == Approx(3).margin(0.25));
  CHECK(time_to_verdict(1, 1, Watchdog::Opinion::spinning) == Approx(2).margin(0.25));
  CHECK(time_to_verdict(0.1, 1, Watchdog::Opinion::spinning) == Approx(20).margin(0.5));
}

TEST_CASE("progress resets the watchdog") {
  Watchdog watchdog(1, 1);
  for (int look = 0; look < 100; ++look) {
    REQUIRE(watchdog.note_stall(0.4, Activity(), 1) == Watchdog::Opinion::fine);
    if (look % 2 == 1) watchdog.note_progress();
  }
}
