// The LAPACK routines for which OpenBLAS has threaded code of its own.
#include "probe/routines/lapack/families.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

using namespace call;

// OpenBLAS threads dpotrf from an order of 128 and dgetrf from 142, and their single forms from 200.
constexpr int64_t kLeastOrder = 205;
constexpr int64_t kMostOrder = 330;
constexpr int64_t kLongSide = 3000;
// Panels are packed whole, in buffers of 32 to 128 MiB.
constexpr int64_t kPanelOrder = 64;
constexpr int64_t kExtremeSide = 400000;  // in double precision

// The longer side is the right-hand side's, if the matrix is square.
void thin_problem(Draw& draw, int64_t order, int64_t length, bool is_wide) {
  const Argument* count = draw.routine.argument_named("nrhs");
  const bool is_square = draw.routine.argument_in(kM) == nullptr && draw.routine.has(Argument::info);
  draw.matrix_sizes(is_wide ? order : length, is_wide && !is_square ? length : order);
  if (count != nullptr) draw.call[count->slot] = length;
  for (const int slot : draw.slots(Argument::leading_dimension)) draw.call[slot] = 0;
}

bool can_be_thin(const Routine& routine) {
  return routine.argument_in(kM) != nullptr || routine.argument_named("nrhs") != nullptr ||
         !routine.has(Argument::info);
}

// Eigenvectors take the path through laed3, which is threaded.
void threaded_problem(Draw& draw) {
  const int64_t order = draw.random.between(kLeastOrder, draw.number == 0 ? kLeastOrder + 20 : kMostOrder);
  const int64_t rows = draw.random.between(kLeastOrder, kMostOrder);
  draw.matrix_sizes(draw.number % 2 == 0 ? order : rows, order);
  if (const Argument* count = draw.routine.argument_named("nrhs"))
    draw.call[count->slot] = in_turn(draw, {70, 1, 9});
  if (const Argument* job = draw.routine.argument_named("jobz")) draw.call[job->slot] = 'V';
  draw.call[kLowerCase] = 0;
  draw.call[kThreads] = 2;
}

void shape_lapack_sweep(Draw& draw, const Machine& machine) {
  threaded_problem(draw);
  if (draw.number % 3 == 2 && can_be_thin(draw.routine))
    thin_problem(draw, draw.random.between(8, 40), draw.random.between(kLongSide, 2 * kLongSide),
                 draw.number % 2 == 0);
  draw.call[kThreads] = in_turn(draw, {2, 3, 2, 5, 4, machine.cores + 1, 7, 8, 6});
  draw.call[kPlace] = static_cast<int64_t>(draw.random.pick({Place::inside, Place::at_end, Place::at_start}));
  draw.call[kRepeats] = 2;
}

void shape_extreme(Draw& draw, const Machine&) {
  const int64_t element_bytes = draw.routine.format.bytes * (draw.routine.complex ? 2LL : 1LL);
  thin_problem(draw, kPanelOrder, kExtremeSide * 8 / std::max<int64_t>(8, element_bytes), draw.number == 0);
  for (const char* row : {"k1", "k2"}) {
    if (const Argument* argument = draw.routine.argument_named(row))
      draw.call[argument->slot] = std::min(draw.call[argument->slot], kPanelOrder);
  }
  draw.call[kThreads] = 2;
}

void shape_lapack_callers(Draw& draw, const Machine&) {
  threaded_problem(draw);
  if (draw.number % 2 == 1) draw.matrix_sizes(40, 40);
  draw.call[kCallers] = in_turn(draw, {3, 4, 8, 2});
  draw.call[kRepeats] = draw.number % 2 == 1 ? 20 : kMostUntimedCalls;
}

void write_extreme(ScriptBuilder& builder) {
  builder.start();
  builder.add({calls()});
}

}  // namespace

void add_lapack(std::vector<Scenario>& list) {
  for (const std::string& name : lapack::routine_names(kThreaded)) {
    if (starts_with(name, kLapackePrefix)) continue;
    const Routine* routine = lapack::find_routine(name);
    const bool is_double = name[0] == 'd';
    // The unblocked routines never use threads themselves, but their callers do.
    const bool is_blocked = name.back() != '2';
    const Level level = is_double && routine->is(kMostUsed) ? Level::quick : Level::standard;
    const auto add = [&](const std::string& id, const char* description, Level first, std::vector<Slot> slots,
                         std::initializer_list<int64_t> cases,
                         const std::function<void(Draw&, const Machine&)>& shape,
                         const std::function<void(ScriptBuilder&)>& write) {
      const int64_t* counts = cases.begin();
      list.push_back({"threads/" + id,
                      routine,
                      description,
                      first,
                      0,
                      std::move(slots),
                      {counts[0], counts[1], counts[2]},
                      shape,
                      write});
    };
    add("callers/" + name, "right results for several callers at once", is_double ? level : Level::deep,
        {kCallers, kRepeats}, {1, 2, 8}, shape_lapack_callers, write_callers);
    if (!is_blocked) continue;
    add("sweep/" + name, "right results with threads, at square, ragged and thin sizes", level, {kRepeats},
        {2, is_double ? 5 : 3, 27}, shape_lapack_sweep, write_sweep);
    list.back().needs = kThreadedLibrary;
    if (can_be_thin(*routine) && (is_double || routine->argument_in(kM) != nullptr)) {
      add("sweep/" + name + "-thin", "one side of hundreds of thousands, with threads", Level::deep, {},
          {1, 1, routine->argument_in(kM) != nullptr ? 2 : 1}, shape_extreme, write_extreme);
      list.back().needs = kThreadedLibrary;
    }
    const auto shape = [](Draw& draw, const Machine&) { threaded_problem(draw); };
    for (const bool child_works : {false, true}) {
      if (!is_double) continue;
      add("fork/" + name + (child_works ? "-in-child" : "-in-parent"), "right results after a fork",
          Level::standard, {}, {1, 1, 3}, shape,
          [child_works](ScriptBuilder& builder) { write_fork_after(builder, calls(), child_works); });
    }
    for (const int64_t stack : {kUsualSmallStack, kVerySmallStack}) {
      const bool is_usual = stack == kUsualSmallStack;
      add(
          "stack/" + name + "-" + std::to_string(stack) + "k", "a call from a thread with a small stack",
          !is_usual || !is_double ? Level::deep : level, {kStack}, {1, 2, 4},
          [stack](Draw& draw, const Machine&) {
            threaded_problem(draw);
            if (draw.number % 2 == 1) draw.matrix_sizes(kMostOrder, kMostOrder);
            draw.call[kStack] = stack;
          },
          write_small_stack);
    }
  }
}

}  // namespace threads
}  // namespace numport
