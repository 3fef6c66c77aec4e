// Where one rank's data lies in a call, and whose data it must end up with.
#pragma once

#include "probe/collectives/collective.h"

namespace numport {
namespace collectives {

struct Block {
  int64_t start;  // of its first item, in elements from the address that the library is given
  int64_t count;  // of elements
  int layout;
  // It holds this piece of the input of the ranks [first, end), folded. With no rank it is undefined.
  int first;
  int end;
  int piece;

  int64_t items() const { return count / layouts()[layout].length(); }
  int64_t position(int64_t index) const;
};

using Blocks = std::vector<Block>;

// The elements [low, high) hold all of some blocks.
struct Span {
  int64_t low;
  int64_t high;
};

// A rank's place in the communicator of a call.
struct Membership {
  int colour;
  int rank;
  std::vector<int> members;  // their ranks in the job

  int size() const { return static_cast<int>(members.size()); }
};

struct Plan {
  Membership place;
  int root;
  bool in_place;     // for this rank
  Blocks sent;       // from the send buffer
  Blocks preloaded;  // the input that lies in the receive buffer
  Blocks received;

  Span send_span() const;
  Span receive_span() const;
};

Plan plan_for(const Call& call, int job_rank);

// The data repeats, so that it is quick to make and short to write out. The period is a prime, since
// libraries misplace data by powers of two.
constexpr int kPeriod = 251;
constexpr int kPieceShift = 11;

inline int period_index(const Block& block, int64_t index) {
  return static_cast<int>((index + int64_t{kPieceShift} * block.piece) % kPeriod);
}

// Writes a rank's input at an index of the period.
void make_value(const Call& call, int rank, int index, void* value);
// The block's values, for a period at most.
std::vector<char> values_of(const Call& call, const Block& block);

}  // namespace collectives
}  // namespace numport
