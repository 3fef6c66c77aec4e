#include "probe/collectives/plan.h"

#include <algorithm>

#include "probe/core/random.h"

namespace numport {
namespace collectives {
namespace {

Membership membership(const Call& call, int job_rank) {
  Membership place;
  place.colour = call.grouping() == Grouping::halves ? job_rank % 2 : 0;
  for (int rank = place.colour; rank < call.ranks(); rank += call.grouping() == Grouping::halves ? 2 : 1)
    place.members.push_back(rank);
  if (call.grouping() == Grouping::reversed) std::reverse(place.members.begin(), place.members.end());
  place.rank = static_cast<int>(std::find(place.members.begin(), place.members.end(), job_rank) -
                                place.members.begin());
  return place;
}

void widen(Span& span, const Blocks& blocks) {
  for (const Block& block : blocks) {
    if (block.count == 0) continue;
    const Layout& layout = layouts()[block.layout];
    const auto ends = std::minmax_element(layout.offsets.begin(), layout.offsets.end());
    const Span own = {block.start + *ends.first,
                      block.start + (block.items() - 1) * layout.extent + *ends.second + 1};
    span = span.low == span.high ? own : Span{std::min(span.low, own.low), std::max(span.high, own.high)};
  }
}

class Planner {
 public:
  Planner(const Call& call, const Plan& plan)
      : call_(call),
        collective_(*call.collective),
        rank_(plan.place.rank),
        size_(plan.place.size()),
        root_(plan.root) {}

  Blocks given() const {
    const int slot = kSendLayout;
    if (!has(collective_.gives)) return {};
    if (!is_each(collective_.gives))
      return {Block{0, length(rank_, root_), layout(slot, 0), rank_, rank_ + 1, 0}};
    Blocks blocks;
    for (int peer = 0; peer < size_; ++peer)
      blocks.push_back(Block{0, length(rank_, peer), layout(slot, peer), rank_, rank_ + 1, peer});
    return placed(blocks);
  }

  Blocks got() const {
    const int slot = collective_.reduces() || (collective_.has_one_buffer() && rank_ == root_)
                         ? kSendLayout
                         : kReceiveLayout;
    const int piece = is_each(collective_.gives) ? rank_ : 0;
    if (!has(collective_.gets)) return {};
    if (!is_each(collective_.gets)) {
      const int ends[] = {root_ + 1, size_, rank_ + 1, rank_};
      return {Block{0, length(root_, rank_), layout(slot, 0), collective_.reduces() ? 0 : root_,
                    ends[static_cast<int>(collective_.fold)], piece}};
    }
    Blocks blocks;
    for (int peer = 0; peer < size_; ++peer)
      blocks.push_back(Block{0, length(peer, rank_), layout(slot, peer), peer, peer + 1, piece});
    return placed(blocks);
  }

  // The input, as it lies in the receive buffer.
  Blocks in_place(const Blocks& received) const {
    if (!is_each(collective_.gets)) return given();
    if (!is_each(collective_.gives)) return {received[rank_]};
    Blocks blocks = received;
    for (int peer = 0; peer < size_; ++peer) {
      blocks[peer].first = rank_;
      blocks[peer].end = rank_ + 1;
      blocks[peer].piece = peer;
    }
    return blocks;
  }

 private:
  static bool is_each(Part part) { return part == Part::each || part == Part::each_at_root; }

  bool has(Part part) const {
    return part == Part::one || part == Part::each || (part != Part::nothing && rank_ == root_);
  }

  int layout(int slot, int peer) const {
    const int turn = call_[kMixed] == 0 ? 0 : rank_ + (collective_.has_type_for_each_peer() ? peer : 0);
    return static_cast<int>((call_[slot] + turn) % static_cast<int64_t>(layouts().size()));
  }

  int64_t length(int from, int to) const {
    const bool derived = has_derived_types(call_);
    const int64_t unit = derived ? kCommonItemLength : 1;
    const int64_t count = call_[kCount];
    const auto spread = static_cast<Spread>(call_[kSpread]);
    if (spread == Spread::even || count == 0) return count * unit;
    // In place, two ranks swap blocks of one length.
    if (collective_.lengths == Lengths::by_pair && call_[kInPlace] != 0 && from > to) std::swap(from, to);
    const uint64_t bits = scramble(static_cast<uint64_t>(call_[kSeed]) << 32 |
                                   (collective_.lengths == Lengths::by_receiver ? 0U : from + 1U) << 16 |
                                   (collective_.lengths == Lengths::by_sender ? 0U : to + 1U));
    if (spread == Spread::sparse && (bits >> 40 & 1) != 0) return 0;
    return ((count + 1) / 2 + static_cast<int64_t>(bits % static_cast<uint64_t>(count + 1))) * unit;
  }

  Blocks placed(Blocks blocks) const {
    const auto order = static_cast<Order>(call_[kOrder]);
    // Layouts reach a few elements beyond their extent, which matters only where they differ.
    const int64_t margin = collective_.has_type_for_each_peer() && call_[kMixed] != 0 ? 4 : 0;
    int64_t next = 0;
    for (int turn = 0; turn < size_; ++turn) {
      Block& block = blocks[order == Order::backwards ? size_ - 1 - turn : turn];
      const int64_t extent = layouts()[block.layout].extent;
      block.start = next + (order == Order::gaps ? (1 + turn % 3) * extent : 0);
      next = block.start + block.items() * extent + margin;
    }
    return blocks;
  }

  const Call& call_;
  const Collective& collective_;
  const int rank_;
  const int size_;
  const int root_;
};

}  // namespace

int64_t Block::position(int64_t index) const {
  const Layout& shape = layouts()[layout];
  return start + index / shape.length() * shape.extent + shape.offsets[index % shape.length()];
}

Span Plan::send_span() const {
  Span span = {0, 0};
  widen(span, sent);
  return span;
}

Span Plan::receive_span() const {
  Span span = {0, 0};
  widen(span, preloaded);
  widen(span, received);
  return span;
}

Plan plan_for(const Call& call, int job_rank) {
  const Collective& collective = *call.collective;
  Plan plan;
  plan.place = membership(call, job_rank);
  plan.root = static_cast<int>(call[kRoot] % plan.place.size());
  const bool is_root = plan.place.rank == plan.root;
  plan.in_place = collective.has_one_buffer() || (call[kInPlace] != 0 && (is_root || !collective.has_root()));

  const Planner planner(call, plan);
  const bool keeps_own_block = plan.in_place && collective.gives == Part::each_at_root;
  if (!keeps_own_block) plan.received = planner.got();
  if (plan.in_place && !keeps_own_block) {
    plan.preloaded = planner.in_place(plan.received);
  } else {
    plan.sent = planner.given();
  }
  return plan;
}

void make_value(const Call& call, int rank, int index, void* value) {
  const uint64_t shared =
      scramble(scramble(static_cast<uint64_t>(call[kSeed]) + 1) + static_cast<uint64_t>(index));
  const ValueWanted wanted = {
      call.op(), call[kExtreme] != 0, rank, call.ranks(), scramble(shared + static_cast<uint64_t>(rank) + 1),
      shared};
  call.element().arithmetic->make(wanted, value);
}

std::vector<char> values_of(const Call& call, const Block& block) {
  const size_t bytes = call.element().arithmetic->bytes;
  const auto count = static_cast<size_t>(std::min<int64_t>(block.count, kPeriod));
  std::vector<char> values((count + 1) * bytes);
  char* earlier = &values[count * bytes];
  for (size_t index = 0; index < count; ++index) {
    const int at = period_index(block, static_cast<int64_t>(index));
    make_value(call, block.end - 1, at, &values[index * bytes]);
    for (int rank = block.end - 2; rank >= block.first; --rank) {
      make_value(call, rank, at, earlier);
      call.element().arithmetic->combine(call.op(), earlier, &values[index * bytes]);
    }
  }
  return values;
}

}  // namespace collectives
}  // namespace numport
