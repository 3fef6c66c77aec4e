// Stacks with their frames named, whether they come from a process, a core file or a log.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "driver/audit/inventory.h"

namespace numport {

struct StackFrame {
  std::string module;    // a path; a log may give only a name, or nothing
  std::string function;  // empty in stripped code
  std::string text;      // "dgemv_n+0x1c (libopenblas.so.0)"
  std::string source;    // "solver.c:12", if there is debug information

  const std::string& place() const { return function.empty() ? text : function; }
};

// The innermost frame comes first.
using Stack = std::vector<StackFrame>;

struct ThreadStack {
  Stack frames;
  pid_t process = 0;
  int rank = -1;
  bool is_steady = false;  // every sample found it in the same wait
};

// Whether the frame is in the C or C++ library or an OpenMP runtime. Code often waits or dies there, but the
// cause is elsewhere.
bool is_system(const StackFrame& frame);

// The part of the platform that a frame is in, if any. It goes by names where `inventory` is null or does not
// have the file.
Part part_of(const StackFrame& frame, const Inventory* inventory);
bool is_platforms(const StackFrame& frame, const Inventory* inventory);

// The innermost frame that is not a system frame, or an empty one.
StackFrame faulting_frame(const Stack& stack);
// Likewise, but the first that has a name within the same file.
StackFrame named_culprit(const Stack& stack);

// The MPI routine that the program has called, as "MPI_Recv", or nothing.
std::string mpi_call_in(const Stack& stack);

// The most informative stack. In a hang, a library's idle workers show nothing, and the main thread may only
// be joining the others. Null if there is none.
const ThreadStack* telling_thread(const std::vector<ThreadStack>& threads, const Inventory* inventory);

// "3 threads in blas_thread_server", or in a job "ranks 1-3 in MPI_Recv".
std::vector<std::string> places_of(const std::vector<ThreadStack>& threads, const Inventory* inventory);

}  // namespace numport
