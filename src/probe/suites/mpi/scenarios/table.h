// The checks whose cases are scenarios: small MPI programs, which are in embedded/.
#pragma once

#include "protocol/messages.h"

namespace numport {
namespace mpi {
namespace scenarios {

struct Scenario {
  CheckInfo info;
  std::string entry;  // the function in embedded/
  // The parameters that it uses. "op" takes any value, "op=sum|max" one of those, and "op=sum" is fixed.
  // For a number, "bytes=70000" gives the largest that is drawn.
  std::string parameters;
  // What the routine takes after the arguments of ROUTINE: 'i' for an info, 'r' a request, and 's' a status.
  std::string tail;
  int64_t cases[3];  // by level
  bool needs_fortran;
  bool starts_itself;  // its job does not call MPI_Init
  bool only_warns;     // the standard is silent
};

const std::vector<Scenario>& all_scenarios();

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
