#include "probe/collectives/draw.h"

#include <algorithm>

namespace numport {
namespace collectives {
namespace {

template <typename T>
const T& any_of(Draw& draw, const std::vector<T>& choices) {
  return choices[static_cast<size_t>(draw.random.between(0, static_cast<int64_t>(choices.size()) - 1))];
}

// Extreme data is for groups of its own, so that a defect in one operation does not hide others.
void draw_operation(Draw& draw) {
  std::vector<Op> legal;
  for (const Operation& each : operations()) {
    if (!each.is_users() && (each.families & draw.call.element().families) != 0) legal.push_back(each.op);
  }
  draw[kOp] = static_cast<int64_t>(draw.random.one_in(2) ? legal[0] : any_of(draw, legal));
}

void choose_layouts(Draw& draw) {
  const auto last = static_cast<int64_t>(layouts().size()) - 1;
  const int64_t derived = draw.random.between(1, last);
  const int64_t other = draw.random.between(0, last);
  const int64_t turn = draw.number / 2 % 4;
  draw[kSendLayout] = turn == 1 ? 0 : derived;
  draw[kReceiveLayout] = turn == 0 ? 0 : turn == 1 ? derived : other;
  draw[kMixed] = turn == 3 ? 1 : 0;
  if (draw.collective().reduces()) {
    draw[kSendLayout] = 1 + derived % (kLayoutsFromZero - 1);
    draw[kReceiveLayout] = draw[kMixed] = 0;
  }
  draw[kCount] = (draw[kCount] + kCommonItemLength - 1) / kCommonItemLength;
}

}  // namespace

void Draw::set_bytes(int64_t bytes) {
  (*this)[kCount] = std::max<int64_t>(1, bytes / static_cast<int64_t>(call.element().arithmetic->bytes));
}

void draw_ordinary(Draw& draw, const std::vector<std::string>& types) {
  static const std::vector<std::string> usual = {
      "int", "double", "float", "byte", "short", "int64_t", "c_double_complex", "short_int", "double_int"};
  const Collective& collective = draw.collective();
  if (!collective.moves_data()) return;
  draw[kElement] = element_named(any_of(draw, types.empty() ? usual : types));
  if (collective.reduces()) draw_operation(draw);
  draw[kSeed] = draw.random.between(0, 999);
  draw[kCount] = draw.random.one_in(3) ? draw.random.spread(16, 6000) : draw.random.between(1, 17);
  draw[kGuardBefore] = draw.random.one_in(4) ? 1 : 0;
  if (!collective.has_one_buffer()) draw[kInPlace] = draw.random.one_in(3) ? 1 : 0;
  if (collective.lengths != Lengths::equal) draw[kSpread] = draw.random.between(0, 1);
  if (collective.has_displacements()) draw[kOrder] = draw.random.between(0, 2);
}

void draw_empty(Draw& draw) {
  draw[kNull] = draw.number % 3 == 2 ? 0 : 1;
  if (draw.number < 2) draw[kInPlace] = 0;
  if (draw.collective().lengths != Lengths::equal && draw.number % 5 >= 2) {
    draw[kSpread] = static_cast<int64_t>(Spread::sparse);
  } else {
    draw[kCount] = 0;
  }
}

void draw_large(Draw& draw) {
  const bool many_blocks = draw.collective().gives >= Part::each || draw.collective().gets >= Part::each;
  const int64_t most = (4 << 20) / draw.call.ranks() / (many_blocks ? 2 : 1);
  draw.set_bytes(draw.random.spread(std::min<int64_t>(60000, most / 2), most));
}

void draw_derived_types(Draw& draw) {
  if (draw.collective().reduces()) {
    draw[kElement] = element_named(draw.random.pick({"int", "double", "short"}));
    draw[kOp] = static_cast<int64_t>(Op::user_sum);
  }
  if (draw.random.one_in(12)) draw.set_bytes(draw.random.spread(20000, 200000));
  choose_layouts(draw);
}

void draw_lower_bounds(Draw& draw) {
  draw_derived_types(draw);
  draw[kSendLayout] = draw.random.between(kLayoutsFromZero, static_cast<int64_t>(layouts().size()) - 1);
}

void draw_split(Draw& draw) {
  draw[kGrouping] = static_cast<int64_t>(draw.random.pick({Grouping::reversed, Grouping::halves}));
}

void draw_user_operation(Draw& draw) {
  draw[kElement] = element_named("uint64_t");
  draw[kOp] = static_cast<int64_t>(Op::compose);
  if (draw.random.one_in(6)) draw.set_bytes(draw.random.spread(20000, 200000));
  if (draw.random.one_in(4)) choose_layouts(draw);
}

void draw_extremes(Draw& draw) {
  draw[kElement] = draw.random.between(0, static_cast<int64_t>(elements().size()) - 1);
  draw_operation(draw);
  draw_around_vector_widths(draw);
}

void draw_around_vector_widths(Draw& draw) {
  const int64_t widths[] = {256, 64, 16, 32, 128, 1024, 512};
  draw.set_bytes(widths[draw.number % 7]);
  draw[kCount] =
      std::max<int64_t>(1, draw[kCount] + (draw.number == 0 ? 3 : draw.random.pick({-1, 0, 1, 7})));
  // C's and Fortran's truth values are only 0 and 1.
  draw[kExtreme] = draw.call.element().families != kLogical && draw.number % 5 != 4 ? 1 : 0;
}

void draw_around_eager_limits(Draw& draw) {
  draw[kElement] = element_named("byte");
  draw[kInPlace] = 0;
  const int64_t limit = int64_t{1} << (6 + draw.number % 13);
  draw.set_bytes(limit + (draw.random.one_in(2) ? draw.random.between(-1, 1) : -draw.random.between(2, 96)));
}

void draw_for_algorithm(Draw& draw) {
  if (!draw.collective().moves_data()) return;
  if (draw.number % 5 == 2) {
    draw[kCount] = draw.call.ranks() * draw.random.between(1, 4);
    draw[kCount] += draw.random.between(0, 1);
  }
  if (draw.number % 5 == 4) draw.set_bytes(draw.random.spread(8000, 80000));
  if (draw.number % 3 == 1) draw[kSegment] = draw.random.pick({1024, 8192});
  if (draw.collective().lengths != Lengths::equal && draw.number % 7 == 6)
    draw[kSpread] = static_cast<int64_t>(Spread::sparse);
}

}  // namespace collectives
}  // namespace numport
