#include "probe/runtimes/mpi/objects.h"

#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace {

using namespace collectives;

// MPI gives a user's function no context.
Call call_in_progress;

void users_function(char* left, char* right, const int* items, void*) {
  const Call& call = call_in_progress;
  const Arithmetic& arithmetic = *call.element().arithmetic;
  Block block = Block();
  block.layout = static_cast<int>(call[kSendLayout]);
  for (int64_t index = 0; index < *items * layouts()[block.layout].length(); ++index) {
    const int64_t at = block.position(index) * static_cast<int64_t>(arithmetic.bytes);
    arithmetic.combine(call.op(), left + at, right + at);
  }
}

}  // namespace

void Objects::use_only(Handle communicator, int rank, int ranks) {
  rank_ = rank;
  by_size_[ranks].whole = communicator;
}

void Objects::split_world(int rank, int ranks) {
  const Handle world = library_.constant("comm_world");
  use_only(world, rank, ranks);
  for (int size = 1; size < ranks; ++size, heartbeat())
    by_size_[size].whole = library_.make("MPI_Comm_split", {world, rank < size ? 0 : 1, rank});
}

void Objects::make_communicators(const Call& call, const Algorithm* algorithm, bool fresh) {
  const InOperation operation("MPI_Comm_split");
  for (Handle& lane : current_->lanes) {
    if (lane != current_->whole) library_.try_call("MPI_Comm_free", {&lane});
  }
  current_->lanes.clear();
  const bool at_creation = algorithm != nullptr && is_fixed_at_creation(*algorithm);
  if (!fresh && !at_creation && call.grouping() == Grouping::whole)
    current_->lanes.push_back(current_->whole);
  const ForcedAlgorithm forced(library_, at_creation ? algorithm : nullptr, call[kSegment]);
  const Membership place = plan_for(call, rank_).place;
  while (static_cast<int64_t>(current_->lanes.size()) < call[kCallers])
    current_->lanes.push_back(library_.make("MPI_Comm_split", {current_->whole, place.colour, place.rank}));
}

Handle Objects::make_datatype(const Element& element, const std::string& layout) const {
  const Handle base = library_.constant(element.name);
  const auto bytes = static_cast<int64_t>(element.arithmetic->bytes);
  const int ones[] = {1, 1};
  const int places[] = {3, 1};
  const int64_t addresses[] = {-2 * bytes, 0};
  if (layout == "plain") return base;
  Handle type = layout == "strided"      ? library_.make("MPI_Type_create_resized", {base, 0, 2 * bytes})
                : layout == "contiguous" ? library_.make("MPI_Type_contiguous", {3, base})
                : layout == "vector"     ? library_.make("MPI_Type_vector", {3, 2, 4, base})
                : layout == "reversed"
                    ? library_.make("MPI_Type_indexed", {2, ones, places, base})
                    : library_.make("MPI_Type_create_struct",
                                    {2, ones, addresses, library_.packed({base, base}).data()});
  library_.call("MPI_Type_commit", {&type});
  return type;
}

void Objects::prepare(const Call& call, const Algorithm* algorithm, uint32_t error_count) {
  current_ = &by_size_.at(call.ranks());
  std::string purpose =
      printed("%d %d %u", static_cast<int>(call[kGrouping]), static_cast<int>(call[kCallers]), error_count);
  if (algorithm != nullptr && is_fixed_at_creation(*algorithm))
    purpose += call.method + call.algorithm + std::to_string(call[kSegment]);
  if (current_->purpose != purpose) make_communicators(call, algorithm, error_count > 0);
  current_->purpose = purpose;

  element_ = call[kElement];
  const bool derived = has_derived_types(call);
  for (int layout = 0; layout < (derived ? static_cast<int>(layouts().size()) : 1); ++layout) {
    Handle& type = datatypes_[{element_, layout}];
    if (type == 0) type = make_datatype(call.element(), layouts()[layout].name);
  }

  if (!call.collective->reduces()) return;
  call_in_progress = call;
  const Operation& op = collectives::operation(call.op());
  if (op.is_users() && users_operations_.count(op.op) == 0)
    users_operations_[op.op] =
        library_.make("MPI_Op_create", {users_function, op.op == Op::user_sum ? 1 : 0});
  operation_ = op.is_users() ? users_operations_[op.op] : library_.constant(op.name);
}

}  // namespace mpi
}  // namespace numport
