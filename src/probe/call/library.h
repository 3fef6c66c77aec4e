// A shared library with described routines in it.
#pragma once

#include <stdexcept>
#include <string>

#include "probe/call/routine.h"
#include "protocol/messages.h"

namespace numport {
namespace call {

constexpr const char* kIsSerial = "the library is serial";

struct LoadError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Library {
 public:
  // `lapack_path` is empty unless a separate LAPACK is to run over the library.
  Library(std::string path, LibraryFacts known, std::string lapack_path = "")
      : facts(std::move(known)), path_(std::move(path)), lapack_path_(std::move(lapack_path)) {}

  // A lookup loads the library if need be. Throws LoadError.
  void load();
  void unload();
  bool is_loaded() const { return handle_ != nullptr; }
  void* handle() const { return handle_; }
  const std::string& path() const { return path_; }
  const std::string& lapack_path() const { return lapack_path_; }

  std::string fortran_symbol(const std::string& name) const;
  std::string c_symbol(const std::string& name) const;
  std::string symbol_of(const Routine& routine, const Invocation& invocation) const;
  std::string symbol_of(const Routine& routine) const {
    return symbol_of(routine, routine.invocations.back());
  }

  // Null for a symbol that is not exported.
  void* exported(const std::string& symbol);
  // Null also for one that a dispatcher has no back end for.
  void* find(const std::string& symbol);
  // Likewise, but it looks first in a separate LAPACK.
  void* find_lapack(const std::string& symbol);
  bool is_trampoline();
  // Where libblastrampoline sends a symbol's calls: null for nowhere, and all ones if it is no routine.
  const void* trampoline_target(const std::string& symbol);
  // Throws LoadError.
  void* function_of(const Routine& routine, const Invocation& invocation);
  // Why a routine cannot be called, or nothing.
  std::string why_unavailable(const Routine& routine) const;

  // Why set_threads() cannot be used, or nothing.
  std::string why_threads_are_fixed() const;
  void set_threads(int64_t count);

  LibraryFacts facts;

 private:
  std::string path_;
  std::string lapack_path_;
  void* handle_ = nullptr;
  void* lapack_handle_ = nullptr;
};

// Sets the variables from which a library takes its thread count when it is loaded.
void ask_for_threads(int threads);

}  // namespace call
}  // namespace numport
