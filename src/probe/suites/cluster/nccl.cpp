// NCCL's collectives, with a rank for every GPU of every node.
#include <memory>
#include <numeric>

#include "probe/core/channel.h"
#include "probe/runtimes/cuda/device.h"
#include "probe/runtimes/timing/sampling.h"
#include "probe/suites/cluster/libraries.h"
#include "protocol/text.h"

namespace numport {
namespace cluster {
namespace {

constexpr int kNcclUint32 = 3;
constexpr int kNcclSum = 0;
constexpr int kTimedWords = 8 << 20;
constexpr int kTimedRepeats = 4;

struct UniqueId {
  char bytes[128];
};

// Linear in the rank, so that the sum over all ranks has a closed form. Sums wrap around.
uint32_t word_of(uint64_t rank, size_t index) {
  return static_cast<uint32_t>(index * 2654435761U + rank * (2 * (index % 251) + 1));
}

uint32_t sum_of_words(uint64_t ranks, size_t index) {
  return static_cast<uint32_t>(ranks * word_of(0, index) + ranks * (ranks - 1) / 2 * (2 * (index % 251) + 1));
}

class NcclJob {
 public:
  NcclJob(const cuda::Library& driver, const cuda::Library& nccl, int devices, mpi::World& world)
      : nccl_(nccl), world_(world), gpus_(static_cast<size_t>(devices)) {
    const cuda::LoadingScope loading;
    std::vector<int> counts(static_cast<size_t>(world.size()));
    world.gather(&devices, sizeof devices, counts.data());
    ranks_ = std::accumulate(counts.begin(), counts.end(), 0);
    UniqueId id = UniqueId();
    if (world.rank() == 0) nccl.call("ncclGetUniqueId", {&id});
    world.broadcast(&id, sizeof id);
    for (int device = 0; device < devices; ++device) {
      gpus_[device].context.reset(new cuda::Context(driver, device));
      gpus_[device].rank = std::accumulate(counts.begin(), counts.begin() + world.rank(), device);
    }
    // The id is passed by value, which call() cannot do.
    const auto init =
        reinterpret_cast<int (*)(cuda::Handle*, int, UniqueId, int)>(nccl.find("ncclCommInitRank"));
    on_all("ncclCommInitRank", [&](Gpu& gpu) {
      const int status = init(&gpu.communicator, ranks_, id, gpu.rank);
      if (status != 0) nccl.fail("ncclCommInitRank", status);
    });
  }

  void check_collectives() {
    const int root = ranks_ - 1;
    for (const int64_t total : {1, 1031, 70001, (1 << 20) + 1}) {
      const int64_t each = total / ranks_ + 1;
      fill(total, total);
      call("ncclAllReduce", {total, kNcclUint32, kNcclSum});
      expect("ncclAllReduce", [&](size_t, size_t index) { return sum_of_words(ranks_, index); });
      fill(total, total);
      call("ncclBroadcast", {total, kNcclUint32, root});
      expect("ncclBroadcast", [&](size_t, size_t index) { return word_of(root, index); });
      fill(each, each * ranks_);
      call("ncclAllGather", {each, kNcclUint32});
      expect("ncclAllGather", [&](size_t, size_t index) { return word_of(index / each, index % each); });
      fill(each * ranks_, each);
      call("ncclReduceScatter", {each, kNcclUint32, kNcclSum});
      expect("ncclReduceScatter",
             [&](size_t rank, size_t index) { return sum_of_words(ranks_, rank * each + index); });
    }
  }

  // In the best algorithm each rank sends 2 (n - 1) / n of its buffer. That rate is the bus bandwidth.
  void time_allreduce(int samples) {
    fill(kTimedWords, kTimedWords);
    const auto ranks = static_cast<double>(ranks_);
    std::vector<double> rates;
    for (int sample = -1; sample < samples; ++sample) {
      const double seconds = timing::seconds_of([&] {
        for (int repeat = 0; repeat < kTimedRepeats; ++repeat)
          call("ncclAllReduce", {kTimedWords, kNcclUint32, kNcclSum});
      });
      if (sample >= 0)
        rates.push_back(2 * (ranks - 1) / ranks * 4 * kTimedWords * kTimedRepeats / seconds / 1e9);
    }
    expect("ncclAllReduce", [&](size_t, size_t index) { return sum_of_words(ranks_, index); });
    world_.figures.push_back(figure_of("cluster-nccl-bus", rates));
  }

 private:
  struct Gpu {
    std::unique_ptr<cuda::Context> context;
    int rank = 0;
    cuda::Handle communicator = 0;
    std::unique_ptr<cuda::DeviceMemory> send;
    std::unique_ptr<cuda::DeviceMemory> receive;
  };

  void on_all(const char* routine, const std::function<void(Gpu&)>& enqueue) {
    const collectives::InOperation operation(routine);
    record().call.set(routine);
    nccl_.call("ncclGroupStart", {});
    for (Gpu& gpu : gpus_) {
      gpu.context->make_current();
      enqueue(gpu);
    }
    nccl_.call("ncclGroupEnd", {});
    for (const Gpu& gpu : gpus_) gpu.context->synchronise();
    ++world_.calls;
    heartbeat();
  }

  void fill(size_t sent, size_t received) {
    for (Gpu& gpu : gpus_) {
      cuda::Words words(sent);
      for (size_t index = 0; index < sent; ++index) words[index] = word_of(gpu.rank, index);
      gpu.send.reset(new cuda::DeviceMemory(*gpu.context, words));
      gpu.receive.reset(new cuda::DeviceMemory(*gpu.context, received * sizeof(uint32_t)));
    }
  }

  // `middle` are the arguments between the buffers and the communicator.
  void call(const char* routine, const std::vector<Word>& middle) {
    on_all(routine, [&](Gpu& gpu) {
      std::vector<Word> words = {gpu.send->address, gpu.receive->address};
      words.insert(words.end(), middle.begin(), middle.end());
      words.insert(words.end(), {gpu.communicator, 0});
      nccl_.call(routine, words);
    });
  }

  // A node goes on after a wrong answer, since the others do.
  void expect(const char* routine, const std::function<uint32_t(size_t rank, size_t index)>& right) {
    for (const Gpu& gpu : gpus_) {
      cuda::Words wanted(gpu.receive->bytes / sizeof(uint32_t));
      for (size_t index = 0; index < wanted.size(); ++index) wanted[index] = right(gpu.rank, index);
      try {
        gpu.receive->expect(wanted, printed("%s on GPU %d", routine, gpu.context->device));
      } catch (const cuda::Fault& fault) {
        if (world_.failures.empty()) world_.failures.push_back(fault.failure());
      }
    }
  }

  const cuda::Library& nccl_;
  mpi::World& world_;
  std::vector<Gpu> gpus_;
  int ranks_ = 0;
};

}  // namespace

std::string check_nccl(const Request& request, mpi::World& world) {
  cuda::Library driver;
  cuda::Library nccl;
  int devices = 0;
  if (!request.cuda.driver.empty() && request.cuda.libraries.count("nccl") > 0) {
    const cuda::LoadingScope loading;
    driver.load(request.cuda.driver);
    if (driver.try_call("cuInit", {0}) == 0) driver.try_call("cuDeviceGetCount", {&devices});
    if (devices > 0) nccl.load(request.cuda.libraries.at("nccl"));
  }
  const bool is_ready = devices > 0 && nccl.find("ncclBroadcast") != nullptr;
  if (world.largest(is_ready ? 0 : 1) > 0) return "a node has no GPU, or no NCCL from version 2.2 on";
  try {
    NcclJob job(driver, nccl, devices, world);
    job.check_collectives();
    job.time_allreduce(timing::samples_at(request.level));
  } catch (const cuda::Fault& fault) {
    throw collectives::LibraryError(fault.what());
  }
  return "";
}

}  // namespace cluster
}  // namespace numport
