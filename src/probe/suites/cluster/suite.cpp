// Checks the links between nodes, with a rank on each.
#include "probe/suite.h"
#include "probe/collectives/backend.h"
#include "probe/core/channel.h"
#include "probe/core/single_case.h"
#include "probe/runtimes/mpi/world.h"
#include "probe/suites/cluster/libraries.h"
#include "probe/suites/cluster/solve.h"
#include "protocol/text.h"

namespace numport {
namespace cluster {

using namespace mpi;

namespace {

using namespace collectives;

struct RemoteCheck {
  const char* id;
  const char* routine;
  const char* description;
  // Returns why it cannot run, or nothing.
  std::string (*run)(const Request& request, World& world);
};

const RemoteCheck kChecks[] = {
    {kLinkCheck, "MPI_Send", "verified messages between two nodes; run only by --launcher",
     [](const Request&, World& world) -> std::string {
       world.ping_pong("link");
       world.sweep_sizes();
       return "";
     }},
    {kFabricCheck, "MPI_Allreduce", "verified collectives with a rank on each node; run only by --launcher",
     [](const Request&, World& world) -> std::string {
       world.check_collectives();
       world.check_types_and_operations();
       world.time_allreduce("cluster-allreduce-bus");
       world.time_alltoall("cluster-alltoall");
       return "";
     }},
    {kAlgorithmsCheck, "", "each of the MPI's algorithms across nodes; run only by --launcher",
     check_algorithms},
    {kGlooNodesCheck, "", "gloo's collectives across nodes; run only by --launcher", check_gloo},
    {kNcclNodesCheck, "", "NCCL's collectives on the GPUs of all nodes; run only by --launcher", check_nccl},
    {kSolveCheck, "pdgesv", "a verified solve by ScaLAPACK across all nodes; run only by --solve",
     [](const Request& request, World& world) -> std::string {
       solve(world.library(), request, world);
       return "";
     }},
};

// Ranks on different nodes share no memory, so each is a lone probe under a driver of its own.
class RemoteCase : public SingleCase {
 public:
  RemoteCase(const Request& request, const RemoteCheck& definition)
      : SingleCase(definition.id), request_(request), definition_(definition) {}

  std::string skip_reason() override {
    return request_.job.world_size > 0 ? "" : "it runs only under --launcher";
  }
  std::string call() override { return ""; }

  std::vector<Failure> run(bool) override {
    begin_step(kLoadStep);
    library_.load(request_.mpi.path);
    library_.initialise(kSingle);
    World world(library_, request_.level);
    if (world.size() != request_.job.world_size) {
      throw std::runtime_error(
          printed("a job of %d ranks takes itself for %d, as when the launcher does not suit this MPI",
                  request_.job.world_size, world.size()));
    }
    if (request_.job.pair > 0) world.narrow_to(request_.job.pair);
    begin_step("");
    try {
      late_skip_reason = definition_.run(request_, world);
    } catch (const LibraryError& error) {
      world.failures.push_back(failure_of(Kind::api_error, record().severity, "refused", error.what()));
      return world.failures;
    }
    if (request_.job.pair > 0) begin_step(kPairBarrierStep);
    library_.try_call("MPI_Finalize", {});
    record().calls += late_skip_reason.empty() ? world.calls : 0;
    figures = world.figures;
    return world.failures;
  }

 private:
  const Request& request_;
  const RemoteCheck& definition_;
  Library library_;
};

class ClusterSuite : public Suite {
 public:
  explicit ClusterSuite(const Request& request) : request_(request) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    for (const RemoteCheck& check : kChecks)
      list.push_back(WorldCheck{check.id, check.routine, check.description, nullptr}.info());
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& id) override {
    for (const RemoteCheck& check : kChecks) {
      if (id == check.id) return std::unique_ptr<Cases>(new RemoteCase(request_, check));
    }
    return nullptr;
  }

 private:
  const Request& request_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new ClusterSuite(context.request));
}

}  // namespace cluster
}  // namespace numport
