// What the driver asks of a probe, and what the probe answers. Both come from one build, so this
// is not a stable format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/defect.h"
#include "protocol/figure.h"
#include "protocol/fingerprint.h"
#include "protocol/suites.h"
#include "protocol/vocabulary.h"

namespace numport {

// A probe gets one argument, a folder that holds these files. Paths outlive a library that closes
// descriptors, and pass through any launcher.
constexpr const char* kRequestFile = "/request.json";
constexpr const char* kEventsFile = "/events.jsonl";
constexpr const char* kRecordFile = "/record";
constexpr const char* kMadeFilesFile = "/made-files";  // each an inode, a space, a path and a null byte

constexpr int kMostRanks = 64;
constexpr int kCublasLacksArchitecture = 8;  // a status
// Without it, Open MPI ignores an algorithm that is forced.
constexpr const char* kDynamicRules = "OMPI_MCA_coll_tuned_use_dynamic_rules";

using Environment = std::map<std::string, std::string>;

struct SymbolStyle {
  std::string prefix;
  std::string suffix;
  bool underscore = true;  // after a Fortran name, before the suffix
};

struct Abi {
  SymbolStyle symbols;
  int integer_bits = 32;
  bool complex_by_argument = false;  // f2c and Intel: a hidden first argument takes the result
  bool float_as_double = false;      // f2c
  bool fortran_xerbla = false;       // the library's errors reach the probe's handler
  bool cblas_xerbla = false;
};

// One way in which an MPI can be told to do a collective.
struct Algorithm {
  std::string routine;
  std::string name;
  std::string variable;  // the MPI_T variable that takes `value`; empty if only `at_start` forces it
  int value = 0;
  Environment environment;    // forces it for a whole job
  Environment at_start;       // what must be set before MPI_Init, in a job that runs no other checks
  bool is_forced = false;     // the user's settings force it, so every check uses it
  bool is_segmented = false;  // those settings give it a segment size
};

struct Device {
  std::string name;
  std::string pci_address;
  int capability = 0;  // 90 for sm_90
};

struct LibraryFacts {
  std::string provider;                          // the file that holds the routines
  std::map<std::string, std::string> providers;  // the file of each routine that comes from another one
  std::vector<std::string> blas_files;           // every loaded file that exports a BLAS routine
  std::string dispatcher;   // "FlexiBLAS 3.0.4"; the facts from `vendor` to `kernel` are then its back end's
  std::string vendor_file;  // the file that identifies the vendor and holds the kernels
  std::string thread_setter;  // the function that sets the thread count, if one is known
  std::string vendor = "unknown";
  std::string version;
  std::string configuration;
  std::string threading = "unknown";
  std::string kernel;
  int most_threads = 0;                       // the compiled maximum; 0 if unknown
  std::vector<std::string> numbered_kernels;  // BLIS selects a configuration by its index here
  std::vector<std::string> cpu_features;
  std::vector<std::string> routines;  // the routines that it exports
  std::vector<std::string> missing;   // the standard routines that it lacks
  std::vector<std::string> extras;    // kHasLapack and the like, below
  Abi abi;
  std::vector<Algorithm> algorithms;
  std::vector<Device> devices;
  int init_status = 0;  // of cuInit
};

struct KnownLibrary {
  std::string path;  // empty if there is none
  LibraryFacts facts;
};

// A variable in a library that has the same name as a function of the CUDA driver.
struct Clash {
  std::string library;
  std::string symbol;
};

struct CudaSetup {
  std::string driver;
  LibraryFacts facts;
  std::map<std::string, std::string> libraries;  // by names such as "cublas"
  std::vector<std::string> preloads;
  std::vector<Clash> clashes;
};

constexpr const char* kHasLapack = "lapack";
constexpr const char* kHasLapacke = "lapacke";
constexpr const char* kHasGnuOpenMp = "libgomp";
constexpr const char* kHasLlvmOpenMp = "libomp";
constexpr const char* kHasShutdown = "shutdown";
constexpr const char* kHasStandardAbi = "standard-abi";  // of MPI 5

// A check may stand for several, whose ids end in ".chain", ".0" or ".0-to-1".
enum class ForEach { nothing, algorithm, device, pair };

struct CheckInfo {
  std::string id;
  std::string routine;
  std::string description;
  std::string area;            // routines that share code, and so share defects
  std::string area_family;     // the area for all precisions, if each has its own
  std::string precision;       // "s", "d", "c" or "z", for LAPACK and for the BLAS routines that it may call
  bool calls_blas = false;     // the routine is LAPACK's
  bool is_most_used = false;   // among the routines that programs call
  std::string emulator_flaw;   // why it cannot be trusted under QEMU
  Level level = Level::quick;  // the first level that runs it
  std::string process;         // checks share a process only if this is the same
  ForEach for_each = ForEach::nothing;
};

// How a routine takes an argument, for reading a call out of a stopped program.
struct Parameter {
  enum Type { other, array, integer, letter, cblas_flag, real, complex };

  std::string name;
  Type type = other;
  bool by_value = false;
  int bytes = 0;  // of a real number, or of a part of a complex one
};

using Signatures = std::map<std::string, std::vector<Parameter>>;  // by routine

struct CodeAddress {
  std::string module;
  uint64_t offset = 0;
};

// One way in which a check failed, with the smallest case found that shows it. A probe's Failure and a
// report's Finding have this in common.
struct Symptom {
  Kind kind = Kind::wrong_result;
  Severity severity = Severity::fail;
  std::string signature;  // tells failures of one kind apart, such as "read-after:x"
  std::string summary;
  std::string case_id;
  std::string call;
  uint64_t count = 1;
  std::vector<int> ranks;  // the ranks that caused or saw it
  std::string host;        // the host of the first of them
  Defect defect;

  bool is_like(const Symptom& other) const {
    return kind == other.kind && signature == other.signature && severity == other.severity;
  }
};

struct Failure : Symptom {
  std::vector<CodeAddress> stack;
  bool is_death = false;  // the case ended or stalled its process
  uint64_t run = 0;       // the key of the observation that it comes from
};

// The result of one run of a case. A study that is restarted does not repeat these runs.
struct Observation {
  std::string check;
  uint64_t key = 0;  // the case's number in the check; other runs have one of the bits below
  std::vector<Failure> failures;
  uint64_t calls = 0;
  bool ended_probe = false;
};

constexpr uint64_t kReferenceKey = 1ULL << 62;
constexpr uint64_t kExperimentKey = 1ULL << 63;

enum class Task {
  list,      // name every check of the suites in `checks`, or of all
  describe,  // give the signatures of the routines
  inspect,   // load the library and find its facts
  sweep,     // run `checks`, each up to its first failure
  study,     // run the rest of `checks`, and sort their failures into defects
  name,      // give the id of the case at which the first of `checks` would resume, as an observation
  replay,    // run `case_id`
  emit,      // write the C program for `case_id`
};

struct BlasSetup {
  std::string library;
  std::string lapack;  // a separate one, to run over it
  LibraryFacts facts;
  std::vector<SymbolStyle> symbol_styles;  // the ones to try, when inspecting
  std::string wanted_kernel;
  int threads = 0;             // for every case of the threads suite; 0 leaves it to each case
  bool limits_cpu = true;      // a small case may end itself as hung, well before the driver would
  bool counts_threads = true;  // counting needs the fault handler, which a library's workers may block
  bool preloads = true;        // a study loads the library once, for its workers to inherit
};

struct JobSetup {
  int ranks = 0;       // 0 for a single process
  int world_size = 0;  // set if this single process is one rank of a job across nodes
  int pair = 0;        // numbered from 1, if that job checks several links at once
  bool has_launcher = false;
  std::vector<int> rank_counts;  // for every check; empty leaves it to each check
  std::vector<int> cpus;         // the CPUs that the driver may use
  std::string scalapack;
  uint64_t solve_bytes = 0;  // that this rank can give to the matrix of a solve
  std::string io_folder;     // a private one, for the files of MPI-IO
};

struct GlooSetup {
  std::string library;
  std::string bridge;
};

// The two modules of the toolchain checks.
struct Modules {
  std::string caller;
  std::string callee;
};

// What earlier probes did, so that this one can go on from there.
struct Resumption {
  uint64_t first_case = 0;                // where to resume the first check
  uint64_t end_case = UINT64_MAX;         // where to end each check
  std::vector<Observation> observations;  // each check's first failure, and what a study has seen since
  std::vector<std::string> avoid;         // experiments that are known to end the process
};

struct ProgramSetup {
  std::vector<std::string> signatures;  // of the findings that the emitted program must show
  std::string build_command;            // how to build and run it
};

struct Request {
  Task task = Task::list;
  Subject subject = Subject::blas;
  Level level = Level::standard;
  uint64_t seed = 1;
  bool is_emulated = false;
  bool is_strict = false;   // a warning fails the run
  Environment environment;  // set for the probe, and by an emitted program
  std::vector<std::string> checks;
  std::string case_id;
  Resumption resume;
  ProgramSetup program;

  BlasSetup blas;
  KnownLibrary mpi;
  GlooSetup gloo;
  CudaSetup cuda;
  Modules modules;
  JobSetup job;
};

// Measured values by size or count. Of two values at one point, the larger is kept.
using Curve = std::map<int64_t, double>;

inline void raise_curve(Curve& curve, int64_t x, double y) { curve[x] = y > curve[x] ? y : curve[x]; }

struct CheckTotals {
  bool finished = true;  // if not, a resume event follows
  std::string skip_reason;
  uint64_t calls = 0;
  uint64_t left_out = 0;           // cases not run, since they meet the conditions of a confirmed defect
  uint64_t left_out_warnings = 0;  // cases not run, since they could only have warned
  bool is_cut_short = false;       // some of those might have passed
  bool always_dies = false;
  Sequence sequence;
  Sequence reference;
  uint64_t threads = 0;  // the most threads seen working on one call; 0 if not counted
  double seconds = 0;
  double library_seconds = 0;
  Curve curve;
  std::vector<Figure> figures;
  std::vector<Fingerprint> fingerprints;
};

enum class EventType {
  checks,       // `checks`
  signatures,   // `signatures`
  facts,        // `facts`
  failure,      // `failure` in `check`
  example,      // `example` is the case that a replay is about to run
  observation,  // `observation`; in a sweep, its case is `example`
  totals,       // `totals` of `check` in this process
  resume,       // `check` needs a new process, from `next_case` on
  program,      // `text` is the C program
  error,        // `text` says why the request cannot be done
  done,
};

struct Event {
  explicit Event(EventType event_type = EventType::done) : type(event_type) {}

  EventType type;
  std::string check;
  std::string text;
  std::vector<CheckInfo> checks;
  Signatures signatures;
  LibraryFacts facts;
  Failure failure;
  Observation observation;
  Example example;
  CheckTotals totals;
  uint64_t next_case = 0;
};

// An encoding is one line. The decoders throw std::exception on anything else.
std::string encode(const Request& request);
std::string encode(const Event& event);
Request decode_request(const std::string& line);
Event decode_event(const std::string& line);

}  // namespace numport
