// Checks an MPI on one machine.
#include "probe/suite.h"
#include "probe/collectives/training.h"
#include "probe/suites/mpi/bits.h"
#include "probe/suites/mpi/checks.h"
#include "probe/suites/mpi/scenarios/cases.h"

namespace numport {
namespace mpi {
namespace {

using namespace collectives;

constexpr const char* kTrainingCheck = "mpi/training/step";

template <typename Check>
const Check* find_among(const std::vector<Check>& checks, const std::string& id) {
  const std::string stem = without_suffix(id);
  for (const Check& check : checks) {
    if (check.info.id == stem && (check.info.for_each == ForEach::nothing) == (stem == id)) return &check;
  }
  return nullptr;
}

class MpiSuite : public Suite {
 public:
  explicit MpiSuite(SuiteContext& context)
      : job_(context.job), blas_(context.blas.library), backend_(context.mpi) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    for (const CallCheck& check : call_checks()) list.push_back(check.info);
    list.push_back(training_check(kTrainingCheck, "MPI_Iallreduce"));
    list.push_back(training_check(kBindingCheck, "MPI_Init"));
    list.back().description = "the launcher's own binding leaves a rank's BLAS threads more than one core";
    list.push_back(bits_check());
    for (const scenarios::Scenario& scenario : scenarios::all_scenarios()) list.push_back(scenario.info);
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& id) override {
    if (id == kTrainingCheck || id == kBindingCheck)
      return open_training(job_, backend_, blas_, id, id == kBindingCheck);
    if (id == bits_check().id) return open_bits_check(job_, backend_);
    if (const scenarios::Scenario* scenario = find_among(scenarios::all_scenarios(), id))
      return scenarios::open_scenario(job_, backend_, *scenario, id);
    const CallCheck* found = find_among(call_checks(), id);
    if (found == nullptr) return nullptr;
    CallCheck check = *found;
    check.info.id = id;
    check.call.algorithm = suffix_of(id);
    if (const Algorithm* algorithm = algorithm_of(check.call, job_.request.mpi.facts))
      check.has_segments = has_segments(*algorithm);
    return open_call_check(job_, backend_, check);
  }

  void start_rank(const std::string& id) override {
    const CallCheck* check = find_among(call_checks(), id);
    const scenarios::Scenario* scenario = find_among(scenarios::all_scenarios(), id);
    if (check == nullptr && scenario == nullptr) return backend_.start(id.empty() ? kMultiple : kFunneled);
    if (scenario != nullptr && scenario->starts_itself) return backend_.load();
    const CheckInfo& info = check != nullptr ? check->info : scenario->info;
    const Algorithm* algorithm =
        algorithm_of(Call{nullptr, info.routine, suffix_of(id), Settings()}, job_.request.mpi.facts);
    if (algorithm != nullptr) prepare_start(*algorithm);
    backend_.start(info.process == kThreadsProcess ? kMultiple : kSingle);
    if (algorithm != nullptr) confirm_start(backend_.library(), *algorithm);
    backend_.fence_heap();
  }

  void finish_rank() override { backend_.finish(); }
  LibraryFacts inspect() override { return backend_.inspect(); }

 private:
  Job& job_;
  call::Library& blas_;
  MpiBackend& backend_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new MpiSuite(context));
}

}  // namespace mpi
}  // namespace numport
