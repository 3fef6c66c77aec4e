// Traffic from one device to another. The same data goes through the host first, so that a failure
// is known to be the link's.
#include "probe/cuda/check.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

enum Way { kCopy, kLoad, kStore };
constexpr int kThroughHost = 1;  // a slot

const char* const kWayNames[] = {"a peer copy", "a kernel's loads", "a kernel's stores"};

bool can_access(Session& session, int device, int peer) {
  const Library& driver = session.driver();
  session.used = true;
  return driver.make("cuDeviceCanAccessPeer",
                     {driver.make("cuDeviceGet", {device}), driver.make("cuDeviceGet", {peer})}) != 0;
}

void enable_access(Session& session, int device, int peer) {
  const int already_enabled = 704;
  if (!can_access(session, device, peer)) return;
  const Starting starting;
  const Handle other = session.context(peer).handle;
  const Library& driver = session.context(device).driver;
  const int status = driver.try_call("cuCtxEnablePeerAccess", {other, 0});
  if (status != 0 && status != already_enabled)
    throw Fault(Kind::device_fault, status, "cuCtxEnablePeerAccess returns " + driver.status_text(status));
}

std::string route(const Trial& trial) {
  return printed(" from device %d to device %d", trial.device, trial.peer);
}

void transfer(const Trial& trial, Way way) {
  Session& session = trial.session;
  Context& from = session.context(trial.device);
  Context& to = session.context(trial.peer);
  const auto count = static_cast<size_t>(trial[kWords]);
  const Words words = filled(count, static_cast<uint32_t>(count));
  const DeviceMemory source(from, words);
  Words staged(count);
  source.download(staged.data());
  DeviceMemory(to, staged).expect(words, "a copy through the host" + route(trial));
  if (trial[kThroughHost] != 0) return;

  enable_access(session, trial.device, trial.peer);
  enable_access(session, trial.peer, trial.device);
  const DeviceMemory destination(to, source.bytes);
  Context& worker = way == kLoad ? to : from;
  worker.make_current();
  if (way == kCopy) {
    from.driver.call("cuMemcpyPeer", {destination.address, to.handle, source.address, from.handle,
                                      static_cast<int64_t>(source.bytes)});
  } else {
    worker.combine(destination.address, count, source.address, 0, source.address);
  }
  worker.synchronise();
  destination.expect(words, kWayNames[way] + route(trial));
}

}  // namespace

void add_peer_checks(std::vector<Check>& checks) {
  const char* const names[] = {"copy", "load", "store"};
  for (const Way way : {kCopy, kLoad, kStore}) {
    Check check(std::string("cuda/peer/") + names[way], way == kCopy ? "cuMemcpyPeer" : "cuLaunchKernel",
                std::string(kWayNames[way]) + " between two devices, compared with staging through the host",
                3, 6, 24);
    check.info.for_each = ForEach::pair;
    vary_length(check);
    check.knobs.add_constant("through-host", kThroughHost, 0, 1, 0);
    check.obstacle = [way](const Trial& trial) {
      const bool reachable =
          way == kCopy || (way == kLoad ? can_access(trial.session, trial.peer, trial.device)
                                        : can_access(trial.session, trial.device, trial.peer));
      return reachable ? "" : "these devices have no peer access";
    };
    check.describe = [way](const Trial& trial) {
      return kWayNames[way] + route(trial) + ", of " + counted(trial[kWords], "word");
    };
    check.run = [way](const Trial& trial) { transfer(trial, way); };
    checks.push_back(check);
  }
}

}  // namespace cuda
}  // namespace numport
