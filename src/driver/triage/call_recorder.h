// Records the BLAS and LAPACK calls of a traced command, with breakpoints as a debugger does. A routine's
// breakpoint goes after its first calls, so that a long job is not slowed.
#pragma once

#include <map>
#include <set>

#include "driver/triage/stopped_thread.h"
#include "driver/triage/trace.h"

namespace numport {

class CallRecorder {
 public:
  explicit CallRecorder(Signatures signatures) : signatures_(std::move(signatures)) {}

  void note_exec(pid_t process);
  void note_fork(pid_t parent, pid_t child);
  void note_end(pid_t thread);

  // Call when a thread is about to get SIGTRAP. Returns whether that is the recorder's doing.
  bool take_trap(pid_t thread, pid_t process);
  // Whether the thread must go on for one instruction only.
  bool is_stepping(pid_t thread) const { return stepping_.count(thread) > 0; }

  // Takes the breakpoints out. A thread that has just run into one must still come to take_trap().
  void stop();

  std::vector<RecordedCall> calls() const;
  // The thread's latest call, if none may have been missed since.
  std::optional<RecordedCall> last_call(pid_t thread) const;

 private:
  struct Breakpoint {
    std::string file;
    std::string
        routine;  // empty in the loader, which passes it whenever it has changed the list of libraries
    std::string original;
    bool is_set = true;
  };
  struct AddressSpace {
    std::map<uint64_t, Breakpoint> breakpoints;
    std::set<std::pair<std::string, uint64_t>> files;  // that have been looked at, and where they start
  };

  void follow_mappings(pid_t thread, AddressSpace& space);
  const std::map<uint64_t, std::string>& entries_in(const std::string& file);
  void record(pid_t thread, Breakpoint& breakpoint, TrappedThread& trapped);

  const Signatures signatures_;
  std::map<std::string, std::map<uint64_t, std::string>> entries_;  // by file, routines by their offset
  std::map<pid_t, AddressSpace> spaces_;
  std::map<pid_t, std::pair<pid_t, uint64_t>> stepping_;  // by thread, its process and the breakpoint
  std::map<std::string, int> hits_;
  std::map<std::string, std::vector<RecordedCall>> calls_;  // by routine
  std::map<pid_t, RecordedCall> last_calls_;
  bool has_missed_calls_ = false;
  bool has_stopped_ = false;
};

}  // namespace numport
