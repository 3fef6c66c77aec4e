// The place of a process in a parallel job, as the variables of its launcher tell it.
#pragma once

#include <sys/types.h>

#include <vector>

#include "driver/audit/inventory.h"

namespace numport {

struct JobPlace {
  int rank = -1;
  int ranks = 0;
  std::string job;  // equal for the ranks of one job
};

JobPlace place_in(const Environment& variables);

// Empty if the process has gone, or is another user's.
ProcessFiles files_if_alive(pid_t process);

// The process, its descendants and, if it is a rank, the other ranks of its job on this machine.
std::vector<pid_t> processes_around(pid_t process);

}  // namespace numport
