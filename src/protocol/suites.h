// The suites, and how the driver treats their checks. The table is in suites.cpp.
#pragma once

#include <string>
#include <vector>

#include "protocol/vocabulary.h"

namespace numport {

// The checks that the driver adds to a run, a report or a replay command by itself.
constexpr const char* kLoadCheck = "blas/load/library";
constexpr const char* kKernelCheck = "blas/kernel/selected";
constexpr const char* kSoakAlone = "soak/alone/cpu";
constexpr const char* kSoakTogether = "soak/together/cpu";
constexpr const char* kSoakMemory = "soak/memory/cpu";
constexpr const char* kSoakCounters = "soak/counters/kernel";
constexpr const char* kSoakGpu = "soak/gpu/device";
constexpr const char* kLinkCheck = "cluster/link/ping-pong";
constexpr const char* kSteadyLinkCheck = "cluster/link/steadiness";
constexpr const char* kFabricCheck = "cluster/fabric/collectives";
constexpr const char* kAlgorithmsCheck = "cluster/fabric/algorithms";
constexpr const char* kGlooNodesCheck = "cluster/fabric/gloo";
constexpr const char* kNcclNodesCheck = "cluster/fabric/nccl";
constexpr const char* kSolveCheck = "cluster/fabric/solve";
constexpr const char* kAliveCheck = "cluster/node/alive";
constexpr const char* kIdentityCheck = "cluster/node/identity";
constexpr const char* kSpeedCheck = "cluster/node/speed";
constexpr const char* kNetworkCheck = "cluster/node/network";
constexpr const char* kCoverageCheck = "cluster/node/coverage";
constexpr const char* kSteadyNodeCheck = "cluster/node/steadiness";
constexpr const char* kPreloadCheck = "cuda/load-order/preload";
constexpr const char* kCommandCheck = "triage/command/run";

// Checks that both the table and the probe name.
constexpr const char* kBindingCheck = "mpi/binding/dgemm";
constexpr const char* kScalingCheck = "threads/sweep/dgemm-scaling";
constexpr const char* kThreadGainCheck = "perf/threads/dgemm";
constexpr const char* kPingPongCheck = "perf/mpi/ping-pong";
constexpr const char* kToolchainsPrefix = "abi/toolchains/";
constexpr const char* kCudaAwarePrefix = "cuda/mpi/";

// When a check runs.
enum class Schedule {
  parallel,     // at the same time as other checks
  gpu,          // after the parallel ones, one at a time, since a GPU may admit only one process
  timed,        // last and alone, and only if the run asks for speed or has no selection
  soak,         // only under --soak
  cluster,      // only under --launcher
  own_command,  // only under `numport audit` or `numport triage`
};

// Which findings are shown as one cause.
enum class CauseGrouping {
  by_area,                   // findings in routines that share code
  by_area_and_pair,          // likewise, for each pair of devices
  by_signature,              // findings that fail in the same way, in any routine
  by_signature_or_function,  // warnings as by_signature, and failures by the function that they happen in
  by_group,                  // all findings of the group
  by_scenario,               // all findings of the group with the same severity
  by_scenario_and_area,      // crashes as by_scenario, and other findings by area within the group
};

// Which findings are run again with one thing changed.
enum class Diagnose {
  nothing,
  failures,  // briefly, and not hangs or warnings
  everything,
};

// What a check's curve shows.
enum class Plot { none, rounding_error, thread_gain, thread_scaling };

// The kind of input data in a check's cases. It decides which example of a cause is the simplest to show.
enum class InputData { plain, guarded, extreme, other };

// What a check exercises, where the advice for a failure depends on it.
enum class Component {
  other,
  openmp,
  reduction_operator,
  one_sided,
  mpi_io,
  gpu_driver,
  gpu,
  cublas,
  gpu_peer_link
};

// What ties a finding of an audit to the failure of a user's command.
enum class AuditEvidence {
  faulting_file,    // the command crashed in one of the finding's files
  protected_write,  // likewise, and the crash was a write to read-only memory
  loader_error,     // the loader refused to start the command
  openmp_error,     // LLVM's OpenMP runtime aborted because it was loaded twice
};

// For which failures of a user's program triage runs a check.
enum class Occasion {
  never,
  any,           // the check makes ordinary calls, so triage may also replay the program's own calls in it
  fatal,         // a crash or a hang
  threads,       // the process had several threads
  openmp,        // and an OpenMP runtime
  has_forked,    // the process has made a copy of itself
  forked_child,  // the process is such a copy
};

// The defaults suit checks that call a BLAS on one thread, with many cases each.
struct Policy {
  Subject subject = Subject::blas;
  Schedule schedule = Schedule::parallel;

  // What the check uses besides its subject. Its replay command must name these too.
  bool uses_blas = false;
  bool uses_blas_threads = false;
  bool uses_mpi = false;
  bool uses_cuda = false;
  bool uses_preloads = false;
  bool uses_files = false;  // in the folder of --io-dir

  // For a job across nodes that tests a library, where the others test the network.
  Subject across_nodes = Subject::unknown;

  int memory_gib = 0;  // if set, the check runs alone, and only where so much is free

  bool has_many_cases = true;
  bool is_one_call = false;         // each case is one call of the check's routine
  bool shares_calls = false;        // the suite's groups make the same calls, so they hit the same defects
  bool repeats_first_case = false;  // in another process, to compare the bits
  bool limits_cpu = false;          // a case ends itself as hung after a short time
  bool runs_scripts = false;      // each case is a script of calls, whose thread counts depend on the machine
  bool varies_threads = false;    // its cases have parameters for threads, callers and the stack
  bool is_concurrent = false;     // it uses threads or ranks, so a failure may be a race
  bool sets_own_threads = false;  // otherwise the driver gives the library one thread

  bool is_job = false;             // each rerun of a case starts a job of several ranks
  bool has_earlier_calls = false;  // its ids may take kEarlierCalls
  int fixed_ranks = 0;             // if set, overrides --ranks
  int default_ranks = 0;           // without --ranks; 0 leaves it to the level
  bool tests_binding = false;      // the launcher must keep its default binding of ranks
  const char* unforced = "";       // id prefix of the checks that let the MPI choose the algorithm

  bool is_incidental = false;    // it tests no routine, so it counts as coverage only if nothing else ran
  bool requires_gpu = false;     // --require is met only on a machine with a GPU
  bool judges_node = false;      // a failure marks its nodes for draining
  bool tests_hardware = false;   // a failure is the hardware's, even if every node has it
  bool has_program = true;       // --emit-c can write its cases
  bool is_in_triage = false;     // triage runs it when the stack names no routine
  bool doubts_platform = false;  // even a warning keeps triage from blaming the program

  Occasion occasion = Occasion::never;
  CauseGrouping grouping = CauseGrouping::by_area;
  Diagnose diagnose = Diagnose::everything;
  Plot plot = Plot::none;
  InputData data = InputData::other;
  Component component = Component::other;
  AuditEvidence evidence = AuditEvidence::faulting_file;
};

// Takes a check, a suite, or a filter that starts with a suite's name. Anything else, such as a check in the
// report of a later release, has Subject::unknown.
Policy policy_of(const std::string& id);

// The first word of a check's id or of a filter.
inline std::string suite_of(const std::string& id) { return id.substr(0, id.find('/')); }

// The suites that --suite accepts, in the table's order.
const std::vector<std::string>& suite_names();
// The index in the table of the id's suite; the table's size if there is none.
size_t suite_number(const std::string& id);

}  // namespace numport
