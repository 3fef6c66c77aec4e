// Several of the application's threads in the library at once.
#include "probe/routines/routines.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

using namespace call;

constexpr int64_t kDataSets = 4;

constexpr int64_t kMostCallersInSharedProcess = 16;  // more may exhaust the library's buffers for later cases
constexpr int64_t kMostCallersThatMustWork = 128;    // libraries document a limit, which few put lower
// A long side that makes libraries split a thin problem among threads.
constexpr int64_t kLeastThinLength = 20000;
constexpr int64_t kMostThinLength = 40000;
// Calls by each caller. A race needs many.
constexpr int64_t kUsualRepeats = 15;
constexpr int64_t kMostUsedRepeats = 150;
constexpr int64_t kCrowdRepeats = 400;
constexpr int64_t kContentionRepeats = 3 * kLeastContendedCalls;
constexpr int64_t kBackwardRepeats = 10;
constexpr int64_t kBatchSize = 64;  // the rows of a layer's input
constexpr int64_t kTurnoverOrder =
    84;  // just enough to use threads, since hundreds of callers follow each other
constexpr int64_t kTurnoverThreads = 300;  // more than the slots that libraries keep for callers
constexpr int64_t kStateOrder = 128;

bool has_contention_case(const Routine& routine) {
  return !routine.cblas && !routine.complex && routine.format.bytes == 8 && routine.is(kMostUsed | kLevel3);
}

int64_t usual_cases(const Routine& routine) { return routine.is(kMostUsed) ? 6 : 3; }

// An allocator without a lock races for a few instructions, so it takes very many calls that do little else.
void shape_contention(Draw& draw) {
  draw.nonzero_scalars();
  for (const int slot : draw.slots(Argument::size)) draw.call[slot] = draw.random.between(8, 16);
  draw.call[kThreads] = 1;
  draw.call[kCallers] = 4;
  draw.call[kRepeats] = kContentionRepeats;
}

// Shared buffers hide in the threaded paths for thin shapes, and in the allocator that small calls use.
void shape_routine(Draw& draw, const Machine&) {
  if (has_contention_case(draw.routine) && draw.number == usual_cases(draw.routine))
    return shape_contention(draw);
  const bool most_used = draw.routine.is(kMostUsed);
  const int64_t turn = draw.number % usual_cases(draw.routine);
  if (turn == 0) square_sizes(draw);
  if (turn == 1) draw.nonzero_scalars();
  if (turn >= 2) {
    // Both transposes of each long side.
    if (most_used && draw.routine.argument_in(kTransA) != nullptr)
      draw.call[kTransA] = turn < 4 ? int64_t{'N'} : int64_t{'T'};
    thin_sizes(draw, draw.number + 1, draw.random.between(kLeastThinLength, kMostThinLength));
  }
  draw.call[kThreads] = turn == 1 ? 1 : 2;
  draw.call[kCallers] = draw.number < 6 ? 4 : in_turn(draw, {2, 8, 3, 16, 5});
  draw.call[kRepeats] = most_used ? kMostUsedRepeats : kUsualRepeats;
}

void shape_crowd(Draw& draw, const Machine&) {
  plain_product(draw, kLeastThreadedOrder);
  // The counts pass, one after another, the 64, 128 and 256 callers that libraries are built for.
  draw.call[kCallers] = in_turn(draw, {24, 70, 140, 300, 300, 400});
  draw.call[kThreads] = draw.number == 4 ? 1 : 2;
  draw.call[kRepeats] = draw.number == 0 ? kCrowdRepeats / 4 : kCrowdRepeats;
}

// A layer Y = X W has the gradients dX = dY W' and dW = X' dY. Autograd runs them on a worker, the
// two branches of a diamond on two more, and a checkpoint repeats the forward pass inside the
// backward one and starts another worker for its gradients.
void write_backward(ScriptBuilder& builder) {
  enum Product { forward, input_gradient, weight_gradient };
  Case dx = builder.settings;
  Case dw = builder.settings;
  dx[kTransB] = dw[kTransA] = 'T';
  std::swap(dx[kN], dx[kK]);
  std::swap(dw[kM], dw[kK]);
  builder.script.problems.insert(builder.script.problems.end(), {dx, dw});
  const Steps gradients = {calls(builder[kRepeats], input_gradient),
                           calls(builder[kRepeats], weight_gradient)};
  builder.start();
  builder.add({calls(3, forward), team(1, {gradients[0], gradients[1], team(2, gradients), calls(1, forward),
                                           team(1, gradients), gradients[1]})});
  builder.script.is_crowded = true;
  builder.script.description += ", in a forward and a backward pass";
}

void shape_backward(Draw& draw, const Machine& machine) {
  plain_product(draw, kBatchSize);
  draw.call[kN] = draw.random.between(120, 200);
  draw.call[kK] = draw.random.between(150, 260);
  draw.call[kThreads] = in_turn(draw, {2, machine.cores + 1, 1, 4});
  draw.call[kVia] = static_cast<int64_t>(ThreadControl::omp_variable);
  draw.call[kRepeats] = kBackwardRepeats;
}

// Libraries keep a buffer or a slot for each thread that calls them, and have to free it when the thread
// ends.
void write_turnover(ScriptBuilder& builder) {
  builder.start();
  builder.add(Steps(static_cast<size_t>(builder[kRepeats]), team(1, {calls()})));
  builder.script.is_crowded = true;
  builder.script.description += ", from " + counted(builder[kRepeats], "thread") + " one after another";
}

void shape_turnover(Draw& draw, const Machine&) {
  plain_product(draw, kTurnoverOrder);
  draw.call[kThreads] = in_turn(draw, {2, 2, 1});
  draw.call[kRepeats] = in_turn(draw, {20, kTurnoverThreads, kTurnoverThreads});
}

void write_state(ScriptBuilder& builder) {
  builder.add({step(Op::mark_state)});
  builder.start();
  builder.add({named_step(Op::compare_state, "loading"), step(Op::mark_state), calls(2),
               named_step(Op::compare_state, "a call")});
}

void shape_state(Draw& draw, const Machine&) {
  plain_product(draw, kStateOrder);
  draw.call[kThreads] = in_turn(draw, {2, 1, 3});
  draw.call[kVia] = static_cast<int64_t>(ThreadControl::omp_variable);
}

}  // namespace

void write_callers(ScriptBuilder& builder) {
  builder.start();
  builder.vary_data(std::min(builder[kCallers], kDataSets));
  builder.add({team(builder[kCallers], {calls(builder[kRepeats])})});
  builder.script.description += ", from " + counted(builder[kCallers], "caller") + " at once";
  builder.script.is_crowded = true;
  builder.script.reuses_process = builder[kCallers] <= kMostCallersInSharedProcess;
  builder.warn_only_on_crash_if(builder[kCallers] > kMostCallersThatMustWork);
}

void add_callers(std::vector<Scenario>& list) {
  const Routine* dgemm = routines::find("dgemm");
  list.push_back({"threads/callers/crowd",
                  dgemm,
                  "up to several hundred callers at once",
                  Level::quick,
                  0,
                  {kCallers, kRepeats},
                  {2, 5, 6},
                  shape_crowd,
                  write_callers});
  list.push_back({"threads/callers/backward-pass",
                  routines::find("sgemm"),
                  "the products of a forward and a nested, diamond-shaped backward pass, on worker threads",
                  Level::quick,
                  0,
                  {kRepeats},
                  {2, 4, 12},
                  shape_backward,
                  write_backward});
  list.push_back({"threads/callers/turnover",
                  dgemm,
                  "hundreds of short-lived callers, one after another",
                  Level::quick,
                  0,
                  {kRepeats},
                  {1, 3, 3},
                  shape_turnover,
                  write_turnover});
  list.push_back({"threads/callers/process-state",
                  dgemm,
                  "affinity, signal handlers and OpenMP settings survive loading and a call",
                  Level::quick,
                  0,
                  {},
                  {1, 3, 3},
                  shape_state,
                  write_state});
  for (const Routine& routine : routines::all()) {
    if (!routine.has(Argument::size) || routine.is(kNeverEmpty) || (routine.cblas && !routine.is(kMostUsed)))
      continue;
    const bool at_quick = has_contention_case(routine);
    const int64_t cases = usual_cases(routine) + (at_quick ? 1 : 0);
    list.push_back({"threads/callers/" + routine.name,
                    &routine,
                    "exact results for several callers at once",
                    at_quick ? Level::quick : Level::standard,
                    0,
                    {kCallers, kRepeats},
                    {cases, cases, 3 * usual_cases(routine)},
                    shape_routine,
                    write_callers});
  }
}

}  // namespace threads
}  // namespace numport
