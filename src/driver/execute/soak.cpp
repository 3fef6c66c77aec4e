#include "driver/execute/soak.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "driver/diagnose/findings.h"
#include "driver/discover/hardware.h"
#include "driver/discover/memory.h"
#include "driver/execute/blas_targets.h"
#include "driver/launch/probe.h"
#include "driver/launch/requests.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kLongestCycle = 240;
constexpr double kLongestSliceAlone = 2;
constexpr double kLongestSliceTogether = 10;
constexpr double kShortestSlice = 0.02;
constexpr uint64_t kPercentOfMemory = 75;
constexpr uint64_t kSeeds = 1000000000;

// The results of one library.
struct CpuResults {
  std::vector<size_t> alone;
  std::vector<size_t> together;
  std::vector<size_t> memory;  // only the first library has these
};

std::string part_of(const Result& result) {
  return (result.policy().subject == Subject::cuda ? "GPU " : "CPU ") + suffix_of(result.check);
}

class Soak {
 public:
  Soak(Report& report, const RunOptions& options, const std::function<void(double)>& on_slice)
      : report_(report),
        options_(options),
        on_slice_(on_slice),
        first_result_(report.results.size()),
        next_seed_(options.seed * 1000003) {}

  void plan(size_t index) {
    const Target& target = report_.targets[index];
    const bool is_gpu = target.subject == Subject::cuda;
    if (target.library.empty() || (is_gpu && target.facts.devices.empty())) {
      Result& result = report_.results[add_result(index, is_gpu ? kSoakGpu : kSoakAlone)];
      result.skipped = result.finished = true;
      result.reason =
          target.skip_reason.empty() ? "there is no GPU: " + target.facts.configuration : target.skip_reason;
    } else if (is_gpu) {
      for (size_t device = 0; device < target.facts.devices.size(); ++device)
        gpus_.push_back(add_result(index, fmt::format("{}.{}", kSoakGpu, device)));
    } else {
      CpuResults& cpus = libraries_.emplace_back();
      for (const int cpu : available_cpus())
        cpus.alone.push_back(add_result(index, fmt::format("{}.{}", kSoakAlone, cpu)));
      for (const int cpu : available_cpus())
        cpus.together.push_back(add_result(index, fmt::format("{}.{}", kSoakTogether, cpu)));
      for (const int cpu :
           libraries_.size() == 1 && !target.platform.is_emulated() ? available_cpus() : std::vector<int>())
        cpus.memory.push_back(add_result(index, fmt::format("{}.{}", kSoakMemory, cpu)));
      if (!cpus.memory.empty()) counters_ = add_result(index, kSoakCounters);
    }
  }

  // Every CPU and GPU gets at least one slice, however short the soak.
  void run() {
    if (libraries_.empty()) libraries_.emplace_back();
    for (size_t cycle = 0; cycle < libraries_.size() || (seconds_left() > kShortestSlice && has_work());
         ++cycle) {
      const CpuResults& cpus = libraries_[cycle % libraries_.size()];
      const double length = std::min(
          kLongestCycle, seconds_left() / static_cast<double>(libraries_.size() - cycle % libraries_.size()));
      const double end = seconds_done() + length;
      const double each =
          std::min(kLongestSliceAlone, length / 3 / static_cast<double>(cpus.alone.size() + 1));
      for (const size_t index : cpus.alone) {
        if (cycle < libraries_.size() || seconds_left() > 0) run_slices({index}, each);
      }
      run_slices(cpus.memory, length / 4);
      std::vector<size_t> all = cpus.together;
      all.insert(all.end(), gpus_.begin(), gpus_.end());
      while (run_slices(all, std::min(kLongestSliceTogether, end - seconds_done())) && seconds_done() < end) {
      }
    }
  }

 private:
  size_t add_result(size_t target, const std::string& check) {
    Result& result = report_.results.emplace_back();
    result.target = target;
    result.check = check;
    const Policy policy = policy_of(check);
    result.routine = policy.subject == Subject::cuda ? "cublasGemmEx" : policy.tests_hardware ? "" : "dgemm";
    return report_.results.size() - 1;
  }

  double seconds_done() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  double seconds_left() const { return options_.soak_seconds - seconds_done(); }

  static bool is_stopped(const Result& result) {
    return result.finished && (result.skipped || result.broken);
  }

  bool has_work() const {
    return !is_interrupted() &&
           !std::all_of(
               report_.results.begin() + static_cast<std::ptrdiff_t>(first_result_), report_.results.end(),
               [](const Result& result) { return is_stopped(result) || result.check == kSoakCounters; });
  }

  // Returns whether anything ran.
  bool run_slices(std::vector<size_t> indexes, double seconds) {
    indexes.erase(std::remove_if(indexes.begin(), indexes.end(),
                                 [&](size_t index) { return is_stopped(report_.results[index]); }),
                  indexes.end());
    if (indexes.empty() || is_interrupted()) return false;
    const uint64_t first_seed = std::exchange(next_seed_, next_seed_ + indexes.size());
    run_parallel(indexes.size(), static_cast<int>(indexes.size()), [&](size_t turn) {
      run_slice(report_.results[indexes[turn]], (first_seed + turn) % kSeeds,
                std::max(seconds, kShortestSlice));
    });
    conclude();
    if (counters_) judge_counters(report_.results[*counters_]);
    on_slice_(seconds_done());
    return true;
  }

  void run_slice(Result& result, uint64_t seed, double seconds) const {
    const Target& target = report_.targets[result.target];
    Parameters parameters = {{"seed", std::to_string(seed)}, {"ms", fmt::format("{:.0f}", 1000 * seconds)}};
    if (without_suffix(result.check) == kSoakMemory)
      parameters.emplace_back("mib", std::to_string(mebibytes_of_cpu_));
    const std::string id = case_id(result.check, parameters);
    const Outcome outcome =
        run_probe_with_retry(target, case_request(Task::replay, target, id), {options_.timeout});
    if (outcome.ending == Ending::interrupted) return;
    result.finished = true;
    if (const Event* totals = outcome.find(EventType::totals)) result.add(totals->totals);
    result.broken = outcome.ending == Ending::error;
    if (result.broken) result.reason = outcome.error;
    for (Finding& finding : findings_in(outcome, target)) {
      const auto earlier = std::find_if(result.findings.begin(), result.findings.end(),
                                        [&](const Finding& own) { return own.is_like(finding); });
      if (earlier != result.findings.end()) {
        ++earlier->count;
        continue;
      }
      finding.case_id = id;
      finding.summary.insert(0, "on " + part_of(result) + ", ");
      complete_finding(finding, result, target, options_);
      result.findings.push_back(finding);
    }
  }

  // A machine without counters is a skip, since it would show no error either.
  void judge_counters(Result& result) const {
    const HealthCounts now = health_counts();
    result.finished = true;
    result.skipped = !now.corrected && !now.uncorrected && !now.throttlings;
    result.reason = result.skipped ? "the kernel counts neither memory errors nor throttling here" : "";
    result.findings.clear();
    for (const auto& [count, what, severity] :
         {std::tuple(&HealthCounts::uncorrected, "uncorrected memory error", Severity::fail),
          {&HealthCounts::corrected, "corrected memory error", Severity::warn},
          {&HealthCounts::throttlings, "thermal throttling", Severity::warn}}) {
      const uint64_t before = (first_counts_.*count).value_or(0);
      if ((now.*count).value_or(0) <= before) continue;
      Finding& finding = result.findings.emplace_back();
      finding.kind = Kind::device_fault;
      finding.severity = severity;
      finding.signature = finding.cause = what;
      finding.case_id = result.check;
      finding.summary =
          "the kernel counted " + counted((now.*count).value_or(0) - before, what) + " during the soak";
    }
  }

  // Blames the library for a failure on every CPU or GPU, and otherwise the ones that failed.
  void conclude() {
    std::map<size_t, std::set<std::string>> tried;
    std::map<size_t, std::set<std::string>> failed;
    for (size_t index = first_result_; index < report_.results.size(); ++index) {
      const Result& result = report_.results[index];
      if (result.policy().tests_hardware) continue;
      if (result.finished && result.status() != Status::skip) tried[result.target].insert(part_of(result));
      if (!result.findings.empty()) failed[result.target].insert(part_of(result));
    }
    for (size_t index = first_result_; index < report_.results.size(); ++index) {
      Result& result = report_.results[index];
      if (result.policy().tests_hardware) continue;
      const size_t sound = tried[result.target].size() - failed[result.target].size();
      const bool everywhere = sound == 0 && tried[result.target].size() > 1;
      const std::string noun = part_of(result).substr(0, 3);
      for (Finding& finding : result.findings) {
        finding.cause = "soak:" + (everywhere ? noun : part_of(result));
        finding.diagnosis.conclusion =
            everywhere ? "fails on every " + noun + ", so suspect the library before the hardware"
            : sound == 0
                ? "fails on the only " + noun + " that was tried"
                : "fails on " + part_of(result) + ", and never on " + counted(sound, "other " + noun);
      }
    }
  }

  Report& report_;
  const RunOptions& options_;
  const std::function<void(double)>& on_slice_;
  const size_t first_result_;
  const Clock::time_point start_ = Clock::now();
  const HealthCounts first_counts_ = health_counts();
  const uint64_t mebibytes_of_cpu_ = std::max<uint64_t>(
      1, (available_memory_bytes() >> 20) * kPercentOfMemory / 100 / available_cpus().size());
  std::optional<size_t> counters_;
  uint64_t next_seed_;
  std::vector<CpuResults> libraries_;
  std::vector<size_t> gpus_;
};

}  // namespace

std::vector<size_t> choose_soak_targets(Report& report, const RunOptions& options, bool is_all) {
  std::string library;
  for (const std::string& path : options.targets.libraries.empty() ? preferred_blas(options.targets.sysroot)
                                                                   : std::vector<std::string>()) {
    const auto works = [&](const Target& target) { return target.library == path && !target.dies_on_load; };
    if (library.empty() && std::any_of(report.targets.begin(), report.targets.end(), works)) library = path;
  }
  const auto is_left_out = [&](const Target& target) {
    if (target.subject != Subject::blas || target.library.empty())
      return target.subject != Subject::blas && target.subject != Subject::cuda;
    return !target.skip_reason.empty() || target.kernel.repeats_another ||
           (!library.empty() && target.library != library);
  };
  if (is_all)
    report.targets.erase(std::remove_if(report.targets.begin(), report.targets.end(), is_left_out),
                         report.targets.end());
  std::vector<size_t> chosen;
  for (size_t index = 0; index < report.targets.size(); ++index) {
    if (!is_left_out(report.targets[index]) && !report.targets[index].dies_on_load) chosen.push_back(index);
  }
  return chosen;
}

void run_soak(Report& report, const std::vector<size_t>& targets, const RunOptions& options,
              const std::function<void(double)>& on_slice) {
  Soak soak(report, options, on_slice);
  for (const size_t target : targets) soak.plan(target);
  soak.run();
  report.interrupted |= is_interrupted();
}

}  // namespace numport
