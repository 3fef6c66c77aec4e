#include "probe/runtimes/gloo/backend.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <algorithm>

#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "probe/core/function_call.h"
#include "probe/core/origin.h"
#include "probe/runtimes/gloo/program.h"
#include "protocol/text.h"

namespace numport {
namespace gloo {

using namespace collectives;

const std::vector<Method>& methods() {
  static const std::vector<Method> all = {
      {"barrier", "barrier", Method::apart},
      {"broadcast", "bcast", Method::apart},
      {"reduce", "reduce", Method::either},
      {"allreduce", "allreduce", Method::either},
      {"allreduce-bcube", "allreduce", Method::either},
      {"AllreduceRing", "allreduce", Method::in_place},
      {"AllreduceRingChunked", "allreduce", Method::in_place},
      {"AllreduceHalvingDoubling", "allreduce", Method::in_place},
      {"AllreduceBcube", "allreduce", Method::in_place},
      {"ReduceScatterHalvingDoubling", "reduce_scatter", Method::in_place},
      {"gather", "gather", Method::apart},
      {"scatter", "scatter", Method::apart},
      {"allgather", "allgather", Method::either},
      {"allgatherv", "allgatherv", Method::either},
      {"alltoall", "alltoall", Method::apart},
      {"alltoallv", "alltoallv", Method::apart},
  };
  return all;
}

const std::vector<std::string>& type_names() {
  static const std::vector<std::string> names = {"float", "double", "uint8_t"};
  return names;
}

Arguments::Arguments(const Call& the_call, const Plan& plan) : call() {
  static_assert(static_cast<int>(Op::prod) == kGlooProduct, "the operations are in another order");
  for (const Block& block : plan.sent.empty() ? plan.preloaded : plan.sent)
    input_counts.push_back(block.count);
  for (const Block& block : plan.received) output_counts.push_back(block.count);
  input_counts.resize(static_cast<size_t>(the_call.ranks()));
  output_counts.resize(input_counts.size());
  call.method = the_call.method.c_str();
  call.type = static_cast<int>(std::find(type_names().begin(), type_names().end(), the_call.element().name) -
                               type_names().begin());
  if (!the_call.collective->moves_data()) call.type = kGlooFloat;
  call.op = static_cast<int>(the_call[kOp]);
  call.root = plan.root;
  call.segment_bytes = the_call[kSegment];
  call.input_counts = input_counts.data();
  call.output_counts = output_counts.data();
}

// Returns the bridge.
void* GlooBackend::load() {
  begin_step(kLoadStep);
  void* library = dlopen(job_.request.gloo.library.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const char* const table_of_context = "_ZTVN4gloo7ContextE";
  reject_if_preloaded(library, table_of_context, job_.request.gloo.library, "--gloo");
  void* bridge = dlopen(job_.request.gloo.bridge.c_str(), RTLD_NOW);
  if (bridge == nullptr)
    throw std::runtime_error(std::string("numport was built against another gloo: ") + dlerror());
  connect_ = reinterpret_cast<decltype(connect_)>(dlsym(bridge, "numport_gloo_connect"));
  call_ = reinterpret_cast<decltype(call_)>(dlsym(bridge, "numport_gloo_call"));
  install_crash_handlers();
  return bridge;
}

void GlooBackend::start() {
  load();
  connect(job_.group.size(), 0);
}

void GlooBackend::start_across_nodes(int rank, int ranks, const Gather& gather) {
  const auto connect_nodes =
      reinterpret_cast<decltype(&numport_gloo_connect_nodes)>(dlsym(load(), "numport_gloo_connect_nodes"));
  begin_step("");
  const InOperation operation("connectFullMesh");
  record().call.set("gloo's connectFullMesh");
  const GlooExchange exchange = {[](const void* context, const char* own, int bytes, char* all) {
                                   (*static_cast<const Gather*>(context))(own, bytes, all);
                                 },
                                 &gather};
  if (const char* error = connect_nodes(&exchange, rank, ranks, &group_))
    throw LibraryError(
        std::string("gloo cannot connect the nodes; GLOO_SOCKET_IFNAME chooses its network: ") + error);
}

std::string GlooBackend::invalid_reason(const Call& call) const {
  if (call.grouping() != Grouping::whole) return "gloo has no split communicators";
  if (!call.collective->moves_data()) return "";
  const Method& method = *std::find_if(methods().begin(), methods().end(),
                                       [&](const Method& m) { return call.method == m.name; });
  if (method.placing != Method::either && (call[kInPlace] != 0) != (method.placing == Method::in_place))
    return call.method + (call[kInPlace] != 0 ? " does not work in place" : " works only in place");
  if (!contains(type_names(), call.element().name))
    return "the type must be one of " + join(type_names(), ", ");
  if (call[kOp] > kGlooProduct) return "the operation must be sum, max, min or prod";
  if (has_derived_types(call) || call[kOrder] != 0) return "gloo takes only packed data";
  return call[kCount] == 0 || call[kNull] != 0 ? "gloo takes no empty call" : "";
}

void GlooBackend::connect(int ranks, uint32_t error_count) {
  const std::string folder = printed("%s/gloo-%d-%u", channel_folder().c_str(), ranks, error_count);
  void*& group = groups_[folder];
  if (group == nullptr) {
    const InOperation operation("connectFullMesh");
    begin_step(kLoadStep);
    mkdir(folder.c_str(), 0700);
    if (const char* error = connect_(folder.c_str(), job_.group.rank(), ranks, &group))
      throw LibraryError(error);
    begin_step("");
  }
  group_ = group;
}

void GlooBackend::prepare(const Call& call, uint32_t error_count) { connect(call.ranks(), error_count); }

void GlooBackend::invoke(const GlooCall& call) const {
  const auto* error =
      reinterpret_cast<const char*>(call_function(reinterpret_cast<void*>(call_), {group_, &call}));
  if (error != nullptr) throw LibraryError(std::string(call.method) + " throws: " + error);
}

void GlooBackend::perform(Exchange& exchange, int) {
  const InOperation operation(exchange.call().method);
  Arguments arguments(exchange.call(), exchange.plan());
  arguments.call.input = exchange.plan().in_place ? nullptr : exchange.send.origin;
  arguments.call.output = exchange.receive.origin;
  invoke(arguments.call);
}

// As in PyTorch, the buckets are reduced one after another while the caller goes on.
void GlooBackend::begin_sum(double* values, int count) {
  const std::shared_future<void> earlier = last_sum_;
  last_sum_ = std::async(std::launch::async, [this, earlier, values, count] {
    if (earlier.valid()) earlier.get();
    const long length = count;
    invoke(GlooCall{"allreduce", kGlooDouble, kGlooSum, 0, 0, nullptr, values, &length, &length});
  });
}

void GlooBackend::finish_sums() {
  const InOperation operation("allreduce");
  const std::shared_future<void> last = last_sum_;
  last_sum_ = std::shared_future<void>();
  last.get();
}

ProgramPart GlooBackend::program_part(const Call& call) const { return part_for_call(call); }

ProgramPart GlooBackend::training_part() const { return part_for_training(); }

}  // namespace gloo
}  // namespace numport
