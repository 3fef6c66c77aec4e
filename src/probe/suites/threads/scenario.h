// The checks of the threads suite. Each is described once, in scenarios/.
#pragma once

#include <functional>

#include "probe/call/draw.h"
#include "probe/suites/threads/script_builder.h"

namespace numport {
namespace threads {

constexpr int64_t kLargestStackKib = 65536;  // KiB

// Stacks, in KiB. A crash on less than the usual small one is only a warning.
constexpr int64_t kUsualSmallStack = 1024;  // what Java and many thread pools give
constexpr int64_t kVerySmallStack = 256;

// Orders of square products. OpenBLAS uses threads above 64^3, and some of its kernels only above 100^3.
constexpr int64_t kLeastThreadedOrder = 112;
constexpr int64_t kThreadedOrder = 160;     // enough work for a few threads
constexpr int64_t kManyThreadsOrder = 260;  // and for a few dozen

enum Need : unsigned {
  kThreadedLibrary = 1 << 0,
  kOpenMp = 1 << 1,
  kLlvmOpenMp = 1 << 2,
  kFactorisations = 1 << 3,
  kRealFork = 1 << 4,
  kShutdown = 1 << 5,
};

struct Machine {
  int64_t cores;
  int64_t most_threads;  // that the library was built for; a guess if it does not tell
};

struct Scenario {
  std::string id;
  const call::Routine* routine;
  const char* description;
  Level level;
  unsigned needs;
  std::vector<Slot> slots;  // its knobs, beyond the routine's, the thread count and how it is set
  int64_t cases[3];         // by level
  // Changes an ordinary small case into the one with the draw's number.
  std::function<void(call::Draw& draw, const Machine& machine)> shape;
  std::function<void(ScriptBuilder& builder)> write;
};

const std::vector<Scenario>& scenarios();

void add_sweeps(std::vector<Scenario>& list);
void add_callers(std::vector<Scenario>& list);
void add_forks(std::vector<Scenario>& list);
void add_openmp(std::vector<Scenario>& list);
void add_lifecycle(std::vector<Scenario>& list);
void add_lapack(std::vector<Scenario>& list);

// The scripts that scenarios of several files share.
void write_sweep(ScriptBuilder& builder);
void write_callers(ScriptBuilder& builder);
void write_small_stack(ScriptBuilder& builder);
void write_fork_after(ScriptBuilder& builder, const call::Step& work, bool child_works);

// Sizes at which libraries use threads.
void square_sizes(call::Draw& draw);
void ragged_sizes(call::Draw& draw);
// No count of threads up to 8 divides these.
void indivisible_sizes(call::Draw& draw);
// One size is about `length`, and the others tiny. `which` picks it, among those that can be long.
void thin_sizes(call::Draw& draw, int64_t which, int64_t length);
// A plain product of this order: what an application does first.
void plain_product(call::Draw& draw, int64_t order);
// A plain product that every library threads, with a few threads.
void threaded_product(call::Draw& draw);

// The choice with the draw's number, cycling.
inline int64_t in_turn(const call::Draw& draw, std::initializer_list<int64_t> choices) {
  return choices.begin()[draw.number % static_cast<int64_t>(choices.size())];
}

}  // namespace threads
}  // namespace numport
