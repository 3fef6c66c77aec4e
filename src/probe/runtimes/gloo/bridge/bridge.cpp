#include "probe/runtimes/gloo/bridge/bridge.h"

#include <gloo/allgather.h>
#include <gloo/allgatherv.h>
#include <gloo/allreduce.h>
#include <gloo/allreduce_bcube.h>
#include <gloo/allreduce_halving_doubling.h>
#include <gloo/allreduce_ring.h>
#include <gloo/allreduce_ring_chunked.h>
#include <gloo/alltoall.h>
#include <gloo/alltoallv.h>
#include <gloo/barrier.h>
#include <gloo/broadcast.h>
#include <gloo/gather.h>
#include <gloo/reduce.h>
#include <gloo/reduce_scatter.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/scatter.h>
#include <gloo/transport/tcp/device.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <numeric>

namespace {

constexpr size_t kAlgorithmsKept = 4;

struct Group {
  std::shared_ptr<gloo::rendezvous::Context> context;
  // An algorithm's last messages may still be on their way when run() returns.
  std::deque<std::unique_ptr<gloo::Algorithm>> algorithms;
};

// The least base of which the number of ranks is a power, as the bcube class demands.
int bcube_base(int ranks) {
  for (int base = 2;; ++base) {
    int power = 1;
    while (power < ranks) power *= base;
    if (power == ranks) return base;
  }
}

template <typename T>
class TypedCall {
 public:
  TypedCall(Group& group, const GlooCall& call)
      : group_(group),
        context_(group.context),
        call_(call),
        method_(call.method),
        input_(static_cast<T*>(call.input)),
        output_(static_cast<T*>(call.output)) {}

  void run() {
    if (method_ == "barrier") return barrier();
    if (method_ == "broadcast") return broadcast();
    if (method_ == "reduce") return reduce();
    if (method_ == "allreduce" || method_ == "allreduce-bcube") return allreduce();
    if (method_ == "gather") return gather();
    if (method_ == "scatter") return scatter();
    if (method_ == "allgather") return allgather();
    if (method_ == "allgatherv") return allgatherv();
    if (method_ == "alltoall") return alltoall();
    if (method_ == "alltoallv") return alltoallv();
    group_.algorithms.emplace_back(algorithm());
    group_.algorithms.back()->run();
    if (group_.algorithms.size() > kAlgorithmsKept) group_.algorithms.pop_front();
  }

 private:
  using Function = void (*)(void*, const void*, const void*, size_t);

  template <typename Count>
  std::vector<Count> by_peer(const long* counts) const {
    return std::vector<Count>(counts, counts + context_->size);
  }
  size_t total(const long* counts) const { return std::accumulate(counts, counts + context_->size, 0L); }
  size_t count() const { return call_.input_counts[0]; }

  template <typename Options>
  void set_reduction(Options& options) const {
    const Function functions[] = {gloo::sum<T>, gloo::max<T>, gloo::min<T>, gloo::product<T>};
    if (input_ != nullptr) options.setInput(input_, count());
    options.setOutput(output_, count());
    options.setReduceFunction(functions[call_.op]);
    if (call_.segment_bytes > 0) options.setMaxSegmentSize(call_.segment_bytes);
  }

  gloo::Algorithm* algorithm() const {
    using Reduction = gloo::ReductionFunction<T>;
    const Reduction* const functions[] = {Reduction::sum, Reduction::max, Reduction::min, Reduction::product};
    const Reduction* function = functions[call_.op];
    const std::vector<T*> data = {output_};
    const auto length = static_cast<int>(count());
    if (method_ == "AllreduceRing") return new gloo::AllreduceRing<T>(context_, data, length, function);
    if (method_ == "AllreduceRingChunked")
      return new gloo::AllreduceRingChunked<T>(context_, data, length, function);
    if (method_ == "AllreduceHalvingDoubling")
      return new gloo::AllreduceHalvingDoubling<T>(context_, data, length, function);
    if (method_ == "AllreduceBcube") return new gloo::AllreduceBcube<T>(context_, data, length, function);
    return new gloo::ReduceScatterHalvingDoubling<T>(context_, data,
                                                     static_cast<int>(total(call_.input_counts)),
                                                     by_peer<int>(call_.input_counts), function);
  }

  void barrier() {
    gloo::BarrierOptions options(context_);
    gloo::barrier(options);
  }

  void broadcast() {
    gloo::BroadcastOptions options(context_);
    options.setOutput(output_, call_.output_counts[0]);
    options.setRoot(call_.root);
    gloo::broadcast(options);
  }

  // Every rank needs an output to work in.
  void reduce() {
    std::vector<T> scratch(count());
    if (context_->rank != call_.root) output_ = scratch.data();
    gloo::ReduceOptions options(context_);
    set_reduction(options);
    options.setRoot(call_.root);
    gloo::reduce(options);
  }

  void allreduce() {
    using Algorithm = gloo::AllreduceOptions::Algorithm;
    gloo::AllreduceOptions options(context_);
    set_reduction(options);
    options.setAlgorithm(method_ == "allreduce" ? Algorithm::RING : Algorithm::BCUBE);
    gloo::allreduce(options);
  }

  void gather() {
    gloo::GatherOptions options(context_);
    options.setInput(input_, count());
    if (context_->rank == call_.root) options.setOutput(output_, total(call_.output_counts));
    options.setRoot(call_.root);
    gloo::gather(options);
  }

  void scatter() {
    gloo::ScatterOptions options(context_);
    std::vector<T*> blocks;
    for (int peer = 0; context_->rank == call_.root && peer < context_->size; ++peer)
      blocks.push_back(input_ + peer * count());
    if (!blocks.empty()) options.setInputs(blocks, count());
    options.setOutput(output_, call_.output_counts[0]);
    options.setRoot(call_.root);
    gloo::scatter(options);
  }

  void allgather() {
    gloo::AllgatherOptions options(context_);
    if (input_ != nullptr) options.setInput(input_, count());
    options.setOutput(output_, total(call_.output_counts));
    gloo::allgather(options);
  }

  void allgatherv() {
    gloo::AllgathervOptions options(context_);
    if (input_ != nullptr) options.setInput(input_, count());
    options.setOutput(output_, by_peer<size_t>(call_.output_counts));
    gloo::allgatherv(options);
  }

  void alltoall() {
    gloo::AlltoallOptions options(context_);
    options.setInput(input_, total(call_.input_counts));
    options.setOutput(output_, total(call_.output_counts));
    gloo::alltoall(options);
  }

  void alltoallv() {
    gloo::AlltoallvOptions options(context_);
    options.setInput(input_, by_peer<int64_t>(call_.input_counts));
    options.setOutput(output_, by_peer<int64_t>(call_.output_counts));
    gloo::alltoallv(options);
  }

  Group& group_;
  const std::shared_ptr<gloo::Context> context_;
  const GlooCall& call_;
  const std::string method_;
  T* const input_;
  T* output_;
};

// Every rank sets as many keys as the others, so each set() can hand its entry to all of them.
class GatheringStore : public gloo::rendezvous::Store {
 public:
  GatheringStore(const GlooExchange& exchange, int ranks) : exchange_(exchange), ranks_(ranks) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    std::vector<char> own(key.c_str(), key.c_str() + key.size() + 1);
    own.insert(own.end(), data.begin(), data.end());
    const auto length = static_cast<int>(own.size());
    std::vector<int> lengths(ranks_);
    exchange_.gather(exchange_.context, reinterpret_cast<const char*>(&length), sizeof length,
                     reinterpret_cast<char*>(lengths.data()));
    own.resize(*std::max_element(lengths.begin(), lengths.end()));
    std::vector<char> all(own.size() * ranks_);
    exchange_.gather(exchange_.context, own.data(), static_cast<int>(own.size()), all.data());
    for (size_t rank = 0; rank < ranks_; ++rank) {
      const char* entry = &all[rank * own.size()];
      entries_[entry].assign(entry + strlen(entry) + 1, entry + lengths[rank]);
    }
  }
  std::vector<char> get(const std::string& key) override { return entries_.at(key); }
  void wait(const std::vector<std::string>&) override {}

 private:
  const GlooExchange& exchange_;
  const size_t ranks_;
  std::map<std::string, std::vector<char>> entries_;
};

Group* connected(const gloo::transport::tcp::attr& address, gloo::rendezvous::Store& store, int rank,
                 int size) {
  std::shared_ptr<gloo::transport::Device> device = gloo::transport::tcp::CreateDevice(address);
  const auto context = std::make_shared<gloo::rendezvous::Context>(rank, size, bcube_base(size));
  // Whoever started the ranks tells a hang from slow work.
  context->setTimeout(std::chrono::hours(1));
  context->connectFullMesh(store, device);
  return new Group{context, {}};
}

const char* caught(const std::function<void()>& work) {
  static thread_local std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

const char* numport_gloo_connect(const char* folder, int rank, int size, void** group) {
  return caught([&] {
    gloo::transport::tcp::attr loopback;
    loopback.hostname = "127.0.0.1";
    gloo::rendezvous::FileStore store(folder);
    *group = connected(loopback, store, rank, size);
  });
}

// As in PyTorch, a rank listens on the interface that the variable names, or else at its host's name.
const char* numport_gloo_connect_nodes(const GlooExchange* exchange, int rank, int size, void** group) {
  return caught([&] {
    gloo::transport::tcp::attr address;
    if (const char* interfaces = getenv("GLOO_SOCKET_IFNAME"))
      address.iface.assign(interfaces, strcspn(interfaces, ","));
    GatheringStore store(*exchange, size);
    *group = connected(address, store, rank, size);
  });
}

const char* numport_gloo_call(void* group, const GlooCall* call) {
  return caught([&] {
    Group& own = *static_cast<Group*>(group);
    if (call->type == kGlooFloat) TypedCall<float>(own, *call).run();
    if (call->type == kGlooDouble) TypedCall<double>(own, *call).run();
    if (call->type == kGlooByte) TypedCall<uint8_t>(own, *call).run();
  });
}
