#include "driver/triage/mpi_waits.h"

#include <algorithm>
#include <set>

#include "protocol/text.h"

namespace numport {

MpiWait mpi_wait_of(const Trace& trace) {
  std::map<int, std::string> calls;
  for (const ThreadStack& thread : trace.threads) {
    std::string& call = calls[thread.rank];
    if (call.empty() && thread.is_steady) call = mpi_call_in(thread.frames);
  }
  std::set<std::string> kinds;
  for (const auto& [rank, call] : calls) {
    const std::string name = lower_case(call);
    // A wait may be for anything, and MPI_Sendrecv for either direction.
    kinds.insert(call.empty()                                                                     ? ""
                 : contains(name, "wait") || contains(name, "test") || contains(name, "sendrecv") ? "any"
                 : contains(name, "recv") || contains(name, "probe")                              ? "receive"
                 : contains(name, "send")                                                         ? "send"
                                                                                                  : call);
  }
  if (!trace.is_hang() || trace.is_working || kinds.empty() || kinds.count("") > 0) return MpiWait::none;
  if (static_cast<int>(calls.size()) < trace.ranks_in_job) return MpiWait::incomplete;
  const size_t directions = kinds.count("send") + kinds.count("receive");
  const bool is_one_collective = directions == 0 && kinds.size() == 1;
  return kinds.count("any") > 0 || directions == 2 || is_one_collective ? MpiWait::matching
                                                                        : MpiWait::mismatched;
}

}  // namespace numport
