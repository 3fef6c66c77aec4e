#include "driver/flags/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/discover/own_files.h"
#include "driver/execute/inspect.h"
#include "driver/flags/bindings.h"
#include "driver/flags/values.h"
#include "driver/plan/floors.h"
#include "driver/support/hostlist.h"
#include "driver/support/secrets.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport {
namespace {

using namespace bindings;
using Value = const std::string&;

constexpr unsigned kAgents = kNodeAgentCommand | kRankAgentCommand;
constexpr unsigned kRuns = kRunCommand | kAgents;
constexpr unsigned kWithTargets = kRuns | kReplayCommand | kInfoCommand | kBisectCommand;
constexpr unsigned kWithSelection = kRuns | kListCommand;

Words levels() { return {name_of(Level::quick), name_of(Level::standard), name_of(Level::deep)}; }
Words launchers() { return {"slurm", "mpirun"}; }

Words check_ids() {
  Words ids;
  for (const CheckInfo& check : list_checks()) ids.push_back(check.id);
  return ids;
}

Words variable_settings(const RunOptions& options) {
  Words words;
  for (const auto& [name, value] : options.targets.environment) words.push_back(setting_text(name, value));
  return words;
}

void add_nodes(Arguments& arguments, Value list) {
  Words& nodes = arguments.cluster.nodes;
  try {
    nodes = expand_hostlist(join(nodes, ",") + "," + list);
    if (nodes.empty()) throw Error("the list is empty");
  } catch (const Error& error) {
    throw Error(std::string("--nodes: ") + error.what());
  }
}

// clang-format off

// Keep this order: cluster reports record these flags, and --resume compares them as text.
std::vector<Flag> flags_for_nodes() {
  return {
      {"--floor", "NAME=VALUE", kRuns | kReplayCommand, Section::speed,
       "The least value of one figure that the perf suite is to accept; repeatable",
       {[](Arguments& a, Value v) { add_floor(v, a.run.floors); },
        [](const RunOptions& o) { return floor_settings(o.floors); }, true}},
      {"--blas", "LIB", kWithTargets, Section::what,
       "A BLAS to test, as a file, a prefix or a soname; repeatable", paths(&TargetOptions::libraries)},
      {"--lapack", "LIB", kWithTargets, Section::what,
       "A separate LAPACK or LAPACKE to test over each BLAS, as a file or a soname", path(&TargetOptions::lapack)},
      {"--mpi", "PREFIX", kWithTargets, Section::what,
       "An MPI to test, as a prefix, a launcher or a library; repeatable", paths(&TargetOptions::mpis)},
      {"--gloo", "LIB", kWithTargets, Section::what,
       "gloo's shared library, or its prefix; repeatable", paths(&TargetOptions::gloos)},
      {"--cuda-driver", "LIB", kWithTargets, Section::what,
       "The CUDA driver's library; the toolkit's stub will do", path(&TargetOptions::cuda_driver)},
      {"--preload", "LIB", kWithTargets, Section::what,
       "A library of yours to add to CUDA's load orders; repeatable", paths(&TargetOptions::preloads)},
      {"--callee", "LIB", kWithTargets, Section::what,
       "The numport-callee module that the checks between compilers call; repeatable", paths(&TargetOptions::callees)},
      {"--sysroot", "DIR", kWithTargets, Section::how,
       "The C library and dependencies of an emulated target", path(&TargetOptions::sysroot)},
      {"--qemu", "PATH", kWithTargets, Section::how, "The user-mode emulator", path(&TargetOptions::qemu)},
      {"--cpu", "MODEL", kWithTargets, Section::how, "QEMU's CPU model, with its properties",
       {[](Arguments& a, Value v) { a.run.targets.cpu = v; },
        [](const RunOptions& o) { return unless_default(o.targets.cpu.empty(), o.targets.cpu); }}},
      {"--toolchain", "NAME", kWithTargets, Section::how,
       "Use the probe that this compiler built: system, gcc4.8, gcc5 or gcc9",
       {[](Arguments& a, Value v) { a.run.targets.toolchain = toolchain_named(v); },
        [](const RunOptions& o) { return unless_default(o.targets.toolchain.empty(), o.targets.toolchain); }, false,
        [] { return Words{kSystemToolchain, "gcc4.8", "gcc5", "gcc9"}; }}},
      {"--kernel", "auto|all|LIST", kWithTargets, Section::how, "OpenBLAS core types or BLIS configurations",
       {[](Arguments& a, Value v) { a.run.targets.kernels.push_back(v); },
        [](const RunOptions& o) { return as_list(o.targets.kernels); }, true, [] { return Words{"auto", "all"}; }}},
      {"--threads", "LIST", kWithTargets, Section::how,
       "Thread counts, each a target of its own", counts("--threads", &TargetOptions::threads, 1024)},
      {"--ranks", "LIST", kRuns, Section::how,
       "Numbers of ranks for the mpi and gloo suites", counts("--ranks", &TargetOptions::ranks, kMostRanks)},
      {"--io-dir", "DIR", kWithTargets, Section::how,
       "Where MPI-IO is tested; by default the temporary folder", path(&TargetOptions::io_folder)},
      {"--env", "K=V", kWithTargets, Section::how,
       "A variable for the library; K alone takes this shell's value; repeatable",
       {[](Arguments& a, Value v) { add_variable(v, a.run.targets.environment); }, variable_settings}},
      {"--suite", "LIST", kWithSelection, Section::what,
       "Suites to run; by default all, and perf only if no library is named",
       {[](Arguments& a, Value v) { a.run.selection.suites.push_back(one_of("--suite", v, suite_names())); },
        [](const RunOptions& o) { return as_list(o.selection.suites); }, true, suite_names}},
      {"--filter", "GLOB", kWithSelection, Section::what,
       "Checks by id, such as 'blas/guard/*'; repeatable", globs(&Selection::filters, check_ids)},
      {"--routine", "GLOB", kWithSelection, Section::what,
       "Checks by routine, such as '?gemm'; repeatable", globs(&Selection::routines, nullptr)},
      {"--exclude", "GLOB", kWithSelection, Section::what,
       "Leave out checks, by id or by routine; repeatable", globs(&Selection::excluded, check_ids)},
      {"--require", "SUITES", kRuns, Section::what, "Make it an error if these suites are skipped",
       {[](Arguments& a, Value v) { a.run.required_suites.push_back(one_of("--require", v, suite_names())); },
        [](const RunOptions& o) { return as_list(o.required_suites); }, true, suite_names}},
      {"--level", "LEVEL", kWithSelection, Section::what, "How far to look: quick, standard (the default) or deep",
       {[](Arguments& a, Value v) {
          a.run.selection.level = level_named(one_of("--level", v, levels()));
          a.has_level = true;
        },
        [](const RunOptions& o) { return unless_default(o.selection.level == Level::standard, name_of(o.selection.level)); },
        false, levels}},
      {"--seed", "N", kRuns, Section::how, "Draw the cases and their data from this seed; the default is 1",
       {[](Arguments& a, Value v) { a.run.seed = number_in<uint64_t>("--seed", v, 0, UINT64_MAX); },
        [](const RunOptions& o) { return unless_default(o.seed == 1, std::to_string(o.seed)); }}},
      {"--timeout", "S", kWithTargets, Section::how, "Seconds without progress that make a hang",
       {[](Arguments& a, Value v) { a.run.timeout = seconds_in("--timeout", v); },
        [](const RunOptions& o) { return unless_default(o.timeout == 0, fmt::format("{:g}", o.timeout)); }}},
      {"--budget", "DURATION", kRunCommand | kMatrixCommand, Section::how, "Meet every routine, then go deeper until this time is up, such as 60s",
       {[](Arguments& a, Value v) { a.run.budget_seconds = duration_in("--budget", v); }, nullptr}},
      {"--soak", "DURATION", kRuns, Section::speed, "Repeat exact work on each core and GPU for so long, such as 10m",
       {[](Arguments& a, Value v) { a.run.soak_seconds = duration_in("--soak", v); },
        [](const RunOptions& o) { return unless_default(o.soak_seconds == 0, fmt::format("{:.10g}", o.soak_seconds)); }}},
      {"--solve", "PERCENT", kRunCommand | kRankAgentCommand, Section::cluster,
       "Solve one system across all nodes, in so much of their memory",
       {[](Arguments& a, Value v) {
          a.run.solve_percent = atof(v.c_str());
          if (!(a.run.solve_percent > 0 && a.run.solve_percent <= 90))
            throw Error("--solve takes a share of the memory, above 0 and up to 90");
        },
        [](const RunOptions& o) { return unless_default(o.solve_percent == 0, fmt::format("{:g}", o.solve_percent)); }}},
      {"--scalapack", "LIB", kRunCommand | kRankAgentCommand, Section::cluster,
       "The ScaLAPACK for --solve; by default, the one beside the MPI",
       {[](Arguments& a, Value v) { a.run.scalapack = fs::absolute(v); },
        [](const RunOptions& o) { return unless_default(o.scalapack.empty(), o.scalapack); }}},
      {"--no-diagnosis", nullptr, kRuns | kMatrixCommand, Section::how,
       "Do not rerun failures to find what they depend on",
       {[](Arguments& a, Value) { a.run.diagnoses = false; },
        [](const RunOptions& o) { return unless_default(o.diagnoses, ""); }}},
  };
}

std::vector<Flag> local_flags() {
  return {
      {"--for", "PROGRAM", kRunCommand | kInfoCommand, Section::what,
       "Test what this program, Python or prefix loads, in the routines that it can reach",
       {[](Arguments& a, Value v) {
          if (!a.program.empty()) throw Error("--for takes one program; name a folder for several");
          a.program = v;
        }, nullptr}},
      {"--jobs", "N", kRuns | kMatrixCommand | kBisectCommand, Section::how, "Probes at a time; by default, the number of cores",
       {[](Arguments& a, Value v) { a.run.jobs = a.cluster.jobs = number_in("--jobs", v, 1, 4096); }, nullptr}},
      {"--floors", "FILE", kRuns | kReplayCommand, Section::speed,
       "A TOML file of such floors", text(&Arguments::output, &OutputOptions::floors)},
      {"--baseline", "FILE", kReportingCommands, Section::reports,
       "A JSON report whose findings do not fail this run", text(&Arguments::output, &OutputOptions::baseline)},
      {"--waive", "known|FILE", kReportingCommands, Section::reports,
       "Accept the defects in numport's catalogue, or those in a TOML file; repeatable",
       {[](Arguments& a, Value v) { a.output.waivers.push_back(v); }, nullptr}},
      {"--strict", nullptr, kReportingCommands | kCompareCommand, Section::reports,
       "Fail on new warnings too", set(&Arguments::run, &RunOptions::strict)},
      {"--verbose", nullptr, kReportingCommands | kCompareCommand | kListCommand, Section::reports,
       "Show everything in full", set(&Arguments::output, &OutputOptions::verbose), "-v"},
      {"--allow-lost", nullptr, kCompareCommand, Section::reports,
       "Do not exit 2 when checks no longer run", set(&Arguments::compare, &CompareOptions::allows_lost)},

      {"--launcher", "slurm|mpirun", kRunCommand, Section::cluster,
       "Test every node of a cluster, and the links between them",
       {[](Arguments& a, Value v) { a.cluster.launcher = one_of("--launcher", v, launchers()); }, nullptr, false, launchers}},
      {"--nodes", "LIST", kRunCommand | kRankAgentCommand, Section::cluster,
       "The nodes, such as 'n[1-64]'; by default, those of the allocation", {add_nodes, nullptr}},
      {"--hostfile", "FILE", kRunCommand, Section::cluster,
       "The nodes, one on each line", text(&Arguments::cluster, &ClusterOptions::hostfile)},
      {"--launcher-arg", "ARG", kRunCommand, Section::cluster,
       "An argument for salloc, srun or mpirun, as in --launcher-arg=--reservation=new; repeatable",
       {[](Arguments& a, Value v) {
          hide_argument(v);
          a.cluster.launcher_arguments.push_back(v);
        }, nullptr}},
      {"--all-pairs", nullptr, kRunCommand, Section::cluster,
       "Test the link between every two nodes", set(&Arguments::cluster, &ClusterOptions::takes_all_pairs)},
      {"--node-timeout", "S", kRunCommand, Section::cluster,
       "Seconds of silence after which a node is lost; the default is 60",
       {[](Arguments& a, Value v) { a.cluster.silence = std::max(2.0, seconds_in("--node-timeout", v)); }, nullptr}},
      {"--queue-timeout", "DURATION", kRunCommand, Section::cluster,
       "How long to wait for Slurm's allocation; the default is 1h",
       {[](Arguments& a, Value v) { a.cluster.queue_seconds = duration_in("--queue-timeout", v); }, nullptr}},
      {"--resume", nullptr, kRunCommand, Section::cluster,
       "Run only what the --json report of a cluster lacks", set(&Arguments::cluster, &ClusterOptions::resumes)},
      {"--node", "NAME", kRuns, Section::cluster,
       "Sign the report, so that 'numport report' compares it with those of other nodes",
       {[](Arguments& a, Value v) {
          check_host_name(v);
          a.run.node = v;
        }, nullptr}},

      {"--dry-run", nullptr, kMatrixCommand, Section::how,
       "List the cells, and those that cannot run", set(&Arguments::matrix, &MatrixOptions::dry_run)},
      {"--resume", nullptr, kMatrixCommand, Section::how,
       "Keep the finished cells of the --json report", set(&Arguments::matrix, &MatrixOptions::resumes)},
      {"--shard", "I/N", kMatrixCommand, Section::how, "Run every Nth cell, from the Ith on",
       {[](Arguments& a, Value v) { std::tie(a.matrix.shard, a.matrix.shards) = shard_in(v); }, nullptr}},
      {"--build-cache", "DIR", kMatrixCommand | kBisectCommand, Section::how,
       "Where builds are made and kept; the default is ~/.cache/numport", text(&Arguments::matrix, &MatrixOptions::build_cache)},
      {"--build", "FILE", kBisectCommand, Section::what,
       "A matrix file whose [build] makes each revision of a git range", text(&Arguments::matrix, &MatrixOptions::file)},
      {"--cell", "AXIS=VALUE", kBisectCommand, Section::what, "Which of that file's cells to build; repeatable",
       {[](Arguments& a, Value v) { a.matrix.cell.push_back(v); }, nullptr}},

      {"--pid", "N", kAuditCommand, Section::what, "Read what a running process has loaded",
       {[](Arguments& a, Value v) { a.audit.pid = number_in("--pid", v, 1, INT32_MAX); }, nullptr}},
      {"--sysroot", "DIR", kAuditCommand, Section::how,
       "The system whose libraries the files would get", text(&Arguments::audit, &AuditOptions::sysroot)},
      {"--env", "K=V", kAuditCommand, Section::how, "LD_LIBRARY_PATH or LD_PRELOAD, in place of this shell's",
       {[](Arguments& a, Value v) {
          add_variable(v, a.audit.environment);
          // Hide secret values, which would go into replay commands. An audit needs only public variables.
          a.audit.environment = public_settings(a.audit.environment);
        }, nullptr}},
      {"--cuda-driver", "LIB", kAuditCommand, Section::how,
       "The CUDA driver that the files would meet", text(&Arguments::audit, &AuditOptions::cuda_driver)},
      {"--page-size", "BYTES", kAuditCommand, Section::how, "The page size of the system that the files would run on",
       {[](Arguments& a, Value v) { a.audit.page_bytes = number_in<uint64_t>("--page-size", v, 4096, 1 << 30); }, nullptr}},

      {"--log", "FILE", kTriageCommand, Section::what,
       "Find the failure in a job's output; '-' is standard input", text(&Arguments::triage, &TriageOptions::log)},
      {"--core", "FILE", kTriageCommand, Section::what, "Read a core file", text(&Arguments::triage, &TriageOptions::core)},
      {"--pid", "N", kTriageCommand, Section::what, "Look at a process that may be hanging, and leave it running",
       {[](Arguments& a, Value v) { a.triage.pid = number_in("--pid", v, 1, INT32_MAX); }, nullptr}},
      {"--sysroot", "DIR", kTriageCommand, Section::how,
       "The system whose files a core or a log names", text(&Arguments::triage, &TriageOptions::sysroot)},
      {"--rerun", nullptr, kTriageCommand, Section::how,
       "Run the command up to 60 times, to find its rate of failure and a cure", set(&Arguments::triage, &TriageOptions::may_rerun)},
      {"--max-runs", "N", kTriageCommand, Section::how, "As --rerun, but at most so many runs",
       {[](Arguments& a, Value v) {
          a.triage.most_runs = number_in("--max-runs", v, 1, 100000);
          a.triage.may_rerun = true;
        }, nullptr}},
      {"--timeout", "S", kTriageCommand, Section::how,
       "Stop each run after so many seconds, or watch --pid for so long",
       {[](Arguments& a, Value v) { a.triage.timeout = seconds_in("--timeout", v); }, nullptr}},

      {"--identify", nullptr, kNodeAgentCommand, Section::cluster,
       "Run no check, and say what machine this is", set(&Arguments::agent, &AgentOptions::only_identifies)},
      {"--file", "FILE", kNodeAgentCommand, Section::cluster, "Give this file's digest too",
       {[](Arguments& a, Value v) { a.agent.files.push_back(v); }, nullptr}},
      {"--pairs", "LIST", kRankAgentCommand, Section::cluster,
       "The number of each node's pair", text(&Arguments::agent, &AgentOptions::pairs)},
  };
}

// clang-format on

std::vector<Flag> make_table() {
  std::vector<Flag> flags = flags_for_nodes();
  for (const OutputFlag& output : kOutputFlags)
    flags.push_back({output.name, "FILE", output.commands, Section::reports, output.help,
                     text(&Arguments::output, output.path)});
  for (Flag& flag : local_flags()) flags.push_back(std::move(flag));
  return flags;
}

}  // namespace

const char* name_of(Section section) {
  static const char* const names[] = {"What to test", "How to test", "Speed and soak", "Clusters",
                                      "Reports and verdict"};
  return names[static_cast<int>(section)];
}

const std::vector<Flag>& all_flags() {
  static const std::vector<Flag> flags = make_table();
  return flags;
}

std::vector<const Flag*> flags_for(unsigned commands) {
  std::vector<const Flag*> own;
  for (const Flag& flag : all_flags()) {
    if ((flag.commands & commands) != 0) own.push_back(&flag);
  }
  std::stable_sort(own.begin(), own.end(),
                   [](const Flag* a, const Flag* b) { return a->section < b->section; });
  return own;
}

void parse_value(const Flag& flag, const std::string& value, Arguments& arguments) {
  // An empty value usually comes from an unset shell variable.
  if (value.empty()) throw Error(flag.name + " was given an empty value");
  const Words words = flag.binding.is_list ? split(value, ',') : Words{value};
  if (words.empty()) throw Error(flag.name + " was given an empty list");
  for (const std::string& word : words) flag.binding.parse(arguments, word);
}

std::vector<std::string> flags_of(const RunOptions& options) {
  Words words;
  for (const Flag& flag : all_flags()) {
    for (const std::string& value : flag.binding.values ? flag.binding.values(options) : Words()) {
      words.push_back(flag.name);
      if (flag.value != nullptr) words.push_back(value);
    }
  }
  return words;
}

}  // namespace numport
