// A forked child that runs cases for the probe, so that a death costs a fork and not a launch.
#pragma once

#include <sys/types.h>

#include "probe/core/check.h"
#include "probe/study/crash_survival.h"
#include "probe/study/shared_cpu.h"

namespace numport {

// Thrown when the next case cannot run in this process.
struct NeedsNewProcess {};

class Worker {
 public:
  struct Command {
    uint64_t key;
    bool explains;
    int64_t cpu_microseconds;  // after which the case counts as hung; 0 leaves that to the driver
    bool is_serial;            // the library starts no thread for it
  };

  Worker(OpenCheck open, SharedCpu& cpu, CrashSurvival& survival);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Runs the current case of `cases`.
  Observation run(Cases& cases, const Command& command);
  // Runs cases from the current one until one fails or is skipped. The observation's key is the last one's.
  // The child uses the copies of `cases` and `skips` that it was forked with.
  Observation run_many(Cases& cases, const Command& command, const Cases::Filter& skips);
  // The next run_many() gets a new child.
  void forget_cursor() { has_cursor_ = false; }
  // The next case gets a new child.
  void stop();
  bool may_be_damaged() const { return has_crashed_ || has_gone_wrong_; }

 private:
  struct Shared;

  bool may_survive(Cases& cases, const Command& command) const;
  Observation run_in_sound_child(Cases& cases, const Command& command);
  Observation ask(Cases& cases, const Command& command, const Cases::Filter* skips);
  bool await_answer(int64_t patience, int& status);
  std::vector<Failure> run_one(std::unique_ptr<Cases>& cases);
  [[noreturn]] void serve(Cases& cursor, uint64_t position, const Cases::Filter* skips);

  const OpenCheck open_;
  SharedCpu& cpu_;
  CrashSurvival& survival_;
  Shared* shared_;
  pid_t pid_ = 0;
  bool has_cursor_ = false;
  bool has_crashed_ = false;  // and the child has survived
  bool has_gone_wrong_ = false;
};

// Calls `load` in this process, for the workers to inherit. Throws NeedsNewProcess if it starts threads.
void load_for_workers(const std::function<void()>& load);

}  // namespace numport
