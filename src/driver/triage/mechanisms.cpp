#include "driver/triage/mechanisms.h"

#include <algorithm>
#include <csignal>

#include "driver/triage/log/known_messages.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostMechanisms = 3;
constexpr size_t kFramesOfRecursion = 20;

// What the rules below ask about.
struct Signs {
  const Trace& trace;
  const Stack& stack;
  const StackFrame fault;
  const Part part;

  bool died_of(int signal) const { return trace.end == Trace::End::crashed && trace.code == signal; }
  // People often paste a backtrace without the line that names the signal.
  bool has_faulted() const {
    return died_of(SIGSEGV) || died_of(SIGBUS) ||
           (trace.end == Trace::End::stopped && trace.log.threads.size() == 1 && part == Part::blas);
  }
  bool passes(std::initializer_list<const char*> names) const {
    return std::any_of(stack.begin(), stack.end(), [&](const StackFrame& frame) {
      return std::any_of(names.begin(), names.end(),
                         [&](const char* name) { return contains(frame.function, name); });
    });
  }
  bool is_in_blas_threads() const {
    return passes({"blas_thread", "exec_blas", "exec_threads", "inner_thread", "inner_advanced_thread",
                   "gemm_thread", "_parallel", "_thread_", "_omp_fn", "blas_memory_"});
  }
  bool recurs() const {
    return static_cast<size_t>(std::count_if(stack.begin(), stack.end(), [&](const StackFrame& frame) {
             return !fault.function.empty() && frame.function == fault.function;
           })) >= kFramesOfRecursion;
  }
};

struct Rule {
  bool (*fits)(const Signs&);
  Mechanism mechanism;
};

// clang-format off
const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = {
      {[](const Signs& s) {
         const bool loads = contains(lower_case(s.fault.function), "load") || contains(lower_case(s.fault.function), "init");
         return s.died_of(SIGSEGV) && loads && (s.trace.is_protected || contains(s.fault.function, "libcuda"));
       },
       {"symbol-clash", Side::platform,
        "a store to read-only memory while a library is loaded suggests a symbol clash: a variable named like a "
        "function, such as cuInit, is bound to that function's code",
        "numport audit PROGRAM LIBRARY; or numport run --suite cuda --preload LIBRARY"}},
      {[](const Signs& s) { return s.died_of(SIGILL) && s.part == Part::blas; },
       {"blas-kernel-choice", Side::platform, "the BLAS runs a kernel with instructions that this CPU lacks",
        "on that node, numport run --blas LIBRARY --level quick; then try an older OPENBLAS_CORETYPE"}},
      {[](const Signs& s) { return s.died_of(SIGILL) && s.part != Part::blas; },
       {"instruction-set", Side::unknown, "code was built for a newer CPU than the node's, or ran into a trap of the compiler's",
        "run it on the machine that built it, and look for -march=native in its flags"}},
      {[](const Signs& s) { return s.part == Part::blas && (s.trace.is_forked_child || s.passes({"fork"})); },
       {"blas-after-fork", Side::platform, "the threads of a BLAS or of its OpenMP runtime do not survive fork",
        "start the children with spawn instead of fork; numport run --filter 'threads/fork/*' --blas LIBRARY"}},
      {[](const Signs& s) { return s.part == Part::blas && s.is_in_blas_threads(); },
       {"threaded-blas", Side::platform, "it failed in the threads of the BLAS; if one thread cures it, they are the cause",
        "run it with OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1; numport run --suite threads --blas LIBRARY"}},
      {[](const Signs& s) { return s.part == Part::blas && s.has_faulted(); },
       {"blas-kernel", Side::unknown, "a BLAS kernel went outside an array, by its own defect or because the caller's sizes are wrong",
        "run it with another OPENBLAS_CORETYPE, and with OPENBLAS_NUM_THREADS=1; numport run --blas LIBRARY"}},
      {[](const Signs& s) { return s.part == Part::mpi && s.has_faulted(); },
       {"mpi-buffer", Side::unknown,
        "MPI went outside a buffer: the count or type may be wrong, the buffer freed or on a GPU that this MPI cannot "
        "read, or the transport at fault",
        "run it with OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp or UCX_TLS=self,tcp; numport run --mpi PREFIX"}},
      {[](const Signs& s) { return s.has_faulted() && !s.stack.empty() && is_system(s.stack[0]) && contains(s.stack[0].module, "omp"); },
       {"openmp-runtime", Side::unknown, "an OpenMP runtime crashes most often when two are loaded, after fork, or on a small stack",
        "'numport audit PREFIX' finds two runtimes; run it with OMP_NUM_THREADS=1, and with OMP_STACKSIZE=256M"}},
      {[](const Signs& s) { return s.died_of(SIGSEGV) && s.recurs(); },
       {"stack-overflow", Side::program, "a function recurses until the stack is used up",
        "run it under 'ulimit -s 262144' with OMP_STACKSIZE=256M"}},
      {[](const Signs& s) {
         return s.trace.end == Trace::End::crashed && !s.stack.empty() &&
                std::any_of(s.stack.begin(), std::find_if_not(s.stack.begin(), s.stack.end(), is_system),
                            [](const StackFrame& f) { return contains(f.function, "malloc") || contains(f.function, "free"); });
       },
       {"heap-corruption", Side::unknown, "something wrote outside its memory before this, so the stack shows only a victim",
        "run it under valgrind or AddressSanitizer; 'numport run --for PROGRAM' looks for overruns in its libraries"}},
      {[](const Signs& s) {
         const auto is_in = [&](const char* scope) { return starts_with(s.fault.function, scope); };
         return s.has_faulted() && (is_in("torch::") || is_in("at::") || is_in("c10::") || is_in("c10d::") ||
                                    is_in("tensorflow::") || is_in("xla::"));
       },
       {"framework", Side::program, "the fault is in the framework's own engine, which is not the platform",
        "try another release of the framework, and report the stack to its tracker"}},
      {[](const Signs& s) { return s.died_of(SIGKILL); },
       {"killed", Side::site, "something killed it, most often the kernel when memory runs out",
        "look for 'Out of memory' in dmesg, or at 'sacct -o State,MaxRSS'"}},
      {[](const Signs& s) { return s.died_of(SIGBUS); },
       {"mapped-file", Side::unknown, "a mapped file has shrunk or has no room, as when /dev/shm is full or a library is replaced",
        "look at 'df /dev/shm' during the job, and at whether its files were reinstalled meanwhile"}},
      {[](const Signs& s) { return s.trace.end == Trace::End::crashed && s.trace.code != SIGKILL && s.fault.text.empty(); },
       {"no-native-frame", Side::unknown, "any native code may have crashed, a framework's own engine too; without a native frame nothing points to the platform",
        "next time use 'numport triage -- COMMAND', or keep a core file for --core; if OMP_NUM_THREADS=1 cures it, "
        "suspect the threaded BLAS"}},
  };
  return all;
}
// clang-format on

}  // namespace

std::vector<Mechanism> mechanisms_for(const Trace& trace, const Stack& stack, const Inventory* inventory) {
  std::vector<Mechanism> fitting;
  const auto add = [&](const Mechanism& mechanism) {
    const auto is_same = [&](const Mechanism& other) { return other.name == mechanism.name; };
    if (fitting.size() < kMostMechanisms && std::none_of(fitting.begin(), fitting.end(), is_same))
      fitting.push_back(mechanism);
  };
  for (const JobLog::Message& message : trace.log.messages) add(message.known->mechanism);
  const StackFrame fault = faulting_frame(stack);
  const Signs signs = {trace, stack, fault, part_of(fault, inventory)};
  for (const Rule& rule : rules()) {
    if (!trace.is_working && rule.fits(signs)) add(rule.mechanism);
  }
  return fitting;
}

}  // namespace numport
