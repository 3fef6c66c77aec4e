// One slice of a soak, on one CPU or GPU. The driver plans the slices.
#include <cstdlib>

#include "probe/call/draw.h"
#include "probe/core/channel.h"
#include "probe/core/single_case.h"
#include "probe/routines/routines.h"
#include "probe/runtimes/cuda/cases.h"
#include "probe/runtimes/timing/sampling.h"
#include "probe/suite.h"
#include "probe/suites/soak/gpu.h"
#include "probe/suites/soak/memory.h"
#include "probe/suites/soak/slice.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace soak {
namespace {

// New data costs more than a call, and a call that gives the same bits is not judged again.
constexpr int kCallsPerProblem = 12;

int cpu_of(const std::string& id) {
  int cpu = 0;
  if (sscanf(suffix_of(id).c_str(), "%d", &cpu) != 1 || cpu < 0)
    throw std::invalid_argument("the check needs a CPU's number, as in " + without_suffix(id) + ".0");
  return cpu;
}

class Slice : public SingleCase {
 public:
  Slice(call::Session& session, const std::string& id) : SingleCase(id), session_(session), cpu_(cpu_of(id)) {
    add_slice_knobs(knobs);
    for (const char* name : {"dgemm", "sgemm", "zgemm"}) {
      const call::Routine* routine = routines::find(name);
      if (session.library.why_unavailable(*routine).empty()) routines_.push_back(routine);
    }
  }

  std::string skip_reason() override { return routines_.empty() ? "the library exports no gemm" : ""; }

  std::vector<Failure> run(bool) override {
    record().timeout_factor = kLongCaseTimeoutFactor;
    call::ask_for_threads(1);
    // An OpenMP runtime may bind the thread that loads it.
    session_.library.load();
    timing::pin_to(cpu_);
    const double end = timing::now() + static_cast<double>(settings[kMilliseconds]) / 1000;
    Random random(static_cast<uint64_t>(settings[kSeed]));
    std::vector<Failure> failures;
    for (size_t turn = 0; failures.empty() && (turn == 0 || timing::now() < end); ++turn)
      failures = multiply(*routines_[turn % routines_.size()], random, end);
    return failures;
  }

  std::string call() override {
    return printed("exact products on CPU %d for %d ms", cpu_, static_cast<int>(settings[kMilliseconds]));
  }

 private:
  std::vector<Failure> multiply(const call::Routine& routine, Random& random, double end) {
    call::Case problem = call::simplest_case(routine);
    for (const int slot : {call::kM, call::kN, call::kK}) problem[slot] = random.between(96, 320);
    problem[call::kSeed] = random.between(0, 999999);
    // Small integers leave most of a multiplier idle.
    problem.set_data(call::Data::mantissa);
    problem[call::kTarget] = routine.operand_arguments[random.between(0, 1)];
    call::Trial& trial = session_.trial;
    trial.prepare(routine, problem);
    std::vector<Failure> failures;
    for (int done = 0; done < kCallsPerProblem && failures.empty() && (done == 0 || timing::now() < end);
         ++done)
      failures = trial.repeat(true);
    for (Failure& failure : failures) {
      if (failure.kind == Kind::precision) failure.kind = Kind::wrong_result;
      failure.summary.insert(0, "in " + routine.name + ", ");
    }
    call::collect(trial, *this);
    return failures;
  }

  call::Session& session_;
  const int cpu_;
  std::vector<const call::Routine*> routines_;
};

class SoakSuite : public Suite {
 public:
  explicit SoakSuite(SuiteContext& context) : context_(context) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list(3);
    list[0].id = kSoakAlone;
    list[0].description = "exact products on each CPU in turn; run only by --soak";
    list[1].id = kSoakTogether;
    list[1].description = "exact products on every CPU at once; run only by --soak";
    list[2].id = kSoakMemory;
    list[2].description = "patterns in most of the memory; run only by --soak";
    list[0].routine = list[1].routine = "dgemm";
    cuda::list_checks(gpu_checks_, list);
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    if (without_suffix(check) == kSoakMemory) return memory_slice(check, cpu_of(check));
    if (without_suffix(check) != kSoakAlone && without_suffix(check) != kSoakTogether)
      return cuda::open_check(context_.cuda, gpu_checks_, check);
    return std::unique_ptr<Cases>(new Slice(context_.blas, check));
  }

 private:
  SuiteContext& context_;
  const std::vector<cuda::Check> gpu_checks_ = gpu_checks();
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new SoakSuite(context));
}

}  // namespace soak
}  // namespace numport
