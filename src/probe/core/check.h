// What a suite gives the core: checks, each a sequence of cases that can also be named one by one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "probe/core/knobs.h"
#include "protocol/messages.h"

namespace numport {

// An iterator over the cases of one check. `settings` is the current case, and may be assigned to
// without disturbing the sequence.
class Cases {
 public:
  virtual ~Cases() = default;

  // Why the check cannot run on this library, or nothing.
  virtual std::string skip_reason() = 0;
  // Moves to the check's next case.
  virtual bool advance() = 0;
  // Why settings that are each in range make no valid case together, or nothing.
  virtual std::string invalid_reason(const Settings& candidate) = 0;
  // Whether earlier cases have left this process unfit for the current one.
  virtual bool needs_new_process() const { return false; }

  // Whether the current case belongs to a series, which run_series() takes faster than run() would.
  virtual bool is_in_series() const { return false; }
  // Runs the series from the current case on, and counts each case in the record's case_index. It stops at
  // the last case, at one that seems to fail, or at one that `skips` picks, and returns which of these it
  // was.
  enum class SeriesResult { needs_single_run, passed, skipped };
  using Filter = std::function<bool(const Settings&)>;
  virtual SeriesResult run_series(const Filter& /*skips*/) { return SeriesResult::needs_single_run; }
  // Runs the current case. `explain` asks for the best summary, whatever it costs.
  virtual std::vector<Failure> run(bool explain) = 0;

  // Whether a case is one call that leaves the process as it was, so that any forked child can run it.
  virtual bool is_one_call() const { return false; }
  // Whether the case has plain data and legal arguments, so that its conditions also hold for other checks of
  // the routine.
  virtual bool is_ordinary() const { return false; }
  // Roughly how long the current case takes natively, in microseconds. It depends on the case alone.
  virtual int64_t cost() { return 20000; }
  // Likewise, for the longest stretch between two heartbeats.
  virtual int64_t cost_of_step() { return cost(); }
  // The CPU microseconds after which the current case ends its process as hung; 0 leaves that to the driver.
  virtual int64_t cpu_limit() { return 0; }
  virtual Severity crash_severity() = 0;
  virtual std::string call() = 0;
  virtual std::string c_program() = 0;

  std::string check;
  std::string routine_name;  // if its cases call one described routine
  Knobs knobs;
  Settings settings = Settings();
  std::string late_skip_reason;  // if a replay finds only as it runs that it cannot
  int64_t study_divisor = 1;  // of the time that is spent on each defect, if one fault shows in many checks
  uint64_t library_ticks = 0;
  uint64_t most_threads = 0;
  Curve curve;
  std::vector<Figure> figures;
  std::vector<Fingerprint> fingerprints;
};

using OpenCheck = std::function<std::unique_ptr<Cases>(const std::string&)>;

// The runner fills in the case id and the text of the call.
inline Failure failure_of(Kind kind, Severity severity, const std::string& signature,
                          const std::string& summary) {
  Failure failure;
  failure.kind = kind;
  failure.severity = severity;
  failure.signature = signature;
  failure.summary = summary;
  return failure;
}

}  // namespace numport
