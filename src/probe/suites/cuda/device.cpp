// One device by itself.
#include <cstring>

#include "probe/core/c_text.h"
#include "probe/suites/cuda/checks.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

// Within a major version a newer runtime works on an older driver, so the runtime itself is asked.
void check_runtime(const Trial& trial) {
  const LoadingScope loading;
  const Library& runtime = trial.session.library("cudart");
  const std::string version = version_text(runtime.make("cudaRuntimeGetVersion", {}));
  int count = 0;
  int status = runtime.try_call("cudaGetDeviceCount", {&count});
  if (status == 0) status = runtime.try_call("cudaSetDevice", {trial.device});
  if (status == 0) status = runtime.try_call("cudaFree", {0});
  if (status == 0 && count == trial.session.device_count()) return;
  // This throws if the device is to blame.
  trial.session.context(trial.device);
  if (status == kDeviceUnavailable || status == kOutOfMemory)
    throw Unavailable(printed("the runtime returns error %d", status));
  throw Fault(
      Kind::runtime_conflict, status,
      "the runtime " + version + " in " + trial.session.request.cuda.libraries.at("cudart") +
          " does not work with a driver for CUDA " + trial.session.facts.version + ": " +
          (status != 0 ? printed("it returns error %d", status) : "it sees " + counted(count, "device")));
}

void copy_pageable(const Trial& trial) {
  const Context& context = trial.session.context(trial.device);
  const Words words = filled(trial[kWords], 1);
  const DeviceMemory memory(context, words);
  memory.expect(words, "a copy from pageable memory and back");
  const DeviceMemory other(context, memory.bytes);
  context.driver.call("cuMemcpyDtoDAsync_v2",
                      {other.address, memory.address, static_cast<int64_t>(memory.bytes), 0});
  other.expect(words, "a copy within the device");
}

void copy_pinned(const Trial& trial) {
  const Context& context = trial.session.context(trial.device);
  const Library& driver = context.driver;
  const Words words = filled(trial[kWords], 2);
  const DeviceMemory memory(context, words.size() * sizeof words[0]);
  const auto bytes = static_cast<int64_t>(memory.bytes);
  const Resource pinned(driver, "cuMemAllocHost_v2", 2 * bytes, "cuMemFreeHost");
  const Stream stream(driver);
  auto* host = reinterpret_cast<uint32_t*>(pinned.handle);
  memcpy(host, words.data(), memory.bytes);
  memset(host + words.size(), 0, memory.bytes);
  driver.call("cuMemcpyHtoDAsync_v2", {memory.address, host, bytes, stream.handle});
  driver.call("cuMemcpyDtoHAsync_v2", {host + words.size(), memory.address, bytes, stream.handle});
  driver.call("cuStreamSynchronize", {stream.handle});
  memory.expect(words, "a copy from pinned memory");
  expect_equal(host + words.size(), words, "a copy to pinned memory");
}

// Allocations that are alive together must not share memory.
void allocate(const Trial& trial) {
  const Context& context = trial.session.context(trial.device);
  const uint32_t count = 6;
  std::unique_ptr<DeviceMemory> memories[count];
  const auto words_of = [&](uint32_t turn) { return filled(trial[kWords] / (1 + turn % 4) + 1, turn); };
  for (uint32_t turn = 0; turn < 2 * count; ++turn)
    memories[turn % count].reset(new DeviceMemory(context, words_of(turn)));
  for (uint32_t turn = count; turn < 2 * count; ++turn)
    memories[turn % count]->expect(words_of(turn), "other allocations");
}

void run_kernel(const Trial& trial) {
  Context& context = trial.session.context(trial.device);
  const auto count = static_cast<size_t>(trial[kWords]);
  const DeviceMemory x(context, count * sizeof(uint32_t));
  const DeviceMemory y(context, filled(count, 4));
  context.fill(x.address, count, 3);
  context.combine(y.address, count, x.address, 7, y.address);
  y.expect(combined(filled(count, 3), 7, filled(count, 4)), "two kernels");
}

// Two streams take turns on one buffer, and only events keep them in order.
void alternate_streams(const Trial& trial) {
  Context& context = trial.session.context(trial.device);
  const Library& driver = context.driver;
  const auto count = static_cast<size_t>(trial[kWords]);
  const Words addend = filled(count, 5);
  Words wanted = filled(count, 6);
  const DeviceMemory x(context, wanted);
  const DeviceMemory y(context, addend);
  const Stream first(driver);
  const Stream second(driver);
  const DeviceEvent done(driver);
  for (uint32_t turn = 0; turn < 8; ++turn) {
    const Handle stream = turn % 2 == 0 ? first.handle : second.handle;
    if (turn > 0) driver.call("cuStreamWaitEvent", {stream, done.handle, 0});
    context.combine(x.address, count, x.address, 2 * turn + 3, y.address, stream);
    driver.call("cuEventRecord", {done.handle, stream});
    wanted = combined(std::move(wanted), 2 * turn + 3, addend);
  }
  driver.call("cuEventSynchronize", {done.handle});
  x.expect(wanted, "kernels on two streams, ordered by events");
}

// `c_call` is the case in an emitted program, where WORDS stands for its length.
Check& add_device_check(std::vector<Check>& checks, const std::string& name, const char* routine,
                        const char* description, void (*run)(const Trial&), const std::string& c_call = "") {
  checks.emplace_back("cuda/device/" + name, routine, description, 1, 1, 1);
  checks.back().info.for_each = ForEach::device;
  checks.back().run = run;
  checks.back().statements = [c_call](const Trial& trial) {
    return printed("  enum { WORDS = %d };\n  use_device(%d);\n  %s;\n", static_cast<int>(trial[kWords]),
                   trial.device, c_call.c_str());
  };
  checks.back().describe = [description](const Trial& trial) {
    return printed("%s, on device %d", description, trial.device) +
           (trial[kWords] > 0 ? " with " + counted(trial[kWords], "word") : "");
  };
  return checks.back();
}

}  // namespace

void add_device_checks(std::vector<Check>& checks) {
  checks.emplace_back("cuda/driver/init", "cuInit", "the driver's library agrees with its kernel module", 1,
                      1, 1);
  checks.back().needs_device = false;
  checks.back().skip_reason = [](const Trial& trial) {
    const int status = trial.session.facts.init_status;
    return status == kStubLibrary || status == kNoDevice
               ? "there is no GPU: " + trial.session.facts.configuration
               : "";
  };
  checks.back().run = [](const Trial& trial) { trial.session.driver(); };
  checks.back().describe = [](const Trial&) { return "cuInit(0)"; };
  checks.back().statements = [](const Trial&) { return ""; };

  add_device_check(checks, "runtime", "cudaGetDeviceCount", "the runtime starts on this driver",
                   check_runtime)
      .libraries = {"cudart"};
  checks.back().statements = [](const Trial& trial) {
    return printed("  start_runtime(%s, %d);\n",
                   c_string(trial.session.request.cuda.libraries.at("cudart")).c_str(), trial.device);
  };
  add_device_check(
      checks, "architecture", "cuModuleLoadData", "the driver compiles a kernel for the device",
      [](const Trial& trial) { trial.session.context(trial.device).kernel("fill"); },
      "kernel(ptx, \"fill\")");
  const size_t first = checks.size();
  add_device_check(checks, "allocation", "cuMemAlloc", "allocations keep their own data", allocate,
                   "keep_allocations(WORDS)");
  add_device_check(checks, "pageable", "cuMemcpyHtoD", "copies of pageable memory", copy_pageable,
                   "copy_pageable(WORDS)");
  add_device_check(checks, "pinned", "cuMemcpyHtoDAsync", "copies of pinned memory", copy_pinned,
                   "copy_pinned(WORDS)");
  add_device_check(checks, "kernel", "cuLaunchKernel", "two kernels", run_kernel, "run_kernels(ptx, WORDS)");
  add_device_check(checks, "streams", "cuStreamWaitEvent", "two streams, ordered by events",
                   alternate_streams, "alternate_streams(ptx, WORDS)");
  for (size_t index = first; index < checks.size(); ++index) {
    vary_length(checks[index]);
    checks[index].cases[0] = 6;
    checks[index].cases[1] = 24;
    checks[index].cases[2] = 96;
  }
}

}  // namespace cuda
}  // namespace numport
