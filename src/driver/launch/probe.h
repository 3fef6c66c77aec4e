// Runs one probe process, or one job of ranks, to its end.
#pragma once

#include <functional>

#include "driver/launch/process.h"
#include "driver/launch/requests.h"
#include "protocol/record.h"

namespace numport {

enum class Ending {
  done,
  error,  // `error` says why the request could not be done
  died,
  hung,
  flooded,
  interrupted,
};

// What the record held at the end.
struct LastState {
  std::string step;
  bool in_case = false;
  uint32_t check_index = 0;
  uint64_t case_index = 0;
  uint64_t calls = 0;
  std::string case_id;
  std::string call;
  Severity severity = Severity::fail;
  uint64_t address = 0;
  uint64_t peak_bytes = 0;
  GuardFault guard = {};
  std::vector<CodeAddress> stack;
  bool in_child = false;
};

struct RankState {
  std::string host;
  std::string operation;  // empty outside the library
  std::string refusal;
  bool died_first = false;
  std::vector<CodeAddress> stack;  // of its main thread, in a hang
};

struct Outcome {
  Ending ending = Ending::done;
  std::vector<Event> events;
  std::string error;
  bool starved = false;  // the error was caused by a resource shortage
  LastState last;
  int signal = 0;
  int exit_code = -1;
  pid_t left_pid = 0;   // a process that could not be killed, or 0
  bool asleep = false;  // in a hang: sleeping, not spinning
  std::vector<std::vector<CodeAddress>> stuck;
  std::vector<RankState> ranks;
  std::string output;
  double seconds = 0;

  bool is_fatal() const {
    return ending == Ending::died || ending == Ending::hung || ending == Ending::flooded;
  }
  // Whether it died of a signal that a person or a scheduler would send.
  bool was_terminated() const;
  // The last event of that type, or null.
  const Event* find(EventType type) const;
};

struct Timeout {
  double seconds = 0;  // without progress; 0 leaves it to the watchdog
  double share = 1;    // scales the limits; below 1 for a known hang
};

constexpr double kShareForKnownHang = 0.3;

Outcome run_probe(const Target& target, Request request, Timeout timeout,
                  const std::function<void(const Event&)>& on_event = nullptr);

// Runs the probe once more if it is terminated, since the signal may have come from outside.
Outcome run_probe_with_retry(const Target& target, const Request& request, Timeout timeout);

// The last line that is not blank, with secrets hidden.
std::string last_line(const std::string& output);

}  // namespace numport
