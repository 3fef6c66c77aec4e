#include "driver/launch/watchdog.h"

#include <catch2/catch.hpp>

#include "driver/support/files.h"

using namespace numport;

namespace {

// Wall seconds until a process that never progresses is called hung.
double time_to_verdict(double cpu_share, int runnable, Watchdog::State expected) {
  Watchdog watchdog(3, 2);
  Activity activity;
  activity.runnable = runnable;
  for (int looks = 1;; ++looks) {
    activity.cpu_seconds += cpu_share / 10;
    const Watchdog::State state = watchdog.note_stall(0.1, activity, 1);
    if (state == Watchdog::State::fine) continue;
    CHECK(state == expected);
    return looks / 10.0;
  }
}

}  // namespace

TEST_CASE("the watchdog counts sleep in wall time and spinning in CPU time") {
  CHECK(time_to_verdict(0, 0, Watchdog::State::asleep) == Approx(3).margin(0.25));
  CHECK(time_to_verdict(1, 1, Watchdog::State::spinning) == Approx(2).margin(0.25));
  CHECK(time_to_verdict(0.1, 1, Watchdog::State::spinning) == Approx(20).margin(0.5));
}

TEST_CASE("a limit on CPU time counts all ranks together, and not while one waits for a disk") {
  Watchdog watchdog(100, 100);
  watchdog.set_cpu_limit(1);
  Activity activity;
  activity.runnable = 8;
  const auto look = [&] {
    activity.cpu_seconds += 0.4;
    return watchdog.note_stall(0.1, activity, 1);
  };
  activity.in_io = true;
  for (int looks = 0; looks < 20; ++looks) REQUIRE(look() == Watchdog::State::fine);
  activity.in_io = false;
  CHECK(look() == Watchdog::State::fine);
  CHECK(look() == Watchdog::State::fine);
  CHECK(look() == Watchdog::State::spinning);
}

TEST_CASE("progress resets the watchdog") {
  Watchdog watchdog(1, 1);
  for (int look = 0; look < 100; ++look) {
    REQUIRE(watchdog.note_stall(0.4, Activity(), 1) == Watchdog::State::fine);
    if (look % 2 == 1) watchdog.note_progress();
  }
}

TEST_CASE("the watchdog counts no time against a suspended job, and does not wait for ever") {
  Watchdog watchdog(1, 1);
  Activity activity;
  activity.is_suspended = true;
  activity.runnable = GENERATE(0, 3);  // the other ranks spin while they wait
  int looks = 0;
  Watchdog::State state = Watchdog::State::fine;
  for (; state == Watchdog::State::fine; ++looks) {
    activity.cpu_seconds += activity.runnable / 2.0;
    state = watchdog.note_stall(0.5, activity, 1);
  }
  CHECK(state == Watchdog::State::suspended);
  CHECK(looks / 2.0 > Watchdog::kSuspendedLimit);
}

TEST_CASE("the watchdog does not count hours in which the driver was suspended too") {
  CHECK(Watchdog(2, 2).note_stall(36000, Activity(), 1) == Watchdog::State::fine);
}

TEST_CASE("a frozen control group is seen in either version") {
  const auto [groups, file, thawed, frozen] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"0::/job/step\n", "unified/job/step/cgroup.events", "populated 1\nfrozen 0\n",
           "populated 1\nfrozen 1\n"},
          {"1:cpu:/\n0::/job\n", "unified/job/cgroup.events", "frozen 0\n", "frozen 1\n"},
          {"6:freezer:/job\n0::/\n", "freezer/job/freezer.state", "THAWED\n", "FROZEN\n"},
      }));
  const ScratchFolder mounts;
  const fs::path path = fs::path(mounts.path()) / file;
  fs::create_directories(path.parent_path());
  write_scratch_file(mounts.path() + "/cgroup", groups);
  write_scratch_file(mounts.path() + "/mountinfo",
                     "1 0 0:1 / " + mounts.path() + "/unified rw - cgroup2 cgroup2 rw\n2 0 0:2 / " +
                         mounts.path() + "/freezer rw - cgroup cgroup rw,freezer\n");
  write_scratch_file(path, thawed);
  CHECK_FALSE(is_frozen(mounts.path()));
  fs::remove(path);
  write_scratch_file(path, frozen);
  CHECK(is_frozen(mounts.path()));
}
