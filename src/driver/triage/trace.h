// The evidence of a failure, from a command that was run, a live process, a core file or a log.
#pragma once

#include <optional>

#include "driver/triage/log/job_log.h"
#include "protocol/case_id.h"

namespace numport {

// A call of a BLAS or LAPACK routine.
struct RecordedCall {
  std::string library;
  std::string routine;
  Parameters parameters;   // as in a case id, so a scalar stands for its class
  std::string null_array;  // the name of an array that is a null pointer

  bool operator==(const RecordedCall& other) const {
    return library == other.library && routine == other.routine && parameters == other.parameters;
  }
};

// Linux maps nothing below this, so a fault there comes from a null pointer.
constexpr uint64_t kLowestMapping = 1 << 16;

struct Trace {
  enum class End {
    passed,
    exited,
    crashed,
    asleep,   // at the time limit, or when it was looked at
    busy,     // likewise
    stopped,  // a core file or a log shows its stacks, but not what it was doing
    interrupted
  };

  End end = End::passed;
  int code = 0;  // the exit status or the signal; 0 if a log does not tell
  std::optional<uint64_t> address;
  bool is_protected = false;  // that address is mapped, but not for such an access
  bool was_sent = false;      // another process sent the signal
  bool is_stuck = false;      // asleep on a lock, with no time limit
  bool is_working = false;    // a thread was seen to compute, or to wait for a disk
  bool left_others = false;
  bool spared_others = false;  // processes left running were not killed

  // The thread that crashed comes first. Of a job that did not end: those of each rank.
  std::vector<ThreadStack> threads;
  int ranks_in_job = 0;
  std::vector<std::string> python;

  // Of the process that failed, or else of the one that loaded the most libraries:
  ProcessFiles files;
  bool lacks_files = false;  // some that it had loaded are not here, or have changed
  int rank = -1;
  size_t thread_count = 0;  // 0 if unknown
  bool is_forked_child = false;
  bool has_forked = false;

  std::vector<RecordedCall> calls;        // the latest different ones of each routine
  std::optional<RecordedCall> last_call;  // of the thread that crashed
  JobLog log;
  std::string refusal;  // why it could not be traced
  std::vector<std::string> notes;
  double seconds = 0;

  bool has_failed() const { return end != End::passed && end != End::interrupted; }
  bool is_hang() const { return end == End::asleep || end == End::busy || end == End::stopped; }
};

}  // namespace numport
