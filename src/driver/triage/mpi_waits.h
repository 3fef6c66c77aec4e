// What it means when the ranks of a job all wait in MPI.
#pragma once

#include "driver/triage/trace.h"

namespace numport {

enum class MpiWait {
  none,        // some rank is outside MPI, or moves on
  incomplete,  // the job has ranks on other machines
  matching,    // the calls could complete each other
  mismatched,
};

MpiWait mpi_wait_of(const Trace& trace);

}  // namespace numport
