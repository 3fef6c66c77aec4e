// Checks the CUDA driver, its libraries, and the devices and links that they drive.
#include "probe/suite.h"
#include "probe/runtimes/cuda/cases.h"
#include "probe/runtimes/cuda/inspect.h"
#include "probe/suites/cuda/checks.h"
#include "probe/suites/cuda/device_backend.h"
#include "probe/suites/cuda/mpi_checks.h"

namespace numport {
namespace cuda {
namespace {

const std::vector<Check>& all_checks() {
  static const std::vector<Check> all = [] {
    std::vector<Check> checks;
    for (const auto add : {add_device_checks, add_cublas_checks, add_thread_checks, add_nccl_checks,
                           add_peer_checks, add_health_checks, add_load_orders})
      add(checks);
    return checks;
  }();
  return all;
}

class CudaSuite : public Suite {
 public:
  explicit CudaSuite(SuiteContext& context) : context_(context), mpi_(context.job) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    list_checks(all_checks(), list);
    for (const collectives::CallCheck& check : mpi_checks()) list.push_back(check.info);
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& id) override {
    for (const collectives::CallCheck& check : mpi_checks()) {
      if (check.info.id != id) continue;
      if (context_.request.task == Task::emit)
        throw std::invalid_argument("the cuda suite's cases cannot be written as programs");
      return collectives::open_call_check(context_.job, mpi_, check);
    }
    return open_check(context_.cuda, all_checks(), id);
  }

  LibraryFacts inspect() override { return cuda::inspect(context_.request); }

  // Only the checks of MPI have ranks.
  void start_rank(const std::string&) override {
    mpi_.use_device(context_.request, context_.job.group.rank());
    mpi_.start(mpi::kSingle);
  }

  void finish_rank() override { mpi_.finish(); }

 private:
  SuiteContext& context_;
  DeviceBackend mpi_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new CudaSuite(context));
}

}  // namespace cuda
}  // namespace numport
