// A command that runs when its owner ends, even by SIGKILL.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "driver/support/descriptor.h"

namespace numport {

class LastWill {
 public:
  // Throws Error.
  explicit LastWill(std::vector<std::string> words);
  // Waits for the command.
  ~LastWill();
  LastWill(const LastWill&) = delete;
  LastWill& operator=(const LastWill&) = delete;

 private:
  pid_t shell_ = 0;
  Descriptor pipe_;  // a shell waits for its end
};

}  // namespace numport
