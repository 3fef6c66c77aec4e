#include "probe/suites/lapack/groups.h"

#include "probe/call/case_knobs.h"
#include "probe/routines/lapack/description.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

constexpr int64_t kLargestQuery = 12000;  // no workspace of this order overflows a 32-bit integer
constexpr int64_t kLargestSpecial = 36;
constexpr int64_t kWalkedSizes = 48;
constexpr int64_t kSizeCases = 2 * kWalkedSizes + 16;

// The orders at which LAPACK or OpenBLAS change their method: leaves of divide and conquer, the small QR
// algorithm, blocks, and the crossovers to blocked and threaded code.
const int64_t kCrossovers[] = {25, 32, 48, 51, 64, 75, 96, 128, 142, 150, 160, 192, 256, 288, 384, 512};

const Model& model_of(const Draw& draw) {
  static Model model;
  model.define(draw.routine, draw.call);
  return model;
}

int64_t pick_bit(Draw& draw, unsigned set) {
  std::vector<int> bits;
  for (int bit = 0; set >> bit != 0; ++bit) {
    if ((set >> bit & 1) != 0) bits.push_back(bit);
  }
  return draw.pick(bits);
}

// The methods for a matrix with one side far longer than the other begin near a ratio of 1.6 to 1.9.
void draw_shape(Draw& draw, int64_t order) {
  const int64_t near = order + draw.random.between(1, order / 4 + 2);
  const int64_t far = order * draw.random.between(15, 24) / 10 + 1;
  const int64_t other = draw.random.pick({order, order, near, near, far, far});
  const bool is_tall = draw.routine.argument_in(kM) == nullptr || draw.random.one_in(2);
  draw.matrix_sizes(is_tall ? other : order, is_tall ? order : other);
}

// A wide padding makes even an unused array as wide as the matrix, which some of LAPACKE asks for.
void draw_call(Draw& draw, int64_t order) {
  draw.flags();
  if (draw.routine.has(Argument::flag)) draw.call[kLowerCase] = draw.random.one_in(4) ? 1 : 0;
  draw_shape(draw, order);
  const int64_t longest = std::max(draw.call.m(), draw.call.n());
  const bool is_wide = draw.call[kLayout] == 'R' && draw.random.one_in(2);
  for (const int slot : draw.slots(Argument::leading_dimension))
    draw.call[slot] =
        is_wide ? longest + draw.random.between(0, 1) : draw.random.pick<int64_t>({0, 0, 0, 1, 3});
  draw.call[kSeed] = draw.random.between(1, 999999);
}

void draw_memory(Draw& draw) { draw.call.set_data(draw.random.one_in(2) ? Data::unread : Data::plain); }

void draw_options(Draw& draw) {
  draw_call(draw, draw.random.between(1, draw.number % 4 == 3 ? 16 : 5));
  draw_memory(draw);
  if (draw.number % 5 != 4) return;
  const Argument* count = draw.routine.argument_named("nrhs");
  const int slot =
      draw.pick({draw.routine.argument_in(kM) != nullptr ? kM : kN, kN, count != nullptr ? count->slot : kN});
  draw.call[slot] = 0;
  draw.fit_bounds();
}

void draw_guard(Draw& draw) {
  draw_call(draw, draw.random.between(1, draw.number % 16 == 15 ? 40 : draw.number % 4 == 3 ? 18 : 8));
  draw_memory(draw);
  draw.call[kPlace] = static_cast<int64_t>(draw.random.one_in(3) ? Place::at_start : Place::at_end);
}

void draw_blocks(Draw& draw) {
  struct Span {
    int64_t low;
    int64_t high;
  };
  // The third case is past every crossover but those of the largest kernels.
  static const Span spans[] = {{17, 40}, {26, 66},   {129, 165}, {62, 100},
                               {17, 66}, {126, 200}, {33, 66},   {190, 300}};
  const Span span = draw.number % 64 == 63 ? Span{380, 530} : spans[draw.number % 8];
  std::vector<int> near_crossovers;
  for (const int64_t crossover : kCrossovers) {
    for (int64_t order = std::max(span.low, crossover - 1); order <= std::min(span.high, crossover + 1);
         ++order)
      near_crossovers.push_back(static_cast<int>(order));
  }
  const int64_t any = draw.random.between(span.low, span.high);
  draw_call(draw, draw.random.one_in(2) ? any : draw.pick(near_crossovers));
  // The least workspace mostly turns the blocked code off.
  if (draw.call[kWorkspace] == 0 && draw.routine.has(Argument::workspace_length))
    draw.call[kWorkspace] = draw.number == 2 || !draw.random.one_in(2) ? 1 : 0;
  draw.call[kPlace] = draw.random.between(0, 1);
  draw_memory(draw);
}

// Each order from 17 to 64, then each such length of the other side or count of right-hand sides, then whole
// blocks.
void draw_sizes(Draw& draw) {
  const int64_t step = draw.number % kSizeCases;
  const int64_t size = 17 + step % kWalkedSizes;
  const Argument* count = draw.routine.argument_named("nrhs");
  const bool has_rows = draw.routine.argument_in(kM) != nullptr;
  const bool is_block = step >= 2 * kWalkedSizes && draw.routine.is(kThreaded);
  const bool is_thin = step >= kWalkedSizes && !is_block && (count != nullptr || has_rows);
  const int64_t order = is_block  ? 96 + step / 2 % 4 * 32 + step % 2
                        : is_thin ? draw.random.between(1, 9)
                                  : size;
  draw_call(draw, order);
  if (is_thin && count == nullptr) {
    const bool is_tall = draw.random.one_in(2);
    draw.matrix_sizes(is_tall ? size : order, is_tall ? order : size);
  } else {
    draw.matrix_sizes(order, order);
  }
  if (is_thin && count != nullptr) draw.call[count->slot] = size;
  draw.call[kPlace] = static_cast<int64_t>(draw.random.one_in(4) ? Place::at_start : Place::at_end);
}

// One in eight is large enough for divide and conquer. Each kind of matrix takes its turn at that.
void draw_structured(Draw& draw) {
  const unsigned kinds = inputs_of(draw.routine).matrices & ~kRandomMatrices;
  const bool is_large = draw.number % 8 == 7 && draw.number < 4000;
  draw_call(draw, is_large ? draw.random.between(26, 45) : draw.random.between(2, 15));
  draw.call[kMatrix] = pick_bit(draw, kinds);
}

// The powers of two at which routines decide to scale, or change their accumulator, are near these.
int64_t draw_exponent(Draw& draw, const InputRange& range) {
  const Format& format = draw.routine.format;
  const int64_t top = format.max_exponent;
  const int64_t digits = format.digits;
  const int64_t any = draw.random.between(0, top);
  const int64_t threshold =
      draw.random.pick<int64_t>({any, any, top / 2, (top - digits) / 2, top / 2 - digits, (top + digits) / 2,
                                 top - digits, top, top + digits / 4, top / 4});
  const int64_t size = threshold + draw.random.between(-2, 2);
  return std::max<int64_t>(range.least_scale,
                           std::min<int64_t>(range.most_scale, draw.random.one_in(2) ? size : -size));
}

void draw_scaled(Draw& draw) {
  draw_call(draw, draw.number % 32 == 31 ? draw.random.between(26, 36) : draw.random.between(1, 7));
  const int64_t part = pick_bit(draw, inputs_of(draw.routine).scaled);
  // A column's range may reach further than the whole's, but the rest is for another group.
  draw.call[kScaled] = part == ONE_COLUMN ? int64_t{WHOLE_PROBLEM} : part;
  draw.call[kScale] = draw_exponent(draw, model_of(draw).inputs);
  draw.call[kScaled] = part;
}

void draw_overflow(Draw& draw) {
  draw_call(draw, draw.random.between(1, 7));
  draw.call[kScaled] = ONE_COLUMN;
  draw.call[kScale] = draw.routine.format.max_exponent - draw.random.between(0, 3);
}

void draw_special(Draw& draw) {
  const std::vector<int64_t> targets = possible_targets(draw.routine);
  draw_call(draw, draw.random.between(1, 5));
  // Divide and conquer begins above 25.
  if (draw.number % 16 == 15) draw.matrix_sizes(draw.random.between(26, 34), 26 + draw.number % 3);
  draw.call.set_data(draw.number % 2 == 0 ? Data::infinity : Data::nan);
  draw.call[kTarget] =
      targets[draw.random.one_in(2) ? 0 : draw.random.between(0, static_cast<int64_t>(targets.size()) - 1)];
  draw.call[kSpots] =
      draw.random.pick({ONE_SPOT, ONE_SPOT, MIRRORED_SPOTS, MIRRORED_SPOTS, COLUMN_OF_SPOTS, ALL_SPOTS});
  draw.call[kSpot] = draw.random.between(-2, 2);
  draw.call[kSpotLine] = draw.random.between(-2, 2);
}

void draw_illegal(Draw& draw) {
  const std::vector<int64_t> positions = checkable_arguments(draw.routine);
  draw_call(draw, draw.random.between(2, 4));
  // Nothing else in the call is to give a routine cause to refuse it.
  draw.call[kWorkspace] = draw.call[kLowerCase] = 0;
  for (const int slot : draw.slots(Argument::leading_dimension))
    draw.call[slot] = std::max(draw.call.m(), draw.call.n()) + 1;
  draw.call[kBad] = positions[draw.number % positions.size()];
}

void draw_query(Draw& draw) {
  draw_call(draw, draw.random.between(1000, kLargestQuery * 2 / 5));
  draw.call[kWorkspace] = 1;
}

bool any_routine(const Routine&) { return true; }
// Vendors replace these with unrolled code of their own.
bool is_tuned(const Routine& routine) { return routine.is(kThreaded | kMostUsed); }
bool has_structures(const Routine& routine) { return inputs_of(routine).matrices != kRandomMatrices; }
bool can_be_scaled(const Routine& routine) { return inputs_of(routine).most_scale > 0; }
bool has_info(const Routine& routine) { return routine.has(Argument::info); }
bool has_query(const Routine& routine) {
  return routine.invocations.back().has_query && !routine.is(kQueryReadsInputs);
}

bool reaches_overflow(const Routine& routine) {
  Draw draw(routine, 0, 0);
  draw.call[kScaled] = ONE_COLUMN;
  return model_of(draw).inputs.most_scale == routine.format.max_exponent;
}

std::string why_not_illegal(const Model& model, const Case& call) {
  const Argument& argument = model.routine().arguments[call[kBad] - 1];
  bool is_used =
      argument.type != Argument::leading_dimension || !model.operands[argument.operand_index].is_empty();
  for (const Bound& bound : model.bounds) is_used &= bound.slot != argument.slot || bound.is_referenced;
  if (!is_used) return argument.name + " is not used in this call";
  return call.n() == 0 || (model.routine().argument_in(kM) != nullptr && call.m() == 0)
             ? "sizes cannot be 0 in this check"
             : "";
}

}  // namespace

// clang-format off
const std::vector<Group>& groups() {
  const Level quick = Level::quick, standard = Level::standard, deep = Level::deep;
  static const std::vector<Group> all = {
      {"options", "every option and letter case, empty problems, and least and padded leading dimensions",
       quick, quick, kMemoryKnobs, {10, 60, 400}, {300, 3500, 60000}, any_routine, draw_options},
      {"guard", "no access outside the operands and workspaces, which end or start at a guard page",
       quick, standard, kMemoryKnobs, {4, 32, 200}, {200, 2500, 60000}, any_routine, draw_guard},
      {"blocks", "sizes on both sides of each block and crossover",
       quick, standard, kMemoryKnobs, {1, 3, 16}, {200, 6000, 300000}, any_routine, draw_blocks},
      {"sizes", "each order up to 64, and as many right-hand sides, beside a guard page",
       standard, deep, kMemoryKnobs, {4, kSizeCases, 4 * kSizeCases}, {0, 0, 0}, is_tuned, draw_sizes},
      {"structured", "constant, rank-deficient, clustered, graded, sparse, singular and indefinite matrices",
       quick, deep, kMatrixKnob, {6, 64, 500}, {200, 4000, 200000}, has_structures, draw_structured},
      {"scaled", "the whole problem, a side or one column, scaled towards the ends of the range",
       quick, deep, kScaleKnobs, {4, 40, 400}, {150, 6000, 60000}, can_be_scaled, draw_scaled},
      {"overflow", "a column whose length is nearly the largest number",
       deep, deep, kScaleKnobs, {40, 40, 40}, {0, 0, 0}, reaches_overflow, draw_overflow},
      {"special", "a call with Inf or NaN in its input returns, stays inside its operands, and does not hide a NaN",
       quick, deep, kSpecialKnobs, {8, 48, 400}, {0, 3000, 80000}, any_routine, draw_special},
      {"illegal", "INFO names each illegal argument",
       standard, standard, kIllegalKnob, {40, 40, 200}, {0, 0, 0}, has_info, draw_illegal},
      {"query", "at sizes in the thousands, a routine accepts the workspace that its query asks for",
       quick, deep, 0, {4, 32, 300}, {0, 0, 0}, has_query, draw_query},
  };
  return all;
}
// clang-format on

bool is_query(const Group& group) { return group.draw == draw_query; }

InputRange inputs_of(const Routine& routine) { return model_of(Draw(routine, 0, 0)).inputs; }

std::string why_unfit(const Group& group, const Model& model, const Case& call) {
  const int64_t longest = std::max(call.m(), call.n());
  if (call[kScale] < model.inputs.least_scale || call[kScale] > model.inputs.most_scale)
    return "the scale must be from " + std::to_string(model.inputs.least_scale) + " to " +
           std::to_string(model.inputs.most_scale) + " in this call";
  if (is_query(group) && (longest > kLargestQuery || call[kWorkspace] == 0))
    return "a query needs workspace=queried, and sizes of at most " + std::to_string(kLargestQuery);
  if (call[kBad] != 0) return why_not_illegal(model, call);
  if (!call.has_special_data()) return "";
  if (longest > kLargestSpecial)
    return "sizes can be at most " + std::to_string(kLargestSpecial) + " in this check";
  const Operand& target = model.operands[model.routine().arguments[call[kTarget]].operand_index];
  const auto is_idle = [](const Operand& operand) { return operand.use == Use::inout && operand.is_empty(); };
  const bool is_empty = target.is_empty() || is_idle(model.operands[0]) ||
                        (model.routine().argument_named("nrhs") != nullptr &&
                         std::any_of(model.operands.begin(), model.operands.end(), is_idle));
  return target.fixed || is_empty ? std::string(target.name) + " cannot hold Inf or NaN in this call" : "";
}

}  // namespace lapack
}  // namespace numport
