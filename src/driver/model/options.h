// What the user asked for.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

class LoadLog;

struct TargetOptions {
  std::vector<std::string> libraries;
  std::string lapack;  // to run over each of them
  std::vector<std::string> mpis;
  std::vector<std::string> gloos;
  std::string cuda_driver;
  std::vector<std::string> preloads;
  std::vector<int> ranks;
  std::string io_folder;
  std::vector<std::string> kernels;  // names, or one of "auto" and "all"
  std::vector<int> threads;
  Environment environment;
  std::string sysroot;
  std::string cpu;
  std::string qemu;
  std::string toolchain;  // empty for the system's
  std::vector<std::string> callees;
  std::shared_ptr<LoadLog> load_log;  // set only for a run that may be resumed
};

struct AuditOptions {
  std::vector<std::string> paths;
  int pid = 0;
  std::string sysroot;
  std::string cuda_driver;
  Environment environment;
  uint64_t page_bytes = 0;  // 0: unknown
};

struct TriageOptions {
  std::vector<std::string> command;  // with `core`, at most the program that made it
  std::string core;
  std::string log;  // "-" for standard input
  int pid = 0;
  std::string sysroot;
  bool may_rerun = false;
  int most_runs = 60;  // applies only with `may_rerun`
  double timeout = 0;  // of each run, or how long to watch `pid`; 0 for the default
};

using Subjects = std::set<Subject>;

struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> filters;
  std::vector<std::string> routines;
  std::vector<std::string> excluded;  // by id or routine
  Level level = Level::standard;
};

// By the name of a figure. For a latency, the value is a ceiling.
using Floors = std::map<std::string, double>;

struct ClusterOptions {
  std::string launcher;  // "slurm" or "mpirun"; empty for this machine alone
  std::vector<std::string> launcher_arguments;
  std::vector<std::string> nodes;
  std::string hostfile;
  double silence = 60;  // seconds after which a node counts as hung
  double queue_seconds = 3600;
  bool resumes = false;
  bool takes_all_pairs = false;
  int jobs = 0;  // on each node; 0 means one for each core
};

struct RunOptions {
  TargetOptions targets;
  Selection selection;
  std::vector<std::string> required_suites;
  uint64_t seed = 1;
  int jobs = 1;
  double timeout = 0;         // 0: the watchdog's own limits
  double budget_seconds = 0;  // 0: all that is selected runs
  bool strict = false;
  bool diagnoses = true;
  bool takes_partial_libraries = false;  // a routine that is not exported is then only a skip
  Floors floors;
  bool offers_perf = false;  // a run with no selection includes the perf suite
  double soak_seconds = 0;
  double solve_percent = 0;  // of each node's memory
  std::string scalapack;
  std::vector<std::string> notes;  // for the report, on how the selection came about
  std::string node;                // the name under which this machine joins a cluster's report
};

}  // namespace numport
