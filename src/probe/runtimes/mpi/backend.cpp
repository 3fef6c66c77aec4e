#include "probe/runtimes/mpi/backend.h"

#include <list>

#include "probe/core/channel.h"
#include "probe/core/yield_timer.h"
#include "probe/runtimes/mpi/arguments.h"
#include "probe/runtimes/mpi/default_algorithms.h"
#include "probe/runtimes/mpi/identity.h"
#include "probe/runtimes/mpi/program.h"
#include "probe/runtimes/mpi/schedules.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {

using namespace collectives;

void MpiBackend::load() {
  begin_step(kLoadStep);
  library_.load(job_.request.mpi.path);
  begin_step("");
}

void MpiBackend::start(ThreadLevel level) {
  const InOperation operation("MPI_Init");
  load();
  begin_step(kLoadStep);
  provided_ = library_.initialise(level);
  is_initialised_ = true;
  const Handle world = library_.constant("comm_world");
  int rank = -1;
  int size = 0;
  library_.call("MPI_Comm_rank", {world, &rank});
  library_.call("MPI_Comm_size", {world, &size});
  if (rank != job_.group.rank() || size != job_.group.size()) {
    throw std::runtime_error(
        printed("rank %d of %d takes itself for rank %d of %d, as when the launcher belongs to another MPI",
                job_.group.rank(), job_.group.size(), rank, size));
  }
  const YieldTimer yield_timer(is_oversubscribed());
  objects_.split_world(rank, size);
  job_.group.make_progress = [this, world] {
    const int unused_tag = 32000;
    int found = 0;
    library_.try_call("MPI_Iprobe", {0, unused_tag, world, &found, library_.status_ignore()});
  };
  begin_step("");
}

void MpiBackend::adopt(const Library& library, Handle communicator, int rank, int ranks) {
  library_ = library;
  objects_.use_only(communicator, rank, ranks);
}

void MpiBackend::finish() {
  if (!is_initialised_) return;
  begin_step(kLoadStep);
  const InOperation operation("MPI_Finalize");
  library_.call("MPI_Finalize", {});
}

LibraryFacts MpiBackend::inspect() const { return identify(library_, provided_); }

// Other jobs of the run take cores too.
bool MpiBackend::is_oversubscribed() const {
  return !library_.is_open_mpi() && 2 * job_.group.size() > static_cast<int>(job_.request.job.cpus.size());
}

void MpiBackend::with_ranks(int ranks, const Algorithm* algorithm, const std::function<void(Handle)>& work) {
  const ForcedAlgorithm forced(library_, algorithm, 0);
  const YieldTimer yield_timer(is_oversubscribed());
  work(is_initialised_ ? objects_.first_ranks(ranks) : 0);
}

std::string MpiBackend::skip_reason(const Call& call) {
  const std::string routine = call.method.empty() ? "MPI_Iallreduce" : call.method;
  if (starts_with(routine, "MPI_") && !is_point_to_point(call) && !contains(facts_.routines, routine))
    return "the library does not export " + routine;
  if (!contains(facts_.extras, call.element().name)) return "the library lacks this type";
  if (!call.algorithm.empty() && algorithm_of(call, facts_) == nullptr)
    return "the library has no such algorithm";
  if (call[kCallers] > 1 && !contains(facts_.extras, kHasThreadMultiple))
    return "the library does not provide MPI_THREAD_MULTIPLE";
  return "";
}

std::string MpiBackend::invalid_reason(const Call& call) const {
  const bool derived = has_derived_types(call);
  if (call.algorithm == "two_proc" && (call.ranks() != 2 || call.grouping() == Grouping::halves))
    return "that algorithm is for two ranks";
  // A library would choose another algorithm for these.
  if (!call.algorithm.empty() && call.op() == Op::compose)
    return "a forced algorithm may need a commutative operation";
  if (contains(call.algorithm, "noncommutative") && call[kSpread] != 0)
    return "that algorithm is for equal counts";
  if (call[kSegment] != 0 && call.algorithm.empty()) return "only a forced algorithm has a segment size";
  if (is_point_to_point(call) && call[kInPlace] != 0) return "a send cannot be in place";
  if (contains(schedule_names(), call.method) && (derived || call.op() == Op::compose))
    return "that takes only plain, commutative reductions";
  return "";
}

bool MpiBackend::takes_another_setting(const Call& call) const {
  const Algorithm* algorithm = algorithm_of(call, facts_);
  if (algorithm == nullptr) return false;
  if (call[kSegment] != 0 && !algorithm->is_segmented) return true;
  return !algorithm->is_forced && !is_picked_by_default(call, facts_.vendor);
}

void MpiBackend::prepare(const Call& call, uint32_t error_count) {
  const YieldTimer yield_timer(is_oversubscribed());
  sums_.clear();
  objects_.prepare(call, algorithm_of(call, facts_), error_count);
}

void MpiBackend::perform(Exchange& exchange, int lane) {
  perform_at(exchange, lane, exchange.send.origin, exchange.receive.origin);
}

void MpiBackend::perform_at(const Exchange& exchange, int lane, char* send, char* receive) {
  const Call& call = exchange.call();
  const Algorithm* algorithm = algorithm_of(call, facts_);
  const ForcedAlgorithm forced(
      library_, algorithm != nullptr && !is_fixed_at_creation(*algorithm) ? algorithm : nullptr, 0);
  const YieldTimer yield_timer(is_oversubscribed());
  const InOperation operation(call.method);
  if (is_point_to_point(call)) return send_blocks(exchange, lane, send, receive);
  if (contains(schedule_names(), call.method)) return follow_schedule(exchange, lane, send, receive);
  call_collective(exchange, lane, send, receive);
}

void MpiBackend::wait_for(std::vector<Handle>& requests) const {
  std::vector<char> packed = library_.packed(requests);
  library_.call("MPI_Waitall", {static_cast<int>(requests.size()), packed.data(), library_.status_ignore()});
  requests.clear();
}

void MpiBackend::call_collective(const Exchange& exchange, int lane, char* send, char* receive) const {
  const std::vector<Argument> arguments = arguments_of(exchange.call(), exchange.plan());
  std::list<std::vector<char>> arrays;
  const auto word_for = [&](const Argument& argument) -> Word {
    std::vector<Handle> types;
    switch (argument.type) {
      case Argument::send_buffer: return argument.values[0] != 0 ? Word(library_.in_place()) : Word(send);
      case Argument::receive_buffer:
        return argument.values[0] != 0 ? Word(library_.in_place()) : Word(receive);
      case Argument::number: return argument.values[0];
      case Argument::numbers: return argument.values.data();
      case Argument::datatype: return objects_.datatype(argument.values[0]);
      case Argument::datatypes:
        for (const int layout : argument.values) types.push_back(objects_.datatype(layout));
        arrays.push_back(library_.packed(types));
        return arrays.back().data();
      case Argument::operation: return objects_.operation();
      case Argument::communicator: break;
    }
    return objects_.communicator(lane);
  };
  std::vector<Word> words;
  words.reserve(arguments.size());
  for (const Argument& argument : arguments) words.push_back(word_for(argument));
  if (is_blocking(exchange.call())) return library_.call(exchange.call().method, words);
  Handle request = library_.make(exchange.call().method, words);
  library_.call("MPI_Wait", {&request, library_.status_ignore()});
}

void MpiBackend::send_blocks(const Exchange& exchange, int lane, char* send, char* receive) const {
  const Plan& plan = exchange.plan();
  const std::string& method = exchange.call().method;
  const int rank = plan.place.rank;
  const int size = plan.place.size();
  const Handle communicator = objects_.communicator(lane);
  const auto message = [&](char* buffer, const Blocks& blocks, int peer, std::vector<Word> rest) {
    const Block& block = blocks[peer];
    rest.insert(rest.begin(), {buffer + block.start * static_cast<int64_t>(exchange.element_bytes()),
                               block.items(), objects_.datatype(block.layout), peer, 0});
    return rest;
  };
  std::vector<Handle> requests;
  // The sends come first, so that messages arrive unexpected.
  for (int peer = 0; peer < size && method == "MPI_Isend"; ++peer)
    requests.push_back(library_.make(method, message(send, plan.sent, peer, {communicator})));
  for (int round = 0; round < size; ++round) {
    const int peer = (round + size - rank) % size;  // whose peer in this round is this rank
    const std::vector<Word> receiving =
        message(receive, plan.received, peer, {communicator, library_.status_ignore()});
    if (method == "MPI_Isend") {
      requests.push_back(library_.make("MPI_Irecv", message(receive, plan.received, peer, {communicator})));
    } else if (method == "MPI_Sendrecv" || peer == rank) {
      library_.call("MPI_Sendrecv", message(send, plan.sent, peer, receiving));
    } else {
      if (peer < rank) library_.call("MPI_Recv", receiving);
      library_.call(method, message(send, plan.sent, peer, {communicator}));
      if (peer > rank) library_.call("MPI_Recv", receiving);
    }
  }
  if (!requests.empty()) wait_for(requests);
}

void MpiBackend::follow_schedule(const Exchange& exchange, int lane, char* send, char* receive) const {
  const Call& call = exchange.call();
  const Membership& place = exchange.plan().place;
  const auto count = static_cast<int>(call[kCount]);
  const size_t bytes = exchange.element_bytes();
  if (count == 0) return;
  std::vector<char> work(bytes * count * kWorkAreas);
  const auto at = [&](int offset) { return work.data() + bytes * offset; };
  memcpy(at(0), exchange.plan().in_place ? receive : send, bytes * count);
  const Handle type = objects_.datatype(0);
  const Handle communicator = objects_.communicator(lane);
  for (const Transfer& step : schedule(call.method, place.rank, place.size(), count)) {
    std::vector<Handle> requests;
    if (step.from != kNobody)
      requests.push_back(library_.make(
          "MPI_Irecv", {at(step.receive_offset), step.receive_count, type, step.from, 0, communicator}));
    if (step.to != kNobody)
      requests.push_back(library_.make(
          "MPI_Isend", {at(step.send_offset), step.send_count, type, step.to, 0, communicator}));
    wait_for(requests);
    for (int index = 0; step.folds_into != kNobody && index < step.receive_count; ++index)
      call.element().arithmetic->combine(call.op(), at(step.receive_offset + index),
                                         at(step.folds_into + index));
  }
  memcpy(receive, at(0), bytes * count);
}

void MpiBackend::begin_sum(double* values, int count) {
  const InOperation operation("MPI_Iallreduce");
  sums_.push_back(library_.make("MPI_Iallreduce", {library_.in_place(), values, count, objects_.datatype(0),
                                                   objects_.operation(), objects_.communicator(0)}));
}

void MpiBackend::finish_sums() {
  const YieldTimer yield_timer(is_oversubscribed());
  const InOperation operation("MPI_Waitall");
  wait_for(sums_);
}

ProgramPart MpiBackend::program_part(const Call& call) const {
  return part_for_call(call, algorithm_of(call, facts_), facts_);
}

std::string MpiBackend::earlier_calls_text(const Call& call, const std::vector<Call>& earlier) const {
  return text_of_earlier_calls(call, earlier);
}

ProgramPart MpiBackend::training_part() const { return part_for_training(facts_); }

}  // namespace mpi
}  // namespace numport
