#include "driver/diagnose/speed.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/diagnose/findings.h"
#include "driver/discover/cpu_quota.h"
#include "driver/plan/floors.h"
#include "driver/plan/kernels.h"
#include "driver/plan/selection.h"
#include "driver/support/parallel.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Tuned kernels reach 65% to 95% of the peak. Kernels that use half the vector width cannot exceed 50%.
constexpr double kSuspectShare = 58;
constexpr double kLeastShare = 33;
constexpr double kLeastGpuShare = 25;
constexpr double kLeastGain = 1.4;
constexpr size_t kMostKernelsTried = 3;
constexpr double kLeastScaling = 40;

bool is_noisy(const Figure& figure) { return !figure.noise.empty(); }

// Whether other processes took CPU time from the measurement. Spread alone does not show that: it also comes
// from clock changes and unseen neighbours.
bool is_contended(const Figure& figure) { return figure.cpus_got < 0.9 * figure.threads; }

bool is_unreliable(const Figure& figure, const Floors& floors) {
  return is_noisy(figure) && (!is_detail(figure) || floors.count(figure.name) > 0);
}

// Both the rate and its share of the peak must improve, or else the machine just got faster. If either result
// is noisy, the new lower quartile must beat the old best sample.
bool has_gained(const Result& before, const Result& after) {
  if (after.figures.size() != 2) return false;
  const bool is_calm = !is_noisy(before.figures[0]) && !is_noisy(after.figures[0]);
  for (size_t index = 0; index < 2; ++index) {
    const Figure& old = before.figures[index];
    const Figure& now = after.figures[index];
    if (is_calm ? now.value < kLeastGain * old.value : now.low < kLeastGain * old.best) return false;
  }
  return true;
}

// A BLAS check gives two figures: a rate, and its share of what the machine can do.
bool is_of_blas(const Result& result) {
  return result.policy().subject == Subject::blas && result.figures.size() == 2;
}

bool is_of_threads(const Result& result) { return result.policy().plot == Plot::thread_gain; }

// OpenMP's binding may leave the threads fewer CPUs than the process has.
bool is_bound(const Figure& rate) {
  return rate.threads > 1 && rate.cpus_allowed > 0 && 2 * rate.cpus_allowed <= rate.threads &&
         (rate.cpus_allowed == 1 || rate.cpus_allowed < available_cores());
}

std::optional<CpuQuota> quota_that_bit(const Figure& figure) {
  const double wanted = 0.9 * std::min(figure.threads, available_cores());
  const std::optional<CpuQuota> quota = cpu_quota();
  return quota && quota->cpus < wanted && figure.cpus_got > 0 && figure.cpus_got < wanted ? quota
                                                                                          : std::nullopt;
}

class SpeedJudge {
 public:
  SpeedJudge(Result& result, const Target& target, const RunOptions& options)
      : result_(result), target_(target), options_(options) {}

  // Looks for CPU binding and CPU quotas. Both make figures erratic, so this comes before the test for noise.
  bool blame_setup() {
    const Figure& rate = result_.figures[0];
    if (is_bound(rate)) {
      Diagnosis& diagnosis =
          add("bound", fmt::format("its {} threads are bound to {}: ", rate.threads,
                                   rate.cpus_allowed == 1 ? "one core" : counted(rate.cpus_allowed, "core")) +
                           gain_text())
              .diagnosis;
      diagnosis.remedy =
          "give the process a core for each thread: see taskset, srun --cpus-per-task, mpirun --bind-to "
          "none, "
          "OMP_PROC_BIND, OMP_PLACES and GOMP_CPU_AFFINITY";
    } else if (const std::optional<CpuQuota> quota = quota_that_bit(rate)) {
      Diagnosis& diagnosis =
          add("quota", fmt::format("a CPU quota of {:.3g} cores throttles ", quota->cpus) +
                           counted(rate.threads, "thread") +
                           fmt::format(": work that never waits got {:.2g} cores", rate.cpus_got))
              .diagnosis;
      diagnosis.evidence = {quota->file};
      diagnosis.remedy =
          "raise the quota" +
          (quota->cpus < 1 ? "" : fmt::format(", or set OMP_NUM_THREADS={}", static_cast<int>(quota->cpus)));
    }
    return !result_.findings.empty();
  }

  void blame_threads() {
    const double gain = result_.figures[0].value / result_.curve.at(1);
    if (target_.facts.threading == "unknown" && gain > 0.8 && gain < 1.2) {
      result_.skipped = true;
      result_.reason = "the library seems to be serial";
      return;
    }
    add("scaling", counted(result_.figures[0].threads, "thread") + " gain little: " + gain_text());
  }

  void blame_kernel(const std::function<Result(const Target&)>& measure) {
    const Figure rate = result_.figures[0];
    const double share = result_.figures[1].value;
    const std::string summary = fmt::format("{} reaches {}, {:.0f}% of the core's peak", rate.name,
                                            amount_text(rate.name, rate.value), share);
    const std::string& kernel = target_.facts.kernel;
    std::vector<OtherKernel> others = widest_kernels(target_, file_with_kernels(target_));
    others.resize(std::min(others.size(), kMostKernelsTried));
    for (const OtherKernel& other : others) {
      Target changed = target_;
      changed.variables.given[other.variable] = other.value;
      changed.variables.inherited.erase(other.variable);
      const Result tried = measure(changed);
      if (!has_gained(result_, tried)) continue;
      Diagnosis& diagnosis =
          add("kernel", fmt::format("{}, on the fallback {} kernels", summary, kernel)).diagnosis;
      diagnosis.conclusion =
          fmt::format("is {:.1f} times as fast on the {} kernels: {}", tried.figures[0].value / rate.value,
                      other.name, amount_text(rate.name, tried.figures[0].value));
      diagnosis.workaround = other.variable + "=" + other.value;
      diagnosis.remedy = target_.kernel.wanted.empty()
                             ? "use a release that knows this CPU"
                             : other.variable + " forces the " + kernel + " kernels; unset it";
      return;
    }
    if (result_.figures[1].best >= kLeastShare) return;
    if (target_.facts.vendor == "reference") {
      Finding& finding = add("reference", summary + ": this is the reference BLAS, which is not tuned");
      finding.diagnosis.remedy = "have programs load OpenBLAS, BLIS or a vendor's library in its place";
      // Only warn if the library was not named, since many systems have an unused reference BLAS.
      if (options_.targets.libraries.empty()) finding.severity = Severity::warn;
      return;
    }
    if (is_noisy(rate)) return;
    Finding& finding = add("share", summary + (kernel.empty() ? "" : ", on the " + kernel + " kernels"));
    if (target_.facts.vendor == "OpenBLAS" && others.empty())
      finding.diagnosis.build_option = "DYNAMIC_ARCH=1, or this CPU's TARGET";
  }

  // Single precision needs neither tensor cores nor much power, so every sound device comes near its peak.
  void blame_gpu() {
    for (const Figure& figure : result_.figures) {
      if (figure.name != "gpu-sgemm-share" || is_noisy(figure) || figure.best >= kLeastGpuShare) continue;
      add("share", fmt::format("sgemm reaches {:.0f}% of the GPU's nominal peak", figure.value))
          .diagnosis.remedy =
          "look with 'nvidia-smi -q -d PERFORMANCE,POWER' for a lowered power limit, locked clocks, or other "
          "work";
    }
  }

  void hold_to_floors() {
    for (const Figure& figure : result_.figures) {
      if (is_noisy(figure) || !misses(figure.best, figure, options_.floors)) continue;
      add("floor:" + figure.name, shortfall_text(figure, options_.floors)).replay +=
          " --floor " + shell_command(floor_settings({{figure.name, options_.floors.at(figure.name)}}));
    }
  }

  void mark_inconclusive() {
    for (const Figure& figure : result_.figures) {
      const bool straddles = misses(figure.value, figure, options_.floors);
      if (!result_.findings.empty() || result_.skipped ||
          !(is_unreliable(figure, options_.floors) || straddles))
        continue;
      result_.make_inconclusive(Inconclusive::noise,
                                figure.name + (!is_noisy(figure) ? " has samples on both sides of its floor"
                                               : quota_that_bit(figure) ? " is throttled by a CPU quota"
                                                                        : " is noisy; " + figure.noise));
    }
  }

 private:
  std::string gain_text() const {
    const double rate = result_.figures[0].value;
    const double alone = result_.curve.at(1);
    return fmt::format("dgemm reaches {}, {:.2g} times the rate of one thread", amount_text("dgemm", rate),
                       rate / alone);
  }

  Finding& add(const std::string& signature, const std::string& summary) {
    Finding& finding = result_.findings.emplace_back();
    finding.kind = Kind::slow;
    // Only warn if the run did not ask about speed, or if --kernel all chose old kernels, which are expected
    // to be slow.
    const bool counts =
        names_perf(options_) && (signature != "kernel" || !contains(options_.targets.kernels, "all"));
    finding.severity = counts ? Severity::fail : Severity::warn;
    finding.signature = signature;
    finding.summary = summary;
    finding.case_id = result_.check;
    complete_finding(finding, result_, target_, options_);
    finding.cause = "slow:" + signature;
    return finding;
  }

  Result& result_;
  const Target& target_;
  const RunOptions& options_;
};

}  // namespace

bool has_low_share(const Result& result) {
  return is_of_blas(result) &&
         result.figures[1].best < (is_of_threads(result) ? kLeastScaling : kSuspectShare);
}

bool has_missed_floor(const Result& result, const Figure& figure) {
  return std::any_of(result.findings.begin(), result.findings.end(),
                     [&](const Finding& finding) { return finding.signature == "floor:" + figure.name; });
}

Reading reading_of(const Result& result, const Floors& floors) {
  const std::vector<Figure>& figures = result.figures;
  if (is_of_blas(result) && (is_bound(figures[0]) || quota_that_bit(figures[0]))) return Reading::too_slow;
  if (std::any_of(figures.begin(), figures.end(),
                  [&](const Figure& figure) { return is_unreliable(figure, floors); }))
    return Reading::noisy;
  const bool misses_floor = std::any_of(figures.begin(), figures.end(), [&](const Figure& figure) {
    return misses(figure.value, figure, floors);
  });
  return misses_floor || has_low_share(result) ? Reading::too_slow : Reading::fine;
}

void judge_speed(Result& result, const Target& target, const RunOptions& options,
                 const std::function<Result(const Target&)>& measure) {
  SpeedJudge judge(result, target, options);
  if (is_of_blas(result) && !judge.blame_setup() && has_low_share(result)) {
    if (is_of_threads(result) && !is_noisy(result.figures[0])) judge.blame_threads();
    if (!is_of_threads(result) && !is_contended(result.figures[0])) judge.blame_kernel(measure);
  }
  judge.blame_gpu();
  judge.hold_to_floors();
  judge.mark_inconclusive();
}

}  // namespace numport
