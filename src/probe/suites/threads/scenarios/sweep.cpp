// One caller, and many thread counts.
#include "probe/routines/routines.h"
#include "probe/suites/threads/scenario.h"

namespace numport {
namespace threads {
namespace {

using namespace call;

constexpr int64_t kCases[] = {3, 8, 24};
constexpr int64_t kMostUsedCases[] = {6, 21, 48};
constexpr int64_t kCountsInTurn = 7;  // from 2 threads to 8
constexpr int64_t kQuickTurns = 2;

// Calls for each case.
constexpr int64_t kLongSum = 64;
constexpr int64_t kShortSumTries = 4;
constexpr int64_t kLevel3Tries = 360;
constexpr int64_t kOtherTries = 140;
constexpr int64_t kFewerTries = 6;  // a divisor
constexpr int64_t kScalingTries = 30;
// The long side of a thin problem.
constexpr int64_t kQuickLength = 30000;
constexpr int64_t kUsualLength = 120000;
constexpr int64_t kMostUsedLength = 900000;
constexpr int64_t kDeepLength = 20000000;
constexpr int64_t kExtremeLength = 10000000;  // beyond it, a crash is only a warning
constexpr int64_t kFewThreads = 16;           // that kThreadedOrder has work for
constexpr int64_t kWideTeamOrder = 256;
constexpr int64_t kScalingOrder = 224;

// Races need many tries. Verifying one takes a pass over the output, which is nothing beside long sums.
int64_t tries_for(const Draw& draw) {
  Model model;
  model.define(draw.routine, draw.call);
  const bool is_reduction = model.operands.back().role == Role::returned;
  const int64_t depth =
      model.equations.empty()
          ? (is_reduction ? draw.call.n() : 0)
          : model.depth((model.solved_matrix >= 0 ? model.right_hand_side : model.equations[0]).terms[0]);
  return depth < kLongSum ? kShortSumTries : draw.routine.is(kLevel3) ? kLevel3Tries : kOtherTries;
}

// Shapes take turns, and so do counts. Threads split the work and merge their results, so a
// search gets equal peaks in different threads' parts.
void shape_mixed(Draw& draw, int64_t number, const Machine& machine) {
  const bool most_used = draw.routine.is(kMostUsed);
  const int64_t round = number / 3;
  const int64_t counts[] = {2, 3, 2, 5, machine.cores, 7, 4, 1, machine.cores + 1, 11, 13};
  const bool deep = number >= (most_used ? kMostUsedCases : kCases)[1];
  int64_t count = counts[(round + number % 3) % 11];
  if (number % 3 == 0) square_sizes(draw);
  if (number % 3 == 1) ragged_sizes(draw);
  if (number % 3 == 2) {
    const bool is_quick = number < (most_used ? kMostUsedCases : kCases)[0];
    const int64_t length = deep && most_used && round % 2 == 0 && !draw.routine.cblas ? kDeepLength
                           : is_quick                                                 ? kQuickLength
                           : most_used                                                ? kMostUsedLength
                                                                                      : kUsualLength;
    thin_sizes(draw, round + 2, draw.random.between(length, length + length / 4));
    // With few threads each one's share of a long side is largest.
    count = round < 5 ? 2 : count;
  }
  draw.call[kThreads] = count;
  draw.call[kPlace] =
      static_cast<int64_t>(draw.random.pick({Place::inside, Place::at_end, Place::at_end, Place::at_start}));
  // CBLAS has the same races, and threads that wait for a core seldom meet in one.
  draw.call[kRepeats] = std::max<int64_t>(
      1, tries_for(draw) / (draw.routine.cblas || count > 2 * machine.cores ? kFewerTries : 1));
  if (draw.routine.is(kUsesSpots)) {
    draw.call[kSpot] = draw.random.between(0, draw.call.n() / 3);
    draw.call[kSpotLine] =
        number % 4 == 3 ? draw.call[kSpot] : -1 - draw.random.between(0, draw.call.n() / 3);
    std::swap(draw.call[kSpot], draw.call[number % 4 == 2 ? kSpotLine : kSpot]);
  }
  if (draw.routine.has(Argument::increment) && !draw.routine.is(kForwardOnly) && number % 8 == 7) {
    draw.call[draw.pick(draw.slots(Argument::increment))] *= -1;
  }
}

// Each count splits the work in its own way, so one problem meets them all. It is prepared and judged once.
void shape_every_count(Draw& draw, int64_t number) {
  const int64_t turn = number / kCountsInTurn;
  Draw problem(draw.routine, ~draw.check_seed, static_cast<uint64_t>(turn));
  problem.ordinary();
  indivisible_sizes(problem);
  problem.take_turn(turn, 0);
  problem.spots_at_end();
  draw.call = problem.call;
  draw.call[kThreads] = 2 + number % kCountsInTurn;
  draw.call[kRepeats] = turn < kQuickTurns ? 1 : std::max<int64_t>(1, tries_for(draw) / (3 * kFewerTries));
}

// Both interfaces share the code that splits the work.
int64_t every_count_cases(const Routine& routine, Level level) {
  return routine.cblas ? 0 : (level == Level::quick ? kQuickTurns : kTurns) * kCountsInTurn;
}

// Each level has mixed cases, and then some with every count.
void shape_sweep(Draw& draw, const Machine& machine) {
  const int64_t* mixed = draw.routine.is(kMostUsed) ? kMostUsedCases : kCases;
  int64_t with_every_count = 0;  // in the levels before
  for (const Level level : {Level::quick, Level::standard}) {
    const int64_t number = draw.number - mixed[static_cast<int>(level)];
    if (number < with_every_count) break;
    with_every_count = every_count_cases(draw.routine, level);
    if (number < with_every_count) return shape_every_count(draw, number);
  }
  shape_mixed(draw, draw.number - with_every_count, machine);
}

void shape_asking(Draw& draw, const Machine& machine, ThreadControl via) {
  const int64_t count = in_turn(draw, {2, 3, machine.cores, 1, machine.cores + 1, 7, 17, machine.most_threads,
                                       machine.most_threads + 1, 2 * machine.most_threads + 3});
  plain_product(draw, count > kFewThreads ? kWideTeamOrder : kThreadedOrder);
  draw.call[kThreads] = count;
  draw.call[kVia] = static_cast<int64_t>(via);
}

// Each further case halves a gap between the counts.
void shape_scaling(Draw& draw, const Machine& machine) {
  const int64_t eighths = in_turn(draw, {0, 8, 4, 2, 1, 6, 3, 5, 7});
  plain_product(draw, kScalingOrder);
  draw.call[kThreads] = std::max<int64_t>(1, std::max<int64_t>(2, machine.cores) * eighths / 8);
  draw.call[kRepeats] = kScalingTries;
}

}  // namespace

void write_sweep(ScriptBuilder& builder) {
  builder.start();
  builder.add({step(Op::count_threads, 0, builder[kThreads]), calls(builder[kRepeats])});
  builder.script.reuses_process = true;
  builder.warn_only_on_crash_if(std::max(std::max(builder[kM], builder[kN]), builder[kK]) > kExtremeLength);
}

void add_sweeps(std::vector<Scenario>& list) {
  struct Way {
    const char* name;
    ThreadControl via;
  };
  const Routine* dgemm = routines::find("dgemm");
  for (const Way& way :
       {Way{"omp-variable", ThreadControl::omp_variable}, Way{"own-variable", ThreadControl::vendor_variable},
        Way{"setter", ThreadControl::setter}}) {
    const ThreadControl via = way.via;
    list.push_back({std::string("threads/sweep/dgemm-by-") + way.name,
                    dgemm,
                    "thread counts up to and past the compiled maximum, asked for in one way",
                    Level::quick,
                    kThreadedLibrary,
                    {kRepeats},
                    {5, 9, 10},
                    [via](Draw& draw, const Machine& machine) { shape_asking(draw, machine, via); },
                    write_sweep});
  }
  list.push_back({kScalingCheck,
                  dgemm,
                  "one product from one thread to all cores, with its speed for the plot",
                  Level::quick,
                  kThreadedLibrary,
                  {kRepeats},
                  {4, 6, 9},
                  shape_scaling,
                  write_sweep});
  for (const Routine& routine : routines::all()) {
    if (!routine.has(Argument::size) || routine.is(kNeverEmpty)) continue;
    const int64_t* cases = routine.is(kMostUsed) ? kMostUsedCases : kCases;
    const int64_t every_count = every_count_cases(routine, Level::standard);
    const bool at_quick = !routine.cblas || (routine.is(kMostUsed) && routine.is(kLevel3));
    list.push_back({"threads/sweep/" + routine.name,
                    &routine,
                    "exact results with threads, at square, ragged and very thin sizes",
                    at_quick ? Level::quick : Level::standard,
                    kThreadedLibrary,
                    {kRepeats},
                    {cases[0] + every_count_cases(routine, Level::quick),
                     cases[at_quick ? 1 : 0] + every_count, cases[2] + every_count},
                    shape_sweep,
                    write_sweep});
  }
}

}  // namespace threads
}  // namespace numport
