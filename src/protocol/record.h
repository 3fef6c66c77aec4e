// The shared mapping in which a probe notes what it is about to do. Writing it costs no system
// call, and it outlives a SIGKILL.
#pragma once

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

// Text that a signal handler can write, and that is safe to read even if the library has overwritten it.
template <size_t Size>
struct FixedText {
  char bytes[Size];

  void set(const char* text) {
    const size_t length = strnlen(text, Size - 1);
    memcpy(bytes, text, length);
    bytes[length] = '\0';
  }
  void set(const std::string& text) { set(text.c_str()); }
  std::string get() const { return std::string(bytes, strnlen(bytes, Size)); }
};

struct StackRecord {
  static constexpr uint32_t kMostFrames = 8;
  struct Frame {
    FixedText<512> module;
    uint64_t offset;
  };

  uint32_t depth;
  Frame frames[kMostFrames];

  std::vector<CodeAddress> addresses() const;
};

// An access to an operand's guard.
struct GuardFault {
  enum Side : uint32_t { none, before, after, inside };  // inside: a read-only input, or a gap

  Side side;
  FixedText<16> operand;
  uint64_t distance;  // in bytes from the operand, the faulting byte included
};

struct RankRecord {
  std::atomic<int32_t> pid;
  FixedText<128> host;
  FixedText<64> operation;  // the library routine that the rank is in
  FixedText<512> refusal;   // the error that the library gave it in this case
  uint32_t finished;        // it has done all that it was asked
  int32_t wait_status;      // if it ends early, its parent writes this and `died_at`
  std::atomic<uint64_t> died_at;
};

constexpr const char* kLoadStep = "load";
constexpr const char* kPreloadStep = "preload";  // it has started threads, which a study's workers would lack
constexpr const char* kPairBarrierStep = "parting";  // a pair of ranks waits for the other pairs of its job
constexpr const char* kCountingStep = "counting-threads";

// The signals that the driver sends to a probe that makes no progress.
constexpr int kFingerprintSignal = SIGURG;
constexpr int kBacktraceSignal = SIGQUIT;  // to each thread
// The signal with which a probe stops a call that has used up its CPU limit.
constexpr int kCpuLimitSignal = SIGPROF;

struct Record {
  static constexpr uint32_t kMostStuckThreads = 24;

  std::atomic<uint64_t> heartbeat;
  std::atomic<uint32_t> timeout_factor;  // multiplies the timeout, for a case that is a lot of work
  // If the case is like one that has hung, the CPU time that is ample for it; otherwise 0.
  std::atomic<int64_t> ample_microseconds;
  uint32_t started;    // the probe's own code runs
  uint32_t failed;     // it could not send an error event, so it printed the error
  FixedText<64> step;  // kLoadStep, or an experiment's name

  uint32_t check_index;  // into Request::checks
  uint32_t in_case;
  uint64_t case_index;  // in a study, an observation's key
  uint64_t calls;       // so far in this check

  Severity severity;  // of a crash in this case

  // Written for single cases only: a sweep cannot afford to describe every case.
  FixedText<1024> case_id;
  FixedText<1024> call;

  RankRecord rank;
  std::atomic<int32_t> worker;  // the process that runs a study's case for the probe
  std::atomic<int32_t> child;   // a process that the probe has forked, while it runs

  std::atomic<uint64_t> fingerprint;  // of the outputs, in answer to kFingerprintSignal
  std::atomic<uint32_t> fingerprints_taken;
  std::atomic<uint32_t> stuck_claimed;  // in answer to kBacktraceSignal
  std::atomic<uint32_t> stuck_written;
  StackRecord stuck[kMostStuckThreads];

  // The peak address space at a crash or a hang. It is 0 if unknown, and all ones if an allocation failed.
  std::atomic<uint64_t> peak_bytes;

  int32_t signal;  // written by the crash handler, as are the fields below
  uint64_t address;
  GuardFault guard;
  StackRecord stack;
};

// "SIGSEGV".
std::string signal_name(int number);

// The kind and signature of a death by that signal. Signal 0 stands for a call of exit().
Failure death_by(int signal, const GuardFault& guard);
Failure death_by_hang();

// Maps the first `count` records in `folder`, one for each rank, creating them if asked. Throws
// std::system_error.
Record* map_records(const std::string& folder, size_t count, bool create);
void unmap_records(Record* records, size_t count);

}  // namespace numport
