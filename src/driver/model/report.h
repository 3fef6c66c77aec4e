// The result model. Every report is written from this alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/model/cluster.h"
#include "driver/model/target.h"

namespace numport {

// What reruns with one thing changed have shown.
struct Diagnosis {
  std::string conclusion;
  std::string workaround;             // tested
  std::string build_option;           // a guess
  std::string remedy;                 // not tested
  std::vector<std::string> evidence;  // read from the machine
  int runs = 0;                       // reruns of the unchanged case
  int failures = 0;
};

// What the catalogue says of a defect in one library.
struct Upstream {
  std::string id;  // empty if the catalogue does not have it
  std::string title;
  std::string url;
  std::string affected;  // "OpenBLAS 0.3.21 to 0.3.23"
  std::string fixed_in;
  std::string workaround;
};

struct Result;

struct Finding : Symptom {
  std::string cause;    // findings with the same cause are shown as one
  std::string follows;  // of LAPACK: the case id of the BLAS finding that causes it
  std::string pattern;  // its conditions, in words
  std::string replay;
  std::string function;
  std::vector<std::string> stack;
  std::string output;              // the end of what the library printed
  std::vector<std::string> stuck;  // of a hang: where the threads are
  std::vector<std::string> files;  // of an audit: those at fault
  Diagnosis diagnosis;
  Upstream upstream;
  bool is_uncatalogued = false;  // it was looked up, and is not there
  bool waived = false;
  std::string waiver;     // the reason, if a file waives it
  bool known = false;     // to the baseline
  std::string undecided;  // why the baseline cannot tell whether it is known, and what to do
  int quiet_runs = 0;     // of a race: consecutive runs that have not shown it

  bool is_accepted() const { return known || waived; }
  bool is_fatal() const {
    return kind == Kind::crash || kind == Kind::hang || kind == Kind::illegal_instruction;
  }
  // Whether the check has many cases, and the finding does not say which of them failed.
  bool lacks_cases(const Result& result) const;

  // Equal for findings of one check that have the same cases.
  std::string extent() const;
};

enum class Status { pass, fail, warn, known, skip, error };

// Why a timed check was skipped although it ran.
enum class Inconclusive {
  no,
  noise,
  drift,  // its node is behind its peers, but they were as slow when they were timed again
};
constexpr const char* kInconclusive = "inconclusive: ";  // starts the reason of such a skip

struct Result {
  size_t target = 0;
  std::string check;
  std::string routine;
  std::string area;
  std::string area_family;
  std::string precision;
  bool calls_blas = false;
  bool finished = false;
  bool skipped = false;
  bool broken = false;        // numport could not run it
  bool is_cut_short = false;  // by scattered crashes, so that cases were left out which might have passed
  std::string reason;         // why it was skipped, broke, or was cut short
  Inconclusive inconclusive = Inconclusive::no;
  int levels_planned = 0;  // under a budget: the levels up to the report's at which the check has cases
  int levels_run = 0;
  uint64_t calls = 0;
  uint64_t threads = 0;
  double seconds = 0;
  double library_seconds = 0;
  Curve curve;  // rounding errors by the length of the sum, or GFLOP/s by threads
  std::vector<Figure> figures;
  std::vector<Fingerprint> fingerprints;
  NodeSet nodes;  // in a cluster: the nodes that had this result
  Sequence sequence;
  Sequence reference;
  std::vector<Finding> findings;
  std::vector<Finding> races_not_seen;  // races in the baseline that this run did not show

  void add(const CheckTotals& totals);
  Status status() const;
  std::string suite() const { return suite_of(check); }
  std::string group() const;
  Policy policy() const { return policy_of(check); }
  bool is_inconclusive() const { return skipped && inconclusive != Inconclusive::no; }
  void make_inconclusive(Inconclusive why, const std::string& explanation);
};

// "dgemm" for "cblas_dgemm", and "dgesv" for "LAPACKE_dgesv". Any other name stays as it is.
std::string fortran_name_of(const std::string& routine);

// Whether the result's cases use several threads or ranks.
bool is_concurrent(const Target& target, const Result& result);

enum class Verdict { pass, fail, error };  // also the exit codes

constexpr const char* kThreadsAxis = "threads";
constexpr const char* kMpiAxis = "mpi";
constexpr const char* kLapackAxis = "lapack";
constexpr const char* kFlagsAxis = "flags";

// One combination of a matrix's values.
struct Cell {
  enum class State { pending, other_shard, ended };

  std::vector<std::pair<std::string, std::string>> axes;  // pairs of axis and value
  std::string settings;                                   // a digest of what it runs
  State state = State::pending;
  std::vector<std::string> errors;     // why it could not run, or not all of it
  std::vector<std::string> build_log;  // the last lines, if its library did not build
  Environment inputs;                  // digests of everything that determined its results

  // "architecture=aarch64, threads=2".
  std::string name() const;
};

struct AuditedFile {
  std::string path;
  std::string architecture;
  std::string role;  // in a numerics stack, or empty
  std::vector<std::string> compilers;
  std::vector<std::pair<std::string, int>> needs;  // a library's name, and its file's index or -1
  bool is_root = false;                            // no other file of the audit loads it
};

struct Report {
  std::string version;
  std::string started;
  Level level = Level::standard;
  uint64_t seed = 1;
  bool strict = false;
  bool interrupted = false;
  double seconds = 0;
  std::vector<std::string> notes;
  std::vector<std::string> errors;  // what was asked for and not done
  std::vector<Cell> cells;
  std::vector<AuditedFile> files;
  std::string launch;  // of a cluster: the run's flags, without the node list
  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<Trend> trends;
  std::vector<Target> targets;
  std::vector<Result> results;

  bool counts_against(const Finding& finding) const {
    return !finding.is_accepted() && finding.undecided.empty() &&
           (strict || finding.severity == Severity::fail);
  }
  bool has_checked() const;
  // The level at which a result was got, which a budget may have kept below the report's.
  Level level_of(const Result& result) const;
  // The share of the planned work that a budget has left time for, or nothing if there was no budget.
  std::optional<double> coverage() const;
  // Marks unfinished results as skipped. Returns whether there were any.
  bool skip_unfinished(const std::string& reason);
  // Whether the nodes have been compared. False for the single-node report that --node makes.
  bool is_cluster() const;
  Verdict verdict() const;
  // The errors of the run, its cells and its nodes, and lines for those that have not run.
  std::vector<std::string> work_undone() const;
  // work_undone(), plus the reasons why the baseline cannot decide on a finding.
  std::vector<std::string> shortfalls() const;
};

const char* name_of(Status status);
const char* name_of(Verdict verdict);

}  // namespace numport
