// What is tested, and where it runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

class LoadLog;

struct Platform {
  std::string architecture;
  std::string probe;
  std::string emulator;  // empty when native
  std::string sysroot;
  std::string cpu;
  std::string gloo_bridge;  // empty if it was not built
  std::string toolchain;    // empty for the system's
  std::string compiler;     // as recorded in the probe's file

  std::shared_ptr<LoadLog> load_log;  // records the files that probes load; may be null

  bool is_emulated() const { return !emulator.empty(); }
};

struct OtherKernel {
  std::string name;
  std::string variable;
  std::string value;
};

struct MpiInstallation {
  std::string selector;  // the value for --mpi
  std::string architecture;
  std::string library;
  std::string launcher;         // empty if only the scheduler can start its ranks
  std::string slurm_interface;  // for srun's --mpi; empty if the site's default suits it
  std::string headers;
  bool is_open_mpi = false;
};

// What the library's processes get in their environment.
struct TargetVariables {
  Environment given;         // from --env, and what selects the kernel
  Environment inherited;     // variables of the host's that steer the library
  std::string library_path;  // for dependencies that the loader does not find by itself
};

struct KernelChoice {
  std::string wanted;
  std::string alias;                // the library's own name for `wanted`, if different
  bool repeats_another = false;     // it got a different kernel, which another target tests
  std::vector<OtherKernel> others;  // kernels that a diagnosis may try, the simplest first
};

// The libraries and modules that some checks use beside the one under test.
struct Companions {
  KnownLibrary blas;
  std::string caller;  // the module that calls a toolchain's callee module
};

// Digests by which a later run recognizes the same library and setup.
struct TargetDigests {
  std::string build;  // of its files and its kernel
  std::string setup;  // of its variables and this machine; changes at a reboot
};

// Values read from a saved report, which lacks some of the facts needed to compute them again.
struct SavedDescription {
  std::string label;
  int usable_threads = 0;
};

struct Target {
  Subject subject = Subject::blas;
  Platform platform;
  std::string library;
  std::string lapack;                  // a separate one, which runs over the library
  std::vector<std::string> compilers;  // the comments in the file that holds the routines
  std::vector<std::string> lapack_compilers;
  LibraryFacts facts;
  TargetVariables variables;
  KernelChoice kernel;
  MpiInstallation mpi;  // the MPI under test, or the one for CUDA's load orders
  CudaSetup cuda;
  Companions companions;
  int threads = 0;         // from --threads
  std::vector<int> ranks;  // from --ranks
  std::string io_folder;   // from --io-dir
  bool dies_on_load = false;
  std::string skip_reason;  // a kernel that cannot run here, or a subject that is not installed
  int cell = -1;            // of a matrix
  TargetDigests digests;
  SavedDescription saved;

  // How many of the threads that --threads asks for the library will use; 0 if unknown.
  int usable_threads() const;
  // "OpenBLAS 0.3.21 pthreads, Haswell, x86_64".
  std::string label() const;
  // "library by gcc 9.3.0; probe by gcc 12.2.0"; empty if it has no probe.
  std::string builders() const;
  // The flags that select this target again, for one check.
  std::vector<std::string> flags(const std::string& check) const;
};

}  // namespace numport
