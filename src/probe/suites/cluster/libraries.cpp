#include "probe/suites/cluster/libraries.h"

#include "probe/core/channel.h"
#include "probe/runtimes/gloo/backend.h"
#include "probe/runtimes/mpi/algorithms.h"
#include "probe/runtimes/mpi/backend.h"
#include "probe/runtimes/mpi/identity.h"
#include "protocol/text.h"

namespace numport {
namespace cluster {
namespace {

using namespace collectives;

// The oracle is exact for only so many ranks, and gloo connects every pair. Ranks of one group are far apart.
void split_into_groups(mpi::World& world) {
  const int groups = (world.size() + kMostRanks - 1) / kMostRanks;
  if (groups > 1) world.narrow_to(world.rank() % groups);
}

// Plain data, in lengths that reach the protocols for short, middling and long messages.
std::vector<Call> calls_of(const Collective& collective, const std::string& method,
                           const std::string& algorithm, int ranks) {
  std::vector<Call> calls;
  for (const int count : {3, 1031, 70001 * 4 / ranks}) {
    Call call = {&collective, method, algorithm, Settings()};
    call.settings[kRanks] = ranks;
    call.settings[kCallers] = 1;
    call.settings[kElement] = element_named("float");
    call.settings[kCount] = collective.moves_data() ? count : 1;
    call.settings[kRoot] = collective.has_root() ? count % ranks : 0;
    call.settings[kSeed] = count;
    calls.push_back(call);
  }
  return calls;
}

// A rank goes on after a wrong answer, since the others do.
void verify(Backend& backend, const Call& call, Severity severity, mpi::World& world) {
  static Exchange exchange;
  const std::string name = call.method + (call.algorithm.empty() ? "" : " by " + call.algorithm);
  record().call.set(name);
  record().severity = severity;
  exchange.prepare(call, world.rank());
  backend.perform(exchange, 0);
  ++world.calls;
  heartbeat();
  for (Failure failure : call.collective->moves_data() ? exchange.judge() : std::vector<Failure>()) {
    // The mpi and gloo suites report over-reads, which harm no result.
    if (failure.severity != Severity::fail || !world.failures.empty()) continue;
    failure.severity = severity;
    failure.summary = "after " + name + ", " + failure.summary;
    world.failures.push_back(failure);
  }
}

std::vector<Call> forced_calls(const LibraryFacts& facts, int ranks) {
  std::vector<Call> calls;
  for (const Collective& collective : all_collectives()) {
    for (const Algorithm& algorithm : facts.algorithms) {
      const bool is_own = algorithm.routine == mpi::routine_name(collective, true) ||
                          algorithm.routine == mpi::routine_name(collective, false);
      if (!is_own || !algorithm.at_start.empty()) continue;
      for (const Call& call : calls_of(collective, algorithm.routine, algorithm.name, ranks))
        calls.push_back(call);
    }
  }
  return calls;
}

}  // namespace

std::string check_algorithms(const Request& request, mpi::World& world) {
  Request own = request;
  own.mpi.facts = mpi::identify(world.library(), mpi::kSingle);
  split_into_groups(world);
  Job job(own);
  mpi::MpiBackend backend(job);
  backend.adopt(world.library(), world.communicator(), world.rank(), world.size());
  const std::vector<Call> calls = forced_calls(own.mpi.facts, world.size());
  const auto count = static_cast<int>(calls.size());
  if (world.largest(count) != -world.largest(-count)) return "the nodes' MPIs list different algorithms";
  if (calls.empty()) return "the library has no algorithm that can be forced while a job runs";
  // Those that the library may pick come first, since a crash ends the job.
  for (const bool is_on_request : {false, true}) {
    // A crash that only warns must not take a wrong answer with it.
    if (world.largest(world.failures.empty() ? 0 : 1) > 0) break;
    for (const Call& call : calls) {
      if (backend.takes_another_setting(call) != is_on_request || !backend.skip_reason(call).empty() ||
          !backend.invalid_reason(call).empty())
        continue;
      backend.prepare(call, 0);
      verify(backend, call, is_on_request ? Severity::warn : Severity::fail, world);
    }
  }
  return "";
}

std::string check_gloo(const Request& request, mpi::World& world) {
  if (world.largest(request.gloo.library.empty() ? 1 : 0) > 0)
    return "a node lacks libgloo.so, or numport was built without its headers";
  split_into_groups(world);
  Job job(request);
  gloo::GlooBackend backend(job);
  backend.start_across_nodes(world.rank(), world.size(),
                             [&](const char* own, int bytes, char* all) { world.gather(own, bytes, all); });
  for (const gloo::Method& method : gloo::methods()) {
    for (Call call : calls_of(collective_named(method.collective), method.name, "", world.size())) {
      call.settings[kInPlace] = method.placing == gloo::Method::in_place ? 1 : 0;
      verify(backend, call, Severity::fail, world);
    }
  }
  return "";
}

}  // namespace cluster
}  // namespace numport
