// NCCL's collectives, with a rank for each device in one process.
#include <algorithm>
#include <cstdlib>

#include "probe/collectives/call_knobs.h"
#include "probe/cuda/check.h"
#include "probe/cuda/staging.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

using namespace collectives;

// In the order of NCCL's numbers, but for half precision, which is 6.
const std::vector<std::string> kTypes = {"int8_t",  "uint8_t",  "int32_t", "uint32_t",
                                         "int64_t", "uint64_t", "float",   "double"};

const std::vector<Handle>& communicators(const Library& nccl, int ranks) {
  static std::map<int, std::vector<Handle>> by_size;
  if (by_size.count(ranks) == 0) {
    std::vector<Handle> made(static_cast<size_t>(ranks));
    setenv("NCCL_SOCKET_IFNAME", "lo", 0);
    nccl.call("ncclCommInitAll", {made.data(), ranks, 0});
    by_size[ranks] = made;
  }
  return by_size[ranks];
}

void enqueue(const Library& nccl, const Exchange& exchange, const Staging& staging, Handle communicator) {
  const Call& call = exchange.call();
  const int64_t index = std::find(kTypes.begin(), kTypes.end(), call.element().name) - kTypes.begin();
  const int64_t type = index < 6 ? index : index + 1;
  const int operations[] = {0, 2, 3, 1};  // by Op
  if (call.method == "ncclSend") {
    for (int peer = 0; peer < call.ranks(); ++peer) {
      const int64_t offset = peer * call[kCount] * static_cast<int64_t>(exchange.element_bytes());
      nccl.call("ncclSend", {staging.send() + offset, call[kCount], type, peer, communicator, 0});
      nccl.call("ncclRecv", {staging.receive() + offset, call[kCount], type, peer, communicator, 0});
    }
    return;
  }
  std::vector<Word> words = {exchange.plan().in_place ? staging.receive() : staging.send(), staging.receive(),
                             call[kCount], type};
  if (call.collective->reduces()) words.emplace_back(operations[call[kOp]]);
  if (call.collective->has_root()) words.emplace_back(call[kRoot]);
  words.insert(words.end(), {communicator, 0});
  nccl.call(call.method, words);
}

void perform(Session& session, const Call& call) {
  const Library& nccl = session.library("nccl");
  std::vector<std::unique_ptr<Exchange>> exchanges;
  std::vector<std::unique_ptr<Staging>> stagings;
  for (int rank = 0; rank < call.ranks(); ++rank) {
    exchanges.emplace_back(new Exchange);
    exchanges.back()->prepare(call, rank);
    stagings.emplace_back(new Staging(session.context(rank), *exchanges.back()));
  }
  {
    const Starting starting;  // it connects the devices when it first needs to
    const std::vector<Handle>& group = communicators(nccl, call.ranks());
    nccl.call("ncclGroupStart", {});
    for (int rank = 0; rank < call.ranks(); ++rank)
      enqueue(nccl, *exchanges[rank], *stagings[rank], group[rank]);
    nccl.call("ncclGroupEnd", {});
  }
  for (int rank = 0; rank < call.ranks(); ++rank) {
    stagings[rank]->bring_back();
    for (const Failure& failure : exchanges[rank]->judge())
      throw Fault(failure.kind, 0, printed("device %d: ", rank) + failure.summary);
  }
}

std::string objection(const Call& call, int devices) {
  if (call.ranks() > devices) return "there are fewer devices than ranks";
  if (!contains(kTypes, call.element().name) || call[kOp] > static_cast<int>(Op::prod))
    return "NCCL lacks that type or operation";
  const bool same_in_place = call.collective->gives == Part::one && call.collective->reduces();
  const bool plain = !has_derived_types(call) && call.grouping() == Grouping::whole &&
                     (call[kInPlace] == 0 || same_in_place);
  return plain ? objection_to(call) : "NCCL takes only plain buffers";
}

}  // namespace

void add_nccl_checks(std::vector<Check>& checks) {
  const std::pair<const char*, const char*> routines[] = {{"ncclAllReduce", "allreduce"},
                                                          {"ncclBroadcast", "bcast"},
                                                          {"ncclReduce", "reduce"},
                                                          {"ncclAllGather", "allgather"},
                                                          {"ncclReduceScatter", "reduce_scatter_block"},
                                                          {"ncclSend", "alltoall"}};
  for (const auto& routine : routines) {
    const CallCheck shape(std::string("cuda/nccl/") + routine.first, routine.first, "",
                          collective_named(routine.second));
    const auto call_of = [shape](const Settings& settings) {
      Call call = shape.call;
      call.settings = settings;
      call.settings[kCallers] = 1;
      return call;
    };
    Check check(shape.info.id, routine.first, "exact results, with a rank on each device", 16, 64, 256);
    check.libraries = {"nccl"};
    check.knobs.add_integer("devices", kRanks, 1, kMostRanks, 1);
    add_call_knobs(shape, check.knobs);
    check.draw = [call_of](const Session& session, int64_t number, Random& random, Settings& settings) {
      Call call = call_of(settings);
      call.settings[kRanks] =
          number % 4 == 3 ? std::min(2, session.device_count()) : std::max(1, session.device_count());
      if (call.collective->has_root()) call.settings[kRoot] = number % call.ranks();
      Draw draw = {call, number, random};
      draw_ordinary(draw, kTypes);
      draw[kOp] %= static_cast<int>(Op::prod) + 1;
      if (number % 5 == 4) draw_large(draw);
      if (!objection(call, call.ranks()).empty()) draw[kInPlace] = 0;
      settings = call.settings;
    };
    check.objection = [call_of](const Trial& trial) {
      return objection(call_of(trial.settings), trial.session.device_count());
    };
    check.describe = [call_of](const Trial& trial) {
      return call_text(call_of(trial.settings), Interlude::none);
    };
    check.run = [call_of](const Trial& trial) { perform(trial.session, call_of(trial.settings)); };
    checks.push_back(check);
  }
}

}  // namespace cuda
}  // namespace numport
