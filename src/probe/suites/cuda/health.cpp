// The state of a device's hardware.
#include "probe/runtimes/cuda/health.h"

#include <algorithm>

#include "probe/suites/cuda/checks.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

constexpr size_t kWordsOfChunk = 4 << 20;
constexpr uint64_t kBytesOfChunk = kWordsOfChunk * sizeof(uint32_t);
constexpr uint32_t kMinusOne = 0xFFFFFFFF;

// An idle device may narrow its link to save power, so it is read just after a copy.
void check_readings(const Trial& trial) {
  const DeviceMemory memory(trial.session.context(trial.device), filled(kWordsOfChunk, 1));
  require_healthy(health_of(trial), Health());
}

// Taking all free memory could end another process's job, so the test needs the device for itself.
std::string reason_not_to_fill(const Trial& trial) {
  uint64_t available = 0;
  uint64_t total = 0;
  try {
    trial.session.context(trial.device).driver.call("cuMemGetInfo_v2", {&available, &total});
  } catch (const std::runtime_error&) {
    return "";  // the case meets it again, and reports it
  }
  const uint64_t of_own_context = std::min<uint64_t>(1 << 30, total / 4);
  return available + of_own_context + total / 50 < total ? "other processes hold some of the GPU's memory"
                                                         : "";
}

class MemoryTest {
 public:
  explicit MemoryTest(const Trial& trial)
      : context_(trial.session.context(trial.device)),
        expected_(context_, kBytesOfChunk),
        all_ones_(context_, Words(kWordsOfChunk, kMinusOne)),
        differences_(context_, Words(kWordsOfChunk, 0)) {
    // Loading the kernels takes memory too.
    context_.fill(expected_.address, kWordsOfChunk, 0);
    uint64_t available = 0;
    uint64_t total = 0;
    context_.driver.call("cuMemGetInfo_v2", {&available, &total});
    for (Handle address = 0;
         chunks_.size() + 1 < available / kBytesOfChunk &&
         context_.driver.try_call("cuMemAlloc_v2", {&address, static_cast<int64_t>(kBytesOfChunk)}) == 0;)
      chunks_.push_back(address);
  }
  ~MemoryTest() {
    for (const Handle chunk : chunks_) context_.driver.try_call("cuMemFree_v2", {chunk});
  }
  MemoryTest(const MemoryTest&) = delete;
  MemoryTest& operator=(const MemoryTest&) = delete;

  // All chunks are written before any is read, so two that share cells spoil each other. The differences are
  // gathered on the device, with an odd factor, which never turns one into 0.
  void run(bool inverts) {
    for (size_t index = 0; index < chunks_.size(); ++index) write_pattern(chunks_[index], index, inverts);
    for (size_t index = 0; index < chunks_.size(); ++index) {
      write_pattern(expected_.address, index, inverts);
      context_.combine(expected_.address, kWordsOfChunk, expected_.address, kMinusOne, chunks_[index]);
      context_.combine(differences_.address, kWordsOfChunk, differences_.address, 0x9E3779B1,
                       expected_.address);
      context_.synchronise();
    }
    Words got(kWordsOfChunk);
    differences_.download(got.data());
    const auto wrong = static_cast<unsigned long long>(got.size() - std::count(got.begin(), got.end(), 0));
    if (wrong > 0)
      throw Fault(Kind::device_fault, 0,
                  printed("in %d MiB of the device's memory, the pattern was lost in at least ",
                          static_cast<int>(chunks_.size() * kBytesOfChunk >> 20)) +
                      counted(wrong, "word"));
  }

 private:
  void write_pattern(Handle out, size_t index, bool inverts) {
    context_.fill(out, kWordsOfChunk, static_cast<uint32_t>(index * 7919 + 1));
    if (inverts) context_.combine(out, kWordsOfChunk, out, kMinusOne, all_ones_.address);
  }

  Context& context_;
  const DeviceMemory expected_, all_ones_, differences_;
  std::vector<Handle> chunks_;
};

void test_memory(const Trial& trial) {
  MemoryTest test(trial);
  for (const bool inverts : {false, true}) test.run(inverts);
}

}  // namespace

void add_health_checks(std::vector<Check>& checks) {
  checks.push_back(per_device_check("cuda/health/readings", "nvmlInit",
                                    "ECC errors, retired memory, throttling and PCIe width", check_readings));
  checks.back().libraries = {"nvidia-ml"};
  checks.back().skip_reason = [](const Trial& trial) {
    return health_of(trial).is_known ? "" : "NVML does not show the device";
  };
  checks.push_back(per_device_check("cuda/health/memory", "cuMemAlloc",
                                    "a pattern and its inverse in all free memory", test_memory));
  checks.back().info.level = Level::standard;
  checks.back().skip_reason = reason_not_to_fill;
  // Earlier checks leave libraries and their buffers on the device.
  checks.back().info.process = "memory";
}

}  // namespace cuda
}  // namespace numport
