// What a scenario runs on in the probe. An emitted program has embedded/runtime.c in its place.
#pragma once

#include <cstdarg>
#include <memory>

#include "probe/core/arena.h"
#include "probe/core/check.h"
#include "probe/runtimes/mpi/library.h"

namespace numport {
namespace mpi {
namespace scenarios {

#include "probe/suites/mpi/scenarios/embedded/parameters.h"

// One rank's part in one case. It owns the memory that the scenario takes.
class Runtime {
 public:
  Runtime(const Library& the_library, std::vector<std::unique_ptr<Arena>>& arenas)
      : library(the_library), arenas_(arenas) {}
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // Throws LibraryError.
  void call(const std::string& name, const std::vector<Word>& arguments) const;
  void* scratch(long bytes);
  unsigned char* guarded(const char* name, long bytes);
  void complain(const std::string& signature, const std::string& summary);
  // Those of the complaints and of the guards.
  std::vector<Failure> failures() const;
  // After an error the library may still use the memory of a call that is pending.
  void abandon_memory();

  const Library& library;
  parameters given = parameters();
  int rank = 0;
  Handle communicator = 0;  // 0 in a job without MPI_Init
  std::string routine;      // under test, as the library exports it
  std::string tail;         // see Scenario
  std::string file_name;

 private:
  std::vector<std::unique_ptr<Arena>>& arenas_;
  std::vector<const char*> guarded_names_;
  std::vector<std::pair<void*, size_t>> allocations_;
  std::vector<Failure> failures_;
};

// The scenarios are compiled once for each width of handle. `entry` names a function of theirs.
namespace int_handles {
void run(Runtime& own, const std::string& entry);
}
namespace pointer_handles {
void run(Runtime& own, const std::string& entry);
}

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
