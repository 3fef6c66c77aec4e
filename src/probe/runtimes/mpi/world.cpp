#include "probe/runtimes/mpi/world.h"

#include <sys/resource.h>

#include <algorithm>

#include "probe/collectives/backend.h"
#include "probe/core/channel.h"
#include "probe/core/check.h"
#include "probe/runtimes/timing/sampling.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace {

using timing::now;

constexpr int kLargeCount = 1 << 20;
constexpr double kLargeBytes = 4.0 * kLargeCount;
// Few enough for ranks that must take turns on a core.
constexpr int kSmallTrips = 32;
constexpr int kMostPercentTaken = 20;
constexpr int kLargeTrips = 4;
constexpr int kTimedSums = 8;
constexpr int kWarmUps = 2;

// Small enough for the sum over a million ranks.
int32_t value_of(int rank, int index) { return (index * 7 + index / 251) % 1009 + rank % 1000; }

std::vector<int32_t> values_of(int rank, int count) {
  std::vector<int32_t> values(count);
  for (int index = 0; index < count; ++index) values[index] = value_of(rank, index);
  return values;
}

// A rank may sleep while it waits, so low CPU time shows a busy machine only if the rank was preempted.
class CpuWatch {
 public:
  CpuWatch() { getrusage(RUSAGE_THREAD, &before_); }

  int percent_taken() const {
    rusage after;
    getrusage(RUSAGE_THREAD, &after);
    if (after.ru_nivcsw - before_.ru_nivcsw <= after.ru_nvcsw - before_.ru_nvcsw) return 0;
    return static_cast<int>(100 - 100 * (timing::thread_cpu_seconds() - cpu_seconds_) / (now() - start_));
  }

 private:
  rusage before_ = rusage();
  const double start_ = now();
  const double cpu_seconds_ = timing::thread_cpu_seconds();
};

}  // namespace

World::World(const Library& library, Level level)
    : library_(library),
      samples_(timing::samples_at(level)),
      world_(library.constant("comm_world")),
      type_(library.constant("int")) {
  library.call("MPI_Comm_rank", {world_, &rank_});
  library.call("MPI_Comm_size", {world_, &size_});
}

void World::narrow_to(int group) {
  world_ = library_.make("MPI_Comm_split", {world_, group, rank_});
  library_.call("MPI_Comm_rank", {world_, &rank_});
  library_.call("MPI_Comm_size", {world_, &size_});
}

void World::call(const char* routine, const std::vector<Word>& arguments) {
  const collectives::InOperation operation(routine);
  library_.call(routine, arguments);
  ++calls;
  heartbeat();
}

void World::expect(const char* routine, const Values& got, const std::function<int32_t(int)>& right) {
  for (int index = 0; index < static_cast<int>(got.size()) && failures.empty(); ++index) {
    if (got[index] == right(index)) continue;
    failures.push_back(failure_of(Kind::wrong_result, Severity::fail, routine,
                                  printed("after %s, element %d of %zu is %d, not %d", routine, index,
                                          got.size(), got[index], right(index))));
  }
}

int32_t World::sum_at(int index) const {
  const int rest = size_ % 1000;
  return size_ * value_of(0, index) + size_ / 1000 * (999 * 1000 / 2) + rest * (rest - 1) / 2;
}

int World::largest(int own) {
  int all = 0;
  call("MPI_Allreduce", {&own, &all, 1, type_, library_.constant("max"), world_});
  return all;
}

void World::gather(const void* own, int bytes, void* all) {
  const Handle byte = library_.constant("uint8_t");
  call("MPI_Allgather", {own, bytes, byte, all, bytes, byte, world_});
}

void World::broadcast(void* data, int bytes) {
  call("MPI_Bcast", {data, bytes, library_.constant("uint8_t"), 0, world_});
}

void World::add_figure(const std::string& name, const std::vector<double>& samples, int percent_taken) {
  figures.push_back(figure_of(name, samples));
  figures.back().threads = size_;
  const int worst = largest(percent_taken);
  if (worst > kMostPercentTaken)
    figures.back().noise = printed("other work took %d%% of a rank's CPU time", worst);
}

// A lookup by name or a checked call would take as long as a message within a node, so after one
// checked trip the rest are plain calls.
std::vector<double> World::round_trip_seconds(int count, int trips) {
  using SendOrReceive = int (*)(void*, int, Handle, int, int, Handle, Handle);
  const auto send = reinterpret_cast<SendOrReceive>(library_.function("MPI_Send"));
  const auto receive = reinterpret_cast<SendOrReceive>(library_.function("MPI_Recv"));
  const int peer = 1 - rank_;
  const Handle ignore = library_.status_ignore();
  Values own = values_of(rank_, count);
  Values got(count);
  for (const int sender : {0, 1}) {
    if (sender == rank_) call("MPI_Send", {own.data(), count, type_, peer, 0, world_});
    if (sender != rank_) call("MPI_Recv", {got.data(), count, type_, peer, 0, world_, ignore});
  }

  // The message goes to and fro in one buffer, so damage on any trip is still there at the end.
  expect("MPI_Recv", got, [&](int index) { return value_of(peer, index); });
  std::vector<double> seconds;
  const collectives::InOperation operation("MPI_Recv");
  for (int sample = -kWarmUps; sample < samples_; ++sample) {
    const double start = now();
    for (int half = 0; half < 2 * trips; ++half) {
      const int status =
          (half % 2 == rank_ ? send : receive)(own.data(), count, type_, peer, 0, world_, ignore);
      if (status != 0)
        throw collectives::LibraryError(printed("a legal send or receive returns error %d", status));
      heartbeat();
    }
    if (sample >= 0) seconds.push_back((now() - start) / trips);
    calls += 2 * static_cast<uint64_t>(trips);
  }
  expect("MPI_Recv", own, [](int index) { return value_of(0, index); });
  return seconds;
}

void World::ping_pong(const std::string& prefix) {
  const CpuWatch watch;
  std::vector<double> latencies = round_trip_seconds(2, kSmallTrips);
  for (double& value : latencies) value *= 1e6 / 2;
  std::vector<double> rates = round_trip_seconds(kLargeCount, kLargeTrips);
  for (double& value : rates) value = 2 * kLargeBytes / value / 1e9;
  const int taken = watch.percent_taken();
  add_figure(prefix + "-latency", latencies, taken);
  add_figure(prefix + "-bandwidth", rates, taken);
}

// A transport changes its protocol at some size, so each power of two is tried with the length beyond it.
void World::sweep_sizes() {
  const int peer = 1 - rank_;
  for (int power = 1; power < kLargeCount; power *= 2) {
    for (const int count : {power, power + 1}) {
      Values own = values_of(rank_, count);
      Values got(count + 1, -1);
      call("MPI_Sendrecv", {own.data(), count, type_, peer, 0, got.data(), count, type_, peer, 0, world_,
                            library_.status_ignore()});
      expect("MPI_Sendrecv", got, [&](int index) { return index < count ? value_of(peer, index) : -1; });
    }
  }
  for (const int kibibytes : {1, 16, 256}) {
    std::vector<double> times = round_trip_seconds(kibibytes * 256, kLargeTrips);
    for (double& value : times) value *= 1e6 / 2;
    add_figure(printed("link-time-%dk", kibibytes), times, 0);
  }
}

void World::time_alltoall(const std::string& name) {
  const int each = std::max(1024, 2 * kLargeCount / size_);
  Values own = values_of(rank_, each * size_);
  Values got(own.size());
  const CpuWatch watch;
  std::vector<double> rates;
  const auto exchange = [&] {
    call("MPI_Alltoall", {own.data(), each, type_, got.data(), each, type_, world_});
  };
  for (int sample = -1; sample < samples_; ++sample) {
    got.assign(got.size(), -1);
    call("MPI_Barrier", {world_});
    const double seconds = timing::seconds_of(exchange);
    if (sample >= 0) rates.push_back(4.0 * each * (size_ - 1) / seconds / 1e9);
    expect("MPI_Alltoall", got,
           [&](int index) { return value_of(index / each, rank_ * each + index % each); });
  }
  add_figure(name, rates, watch.percent_taken());
}

// In each element three ranks give a small number and the others the neutral one, so no type overflows.
template <typename T>
void World::check_operations(const char* type, bool has_bits) {
  struct Operation {
    const char* name;
    int neutral;
    int (*apply)(int, int);
  };
  const Operation operations[] = {{"sum", 0, [](int a, int b) { return a + b; }},
                                  {"prod", 1, [](int a, int b) { return a * b; }},
                                  {"max", 0, [](int a, int b) { return std::max(a, b); }},
                                  {"min", 100, [](int a, int b) { return std::min(a, b); }},
                                  {"band", 127, [](int a, int b) { return a & b; }},
                                  {"bor", 0, [](int a, int b) { return a | b; }},
                                  {"bxor", 0, [](int a, int b) { return a ^ b; }}};
  const int givers = std::min(3, size_);
  const auto given = [](int index, int giver) { return 1 + (index / 3 + 2 * giver) % 5; };
  for (const Operation& operation : operations) {
    for (const int count : {3, 4099}) {
      if (!has_bits && operation.name[0] == 'b') continue;
      std::vector<T> own(count);
      std::vector<T> got(count);
      for (int index = 0; index < count; ++index) {
        const int giver = (rank_ + index) % size_;
        own[index] = static_cast<T>(giver < givers ? given(index, giver) : operation.neutral);
      }
      call("MPI_Allreduce", {own.data(), got.data(), count, library_.constant(type),
                             library_.constant(operation.name), world_});
      Values whole;
      for (const T value : got)
        whole.push_back(
            value <= 127 && value == static_cast<T>(static_cast<int>(value)) ? static_cast<int>(value) : -1);
      expect(printed("MPI_Allreduce(%s of %s)", operation.name, type).c_str(), whole, [&](int index) {
        int result = operation.neutral;
        for (int giver = 0; giver < givers; ++giver) result = operation.apply(result, given(index, giver));
        return result;
      });
    }
  }
}

void World::check_types_and_operations() {
  check_operations<int8_t>("int8_t", true);
  check_operations<uint8_t>("uint8_t", true);
  check_operations<int16_t>("int16_t", true);
  check_operations<uint16_t>("uint16_t", true);
  check_operations<int32_t>("int32_t", true);
  check_operations<uint32_t>("uint32_t", true);
  check_operations<int64_t>("int64_t", true);
  check_operations<uint64_t>("uint64_t", true);
  check_operations<float>("float", false);
  check_operations<double>("double", false);
}

// In the best algorithm each rank sends 2 (n - 1) / n of its buffer. That rate is the bus bandwidth.
void World::time_allreduce(const std::string& name) {
  Values own = values_of(rank_, kLargeCount);
  Values sums(kLargeCount);
  const CpuWatch watch;
  std::vector<double> rates;
  const auto add_up = [&] {
    call("MPI_Allreduce", {own.data(), sums.data(), kLargeCount, type_, library_.constant("sum"), world_});
  };
  for (int sample = -1; sample < samples_; ++sample) {
    // Verifying leaves the ranks out of step and their caches cold, so the first call is not timed.
    add_up();
    const double start = now();
    for (int repeat = 0; repeat < kTimedSums; ++repeat) add_up();
    if (sample >= 0)
      rates.push_back(2.0 * (size_ - 1) / size_ * kLargeBytes * kTimedSums / (now() - start) / 1e9);
    expect("MPI_Allreduce", sums, [&](int index) { return sum_at(index); });
  }
  add_figure(name, rates, watch.percent_taken());
}

// The sizes reach the algorithms for short, middling and long messages.
void World::check_collectives() {
  const int root = size_ - 1;
  const Handle sum = library_.constant("sum");
  for (const int total : {1, 1031, 70001, kLargeCount + 1}) {
    Values own = values_of(rank_, total);
    Values got(total, -1);
    call("MPI_Allreduce", {own.data(), got.data(), total, type_, sum, world_});
    expect("MPI_Allreduce", got, [&](int index) { return sum_at(index); });
    got = own;
    call("MPI_Bcast", {got.data(), total, type_, root, world_});
    expect("MPI_Bcast", got, [&](int index) { return value_of(root, index); });
    // Every rank judges the sum, or the root would always seem to be at fault.
    got.assign(total, -1);
    call("MPI_Reduce", {own.data(), got.data(), total, type_, sum, root, world_});
    call("MPI_Bcast", {got.data(), total, type_, root, world_});
    expect("MPI_Reduce", got, [&](int index) { return sum_at(index); });

    const int each = total / size_ + 1;
    own = values_of(rank_, each * size_);
    got.assign(own.size(), -1);
    call("MPI_Allgather", {own.data(), each, type_, got.data(), each, type_, world_});
    expect("MPI_Allgather", got, [&](int index) { return value_of(index / each, index % each); });
    got.assign(own.size(), -1);
    call("MPI_Alltoall", {own.data(), each, type_, got.data(), each, type_, world_});
    expect("MPI_Alltoall", got,
           [&](int index) { return value_of(index / each, rank_ * each + index % each); });
  }
}

}  // namespace mpi
}  // namespace numport
