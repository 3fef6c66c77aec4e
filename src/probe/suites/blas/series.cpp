#include "probe/suites/blas/series.h"

#include "probe/call/magnitudes.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

constexpr int64_t kLargestTiny = 5;
constexpr int64_t kDeepFactor = 4;
constexpr int64_t kTinyPerSide = 48;
constexpr int64_t kFirstSeed = 10000;  // beyond those of single cases
// In multiply-adds. They bound the calls of a series.
constexpr int64_t kWorkOfWalk[] = {5000, 10000, 10000};  // by level
constexpr int64_t kWorkOfTiny = 3000;
constexpr int64_t kCallOverhead = 40;
constexpr int64_t kFewestTurns = 4;
constexpr int64_t kMostTurns = 56;  // every pair of complex scalars

bool has_series(const Routine& routine) {
  const Case call = simplest_case(routine);
  Model model;
  model.define(routine, call);
  const auto overlays = [](const Operand& operand) { return operand.overlays >= 0; };
  const Operand& last = model.operands.back();
  const bool judged = model.expect == nullptr || (last.role == Role::returned && last.parts == 1);
  return judged && last.format.bytes > 2 && !model.operands[0].format.is_half() && !routine.sides.empty() &&
         !routine.is(kBatched) && std::none_of(model.operands.begin(), model.operands.end(), overlays);
}

int64_t work_of_call(const Model& model) {
  int64_t elements = 0;
  int64_t outputs = 0;
  for (const Operand& operand : model.operands) {
    elements = std::max(elements, operand.stored_count() * operand.parts * operand.parts);
    if (operand.is_output()) outputs += operand.stored_count() * operand.parts;
  }
  // In level 2 the model would count the zeros around a band.
  return kCallOverhead + 2 * outputs + (model.routine().is(kLevel3) ? model.multiply_adds() : elements);
}

Axis& add_axis(Series& series, Axis::Type type, const Routine& routine, const Argument& argument,
               std::initializer_list<int64_t> choices) {
  Axis& axis = series.axes[series.axis_count++];
  axis.type = type;
  axis.argument = static_cast<int>(&argument - routine.arguments.data());
  axis.slot = type == Axis::shift ? kShift : argument.slot;
  axis.operand = argument.operand_index;
  axis.count = axis.at = axis.steps = 0;
  for (const int64_t choice : choices) axis.choices[axis.count++] = Number{choice, 0};
  return axis;
}

bool is_plainest(const Case& call) {
  return call.data() == Data::plain && call.place() == Place::inside && call[kShift] == 0;
}

// The group has chosen whether operands are misaligned, and which vectors go backward.
void add_operand_axes(Series& series, Draw& draw) {
  const Routine& routine = draw.routine;
  const bool mixes_signs = !is_plainest(draw.call) && !routine.is(kForwardOnly | kNewlyBackward);
  for (const Argument& argument : routine.arguments) {
    const bool increment = argument.type == Argument::increment;
    if (!increment && argument.type != Argument::leading_dimension) continue;
    const int64_t other = draw.random.between(5, increment ? 8 : 16);
    if (draw.call[kShift] != 0) {
      add_axis(series, Axis::shift, routine, *routine.operand_argument(argument.operand_index),
               {0, draw.random.between(1, 3), other - 1});
    } else if (!increment) {
      add_axis(series, Axis::stride, routine, argument, {0, draw.random.between(1, 4), other});
    } else {
      const int64_t sign = draw.call[argument.slot] < 0 ? -1 : 1;
      add_axis(series, Axis::stride, routine, argument,
               {sign, 2 * sign, 3 * sign, 4 * sign, other * (mixes_signs ? -sign : sign)});
    }
  }
}

// `any_size` says that the data is the same whatever the scalars are.
void add_scalar_axes(Series& series, Draw& draw, bool any_size) {
  for (const Argument& argument : draw.routine.arguments) {
    if (argument.type != Argument::scalar || (draw.call.data() == Data::beta_zero && argument.slot == kBeta))
      continue;
    Axis& axis = add_axis(series, Axis::scalar, draw.routine, argument, {});
    const int bits = coefficient_bits(draw.call.scalar(argument.slot));
    Number* end = axis.choices + draw.scalar_classes(argument, axis.choices);
    // With alpha = 0 no kernel runs, so the plainest cases are enough for it.
    if (argument.slot == kAlpha && !is_plainest(draw.call)) --end;
    if (!any_size)
      end = std::remove_if(axis.choices, end, [&](Number value) { return coefficient_bits(value) != bits; });
    axis.count = static_cast<int>(end - axis.choices);
    if (axis.count == 0) --series.axis_count;
  }
}

// So that the first failing call is not biased towards any value.
void shuffle_choices(Series& series, Random& random) {
  // Fast paths need every stride to be tight at once, and that is the first choice of each.
  const bool starts_tight = random.one_in(2);
  for (int a = 0; a < series.axis_count; ++a) {
    Axis& axis = series.axes[a];
    for (int i = starts_tight && axis.type != Axis::scalar ? 1 : 0; i < axis.count; ++i)
      std::swap(axis.choices[i], axis.choices[random.between(i, axis.count - 1)]);
    axis.apply(series.call);
  }
}

// Keeps only the first choice of each stride, so that the fast paths meet every pair of scalars.
void keep_strides_tight(Series& series) {
  for (int a = 0; a < series.axis_count; ++a) {
    if (series.axes[a].type == Axis::stride) series.axes[a].count = 1;
  }
}

// Returns how many turns to take: `most`, unless the calls would repeat before that.
int plan_turns(Series& series, int64_t most) {
  int period = 1;
  for (int a = 0; a < series.axis_count; ++a) {
    Axis& axis = series.axes[a];
    axis.slip = static_cast<int>(
        std::count_if(series.axes, &axis, [&](const Axis& other) { return other.count == axis.count; }));
    const int own_period = axis.count * (axis.slip > 0 ? axis.count : 1);
    for (const int step = period; period % own_period != 0;) period += step;
  }
  return static_cast<int>(std::min<int64_t>(period, most));
}

}  // namespace

SeriesDraw::SeriesDraw(const Routine& routine, const Group& group, uint64_t check_seed)
    : routine_(routine), group_(group), check_seed_(scramble(check_seed)) {
  if (group.series.walks == 0 || !has_series(routine)) return;
  for (const int64_t target : possible_targets(routine)) {
    if (routine.arguments[target].type == Argument::operand) operands_.push_back(target);
  }
  const int64_t weight = routine.is(kMostUsed) ? 2 : 1;
  // CBLAS would walk the same kernels again.
  walks_ = group.series.walks * weight / (routine.cblas ? 4 : 1);
  quick_walks_ = routine.cblas ? 0 : group.series.half_walks_at_quick;
  if (!routine.is(kLevel1) && group.data != Data::mantissa)
    tiny_ = kTinyPerSide * static_cast<int64_t>(routine.sides.size()) * weight;
}

int64_t SeriesDraw::rounds_at(Level level, Reach reach) const {
  if (level != Level::standard) return level == Level::deep ? kDeepFactor : 0;
  return reach == Reach::all || routine_.is(kLevel1 | kMostUsed) ? 1 : 0;
}

int64_t SeriesDraw::walking_at(Level level) const {
  const int64_t length = walk_length(routine_);
  return level == Level::quick ? quick_walks_ * length / 2
                               : walks_ * length * rounds_at(level, group_.series.reach_of_walks);
}

// From one walk to the next, the flags and the operand that fills its mantissa change; after two, the guard.
void SeriesDraw::draw_problem(Draw& draw, const WalkStep* at) const {
  draw.call.set_data(group_.data);
  draw.call[kSeed] = kFirstSeed + draw.number;
  draw.flags();
  draw.scalars();
  draw.strides();
  group_.shape(draw);
  // Other groups mix the signs within a series.
  for (int slot = kStride; slot < kForm && !is_plainest(draw.call); ++slot)
    draw.call[slot] = std::abs(draw.call[slot]);
  if (at == nullptr) {
    for (const int slot : draw.slots(Argument::size))
      draw.call[slot] = draw.random.between(routine_.is_band_width(slot) ? 0 : 1, kLargestTiny);
    return;
  }
  const int64_t walk = at->walk;
  const int64_t step = at->step;
  draw.walk_sizes(step);
  if (!draw.random.one_in(4)) draw.stretch_band();
  draw.flags_in_turn(walk, step);
  // Column-major calls are the Fortran routine's, so a lone walk goes to the other layout.
  if (walks_ == 1 && routine_.argument_in(kLayout) != nullptr) draw.call[kLayout] = 'R';
  if (draw.call.place() != Place::inside)
    draw.call[kPlace] = static_cast<int64_t>(walk / 2 % 2 == 0 ? Place::at_end : Place::at_start);
  if (group_.data != Data::mantissa) {
    if (walk % 2 == 0) draw.spots_at_end();
    return;
  }
  // Most classes of scalar are no larger than 1, and only scalars of one size can share this data.
  for (const int slot : draw.slots(Argument::scalar)) draw.call.set_scalar(slot, kOne);
  draw.call[kTarget] = operands_[walk % static_cast<int64_t>(operands_.size())];
}

bool SeriesDraw::is_new(const Case& call) {
  uint64_t digest = 0;
  for (int slot = kLayout; slot <= kKu; ++slot) digest = scramble(digest + static_cast<uint64_t>(call[slot]));
  for (const int64_t value :
       {call[kForm], call[kPlace], call[kTarget], call[kSpot], int64_t{call[kStride] < 0},
        int64_t{call[kStride + 1] < 0}, int64_t{call[kStride + 2] < 0}})
    digest = scramble(digest + static_cast<uint64_t>(value));
  return seen_.insert(digest).second;
}

// Values get fewer bits where large scalars would make a sum inexact.
bool SeriesDraw::keeps_data_for_any_scalar(Case call) {
  if (call.data() == Data::mantissa) return false;
  for (const int slot : {kAlpha, kBeta}) call.set_scalar(slot, Number{16, 0});
  model_.define(routine_, call);
  return choose_magnitudes(model_, call) && model_.operands[0].bits == Operand().bits;
}

bool SeriesDraw::next(Series& series, Level level) {
  const int64_t tiny = tiny_ * rounds_at(level, group_.series.reach_of_tiny_sizes);
  while (walked_ < walking_at(level) || drawn_tiny_ < tiny) {
    const bool walks = walked_ < walking_at(level);
    Draw draw(routine_, check_seed_, static_cast<uint64_t>(walked_ + drawn_tiny_));
    const WalkStep at = walk_step(routine_, walked_, quick_walks_);
    ++(walks ? walked_ : drawn_tiny_);
    draw_problem(draw, walks ? &at : nullptr);
    model_.define(routine_, draw.call);
    if (!choose_magnitudes(model_, draw.call) || !is_new(draw.call)) continue;
    const int64_t most_calls =
        (walks ? kWorkOfWalk[static_cast<int>(level)] : kWorkOfTiny) / work_of_call(model_);

    series.call = draw.call;
    series.axis_count = 0;
    add_operand_axes(series, draw);
    add_scalar_axes(series, draw, keeps_data_for_any_scalar(draw.call));
    if (!walks && draw.random.one_in(2)) keep_strides_tight(series);
    shuffle_choices(series, draw.random);
    series.turn = 0;
    series.turns = plan_turns(series, std::min(kMostTurns, std::max(kFewestTurns, most_calls)));
    return true;
  }
  return false;
}

}  // namespace blas
}  // namespace numport
