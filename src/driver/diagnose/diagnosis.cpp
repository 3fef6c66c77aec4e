#include "driver/diagnose/diagnosis.h"

#include "driver/diagnose/cuda_advice.h"
#include "driver/diagnose/experiments.h"
#include "driver/diagnose/mpi_settings.h"
#include "driver/launch/turns.h"
#include "driver/model/causes.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostDiagnoses = 6;
constexpr size_t kMostDiagnosesOfJobs = 48;
constexpr double kNativeSeconds = 6;
constexpr double kEmulatedSeconds = 20;
constexpr double kLaunchFactor = 3;  // a job takes longer to start than a probe

constexpr const char* kOneThread = "OMP_NUM_THREADS=1, with no other thread count set";

std::string verb_for(Kind kind) {
  if (kind == Kind::hang) return "hangs";
  return kind == Kind::crash || kind == Kind::illegal_instruction ? "crashes" : "fails";
}

class Diagnoser {
 public:
  Diagnoser(const Finding& finding, const Result& result, const Target& target, double timeout)
      : finding_(finding),
        result_(result),
        target_(target),
        verb_(verb_for(finding.kind)),
        experiments_(finding, target, timeout,
                     (target.platform.is_emulated() ? kEmulatedSeconds : kNativeSeconds) *
                         (target.subject == Subject::blas ? 1 : kLaunchFactor)) {}

  Diagnosis diagnose() {
    experiments_.measure_rate();
    diagnosis_.runs = experiments_.runs();
    diagnosis_.failures = experiments_.failures();
    if (diagnosis_.failures == 0) {
      diagnosis_.conclusion = "did not recur in " + counted(diagnosis_.runs, "run") +
                              " of the case alone: it is rare, or needs the calls before it";
      return diagnosis_;
    }
    if (target_.subject == Subject::cuda) {
      advise_on_cuda(experiments_, finding_, result_, target_, clauses_, diagnosis_);
    } else if (target_.subject != Subject::blas) {
      vary_job();
    } else if (result_.policy().varies_threads) {
      vary_threads();
      vary_callers();
      vary_stack();
    } else if (target_.threads > 1) {
      vary_target_threads();
    }
    vary_kernel();
    if (diagnosis_.failures < diagnosis_.runs) {
      clauses_.push_back("intermittently (" + std::to_string(diagnosis_.failures) + " of " +
                         counted(diagnosis_.runs, "run") + ")");
    }
    diagnosis_.conclusion = verb_ + " " + (clauses_.empty() ? "every time" : join(clauses_, ", "));
    if (target_.facts.vendor == "OpenBLAS") diagnosis_.build_option = openblas_option();
    if (target_.facts.vendor == "BLIS" && needs_threads_)
      diagnosis_.build_option = "--enable-threading: try the other of openmp and pthreads";
    return diagnosis_;
  }

 private:
  void offer(const std::string& workaround) {
    if (diagnosis_.workaround.empty()) diagnosis_.workaround = workaround;
  }

  // Bisects for the lowest failing count in (1, failing], as far as time allows. 1 is known to pass.
  std::string threshold(const char* name, int64_t failing, const std::string& noun,
                        const std::string& note = "") {
    int64_t passing = 1;
    while (failing - passing > 1) {
      const int64_t middle = passing == 1 ? 2 : (passing + failing) / 2;
      const std::optional<bool> fails = experiments_.fails_with({{name, std::to_string(middle)}});
      if (!fails) break;
      (*fails ? failing : passing) = middle;
    }
    return "with " + std::to_string(failing) + " or more " + noun + note + ", passes with " +
           std::to_string(passing);
  }

  void vary_threads() {
    const int64_t threads = experiments_.value_of("threads", 1);
    // A serial library ignores the count, and a rare race could pass by chance with another one.
    if (std::max(threads, experiments_.value_of("then", 1)) == 1 || target_.facts.threading == "serial")
      return clauses_.push_back("even with 1 thread");
    const std::optional<bool> fails =
        experiments_.fails_with({{"threads", ""}, {"then", ""}, {"via", "OMP_NUM_THREADS"}});
    if (fails == true) clauses_.emplace_back("even with 1 thread");
    if (fails != false) return;
    needs_threads_ = true;
    offer(kOneThread);
    const bool resized = experiments_.value_of("then", 1) > 1;
    clauses_.push_back(resized ? "when the thread count changes, passes with 1 throughout"
                               : threshold("threads", threads, "threads"));
  }

  void vary_job() {
    if (result_.policy().uses_blas_threads && experiments_.value_of("threads", 1) > 1 &&
        experiments_.fails_with({{"threads", ""}}) == false) {
      clauses_.emplace_back("with threads, passes with 1");
      return offer(kOneThread);
    }
    if (target_.subject == Subject::mpi) offer(vary_mpi_settings(experiments_, result_, target_, clauses_));
  }

  void vary_target_threads() {
    needs_threads_ = experiments_.fails_with({}, {}, 1) == false;
    if (!needs_threads_) return;
    const int usable = target_.usable_threads();
    clauses_.push_back("with " + counted(usable > 1 ? usable : target_.threads, "thread") +
                       ", passes with 1");
    offer(kOneThread);
  }

  void vary_callers() {
    const int64_t callers = experiments_.value_of("callers", 1);
    if (callers == 1 || experiments_.fails_with({{"callers", ""}}) != false) return;
    needs_callers_ = true;
    clauses_.push_back(threshold("callers", callers, "callers", " at once"));
    offer("call the library from one thread at a time");
  }

  void vary_stack() {
    for (int64_t stack = 2 * experiments_.value_of("stack", kLargestStackTried); stack <= kLargestStackTried;
         stack *= 2) {
      if (experiments_.fails_with({{"stack", std::to_string(stack)}}) != false) continue;
      clauses_.push_back("on a small stack, passes with " + std::to_string(stack) + " KiB");
      diagnosis_.workaround = "give the calling threads stacks of " + std::to_string(stack) + " KiB";
      needs_stack_ = true;
      return;
    }
  }

  void vary_kernel() {
    std::vector<std::string> failing = {target_.facts.kernel};
    for (const OtherKernel& other : target_.kernel.others) {
      // These checks are quick, so keep the diagnosis quick too: stop once a second kernel has failed.
      if (result_.policy().diagnose == Diagnose::failures && failing.size() > 1) break;
      const std::optional<bool> fails = experiments_.fails_with({}, {{other.variable, other.value}});
      if (fails == true) failing.push_back(other.name);
      if (fails != false) continue;
      sound_kernel_ = other.name;
      clauses_.push_back("on " + short_list(failing, 3) + " but not on the " + other.name + " kernels");
      diagnosis_.workaround = other.variable + "=" + other.value;
      return;
    }
    if (failing.size() == 1) return;
    clauses_.push_back(failing.size() > target_.kernel.others.size()
                           ? "on every kernel"
                           : "on the " + std::to_string(failing.size()) + " kernels tried");
  }

  std::string openblas_option() const {
    const LibraryFacts& facts = target_.facts;

    const int64_t crowd = experiments_.value_of("callers", 1) + experiments_.value_of("threads", 1);
    if (!sound_kernel_.empty())
      return "TARGET=" + sound_kernel_ + ", in place of the " + facts.kernel + " kernels";
    if (needs_callers_ && facts.threading == "serial")
      return "USE_LOCKING=1, which a serial build needs for more than one caller";
    if (needs_stack_) return "a lower NUM_THREADS: tables on the stack grow with it";
    if ((needs_callers_ || needs_threads_) && crowd > (facts.most_threads > 0 ? facts.most_threads : 64)) {
      return "NUM_THREADS=" + std::to_string(crowd) + " or more: it also bounds the buffers for callers";
    }
    if (!needs_threads_) return "";
    if (facts.threading == "openmp")
      return "USE_OPENMP=0: this comes from how the OpenMP build uses its runtime";
    return result_.policy().component == Component::openmp
               ? "USE_OPENMP=1, for a program that uses OpenMP"
               : "USE_OPENMP=1 for the other threading code, with NUM_THREADS at least the "
                 "largest node's cores";
  }

  static constexpr int64_t kLargestStackTried = 16384;

  const Finding& finding_;
  const Result& result_;
  const Target& target_;
  const std::string verb_;
  Experiments experiments_;
  Diagnosis diagnosis_;
  std::vector<std::string> clauses_;
  bool needs_threads_ = false;
  bool needs_callers_ = false;
  bool needs_stack_ = false;
  std::string sound_kernel_;
};

}  // namespace

void diagnose_causes(Report& report, double timeout, int jobs) {
  std::vector<Cause> causes;
  size_t of_probes = 0;
  size_t of_jobs = 0;
  for (const Cause& cause : causes_of(report)) {
    const Policy policy = cause.result->policy();
    const bool is_failure = cause.example->severity == Severity::fail && cause.example->kind != Kind::hang;
    const bool worth_it =
        policy.diagnose == Diagnose::everything || (policy.diagnose == Diagnose::failures && is_failure);
    if (worth_it && (policy.is_job ? of_jobs++ < kMostDiagnosesOfJobs : of_probes++ < kMostDiagnoses))
      causes.push_back(cause);
  }
  const auto check_of_cause = [&](size_t index) { return causes[index].result->check; };
  // Run twice as many if all are jobs of ranks, which spend most of their time waiting for the launcher.
  run_with_turns(causes.size(), of_probes == 0 ? 2 * jobs : jobs, check_of_cause, [&](size_t index) {
    Result& result = report.results[causes[index].result - report.results.data()];
    Finding& finding = result.findings[causes[index].example - result.findings.data()];
    const Diagnosis diagnosis = Diagnoser(finding, result, report.targets[result.target], timeout).diagnose();
    if (is_interrupted()) return;
    finding.diagnosis = diagnosis;
    finding.defect.is_intermittent |= diagnosis.failures < diagnosis.runs;
  });
}

}  // namespace numport
