#include "probe/suites/mpi/scenarios/runtime.h"

#include <sys/mman.h>

#include <algorithm>
#include <system_error>

#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace scenarios {
namespace {

constexpr size_t kLeastMappedBytes = 1 << 30;

}  // namespace

Runtime::~Runtime() {
  for (const auto& allocation : allocations_) {
    if (allocation.second >= kLeastMappedBytes)
      munmap(allocation.first, allocation.second);
    else
      free(allocation.first);
  }
}

void Runtime::call(const std::string& name, const std::vector<Word>& arguments) const {
  const collectives::InOperation operation(name);
  // Without MPI_Init, any call may start or end the transports, and some of those sleep for seconds.
  if (communicator == 0) begin_step(kLoadStep);
  library.call(name, arguments);
  if (communicator == 0) begin_step("");
}

void* Runtime::scratch(long bytes) {
  const size_t size = static_cast<size_t>(bytes) + 1;
  const bool is_mapped = size >= kLeastMappedBytes;
  void* memory = is_mapped ? mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                           : calloc(size, 1);
  if (memory == nullptr || memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), printed("cannot get %ld bytes", bytes));
  // With huge pages, a few marks would make the whole of a block resident.
  if (is_mapped) madvise(memory, size, MADV_NOHUGEPAGE);
  allocations_.emplace_back(memory, size);
  return memory;
}

unsigned char* Runtime::guarded(const char* name, long bytes) {
  if (guarded_names_.size() == arenas_.size()) arenas_.emplace_back(new Arena);
  Arena& arena = *arenas_[guarded_names_.size()];
  guarded_names_.push_back(name);
  arena.reserve(static_cast<size_t>(bytes) + 1, false);
  return reinterpret_cast<unsigned char*>(
      arena.arm(name, arena.end() - bytes, static_cast<size_t>(bytes), false));
}

void Runtime::complain(const std::string& signature, const std::string& summary) {
  // What follows a rank's first complaint is mostly its consequence.
  if (!failures_.empty()) return;
  const Kind kind = signature == "write" ? Kind::out_of_bounds : Kind::wrong_result;
  failures_.push_back(failure_of(kind, Severity::fail, signature, summary));
}

std::vector<Failure> Runtime::failures() const {
  std::vector<Failure> all = failures_;
  for (size_t index = 0; index < guarded_names_.size() && all.empty(); ++index) {
    for (const GuardFault::Side side : {GuardFault::before, GuardFault::after}) {
      const Arena::GuardHit& hit = arenas_[index]->guard_hit(side);
      if (hit.side == GuardFault::none) continue;
      const char* verb = hit.write ? "write" : "read";
      all.push_back(
          failure_of(Kind::out_of_bounds, hit.write ? Severity::fail : Severity::warn, verb,
                     printed("%ss %s %s %s", verb, counted(hit.distance, "byte").c_str(),
                             side == GuardFault::after ? "past" : "before", guarded_names_[index])));
      all.back().stack.push_back(locate_code(hit.pc));
    }
  }
  return all;
}

void Runtime::abandon_memory() { allocations_.clear(); }

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
