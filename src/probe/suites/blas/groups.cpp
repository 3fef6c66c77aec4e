#include "probe/suites/blas/groups.h"

#include "probe/call/case_knobs.h"
#include "protocol/text.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

bool always(const Routine&) { return true; }
bool has_sizes(const Routine& routine) { return routine.has(Argument::size); }
bool has_strides(const Routine& routine) {
  return routine.has(Argument::increment) || routine.has(Argument::leading_dimension);
}
bool may_be_empty(const Routine& routine) { return has_sizes(routine) && !routine.is(kNeverEmpty); }
bool has_matrix(const Routine& routine) {
  return routine.has(Argument::leading_dimension) && !routine.is(kStrided);
}
bool allows_negative_increment(const Routine& routine) {
  return routine.has(Argument::increment) && !routine.is(kForwardOnly);
}
bool allows_zero_increment(const Routine& routine) {
  return allows_negative_increment(routine) && routine.is(kLevel1);
}
bool scales(const Routine& routine) { return !routine.is(kNoScaling); }
bool has_subnormals(const Routine& routine) { return !routine.is(kNoScaling | kNoSubnormals); }
bool takes_nan(const Routine& routine) { return !routine.is(kNoNan); }
bool takes_imaginary_nan(const Routine& routine) { return takes_nan(routine) && routine.complex; }
bool takes_nan_scalar(const Routine& routine) { return routine.has(Argument::scalar); }
bool takes_infinity(const Routine& routine) { return !routine.is(kNoInfinity); }
bool skips_on_alpha(const Routine& routine) { return routine.is(kZeroAlphaSkips); }
bool skips_on_beta(const Routine& routine) { return routine.is(kZeroBetaSkips); }
bool checks_arguments(const Routine& routine) {
  return !routine.is(kLevel1) && (!routine.is(kExtension) || routine.is(kOpenBlasOnly));
}

void exact(Draw& draw) { draw.call[kZeros] = draw.random.one_in(8) ? 1 : 0; }

void negative_increments(Draw& draw) {
  const std::vector<int> slots = draw.slots(Argument::increment);
  const int certain = draw.pick(slots);
  for (const int slot : slots) {
    if (slot == certain || draw.random.one_in(2)) draw.call[slot] *= -1;
  }
}

void zero_increments(Draw& draw) {
  const std::vector<int> slots = draw.slots(Argument::increment);
  draw.call[draw.pick(slots)] = 0;
  draw.call[draw.pick(slots)] = 0;
  if (why_invalid(draw.routine, draw.call).empty()) return;
  draw.call[kN] = draw.random.between(1, kLongestSequence);
  for (const int slot : draw.slots(Argument::scalar))
    draw.call.set_scalar(slot, Number{draw.random.pick<int64_t>({4, -4}), 0});
}

void empty(Draw& draw) {
  const std::vector<int> slots = draw.slots(Argument::size);
  for (const int slot : slots) draw.call[slot] = draw.random.between(0, 5);
  draw.call[slots[draw.number % static_cast<int64_t>(slots.size())]] = 0;
}

// Block sizes are multiples of a vector's length, and the last block is where kernels go wrong.
int64_t near_block_edge(Random& random, int64_t largest) {
  const int64_t size = random.spread(34, largest);
  return random.one_in(2) ? size : size / 32 * 32 + random.between(-1, 1);
}

void blocks(Draw& draw) {
  const std::vector<int> slots = draw.slots(Argument::size);
  if (draw.routine.is(kLevel1)) {
    draw.call[kN] = near_block_edge(draw.random, 40000);
    return;
  }
  // Some libraries have a path of their own for every product up to 100^3.
  if (draw.routine.is(kLevel3) && draw.routine.is(kMostUsed) && draw.number % 24 == 0) {
    for (const int slot : slots) draw.call[slot] = draw.random.between(101, 120);
    return;
  }
  const int64_t largest = draw.routine.is(kLevel3) ? 1100 : 9000;
  for (const int slot : slots) draw.call[slot] = std::min(draw.call[slot], draw.random.between(1, 20));
  draw.call[slots[draw.number % static_cast<int64_t>(slots.size())]] = near_block_edge(draw.random, largest);
  if (draw.random.one_in(3)) {
    const int slot = draw.pick(slots);
    draw.call[slot] = near_block_edge(draw.random, 160);
  }
  // A size that is the order of a square operand has to be smaller.
  const int64_t affordable = draw.routine.is(kLevel3) ? 1500000 : 600000;
  for (Model model; model.define(draw.routine, draw.call), model.cost() > affordable;) {
    const int slot = *std::max_element(slots.begin(), slots.end(),
                                       [&](int a, int b) { return draw.call[a] < draw.call[b]; });
    draw.call[slot] = draw.call[slot] / 2 + draw.random.between(0, 1);
  }
}

// Whether an operand grows with the square of this side.
bool is_order_of_square(const Routine& routine, int side) {
  static Model model;
  Case call = simplest_case(routine);
  call[side] = 2;
  model.define(routine, call);
  return std::any_of(model.operands.begin(), model.operands.end(),
                     [](const Operand& operand) { return operand.lines * operand.length > 2; });
}

// The usual block sizes are 4, 5, 6 or 7 times a power of two, so each divides one of four large sizes.
// Each side is each of those, and one more, for every turn. Both interfaces share the code that makes blocks.
// A general band is tried twice: as long as that side, and ending well before it.
int64_t edges_in_turn(const Routine& routine) {
  return static_cast<int64_t>(routine.sides.size()) * (routine.argument_in(kKl) != nullptr ? 2 : 1) * 4 * 2;
}

int64_t edge_count(const Routine& routine, Level level) {
  if (routine.cblas || routine.is(kBatched)) return 0;
  const int64_t turns[] = {routine.is(kLevel1) ? 2 : 1, kTurns, 2 * kTurns};
  return edges_in_turn(routine) * turns[static_cast<int>(level)];
}

void block_edge(Draw& draw) {
  const int64_t turn = draw.number / edges_in_turn(draw.routine);
  const int64_t round = draw.number % edges_in_turn(draw.routine);
  draw.take_turn(turn, round);
  draw.spots_at_end();
  draw.walk_sizes(round / 8);
  const auto sides = static_cast<int64_t>(draw.routine.sides.size());
  const int side = draw.routine.sides[round / 8 % sides];
  // A square of half the order costs a quarter, and still meets all but the three largest blocks.
  const bool is_halved =
      round % 4 > 0 && turn >= 3 && turn < kTurns && is_order_of_square(draw.routine, side);
  const int64_t unit = draw.routine.is(kLevel1) ? 2048 : is_halved ? 32 : 64;
  draw.call[side] = (4 + round % 4) * unit + round / 4 % 2;
  if (round / 8 < sides) draw.stretch_band();
}

void mantissa(Draw& draw) {
  draw.nonzero_scalars();
  draw.target();
  const Argument& target = draw.routine.arguments[draw.call[kTarget]];
  if (target.type != Argument::scalar) return;
  const int bits = draw.routine.format.digits / 2 + 2;
  draw.call.set_scalar(target.slot, Number{draw.random.between(1LL << (bits - 1), 1LL << bits) | 1, 0});
}

// One product in eight gets a large k, so that its sums are long.
void rounding(Draw& draw) {
  if (draw.routine.is(kLevel3) && draw.routine.argument_in(kK) != nullptr && draw.number % 8 == 0) {
    draw.call[kK] = draw.random.spread(34, 300);
  }
}

// Exact data cannot fill the mantissas of a solve's triangle, or of an operand that multiplies itself,
// and its series have no scalar beyond 1.
int64_t rounded_count(const Routine& routine, Level level) {
  if (routine.cblas || routine.is(kBatched)) return 0;
  if (level == Level::quick) return walk_length(routine) / 2;
  return (routine.is(kLevel1 | kMostUsed) || level == Level::deep ? kTurns : 4) * walk_length(routine);
}

void rounded_at_each_size(Draw& draw) {
  const int64_t step = draw.number % walk_length(draw.routine);
  draw.walk_sizes(step);
  draw.take_turn(draw.number / walk_length(draw.routine), step);
}

void special(Draw& draw) {
  draw.nonzero_scalars();
  draw.target();
  draw.call[kSpot] = draw.spot();
  draw.call[kSpotLine] = draw.spot();
  if (draw.routine.complex) draw.call[kPart] = draw.random.between(0, 1);
}

// Libraries mishandle each of these for reasons of its own, so each is a group.
template <Argument::Type type, int part>
void special_in(Draw& draw) {
  special(draw);
  draw.target(type);
  draw.call[kPart] = part;
}

void scaled(Draw& draw) {
  draw.nonzero_scalars();
  draw.call[kSplit] = draw.number % 3;
}

void zero_alpha(Draw& draw) {
  draw.nonzero_scalars();
  draw.call.set_scalar(kAlpha, kZero);
}

void zero_beta(Draw& draw) { draw.call.set_scalar(kBeta, kZero); }

// With alpha = 0 a routine may return at once and leave a Hermitian diagonal as it was.
void unread(Draw& draw) { draw.nonzero_scalars(); }

void guard(Draw& draw) {
  draw.call[kPlace] = static_cast<int64_t>(draw.random.one_in(4) ? Place::at_start : Place::at_end);
}

void guard_any_direction(Draw& draw) {
  guard(draw);
  if (allows_negative_increment(draw.routine) && draw.random.one_in(4)) negative_increments(draw);
}

void misaligned(Draw& draw) { draw.call[kShift] = draw.random.between(1, kLargestShift); }

void bad_argument(Draw& draw) {
  const std::vector<int64_t> positions = checkable_arguments(draw.routine);
  for (const int slot : draw.slots(Argument::size)) draw.call[slot] = draw.random.between(2, 6);
  draw.nonzero_scalars();
  draw.call[kBad] = positions[draw.number % static_cast<int64_t>(positions.size())];
}

// Two leading dimensions whose product passes 2^31.
void wide(Draw& draw) {
  for (const int slot : draw.slots(Argument::size)) draw.call[slot] = draw.random.between(2, 9);
  for (const int slot : draw.slots(Argument::leading_dimension))
    draw.call[slot] = draw.random.between(46341, 66000);
}

// One operand's last element lies beyond 2^31, and sometimes beyond 2^32.
void far_offsets(Draw& draw) {
  for (const int slot : draw.slots(Argument::size))
    draw.call[slot] = draw.random.between(3, draw.random.pick<int64_t>({9, 36}));
  Model model;
  model.define(draw.routine, draw.call);
  std::vector<int> slots = draw.slots(Argument::leading_dimension);
  for (const int slot : draw.slots(Argument::increment)) slots.push_back(slot);
  const int slot = slots[draw.number % static_cast<int64_t>(slots.size())];
  const Operand& operand = model.operands[slot - kStride];
  const int64_t gaps = (operand.storage == Storage::vector ? operand.length : operand.lines) - 1;
  const int64_t reach = (draw.random.one_in(4) ? 9LL : 5LL) << 29;
  draw.call[slot] = std::min<int64_t>(reach / gaps, kLargestStride);
  if (operand.storage == Storage::vector && allows_negative_increment(draw.routine) && draw.random.one_in(4))
    draw.call[slot] *= -1;
}

bool has_far_offsets(const Routine& routine) {
  return has_strides(routine) && !routine.is(kBatched | kStrided);
}

bool is_complex(const Routine& routine) { return routine.complex; }

void pure_parts(Draw& draw) {
  draw.call[kZeros] = static_cast<int64_t>(Zeros::imaginary_parts) + draw.number % 3;
}

void add_parts_knob(const Routine&, Knobs& knobs) {
  knobs.add_choice("data", kZeros, {"complex", "real", "imaginary", "either"},
                   {static_cast<int64_t>(Zeros::none), static_cast<int64_t>(Zeros::imaginary_parts),
                    static_cast<int64_t>(Zeros::real_parts), static_cast<int64_t>(Zeros::either_part)});
}

bool returns_real(const Routine& routine) {
  Model model;
  model.define(routine, simplest_case(routine));
  return has_sizes(routine) && model.operands.back().role == Role::returned &&
         model.operands.back().parts == 1;
}

// In a complex product two infinities may cancel in one part, and for a search they are a tie whatever lies
// beside them.
bool takes_two_infinities(const Routine& routine) {
  if (routine.complex) return takes_infinity(routine) && !routine.is(kReturnsIndex) && returns_real(routine);
  return takes_infinity(routine) && (routine.is(kMostUsed) || returns_real(routine));
}

bool takes_nan_and_infinity(const Routine& routine) { return takes_nan(routine) && returns_real(routine); }

void two_specials(Draw& draw) {
  special(draw);
  draw.target(Argument::operand);
  const Second second = draw.call.data() == Data::nan ? Second::infinity
                        : draw.number % 4 < 2         ? Second::same
                                                      : Second::opposite;
  draw.call[kSecond] = static_cast<int64_t>(second);
}

template <bool with_nan>
void add_two_special_knobs(const Routine& routine, Knobs& knobs) {
  add_special_knobs(routine, knobs);
  if (with_nan)
    return knobs.add_choice("second", kSecond, {"none", "inf"}, {0, static_cast<int64_t>(Second::infinity)});
  knobs.add_choice("second", kSecond, {"none", "same", "opposite"});
}

bool is_long_sum(const Routine& routine) {
  return routine.is(kLevel1) && !routine.cblas && !routine.is(kNoNan | kNoScaling) &&
         (returns_real(routine) || contains(routine.name, "dot")) && has_sizes(routine);
}

int64_t long_sum_count(const Routine&, Level level) { return level == Level::quick ? 0 : 2; }

// Kernels for an increment of 1 have several accumulators, and the others often one.
void long_sum(Draw& draw) {
  draw.call[kN] = draw.random.between(1000000, 1000100);
  for (const int slot : draw.slots(Argument::increment)) draw.call[slot] = 1 + draw.number;
  draw.call[kLongSum] = 1;
}

void add_bound_knob(const Routine&, Knobs& knobs) {
  knobs.add_choice("bound", kLongSum, {"worst-case", "random"});
}

// The sides that can be long while the others are tiny: those that are not the order of a square.
std::vector<int> long_sides(const Routine& routine) {
  std::vector<int> sides;
  for (const int slot : routine.sides) {
    if (!is_order_of_square(routine, slot)) sides.push_back(slot);
  }
  return sides;
}

bool has_long_side(const Routine& routine) {
  return !routine.cblas && !routine.is(kBatched | kStrided) && !long_sides(routine).empty();
}

int64_t long_count(const Routine& routine, Level level) {
  if (level != Level::deep) return 0;
  const int64_t each = routine.is(kLevel3) ? 8 : routine.is(kLevel2) && routine.is(kMostUsed) ? 64 : 16;
  return each * static_cast<int64_t>(long_sides(routine).size());
}

// Kernels work through 2^21 elements at a time. What is left over meets each of the first operand's
// alignments, under opposite flags, and beside each remainder of the other sizes.
void long_side(Draw& draw) {
  const std::vector<int> sides = long_sides(draw.routine);
  const int64_t turn = draw.number / static_cast<int64_t>(sides.size());
  draw.nonzero_scalars();
  draw.flags_in_turn(turn % 2, turn / 16);
  draw.spots_at_end();
  if (draw.routine.argument_in(kSide) != nullptr) draw.call[kSide] = 'L';
  for (const int slot : draw.slots(Argument::size)) draw.call[slot] = 1 + turn / 4 % 4 + turn / 32 * 4;
  for (const int slot : draw.slots(Argument::leading_dimension)) draw.call[slot] = turn / 16 % 2;
  for (const int slot : draw.slots(Argument::increment)) draw.call[slot] = draw.random.one_in(4) ? 2 : 1;
  draw.call[sides[draw.number % static_cast<int64_t>(sides.size())]] =
      (1 << 21) + draw.random.between(1, 5000);
  draw.call[kShift] = (draw.random.between(0, kLargestShift) & ~1) | turn / 2 % 2;
}

}  // namespace

const std::vector<Group>& groups() {
  const Level quick = Level::quick;
  const Data plain = Data::plain;
  const SeriesPlan no_series = {0, 0, Reach::basic, Reach::basic};
  const SeriesPlan if_basic = {0, 1, Reach::basic, Reach::basic};
  static const CaseList block_edges = {edge_count, block_edge};
  static const CaseList every_size = {rounded_count, rounded_at_each_size};
  static const CaseList long_sums = {long_sum_count, long_sum};
  static const CaseList long_cases = {long_count, long_side};
  static const std::vector<Group> table = {
      {"exact",
       "exact results at every small size, flag, stride and class of scalar",
       plain,
       quick,
       350,
       {0, 1, Reach::basic, Reach::all},
       always,
       exact,
       add_zeros_knob,
       nullptr},
      {"pure", "complex data that are purely real or purely imaginary", plain, quick, 10, no_series,
       is_complex, pure_parts, add_parts_knob, nullptr},
      {"negative-inc", "vectors stored backward", plain, quick, 60, if_basic, allows_negative_increment,
       negative_increments, nullptr, nullptr},
      {"zero-inc", "increments of zero", plain, quick, 20, no_series, allows_zero_increment, zero_increments,
       nullptr, nullptr},
      {"empty", "sizes of zero", plain, quick, 4, no_series, may_be_empty, empty, nullptr, nullptr},
      {"blocks", "exact results at sizes that span several blocks", plain, quick, 120, no_series, has_sizes,
       blocks, nullptr, &block_edges},
      {"guard",
       "operands that start or end at a guard page",
       plain,
       quick,
       130,
       {3, 4, Reach::all, Reach::basic},
       always,
       guard_any_direction,
       add_place_knob,
       nullptr},
      {"align", "operands aligned only to one number", plain, quick, 30, if_basic, has_sizes, misaligned,
       add_shift_knob, nullptr},
      {"mantissa",
       "exact results that fill the mantissa",
       Data::mantissa,
       quick,
       25,
       {0, 2, Reach::all, Reach::basic},
       scales,
       mantissa,
       add_target_knob,
       nullptr},
      {"rounding", "real-valued data, within the rounding bound", Data::real, quick, 15, no_series, scales,
       rounding, nullptr, &every_size},
      {"nan", "a NaN reaches what depends on it, and nothing else", Data::nan, quick, 18, no_series,
       takes_nan, special_in<Argument::operand, 0>, add_special_knobs, nullptr},
      {"nan-imaginary", "so does a NaN in an imaginary part", Data::nan, quick, 8, no_series,
       takes_imaginary_nan, special_in<Argument::operand, 1>, add_special_knobs, nullptr},
      {"nan-scalar", "so does a NaN in alpha or beta", Data::nan, quick, 4, no_series, takes_nan_scalar,
       special_in<Argument::scalar, 0>, add_special_knobs, nullptr},
      {"inf", "an infinity reaches what depends on it, and nothing else", Data::infinity, quick, 15,
       no_series, takes_infinity, special, add_special_knobs, nullptr},
      {"two-inf", "so do two infinities", Data::infinity, quick, 8, no_series, takes_two_infinities,
       two_specials, add_two_special_knobs<false>, nullptr},
      {"nan-inf", "an infinity does not hide a NaN", Data::nan, quick, 8, no_series, takes_nan_and_infinity,
       two_specials, add_two_special_knobs<true>, nullptr},
      {"tiny", "numbers whose squares underflow", Data::tiny, quick, 8, no_series, scales, scaled,
       add_split_knob, nullptr},
      {"subnormal", "subnormal results", Data::subnormal, quick, 5, no_series, has_subnormals, scaled,
       add_split_knob, nullptr},
      {"huge", "numbers whose squares overflow", Data::huge, quick, 8, no_series, scales, scaled,
       add_split_knob, nullptr},
      {"alpha-zero", "with alpha = 0, inputs are not read", Data::alpha_zero, quick, 8, no_series,
       skips_on_alpha, zero_alpha, nullptr, nullptr},
      {"beta-zero", "with beta = 0, the output is not read", Data::beta_zero, quick, 25, if_basic,
       skips_on_beta, zero_beta, nullptr, nullptr},
      {"unread", "padding, the other triangle and implied diagonals are not read", Data::unread, quick, 25,
       no_series, has_sizes, unread, nullptr, nullptr},
      {"xerbla", "an illegal argument reaches xerbla and changes nothing", plain, quick, 2, no_series,
       checks_arguments, bad_argument, add_bad_knob, nullptr},
      {"long-sum", "a million real-valued terms, within the bound for random errors", Data::real,
       Level::standard, 0, no_series, is_long_sum, nullptr, add_bound_knob, &long_sums},
      {"long", "one size past 2^21, at each alignment", plain, Level::deep, 0, no_series, has_long_side,
       nullptr, add_shift_knob, &long_cases},
      {"wide", "leading dimensions whose product passes 2^31", plain, Level::deep, 0, no_series, has_matrix,
       wide, nullptr, nullptr},
      {"offset", "elements more than 2^31 apart", plain, Level::deep, 0, no_series, has_far_offsets,
       far_offsets, nullptr, nullptr},
  };
  return table;
}

}  // namespace blas
}  // namespace numport
