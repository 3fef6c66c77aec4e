#include "probe/suites/perf/gpu.h"

#include <cstdlib>
#include <cstring>

#include "probe/runtimes/cuda/exact_product.h"
#include "probe/runtimes/timing/sampling.h"
#include "probe/suites/perf/gpu_peak.h"
#include "protocol/text.h"

namespace numport {
namespace perf {

using namespace cuda;

namespace {

using timing::now;
using timing::seconds_of;

constexpr size_t kLargestCopyWords = 64 << 20;
constexpr size_t kWordsBetweenDevices = 8 << 20;

// The first run pays for loading.
bool is_brief(const std::function<void()>& work) {
  work();
  return std::min(seconds_of(work), seconds_of(work)) < kLongEnoughSeconds;
}

void add_rate(const Trial& trial, const char* name, double amount, const std::function<void()>& work) {
  // An idle GPU takes a moment to raise its clocks, and then to meet its power limit.
  const double warm_up = trial.session.request.level == Level::quick ? 0.05 : 0.5;
  for (const double end = now() + warm_up; now() < end;) work();
  std::vector<double> rates(timing::samples_at(trial.session.request.level));
  for (double& rate : rates) rate = amount / seconds_of(work) / 1e9;
  trial.session.figures.push_back(figure_of(name, rates));
}

void add_share(const Trial& trial, double peak) {
  const Figure rate = trial.session.figures.back();
  if (peak > 0) trial.session.figures.push_back(timing::share_of(rate, peak, rate.name + "-share"));
}

void measure_product(const Trial& trial, const char* name, Factors factors) {
  Random random(trial.session.request.seed);
  std::unique_ptr<ExactProduct> product;
  int64_t order = 32;
  do {
    order *= 2;
    product.reset(new ExactProduct(trial, order, factors, random));
  } while (order < kLargestOrder && is_brief([&] { product->multiply(); }));
  int times = 1;
  while (is_brief([&] { product->multiply(times); })) times *= 2;
  add_rate(trial, name, 2.0 * times * static_cast<double>(order * order * order),
           [&] { product->multiply(times); });
  add_share(trial, peak_gflops(trial, factors));
  product->verify();
}

void measure_products(const Trial& trial) {
  measure_product(trial, "gpu-dgemm", kDoubleFactors);
  measure_product(trial, "gpu-sgemm", kFloatFactors);
}

void measure_tensor_cores(const Trial& trial) {
  const int first_with_tf32 = 80;
  measure_product(trial, "gpu-half", {kHalfData, kFloatCompute});
  if (trial.session.capability(trial.device) < first_with_tf32) return;
  measure_product(trial, "gpu-tf32", {kFloatData, kTf32Compute});
  measure_product(trial, "gpu-bfloat16", {kBfloat16Data, kFloatCompute});
}

void measure_peer_copy(const Trial& trial) {
  const Context& from = trial.session.context(trial.device);
  const Context& to = trial.session.context(trial.peer);
  const Words words = filled(kWordsBetweenDevices, 8);
  const DeviceMemory source(from, words);
  const DeviceMemory destination(to, source.bytes);
  const PeerAccess forth(from, to);
  const PeerAccess back(to, from);
  add_rate(trial, "gpu-peer", static_cast<double>(source.bytes), [&] {
    from.make_current();
    from.driver.call("cuMemcpyPeer", {destination.address, to.handle, source.address, from.handle,
                                      static_cast<int64_t>(source.bytes)});
    from.synchronise();
  });
  destination.expect(words, "timed peer copies");
}

// A device has only so many peers, so a larger machine is timed on its first ones.
void measure_nccl(const Trial& trial) {
  const int most_ranks = 8;
  const int words_type = 3;
  const int sum = 0;
  Session& session = trial.session;
  const Library& nccl = session.library("nccl");
  const int ranks = std::min(session.device_count(), most_ranks);
  std::vector<Handle> communicators(ranks);
  std::vector<std::unique_ptr<DeviceMemory>> given;
  std::vector<std::unique_ptr<DeviceMemory>> got;
  std::vector<int> devices;
  Words sums(kWordsBetweenDevices);
  for (int rank = 0; rank < ranks; ++rank) {
    const Words own = filled(sums.size(), static_cast<uint32_t>(rank));
    sums = combined(std::move(sums), 1, own);
    given.emplace_back(new DeviceMemory(session.context(rank), own));
    got.emplace_back(new DeviceMemory(session.context(rank), given.back()->bytes));
    devices.push_back(rank);
  }
  const LoadingScope loading;
  setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  nccl.call("ncclCommInitAll", {communicators.data(), ranks, devices.data()});
  add_rate(trial, "nccl-allreduce-bus", 2.0 * (ranks - 1) / ranks * static_cast<double>(given[0]->bytes),
           [&] {
             nccl.call("ncclGroupStart", {});
             for (int rank = 0; rank < ranks; ++rank)
               nccl.call("ncclAllReduce",
                         {given[rank]->address, got[rank]->address, static_cast<int64_t>(sums.size()),
                          words_type, sum, communicators[rank], 0});
             nccl.call("ncclGroupEnd", {});
             for (int rank = 0; rank < ranks; ++rank) session.context(rank).synchronise();
           });
  for (int rank = 0; rank < ranks; ++rank)
    got[rank]->expect(sums, printed("a timed ncclAllReduce on device %d", rank));
}

// Returns false if copies of this length are too brief to time.
bool measure_copies_of(const Trial& trial, size_t count) {
  const Context& context = trial.session.context(trial.device);
  const Words words = filled(count, 7);
  const DeviceMemory first(context, count * sizeof words[0]);
  const DeviceMemory second(context, first.bytes);
  const auto bytes = static_cast<int64_t>(first.bytes);
  const Resource pinned(context.driver, "cuMemAllocHost_v2", bytes, "cuMemFreeHost");
  auto* host = reinterpret_cast<uint32_t*>(pinned.handle);
  const auto copy = [&](const char* function, Handle to, Handle from) -> std::function<void()> {
    return [=, &context] {
      context.driver.call(function, {to, from, bytes, 0});
      context.synchronise();
    };
  };
  memcpy(host, words.data(), first.bytes);
  const std::function<void()> upload = copy("cuMemcpyHtoDAsync_v2", first.address, pinned.handle);
  if (count < kLargestCopyWords && is_brief(upload)) return false;
  add_rate(trial, "gpu-to-device", static_cast<double>(bytes), upload);
  // Each byte is read and written.
  add_rate(trial, "gpu-copy", 2.0 * static_cast<double>(bytes),
           copy("cuMemcpyDtoDAsync_v2", second.address, first.address));
  add_share(trial, peak_gigabytes_a_second(trial));
  memset(host, 0, first.bytes);
  add_rate(trial, "gpu-to-host", static_cast<double>(bytes),
           copy("cuMemcpyDtoHAsync_v2", pinned.handle, second.address));
  expect_equal(host, words, "copies to the device, within it and back");
  return true;
}

void measure_copies(const Trial& trial) {
  for (size_t count = kLargestCopyWords / 16; !measure_copies_of(trial, count);) count *= 16;
}

}  // namespace

std::vector<Check> gpu_checks() {
  Check tensor = per_device_check("perf/gpu/tensor", "cublasGemmEx",
                                  "the rates of verified products on tensor cores", measure_tensor_cores);
  tensor.least_capability = 70;
  tensor.skip_reason = [](const Trial& trial) { return has_gemm_ex(trial) ? "" : "it needs cuBLAS 11"; };
  Check peer = per_device_check("perf/gpu/peer", "cuMemcpyPeer",
                                "the rate of verified copies to another device", measure_peer_copy);
  peer.info.for_each = ForEach::pair;
  Check nccl = per_device_check("perf/gpu/nccl", "ncclAllReduce", "the bus bandwidth of a verified allreduce",
                                measure_nccl);
  nccl.info.for_each = ForEach::nothing;
  nccl.libraries = {"nccl"};
  nccl.skip_reason = [](const Trial& trial) {
    return trial.session.device_count() < 2 ? "there is only one GPU"
           : trial.session.library("nccl").find("ncclGroupStart") == nullptr
               ? "this NCCL is too old to have ncclGroupStart"
               : "";
  };
  return {
      per_device_check("perf/gpu/gemm", "cublasGemmEx", "the rate of verified products", measure_products),
      tensor,
      per_device_check("perf/gpu/copy", "cuMemcpyHtoDAsync", "the rates of verified copies", measure_copies),
      peer, nccl};
}

}  // namespace perf
}  // namespace numport
