// What is tested, and where it runs.
#pragma once

#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

struct Platform {
  std::string architecture;
  std::string probe;
  std::string emulator;  // empty when native
  std::string sysroot;
  std::string cpu;

  bool is_emulated() const { return !emulator.empty(); }
};

struct OtherKernel {
  std::string name;
  std::string variable;
  std::string value;
};

struct Target {
  Platform platform;
  std::string library;
  LibraryFacts facts;
  Environment environment;   // from --env, and what selects the kernel
  Environment inherited;     // variables of the host's that steer the library
  std::string library_path;  // for dependencies that the loader does not find by itself
  std::string wanted_kernel;
  std::vector<OtherKernel> other_kernels;  // that a diagnosis may try, the plainest first
  int threads = 0;                         // from --threads
  bool dies_on_load = false;
  bool repeats_another = false;  // it asked for one kernel and got one that is tested anyway
  std::string skip_reason;       // a kernel that cannot run here

  // "OpenBLAS 0.3.21 pthreads, Haswell, x86_64".
  std::string label() const;
  // The flags that select this target again.
  std::vector<std::string> flags() const;
};

}  // namespace numport
