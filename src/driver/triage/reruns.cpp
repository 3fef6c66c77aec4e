#include "driver/triage/reruns.h"

#include <sys/resource.h>

#include <algorithm>

#include "driver/execute/inspect.h"
#include "driver/launch/requests.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "driver/triage/failure.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kFailuresWanted = 6;
constexpr int kMostPassingRuns = 20;
constexpr double kSecondsForTheRate = 20;  // after this, only the minimum of runs is made
constexpr double kChanceOfAFalseCure = 0.01;
constexpr uint64_t kLargeStackKibibytes = 256 << 10;

struct Change {
  Environment variables;
  uint64_t stack_bytes = 0;

  std::string text() const {
    std::vector<std::string> words;
    if (stack_bytes > 0) words.push_back("ulimit -s " + std::to_string(stack_bytes >> 10) + ";");
    for (const auto& [name, value] : variables) words.push_back(name + "=" + shell_word(value));
    return join(words, " ");
  }
};

// The changes worth trying: only settings that the loaded libraries read.
std::vector<Change> changes_for(const Inventory* inventory, Environment set) {
  const auto has = [&](Part part, const char* vendor = nullptr) {
    return inventory != nullptr &&
           std::any_of(inventory->objects().begin(), inventory->objects().end(), [&](const Object* object) {
             return inventory->role(object).part == part &&
                    (vendor == nullptr || inventory->role(object).vendor == vendor);
           });
  };
  std::vector<Change> changes;
  const auto add_if = [&](bool is_relevant, const Environment& variables) {
    const bool is_so_already = std::all_of(variables.begin(), variables.end(), [&](const auto& entry) {
      return set[entry.first] == entry.second;
    });
    if (is_relevant && !is_so_already) changes.push_back({variables, 0});
  };
  Environment all_counts;
  for (const char* vendor : {"OpenBLAS", "BLIS", "MKL"}) {
    if (has(Part::blas, vendor)) all_counts[upper_case(vendor) + "_NUM_THREADS"] = "1";
    add_if(has(Part::blas, vendor), {{upper_case(vendor) + "_NUM_THREADS", "1"}});
  }
  add_if(true, {{"OMP_NUM_THREADS", "1"}});
  all_counts["OMP_NUM_THREADS"] = "1";
  add_if(all_counts.size() > 1, all_counts);

  const Environment plain_kernels = {
      {"x86_64", "Nehalem Prescott"}, {"aarch64", "ARMV8"}, {"ppc64le", "POWER8"}};
  for (const std::string& kernel : split(plain_kernels.at(host_architecture().name), ' '))
    add_if(has(Part::blas, "OpenBLAS") && lower_case(set["OPENBLAS_CORETYPE"]) != lower_case(kernel),
           {{"OPENBLAS_CORETYPE", kernel}});
  add_if(has(Part::blas, "MKL"), {{"MKL_CBWR", "COMPATIBLE"}});
  add_if(has(Part::openmp), {{"OMP_STACKSIZE", "256M"}});
  rlimit stack = {};
  getrlimit(RLIMIT_STACK, &stack);
  // Threads take their stack size from the limit too, but get a small default if it is unlimited.
  const uint64_t larger = std::min<uint64_t>(kLargeStackKibibytes << 10, stack.rlim_max);
  if (larger > stack.rlim_cur || stack.rlim_cur == RLIM_INFINITY) changes.push_back({{}, larger});

  const std::vector<std::string> devices = split(set["CUDA_VISIBLE_DEVICES"], ',');
  add_if(has(Part::cuda_driver), {{"CUDA_VISIBLE_DEVICES", devices.empty() ? "0" : devices[0]}});
  add_if(has(Part::cuda_driver), {{"NCCL_P2P_DISABLE", "1"}});
  add_if(has(Part::mpi, "Open MPI"),
         {{"OMPI_MCA_btl_vader_single_copy_mechanism", "emulated"}, {"OMPI_MCA_smsc", "^cma,xpmem,knem"}});
  add_if(has(Part::mpi, "Open MPI"), {{"OMPI_MCA_pml", "ob1"}, {"OMPI_MCA_btl", "self,tcp"}});
  add_if(has(Part::mpi, "MPICH"), {{"FI_PROVIDER", "tcp"}, {"UCX_TLS", "self,tcp"}});
  return changes;
}

// Fisher's exact test: the chance that all the failures fell among the unchanged runs by luck.
double chance_of_luck(const Triage& triage, int passes) {
  double chance = 1;
  for (int failure = 0; failure < triage.failures; ++failure)
    chance *= static_cast<double>(triage.runs - failure) / (triage.runs + passes - failure);
  return chance;
}

// Folds a leading `env NAME=VALUE` into the environment, since it would otherwise override the changes.
Command command_with(const std::vector<std::string>& words, Environment changes) {
  // LeakSanitizer fails every program that is traced.
  if (environment_value("LSAN_OPTIONS").empty()) changes["LSAN_OPTIONS"] = "detect_leaks=0";
  changes.emplace("PYTHONFAULTHANDLER", "1");
  auto word = words.begin() + 1;
  for (; fs::path(words[0]).filename() == "env" && word != words.end() && (*word)[0] != '-' &&
         contains(*word, "=");
       ++word)
    changes.emplace(word->substr(0, word->find('=')), word->substr(word->find('=') + 1));
  const bool is_plain = word != words.begin() + 1 && word != words.end() && changes.count("PATH") == 0;
  return {is_plain ? std::vector(word, words.end()) : words, changes, {}};
}

}  // namespace

bool Reruns::may_run(const Triage& triage) const {
  return triage.may_rerun && runs_ < options_.most_runs && !is_interrupted();
}

Trace Reruns::run(const Launch& launch) {
  ++runs_;
  return trace(launch, options_.timeout);
}

Trace Reruns::run_first(Triage& triage) {
  triage.may_rerun = options_.may_rerun;
  Trace first = run({command_with(options_.command, {}), 0, !options_.may_rerun || options_.most_runs == 1,
                     list_signatures()});
  triage.runs = first.end == Trace::End::interrupted ? 0 : 1;
  triage.failures = first.has_failed() ? 1 : 0;
  return first;
}

Trace Reruns::measure(Trace first, Triage& triage) {
  Trace telling = std::move(first);
  double seconds = telling.seconds;
  std::vector<std::string> ways;
  if (telling.has_failed()) ways.push_back(way_of_failing(telling));
  const auto knows_enough = [&] {
    if (ways.empty())
      return triage.runs >= kMostPassingRuns || (triage.runs >= 3 && seconds > kSecondsForTheRate);
    // A command that was still working would only be stopped again.
    return telling.is_working || ways.size() >= kFailuresWanted || 3 * triage.runs >= options_.most_runs ||
           (ways.size() >= 2 && seconds > kSecondsForTheRate);
  };
  while (may_run(triage) && !knows_enough()) {
    Trace own = run({command_with(options_.command, {}), 0, false, {}});
    if (own.end == Trace::End::interrupted) break;
    seconds += own.seconds;
    ++triage.runs;
    if (own.has_failed()) ways.push_back(way_of_failing(own));
    own.calls = telling.calls;
    // Prefer a run with a stack: a race may cause a bad exit status one time and a crash the next.
    if (!telling.has_failed() || (telling.threads.empty() && !own.threads.empty())) telling = std::move(own);
  }
  triage.failures = static_cast<int>(std::count(ways.begin(), ways.end(), way_of_failing(telling)));
  std::remove_copy(ways.begin(), ways.end(), std::back_inserter(triage.other_failures),
                   way_of_failing(telling));
  return telling;
}

std::optional<Trace> Reruns::run_changed(const std::vector<std::string>& wrapper,
                                         const Environment& variables, const Triage& triage) {
  if (!may_run(triage)) return {};
  Command command = command_with(options_.command, variables);
  command.words.insert(command.words.begin(), wrapper.begin(), wrapper.end());
  return run({command, 0, false, {}});
}

void Reruns::look_for_cure(const Inventory* inventory, const ProcessFiles& files, Triage& triage) {
  // The first run has left something behind that changes the later ones, so they say nothing about it.
  if (triage.failures == 1 && triage.runs > 1 &&
      triage.other_failures.size() + 1 == static_cast<size_t>(triage.runs))
    return;
  for (const Change& change : changes_for(inventory, files.variables)) {
    Experiment& experiment = triage.experiments.emplace_back();
    experiment.change = change.text();
    experiment.variables = change.variables;
    while (may_run(triage) && experiment.failures == 0 && !experiment.cures) {
      const Trace own =
          run({command_with(options_.command, change.variables), change.stack_bytes, false, {}});
      if (own.end == Trace::End::interrupted) break;
      ++experiment.runs;
      experiment.failures += own.has_failed() ? 1 : 0;
      for (const auto& [name, value] : change.variables) {
        const Environment& seen = own.files.variables;
        experiment.is_overridden |=
            own.has_failed() && !seen.empty() && (seen.count(name) == 0 || seen.at(name) != value);
      }
      experiment.cures =
          experiment.failures == 0 && chance_of_luck(triage, experiment.runs) <= kChanceOfAFalseCure;
    }
    if (experiment.cures) return;
  }
}

}  // namespace numport
