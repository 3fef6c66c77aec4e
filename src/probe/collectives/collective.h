// What each collective means, for every library that has it.
#pragma once

#include <string>
#include <vector>

#include "probe/collectives/element.h"
#include "probe/core/knobs.h"

namespace numport {
namespace collectives {

// What a rank gives, or gets.
enum class Part {
  nothing,
  one,           // a block
  one_at_root,   // a block, on the root alone
  each,          // a block for, or from, each rank
  each_at_root,  // likewise, on the root alone
};

enum class Fold { none, all, inclusive, exclusive };

// Whose rank the length of a block may depend on.
enum class Lengths { equal, by_sender, by_receiver, by_pair };

struct Collective {
  const char* name;
  Part gives;
  Part gets;
  Fold fold;
  Lengths lengths;

  bool has_root() const;
  bool reduces() const { return fold != Fold::none; }
  bool moves_data() const { return gives != Part::nothing; }
  bool has_one_buffer() const { return gives == Part::one_at_root; }
  bool has_displacements() const { return lengths != Lengths::equal && !reduces(); }
  bool has_type_for_each_peer() const { return std::string(name) == "alltoallw"; }
};

const std::vector<Collective>& all_collectives();
const Collective& collective_named(const std::string& name);

// Where the elements of one item of a derived type lie, counted in elements.
struct Layout {
  const char* name;
  std::vector<int> offsets;
  int extent;

  int64_t length() const { return static_cast<int64_t>(offsets.size()); }
};

// The first is the element itself.
const std::vector<Layout>& layouts();
constexpr int64_t kLayoutsFromZero = 4;   // the first ones, whose lower bound is 0
constexpr int64_t kCommonItemLength = 6;  // a multiple of every layout's

enum Slot {
  kRanks,
  kCount,
  kRoot,  // for a barrier, the rank that comes late
  kElement,
  kOp,
  kExtreme,
  kInPlace,
  kSendLayout,
  kReceiveLayout,
  kMixed,  // the layouts move on by one with each rank and peer
  kSpread,
  kOrder,
  kGrouping,
  kNull,  // a buffer with nothing in it is a null pointer
  kGuardBefore,
  kSegment,
  kCallers,
  kSeed,
  kThreads,
  kEarlier,  // how many other calls take turns with this one
};

enum class Spread { even, uneven, sparse };
enum class Order { packed, gaps, backwards };
enum class Grouping { whole, reversed, halves };

// One call, by all of its ranks.
struct Call {
  const Collective* collective;
  std::string method;     // the library's routine
  std::string algorithm;  // that is forced; empty for the library's choice
  Settings settings;

  int64_t operator[](int slot) const { return settings[slot]; }
  int ranks() const { return static_cast<int>(settings[kRanks]); }
  const Element& element() const { return elements()[settings[kElement]]; }
  Op op() const { return collective->reduces() ? static_cast<Op>(settings[kOp]) : Op::copy; }
  Grouping grouping() const { return static_cast<Grouping>(settings[kGrouping]); }
};

bool has_derived_types(const Call& call);

}  // namespace collectives
}  // namespace numport
