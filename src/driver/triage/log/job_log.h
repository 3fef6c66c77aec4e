// What the output of a job says about its failure.
#pragma once

#include <optional>

#include "driver/triage/stack.h"

namespace numport {

struct KnownMessage;

struct JobLog {
  struct Message {
    const KnownMessage* known;
    uint64_t line;
    std::string text;
  };

  uint64_t line = 0;  // where the failure is reported, from 1; 0 if none was found
  int signal = 0;
  std::optional<uint64_t> address;
  bool is_protected = false;
  int rank = -1;
  std::string host;
  std::vector<ThreadStack> threads;  // after a crash, only the one that crashed
  std::vector<std::string> python;   // the innermost frame first
  std::string exception;             // "ValueError: ..."
  std::vector<Message> messages;     // near the failure, the most telling first
  std::string kernel;                // the GPU kernel that compute-sanitizer blames
  std::string last_line;             // the last one that is not a launcher's

  // The line that says most about the failure.
  std::string telling_line() const;
};

}  // namespace numport
