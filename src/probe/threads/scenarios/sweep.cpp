// One caller, and many thread counts.
#include "probe/threads/scenario.h"

namespace numport {
namespace threads {
namespace {

using namespace blas;

constexpr int64_t kCases[] = {3, 8, 24};
constexpr int64_t kMostUsedCases[] = {6, 21, 48};

// Shapes take turns, and so do counts. Threads split the work and merge their results, so a
// search gets equal peaks in different threads' parts.
void shape_sweep(Draw& draw, const Machine& machine) {
  const bool most_used = draw.routine.is(kMostUsed);
  const int64_t round = draw.number / 3;
  const int64_t counts[] = {2, 3, 2, 5, machine.cores, 7, 4, 1, machine.cores + 1, 11, 13};
  const bool deep = draw.number >= (most_used ? kMostUsedCases : kCases)[1];
  int64_t count = counts[(round + draw.number % 3) % 11];
  if (draw.number % 3 == 0) square_sizes(draw);
  if (draw.number % 3 == 1) ragged_sizes(draw);
  if (draw.number % 3 == 2) {
    const bool first_look = draw.number < (most_used ? kMostUsedCases : kCases)[0];
    const int64_t length = deep && most_used && round % 2 == 0 && !draw.routine.cblas ? 20000000
                           : first_look                                               ? 30000
                           : most_used                                                ? 900000
                                                                                      : 120000;
    thin_sizes(draw, round + 2, draw.random.between(length, length + length / 4));
    // With few threads each one's share of a long side is largest.
    count = round < 5 ? 2 : count;
  }
  draw.call[kThreads] = count;
  draw.call[kPlace] =
      static_cast<int64_t>(draw.random.pick({Place::inside, Place::at_end, Place::at_end, Place::at_start}));
  draw.call[kRepeats] = 4;
  if (draw.routine.is(kUsesSpots)) {
    draw.call[kSpot] = draw.random.between(0, draw.call.n() / 3);
    draw.call[kSpotLine] =
        draw.number % 4 == 3 ? draw.call[kSpot] : -1 - draw.random.between(0, draw.call.n() / 3);
    std::swap(draw.call[kSpot], draw.call[draw.number % 4 == 2 ? kSpotLine : kSpot]);
  }
  if (draw.routine.has(Argument::increment) && !draw.routine.is(kForwardOnly) && draw.number % 8 == 7) {
    draw.call[draw.pick(draw.slots(Argument::increment))] *= -1;
  }
}

void write_sweep(Author& author) {
  author.start();
  author.add({step(Op::count_threads), call(author[kRepeats])});
  author.script.reuses_process = true;
  author.script.unusual = std::max(std::max(author[kM], author[kN]), author[kK]) > 10000000;
}

void shape_asking(Draw& draw, const Machine& machine, Via via) {
  const int64_t count = in_turn(draw, {2, 3, machine.cores, 1, machine.cores + 1, 7, 17, machine.most_threads,
                                       machine.most_threads + 1, 2 * machine.most_threads + 3});
  plain_product(draw, count > 16 ? 256 : 160);
  draw.call[kThreads] = count;
  draw.call[kVia] = static_cast<int64_t>(via);
}

// Each further case halves a gap between the counts.
void shape_scaling(Draw& draw, const Machine& machine) {
  const int64_t eighths = in_turn(draw, {0, 8, 4, 2, 1, 6, 3, 5, 7});
  plain_product(draw, 224);
  draw.call[kThreads] = std::max<int64_t>(1, std::max<int64_t>(2, machine.cores) * eighths / 8);
  draw.call[kRepeats] = 30;
}

}  // namespace

void add_sweeps(std::vector<Scenario>& list) {
  struct Way {
    const char* name;
    Via via;
  };
  const Routine* dgemm = find_routine("dgemm");
  for (const Way& way : {Way{"omp-variable", Via::omp_variable}, Way{"own-variable", Via::vendor_variable},
                         Way{"setter", Via::setter}}) {
    const Via via = way.via;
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
  for (const Routine& routine : routines()) {
    if (!routine.has(Argument::size) || routine.is(kNeverEmpty)) continue;
    const int64_t* cases = routine.is(kMostUsed) ? kMostUsedCases : kCases;
    const bool at_quick = !routine.cblas || (routine.is(kMostUsed) && routine.is(kLevel3));
    list.push_back({"threads/sweep/" + routine.name,
                    &routine,
                    "exact results with threads, at square, ragged and very thin sizes",
                    at_quick ? Level::quick : Level::standard,
                    kThreadedLibrary,
                    {kRepeats},
                    {cases[0], cases[at_quick ? 1 : 0], cases[2]},
                    shape_sweep,
                    write_sweep});
  }
}

}  // namespace threads
}  // namespace numport
