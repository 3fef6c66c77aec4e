#include "probe/call/draw.h"

#include "probe/call/arguments.h"

namespace numport {
namespace call {
namespace {

constexpr int64_t kDenseSizes = 33;
constexpr int64_t kDenseLengths = 70;
constexpr int64_t kLongestSide = 66;
constexpr int64_t kLongestVector = 130;

}  // namespace

Case simplest_case(const Routine& routine) {
  Case call = Case();
  call[kGroups] = call[kGroupSize] = call[kSeed] = 1;
  for (const Argument& argument : routine.arguments) {
    if (argument.type == Argument::flag)
      call[argument.slot] = static_cast<unsigned char>(argument.letters[0]);
    if (argument.type == Argument::choice) call[argument.slot] = std::stoll(argument.words[0]);
    if (argument.type == Argument::size || argument.type == Argument::increment) call[argument.slot] = 1;
    if (argument.type == Argument::scalar) call.set_scalar(argument.slot, kOne);
  }
  return call;
}

std::vector<int64_t> possible_targets(const Routine& routine) {
  const Case call = simplest_case(routine);
  Model model;
  model.define(routine, call);
  std::vector<int64_t> targets;
  for (const Argument::Type type : {Argument::operand, Argument::scalar}) {
    for (const Argument& argument : routine.arguments) {
      const int operand = argument.operand_index;
      if (argument.type != type ||
          (operand >= 0 && (model.operands[operand].fixed || operand == model.solved_matrix)))
        continue;
      targets.push_back(&argument - routine.arguments.data());
    }
  }
  return targets;
}

int64_t walk_length(const Routine& routine) {
  return (routine.is(kLevel1) ? kLongestVector : kLongestSide) * static_cast<int64_t>(routine.sides.size());
}

WalkStep walk_step(const Routine& routine, int64_t number, int64_t early) {
  const int64_t half = walk_length(routine) / 2;
  if (number >= 2 * early * half) return WalkStep{number / (2 * half), number % (2 * half)};
  return WalkStep{number / half % early, number % half + (number < early * half ? 0 : half)};
}

Draw::Draw(const Routine& for_routine, uint64_t seed_of_check, uint64_t case_number)
    : routine(for_routine),
      check_seed(seed_of_check),
      number(static_cast<int64_t>(case_number)),
      random(seed_of_check + case_number),
      call(simplest_case(for_routine)) {}

void Draw::ordinary() {
  flags();
  small_sizes();
  scalars();
  strides();
  call[kSeed] = random.between(1, 9999);
  if (routine.is(kLapack)) fit_bounds();
}

void Draw::fit_bounds() {
  static Model model;
  for (model.define(routine, call); model.objection != nullptr; model.define(routine, call)) flags();
  for (size_t index = 0; index < model.bounds.size(); ++index) {
    const Bound bound = model.bounds[index];
    const int64_t any = random.between(bound.low, bound.high);
    call[bound.slot] = random.pick({bound.usual, bound.usual, any, any, any, bound.low, bound.high});
    model.define(routine, call);
  }
}

void Draw::matrix_sizes(int64_t rows, int64_t columns) {
  if (routine.argument_in(kM) != nullptr) call[kM] = rows;
  call[kN] = columns;
  if (const Argument* count = routine.argument_named("nrhs")) {
    const int64_t any = random.between(1, columns + 3);
    call[count->slot] = random.pick<int64_t>({1, 2, 3, 5, any});
  }
  fit_bounds();
}

void Draw::flags() {
  for (const Argument& argument : routine.arguments) {
    if (argument.type == Argument::choice)
      call[argument.slot] =
          std::stoll(argument.words[random.between(0, static_cast<int64_t>(argument.words.size()) - 1)]);
    if (argument.type != Argument::flag) continue;
    // For real numbers C is another name for T, and needs only an occasional look.
    const bool synonym = !routine.complex && argument.slot < kFirstNamedSlot && argument.letters.size() > 2 &&
                         !random.one_in(6);
    const int64_t choices = synonym ? 2 : static_cast<int64_t>(argument.letters.size());
    call[argument.slot] = static_cast<unsigned char>(argument.letters[random.between(0, choices - 1)]);
  }
  if (!routine.cblas && routine.has(Argument::flag)) call[kLowerCase] = random.one_in(8) ? 1 : 0;
  if (!routine.forms.empty()) call[kForm] = random.between(0, static_cast<int64_t>(routine.forms.size()) - 1);
  if (routine.has(Argument::workspace_length)) call[kWorkspace] = random.between(0, 1);
  if (routine.is(kUsesSpots)) {
    call[kSpot] = spot();
    call[kSpotLine] = spot();
  }
  if (routine.is(kBatched)) {
    call[kGroups] = random.between(1, kMostGroups);
    call[kGroupSize] = random.between(1, kLargestGroup);
  }
}

// Half the cases are tiny, and cheap. The others walk through every size up to two of the widest
// unroll factors, and every pair of sizes in time.
void Draw::small_sizes() {
  const bool tiny = number % 2 == 0;
  const int64_t step = number / 2;
  if (routine.is(kLevel1)) {
    if (routine.has(Argument::size)) call[kN] = tiny ? 1 + step * 23 % kDenseLengths : random.spread(1, 300);
    return;
  }
  const int64_t walk[] = {step * 14, step * 5 + step / kDenseSizes};
  const bool square = random.one_in(16);
  const int64_t order = 1 + walk[0] % kDenseSizes;
  int seen = 0;
  for (const Argument& argument : routine.arguments) {
    if (argument.type != Argument::size) continue;
    int64_t& size = call[argument.slot];
    if (routine.is_band_width(argument.slot)) {
      size = random.between(0, random.pick<int64_t>({2, 8, kDenseSizes}));
    } else if (tiny) {
      size = random.between(1, 9);
    } else if (square || seen < 2) {
      size = square ? order : 1 + walk[seen] % kDenseSizes;
    } else {
      size = random.between(1, random.pick<int64_t>({9, kDenseSizes}));
    }
    ++seen;
  }
}

Number Draw::scalar(const Argument& argument) {
  if (!argument.real && random.one_in(2)) {
    return random.pick<Number>({{0, 4}, {0, -2}, {4, 4}, {4, -3}, {-4, 8}, {3, -5}, {-2, 6}, {6, 1}});
  }
  if (random.one_in(argument.slot == kBeta ? 4 : 12)) return kZero;
  return Number{random.pick<int64_t>({4, 4, 4, -4, 2, -3, 5, 8}), 0};
}

void Draw::scalars() {
  for (const Argument& argument : routine.arguments) {
    if (argument.type == Argument::scalar) call.set_scalar(argument.slot, scalar(argument));
  }
}

void Draw::nonzero_scalars() {
  for (const Argument& argument : routine.arguments) {
    while (argument.type == Argument::scalar && call.scalar(argument.slot).is_zero()) {
      call.set_scalar(argument.slot, scalar(argument));
    }
  }
}

// Fast paths need every stride to be tight at once, so that is drawn as a whole.
void Draw::strides() {
  const bool tight_matrices = random.between(1, 5) <= 2;
  const bool tight_vectors = random.one_in(2);
  for (const Argument& argument : routine.arguments) {
    if (argument.type == Argument::leading_dimension) {
      call[argument.slot] = tight_matrices ? 0 : random.pick<int64_t>({0, 0, 1, 1, 2, 3, 4, 7, 16});
    } else if (argument.type == Argument::increment) {
      call[argument.slot] = tight_vectors ? 1 : random.pick<int64_t>({1, 1, 2, 2, 3, 7});
    }
  }
}

void Draw::walk_sizes(int64_t step) {
  for (const Argument& argument : routine.arguments) {
    if (argument.type == Argument::size)
      call[argument.slot] = random.between(routine.is_band_width(argument.slot) ? 0 : 1, 3);
  }
  // The factor is prime to both halves' lengths, so that small and large sizes alternate.
  const auto sides = static_cast<int64_t>(routine.sides.size());
  const int64_t half = walk_length(routine) / sides / 2;
  call[routine.sides[step % sides]] = (step / sides < half ? half : 0) + 1 + step / sides * 29 % half;
}

void Draw::stretch_band() {
  if (routine.argument_in(kKl) == nullptr) return;
  const int64_t longer = std::max(call.m(), call.n());
  call[call.m() == longer ? kN : kM] = longer + random.between(0, 2);
}

int64_t Draw::first_turn(const Argument& argument, int64_t round) const {
  const int64_t position = &argument - routine.arguments.data();
  return static_cast<int64_t>(scramble(~check_seed + static_cast<uint64_t>(round * 16 + position)) >> 32);
}

void Draw::take_turn(int64_t turn, int64_t round) {
  flags_in_turn(turn, round);
  strides_in_turn(turn, round);
  scalars_in_turn(turn, round);
}

void Draw::flags_in_turn(int64_t turn, int64_t round) {
  for (const Argument& argument : routine.arguments) {
    if (argument.type != Argument::flag) continue;
    const int64_t choices = routine.complex || argument.slot >= kFirstNamedSlot
                                ? static_cast<int64_t>(argument.letters.size())
                                : 2;
    // Every two turns, the flags are combined differently.
    const int64_t first = first_turn(argument, round) >> (choices == 2 ? turn / 2 % 16 : 0);
    call[argument.slot] = static_cast<unsigned char>(argument.letters[(first + turn) % choices]);
  }
}

void Draw::strides_in_turn(int64_t turn, int64_t round) {
  static const int64_t increments[kTurns - 1] = {2, -1, 3, 4, -2, 1, 7};
  static const int64_t paddings[kTurns - 1] = {1, 2, 0, 3, 4, 7, 16};
  for (const Argument& argument : routine.arguments) {
    const int64_t choice = (first_turn(argument, round) + turn) % (kTurns - 1);
    if (argument.type == Argument::leading_dimension) call[argument.slot] = turn == 0 ? 0 : paddings[choice];
    if (argument.type != Argument::increment) continue;
    const int64_t increment = turn == 0 ? 1 : increments[choice];
    call[argument.slot] = routine.is(kForwardOnly | kNewlyBackward) ? std::abs(increment) : increment;
  }
}

int Draw::scalar_classes(const Argument& argument, Number (&classes)[kTurns]) {
  static const Number reals[] = {{4, 0}, {-4, 0}, {2, 0}, {-3, 0}, {8, 0}};
  int count = sizeof reals / sizeof(Number);
  std::copy_n(reals, count, classes);
  if (!argument.real) {
    classes[count++] = random.pick<Number>({{0, 4}, {0, -4}, {0, 2}, {0, -6}});
    classes[count++] = random.pick<Number>({{4, 4}, {4, -3}, {-2, 2}, {3, -5}});
  }
  classes[count++] = kZero;
  return count;
}

// No kernel runs when alpha is 0.
void Draw::scalars_in_turn(int64_t turn, int64_t round) {
  for (const Argument& argument : routine.arguments) {
    if (argument.type != Argument::scalar) continue;
    Number classes[kTurns];
    const int count = scalar_classes(argument, classes) - (argument.slot == kAlpha ? 1 : 0);
    call.set_scalar(argument.slot, classes[(first_turn(argument, round) + turn) % count]);
  }
}

void Draw::spots_at_end() {
  if (routine.is(kUsesSpots)) call[kSpot] = call[kSpotLine] = -1;
}

// Half of the positions are at the ends, where kernels most often fail.
int64_t Draw::spot() {
  return random.one_in(2) ? random.between(0, 299) : random.pick<int64_t>({0, 0, -1, -1, -2, 1});
}

void Draw::target() {
  const std::vector<int64_t> targets = possible_targets(routine);
  call[kTarget] = targets[number / 2 % static_cast<int64_t>(targets.size())];
}

void Draw::target(Argument::Type type) {
  std::vector<int> targets;
  for (const int64_t index : possible_targets(routine)) {
    if (routine.arguments[index].type == type) targets.push_back(static_cast<int>(index));
  }
  call[kTarget] = pick(targets);
}

std::vector<int> Draw::slots(Argument::Type type) const {
  std::vector<int> found;
  for (const Argument& argument : routine.arguments) {
    if (argument.type == type) found.push_back(argument.slot);
  }
  return found;
}

}  // namespace call
}  // namespace numport
