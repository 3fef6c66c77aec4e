// A series is one problem, called with many combinations of strides and scalars. Its calls
// share their data and most of their answer, so each costs little more than the library's own time.
#pragma once

#include <set>

#include "probe/suites/blas/groups.h"

namespace numport {
namespace blas {

// The values that one setting takes in a series.
struct Axis {
  static constexpr int kMostChoices = call::kTurns;
  enum Type { stride, shift, scalar };

  Type type;
  int argument;  // an index into Routine::arguments; of a shift, its operand's
  int slot;
  int operand;
  int count;
  int at;
  int steps;  // since its last round of turns
  int slip;   // choices skipped after each round of turns, so that axes of one length meet in every pair
  call::Number choices[kMostChoices];  // a stride or a shift is the real part

  void apply(call::Case& call) const {
    const call::Number value = choices[at];
    if (type == scalar) return call.set_scalar(slot, value);
    const int bit = 4 * operand;
    call[slot] = type == stride ? value.re : (call[slot] & ~(15LL << bit)) | value.re << bit;
  }
};

struct Series {
  static constexpr int kMostAxes = 5;

  // Moves along all axes at once, to the next call. At the last call, it stays there and returns false.
  bool step() {
    if (turn + 1 == turns) return false;
    ++turn;
    for (int a = 0; a < axis_count; ++a) {
      Axis& axis = axes[a];
      if (++axis.steps == axis.count) axis.steps = 0;
      for (axis.at += axis.steps == 0 ? 1 + axis.slip : 1; axis.at >= axis.count;) axis.at -= axis.count;
      axis.apply(call);
    }
    return true;
  }

  call::Case call;
  Axis axes[kMostAxes];  // the scalars come last
  int axis_count;
  int turns;
  int turn;
};

// Draws the series of one check. No two have the same flags, sizes and placement.
class SeriesDraw {
 public:
  SeriesDraw(const call::Routine& routine, const Group& group, uint64_t check_seed);

  // Returns false once all the series up to that level have been drawn.
  bool next(Series& series, Level level);

 private:
  int64_t rounds_at(Level level, Reach reach) const;
  int64_t walking_at(Level level) const;
  void draw_problem(call::Draw& draw, const call::WalkStep* at) const;
  bool is_new(const call::Case& call);
  bool keeps_data_for_any_scalar(call::Case call);

  const call::Routine& routine_;
  const Group& group_;
  const uint64_t check_seed_;
  std::vector<int64_t> operands_;  // that can be a target
  int64_t quick_walks_ = 0;
  int64_t walks_ = 0;
  int64_t tiny_ = 0;  // series of the smallest sizes, which follow each level's walks
  int64_t walked_ = 0;
  int64_t drawn_tiny_ = 0;
  std::set<uint64_t> seen_;
  call::Model model_;
};

}  // namespace blas
}  // namespace numport
