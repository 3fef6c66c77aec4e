// The MPI under test. Handles are pointers in Open MPI and in the standard ABI, and integers in the MPICH
// family. All travel as 64-bit words, so one build calls any of them.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "probe/collectives/backend.h"
#include "probe/core/function_call.h"

namespace numport {
namespace mpi {

using Handle = int64_t;

enum class Interface { open_mpi, mpich, standard };

enum ThreadLevel { kSingle, kFunneled, kSerialized, kMultiple };

class Library {
 public:
  // Throws std::runtime_error.
  void load(const std::string& path);
  // Returns the level provided. Errors are then returned, not fatal. Throws LibraryError.
  ThreadLevel initialise(ThreadLevel level);
  // Whose code it is, whatever its binary interface.
  bool is_open_mpi() const { return open_mpi_; }
  Interface interface() const { return interface_; }
  // From now on, what the library allocates in a call gets heap fences.
  void fence_heap() { fences_heap_ = true; }
  bool exports(const std::string& routine) const;

  // By the standard's name in lower case and without its prefix, such as "comm_world". 0 if it lacks one.
  Handle constant(const std::string& name) const;
  Handle in_place() const { return interface_ == Interface::mpich ? -1 : 1; }
  Handle status_ignore() const { return interface_ == Interface::mpich ? 1 : 0; }
  // As an array of the library's own type.
  std::vector<char> packed(const std::vector<Handle>& handles) const;

  // Throws LibraryError if it is not exported.
  void* function(const std::string& routine) const;
  int try_call(const std::string& routine, const std::vector<Word>& arguments) const;
  // These throw LibraryError.
  void call(const std::string& routine, const std::vector<Word>& arguments) const;
  // For a routine whose last argument, which is left out here, takes a new handle.
  Handle make(const std::string& routine, std::vector<Word> arguments) const;

 private:
  Interface find_interface(const std::string& path) const;
  Handle returning_error_handler() const;

  bool open_mpi_ = false;
  bool fences_heap_ = false;
  Interface interface_ = Interface::mpich;
};

// 0 if the binary interface has no such constant.
Handle mpich_constant(const std::string& name);
Handle standard_constant(const std::string& name);

}  // namespace mpi
}  // namespace numport
