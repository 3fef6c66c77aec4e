// An OpenMP runtime, driven through the entry points that GCC compiles to. LLVM's has them too, so
// the probe needs neither at build time.
#pragma once

#include <functional>

#include "probe/blas/library.h"
#include "probe/core/openmp_runtimes.h"
#include "probe/threads/script.h"

namespace numport {
namespace threads {

// From a runtime that the process already has, or null.
void* find_in_openmp(blas::Library& library, const char* function);

class OpenMp {
 public:
  // Takes the runtime that the library would use, or else GNU's. Throws LoadError.
  explicit OpenMp(blas::Library& library);

  void call(const std::string& function, int argument) const;
  // `work` gets the number of the thread or the task.
  void region(unsigned members, Region kind, const std::function<void(int)>& work) const;

 private:
  template <typename Function>
  Function* entry(const char* name) const;

  blas::Library& library_;
};

}  // namespace threads
}  // namespace numport
