#include "probe/suites/soak/memory.h"

#include <fstream>

#include "probe/core/channel.h"
#include "probe/core/single_case.h"
#include "probe/runtimes/timing/sampling.h"
#include "probe/suites/soak/slice.h"
#include "protocol/text.h"

namespace numport {
namespace soak {
namespace {

constexpr int kMebibytes = kMilliseconds + 1;  // a slot
constexpr int64_t kMebibytesOfBlock = 32;
constexpr size_t kWordsOfBlock = kMebibytesOfBlock << 17;

// Other work, or other nodes on the same machine, may have taken memory since the soak was planned.
bool is_memory_short() {
  std::ifstream file("/proc/meminfo");
  uint64_t total = 0;
  for (std::string name; file >> name;) {
    uint64_t kibibytes = 0;
    if (name == "MemTotal:") file >> total;
    if (name == "MemAvailable:" && file >> kibibytes) return kibibytes < total / 8;
  }
  return false;
}

class MemorySlice : public SingleCase {
 public:
  MemorySlice(const std::string& id, int cpu) : SingleCase(id), cpu_(cpu) {
    add_slice_knobs(knobs);
    knobs.add_constant("mib", kMebibytes, 1, INT32_MAX, kMebibytesOfBlock);
  }

  // Each word's value depends on its place, so a fault of an address line shows too. Every pass inverts it.
  std::vector<Failure> run(bool) override {
    timing::pin_to(cpu_);
    const double seconds = static_cast<double>(settings[kMilliseconds]) / 1000;
    const double start = timing::now();
    std::vector<std::vector<uint64_t>> blocks;
    do {
      blocks.emplace_back(kWordsOfBlock);
      for (size_t word = 0; word < kWordsOfBlock; ++word)
        blocks.back()[word] = pattern_at(blocks.size() - 1, word);
      heartbeat();
    } while (static_cast<int64_t>(blocks.size() + 1) * kMebibytesOfBlock <= settings[kMebibytes] &&
             timing::now() < start + seconds / 2 && !is_memory_short());
    for (uint64_t pass = 0; pass < 2 || timing::now() < start + seconds; ++pass, ++record().calls) {
      for (size_t block = 0; block < blocks.size(); ++block, heartbeat()) {
        volatile uint64_t* words = blocks[block].data();
        for (size_t word = 0; word < kWordsOfBlock; ++word) {
          const uint64_t wanted = pass % 2 == 0 ? pattern_at(block, word) : ~pattern_at(block, word);
          const uint64_t got = words[word];
          if (got != wanted) return {wrong_word(got, wanted, blocks.size())};
          words[word] = ~wanted;
        }
      }
    }
    return {};
  }

  std::string call() override {
    return printed("patterns in up to %d MiB, from CPU %d", static_cast<int>(settings[kMebibytes]), cpu_);
  }

 private:
  uint64_t pattern_at(size_t block, size_t word) const {
    return (block * kWordsOfBlock + word + static_cast<uint64_t>(settings[kSeed])) * 0x9E3779B97F4A7C15ULL;
  }

  static Failure wrong_word(unsigned long long got, unsigned long long wanted, size_t blocks) {
    return failure_of(Kind::wrong_result, Severity::fail, "memory",
                      printed("a word of memory is 0x%016llx, not 0x%016llx, among %zu MiB", got, wanted,
                              blocks * kMebibytesOfBlock));
  }

  const int cpu_;
};

}  // namespace

std::unique_ptr<Cases> memory_slice(const std::string& id, int cpu) {
  return std::unique_ptr<Cases>(new MemorySlice(id, cpu));
}

}  // namespace soak
}  // namespace numport
