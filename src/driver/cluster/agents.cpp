#include "driver/cluster/agents.h"

#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <thread>

#include "driver/cluster/identity.h"
#include "driver/cluster/relay.h"
#include "driver/diagnose/findings.h"
#include "driver/discover/cuda.h"
#include "driver/discover/gloo.h"
#include "driver/discover/memory.h"
#include "driver/discover/mpi.h"
#include "driver/discover/platform.h"
#include "driver/execute/inputs.h"
#include "driver/execute/inspect.h"
#include "driver/launch/load_log.h"
#include "driver/launch/probe.h"
#include "driver/launch/requests.h"
#include "driver/report/json.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr double kRankTimeoutSeconds = 30;
constexpr double kLeastFlopsOfNode = 2e8;
constexpr int kCopiesOfRanks = 4;
constexpr std::chrono::milliseconds kTimeToDeliver(200);

// Unsets the launcher's variables, so that the node's own MPI jobs do not join the job that started this
// process.
void leave_launchers_job() {
  for (const auto& variable : inherited_variables(
           {}, {"PMI_", "PMIX_", "PRTE_", "HYDI_", "OMPI_COMM_", "OMPI_UNIVERSE", "OMPI_MCA_orte_",
                "OMPI_MCA_ess", "OMPI_MCA_pmix", "OMPI_MCA_plm", "OMPI_MCA_rmaps", "OMPI_MCA_hwloc",
                "OMPI_MCA_initial_wdir", "OMPI_MCA_mpi_oversubscribe", "OMPI_MCA_shmem_RUNTIME",
                "OMPI_MCA_num_procs", "OMPI_MCA_cpu_type", "MPIR_CVAR_CH3_INTERFACE_HOSTNAME", "MPI_LOCAL"}))
    unsetenv(variable.first.c_str());
  const std::string interface = environment_value("NUMPORT_SLURM_MPI_TYPE");
  if (!interface.empty()) setenv("SLURM_MPI_TYPE", interface.c_str(), 1);
}

// A launcher may number the ranks in an order of its own, so the rank is the last resort.
std::string own_name(const std::vector<std::string>& nodes) {
  std::string in_slurm = environment_value("SLURMD_NODENAME");
  if (!environment_value("SLURM_STEP_ID").empty() && contains(nodes, in_slurm)) return in_slurm;
  utsname system = {};
  uname(&system);
  for (const std::string& name : {std::string(system.nodename), without_suffix(system.nodename)}) {
    if (contains(nodes, name)) return name;
  }
  return nodes.at(
      atoi((environment_value("OMPI_COMM_WORLD_RANK") + " " + environment_value("PMI_RANK")).c_str()));
}

std::string failure_of_start(const Outcome& outcome, Subject tested, const Target& target) {
  const std::string start = tested == Subject::unknown ? "MPI_Init " : "its start ";
  const std::string said = outcome.output.empty() ? "" : ": " + condensed(outcome.output);
  if (outcome.ending == Ending::hung) return start + "hangs" + said;
  return start + "fails" + (said.empty() ? ": " + finding_from(outcome, target).summary : said);
}

// The result is broken if this rank could not do its part.
Result take_part(const RunOptions& options, const std::string& check, int ranks, int pair, Target& target) {
  target.subject = Subject::mpi;
  target.platform = native_platform(options.targets.toolchain);
  target.mpi = resolve_mpi(options.targets.mpis.at(0)).at(0);
  target.library = target.mpi.library;
  target.variables.given = options.targets.environment;
  // Only the pair checks log the files that MPI loads. A job of thousands of ranks need not repeat that.
  if (check == kLinkCheck) target.platform.load_log = std::make_shared<LoadLog>();
  Request request = request_for(Task::replay, target, check);
  request.case_id = check;
  request.level = options.selection.level;
  request.job.ranks = 0;
  request.job.world_size = ranks;
  request.job.pair = pair;
  const Subject tested = policy_of(check).across_nodes;
  if (tested == Subject::cuda) request.cuda = find_cuda(options.targets);
  if (tested == Subject::gloo && !request.gloo.bridge.empty()) {
    const std::vector<fs::path> found = find_gloo(options.targets);
    if (!found.empty()) request.gloo.library = found[0];
  }
  double timeout = options.timeout > 0 ? options.timeout : kRankTimeoutSeconds;
  if (check == kSolveCheck) {
    request.job.scalapack = options.scalapack;
    request.job.solve_bytes =
        static_cast<uint64_t>(static_cast<double>(available_memory_bytes()) * options.solve_percent / 100);
    // The factorization is one call, which shows no progress.
    const double order = std::sqrt(static_cast<double>(request.job.solve_bytes) / sizeof(double) * ranks);
    timeout += order * order * order / ranks / kLeastFlopsOfNode;
  }
  const Outcome outcome = run_probe(target, request, {timeout});
  if (outcome.ending == Ending::interrupted) throw Error("interrupted");
  if (outcome.is_fatal() && outcome.last.step == kPairBarrierStep)
    throw Error("the other pairs did not finish");
  Result result;
  result.check = check;
  result.broken = outcome.ending == Ending::error || (outcome.is_fatal() && outcome.last.step == kLoadStep);
  if (result.broken) {
    result.reason =
        outcome.ending == Ending::error ? outcome.error : failure_of_start(outcome, tested, target);
    return result;
  }
  result.findings = findings_in(outcome, target);
  if (const Event* totals = outcome.find(EventType::totals)) result.add(totals->totals);
  return result;
}

}  // namespace

void serve_as_node(RunOptions options, bool only_identifies, const std::vector<std::string>& files) {
  if (options.node.empty()) options.node = environment_value("SLURMD_NODENAME");
  leave_launchers_job();
  Relay relay(options.node);
  RunObserver observer = {[&](const Report&) { relay.note_progress(); },
                          [&](Result&) { relay.note_progress(); },
                          [&](const Report&, double) { relay.note_progress(); }};
  Report report = new_report(options);
  Environment inputs;
  try {
    if (!only_identifies) report = run_noting_inputs(options, observer, inputs);
    if (only_identifies && !files.empty()) inputs = inputs_now(options, files);
  } catch (const Error& error) {
    report.errors = {error.what()};
  }
  report.interrupted |= is_interrupted();
  mark_as_node(report, options.node);
  if (!inputs.empty()) report.nodes[0].inputs = std::make_shared<Environment>(inputs);
  relay.answer(to_json(report));
  // Once a task of the step has been killed, srun exits with the last task and drops its unwritten output.
  if (!only_identifies && !environment_value("SLURM_STEP_ID").empty())
    std::this_thread::sleep_for(kTimeToDeliver);
}

void serve_as_rank(const RunOptions& options, const std::string& check, const std::vector<std::string>& nodes,
                   const std::string& pairs) {
  const std::string name = own_name(nodes);
  const size_t place = std::find(nodes.begin(), nodes.end(), name) - nodes.begin();
  const int pair = pairs.empty() ? 0 : atoi(split(pairs, ',').at(place).c_str());
  const Relay relay(name, check == kSolveCheck);
  Report report = new_report(options);
  try {
    report.results = {
        take_part(options, check, static_cast<int>(nodes.size()), pair, report.targets.emplace_back())};
    const std::shared_ptr<LoadLog>& log = report.targets[0].platform.load_log;
    if (log && log->has_heard_loader() && !report.results[0].broken) {
      add_unloaded_files(*log, report.targets[0]);
      report.nodes.emplace_back().name = name;
      report.nodes[0].inputs = std::make_shared<Environment>(log->digests());
    }
  } catch (const Error& error) {
    report.errors = {error.what()};
    report.interrupted = is_interrupted();
  }
  relay.answer(to_json(report), kCopiesOfRanks);
}

}  // namespace numport
