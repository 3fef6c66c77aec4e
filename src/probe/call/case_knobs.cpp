#include "probe/call/case_knobs.h"

#include "probe/call/arguments.h"
#include "probe/call/draw.h"

namespace numport {
namespace call {
namespace {

constexpr int64_t kLargestSize = 100000000;
constexpr int64_t kMostNumbers = 1LL << 28;
constexpr int64_t kMostSparsePieces = 64;

void add_argument_choice(const char* name, int slot, const Routine& routine,
                         const std::vector<int64_t>& values, int64_t first_index, Knobs& knobs) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const int64_t value : values) words.push_back(routine.arguments[value - first_index].name);
  knobs.add_choice(name, slot, words, values);
}

std::vector<int64_t> values_of(const Argument& choice) {
  std::vector<int64_t> values;
  values.reserve(choice.words.size());
  for (const std::string& word : choice.words) values.push_back(std::stoll(word));
  return values;
}

std::string why_outside_bounds(const Model& model, const Case& call) {
  if (model.objection != nullptr) return model.objection;
  for (const Bound& bound : model.bounds) {
    if (call[bound.slot] >= bound.low && call[bound.slot] <= bound.high) continue;
    return model.routine().argument_in(bound.slot)->name + " must be from " + std::to_string(bound.low) +
           " to " + std::to_string(bound.high) + " in this call";
  }
  return "";
}

std::string why_scalars_invalid(const Routine& routine, const Case& call, bool sequential) {
  const Data data = call.data();
  for (const Argument& argument : routine.arguments) {
    if (argument.type != Argument::scalar) continue;
    const Number value = call.scalar(argument.slot);
    const int64_t size = magnitude(value);
    const bool must_be_zero = data == (argument.slot == kAlpha ? Data::alpha_zero : Data::beta_zero);
    const bool must_count = data == Data::nan || data == Data::infinity || data == Data::unread;
    if (must_be_zero && size != 0) return argument.name + " must be 0 in this check";
    if (must_count && size == 0) return argument.name + " cannot be 0 in this check";
    if (size > (data == Data::mantissa ? 1LL << (routine.format.digits - 2) : 16))
      return argument.name + " is too large";
    if (sequential && (size != kOne.re || value.re % kOne.re != 0))
      return "an output with increment 0 needs scalars of size 1";
  }
  return "";
}

}  // namespace

void add_routine_knobs(const Routine& routine, int64_t smallest_size, Knobs& knobs) {
  for (const Argument& argument : routine.arguments) {
    const bool band_width = routine.is_band_width(argument.slot);
    switch (argument.type) {
      case Argument::flag: knobs.add_letter(argument.name, argument.slot, argument.letters); break;
      case Argument::choice:
        knobs.add_choice(argument.name, argument.slot, argument.words, values_of(argument));
        break;
      case Argument::size:
        knobs.add_size(argument.name, argument.slot, band_width ? 0 : smallest_size, kLargestSize);
        break;
      case Argument::scalar: knobs.add_scalar(argument.name, argument.slot, !argument.real); break;
      case Argument::increment:
        knobs.add_integer(argument.name, argument.slot, -kLargestStride, kLargestStride, 1);
        break;
      case Argument::leading_dimension:
        knobs.add_integer(argument.name + "-pad", argument.slot, 0, kLargestStride, 0);
        break;
      case Argument::operand:
      case Argument::batch_stride:
      case Argument::workspace:
      case Argument::workspace_length:
      case Argument::callback:
      case Argument::info: break;
    }
  }
  if (routine.has(Argument::workspace_length))
    knobs.add_choice("workspace", kWorkspace, {"least", "queried"});
  if (!routine.forms.empty()) knobs.add_choice(routine.form_name, kForm, routine.forms);
  if (!routine.cblas && routine.has(Argument::flag))
    knobs.add_choice("letters", kLowerCase, {"upper", "lower"});
  if (routine.is(kUsesSpots)) add_spot_knobs(knobs);
  if (routine.is(kBatched)) {
    knobs.add_integer("groups", kGroups, 1, kMostGroups, 1);
    knobs.add_integer("group-size", kGroupSize, 1, kLargestGroup, 1);
  }
  knobs.add_data("seed", kSeed, 1, INT32_MAX, 1);
}

void add_spot_knobs(Knobs& knobs) {
  knobs.add_data("i", kSpot, -kLargestSize, kLargestSize, 0);
  knobs.add_data("j", kSpotLine, -kLargestSize, kLargestSize, 0);
}

void add_zeros_knob(const Routine&, Knobs& knobs) { knobs.add_choice("zeros", kZeros, {"none", "some"}); }

void add_place_knob(const Routine&, Knobs& knobs) {
  knobs.add_choice("guard", kPlace, {"apart", "after", "before"});
}

void add_shift_knob(const Routine&, Knobs& knobs) { knobs.add_mask("shift", kShift, kLargestShift); }

void add_target_knob(const Routine& routine, Knobs& knobs) {
  add_argument_choice("in", kTarget, routine, possible_targets(routine), 0, knobs);
}

void add_special_knobs(const Routine& routine, Knobs& knobs) {
  add_target_knob(routine, knobs);
  if (!routine.is(kUsesSpots)) add_spot_knobs(knobs);
  if (routine.complex) knobs.add_choice("part", kPart, {"real", "imaginary"});
}

void add_split_knob(const Routine&, Knobs& knobs) {
  knobs.add_choice("factor", kSplit, {"first", "second", "both"});
}

void add_bad_knob(const Routine& routine, Knobs& knobs) {
  add_argument_choice("illegal", kBad, routine, checkable_arguments(routine), 1, knobs);
}

std::vector<int64_t> checkable_arguments(const Routine& routine) {
  std::vector<int64_t> positions;
  for (const int index : routine.invocations.back().arguments) {
    const Argument::Type type = routine.arguments[index].type;
    // Older releases of an extension ignore a flag that is held at one letter.
    if (routine.is(kExtension) && routine.arguments[index].letters.size() == 1) continue;
    if (type != Argument::operand && type != Argument::scalar && type != Argument::workspace &&
        type != Argument::info && type != Argument::callback && !routine.arguments[index].logical)
      positions.push_back(index + 1);
  }
  return positions;
}

std::string why_invalid(const Routine& routine, const Case& call) {
  Model model;
  model.define(routine, call);
  return why_invalid(model, call);
}

std::string why_invalid(const Model& model, const Case& call) {
  const Routine& routine = model.routine();
  bool sequential = false;
  for (const Operand& operand : model.operands) {
    const std::string name = operand.name;
    const bool vector = operand.storage == Storage::vector;
    if (vector && operand.stride < 1 && routine.is(kForwardOnly))
      return "the increment of " + name + " must be positive";
    if (vector && operand.stride == 0 && !routine.is(kLevel1))
      return "the increment of " + name + " cannot be 0";
    if (operand.is_sparse() &&
        ((vector ? operand.length : operand.lines) > kMostSparsePieces || call.place() != Place::inside)) {
      return "the stride of " + name + " is too large for its size";
    }
    if (operand.lines * operand.length > kMostNumbers ||
        (!operand.is_sparse() && operand.extent() > kMostNumbers)) {
      return name + " is too large";
    }
    if (model.has_oracle()) continue;
    if (operand.is_empty() && call.data() != Data::plain) return "sizes cannot be 0 in this check";
    if (operand.stride == 0 && call.data() != Data::plain) return "increments cannot be 0 in this check";
    sequential |= operand.is_output() && operand.stride == 0;
  }
  if (model.has_oracle()) return why_outside_bounds(model, call);
  if (sequential && call.n() > kLongestSequence)
    return "an output with increment 0 needs n <= " + std::to_string(kLongestSequence);
  return why_scalars_invalid(routine, call, sequential);
}

}  // namespace call
}  // namespace numport
