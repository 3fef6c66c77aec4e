// Runs many launcher commands at once, and notices those that fall silent.
#pragma once

#include <functional>

#include "driver/cluster/relay.h"
#include "driver/launch/process.h"

namespace numport {

struct Errand {
  Command command;
  std::vector<std::string> machines;  // that it needs to itself
};

struct ErrandEnd {
  Relayed relayed;
  bool fell_silent = false;
  std::string last_words;  // the launcher's
};

// Calls `on_end` with each one's index, but not for those that an interruption stops.
void run_errands(const std::vector<Errand>& errands, double silence,
                 const std::function<void(size_t, const ErrandEnd&)>& on_end);

}  // namespace numport
