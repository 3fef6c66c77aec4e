// A thread scenario is a script of steps. The probe runs it, and the same script is written
// out as C, so a scenario is described once.
#pragma once

#include <vector>

#include "probe/call/case.h"
#include "probe/runtimes/openmp/runtime.h"
#include "protocol/messages.h"

namespace numport {
namespace call {

// How a thread count is asked for.
enum class ThreadControl {
  usual,  // omp_set_num_threads for an OpenMP build of OpenBLAS, otherwise the setter
  setter,
  omp_setter,
  omp_variable,
  vendor_variable,
};

enum class Op {
  load,
  unload,
  set_threads,    // with `function`, which takes the count `a`
  shut_down,      // with `function`; the next call starts the library again
  call,           // problem `a`, `b` times or for as many milliseconds, verifying each
  count_threads,  // one call of problem `a`, noting how many of the `b` threads touch its operands
  factor,         // `function` is dgetrf or dpotrf, and `a` the order
  team,           // `a` threads with stacks of `b` KiB (0: the default) start `body` together
  concurrently,   // a thread repeats `background` while this one runs `body`
  fork,           // a child runs `body`, and the parent waits for it
  exit,           // in a child: exit(0), with destructors
  omp_call,       // `function` of the OpenMP runtime, with the argument `a`
  omp_region,     // `a` threads run `body`, as Region `b` says
  mark_state,
  compare_state,  // with the mark; `function` names what lay between
};

// Which failures of a script are only warnings.
enum class WarnOnly {
  nothing,
  crashes,            // a crash or a hang, which takes an extreme size or meets a documented limit
  crashes_and_child,  // and whatever a child does, to which POSIX promises nothing
  everything,         // it takes a setting that this run does not have
};

// A step that asks for more calls than this may stop early, after as many milliseconds or a second.
constexpr int64_t kMostUntimedCalls = 3;
// Callers with so many calls get CPUs of their own, so that they overlap on a busy machine too. If there is
// only one CPU, they are interrupted at random instructions.
constexpr int64_t kLeastContendedCalls = 10000;

struct Step;
using Steps = std::vector<Step>;

struct Step {
  Op op;
  int64_t a;
  int64_t b;
  std::string function;
  Steps body;
  Steps background;
};

struct Script {
  // A member of a team or a region adds its number to the index of each call, so that callers
  // that share a buffer by mistake get each other's answers.
  std::vector<Case> problems;
  Steps steps;

  // These are applied before the library is loaded.
  Environment environment;
  int cores = 0;  // what the system is to report; 0: the real count
  bool llvm_openmp = false;

  bool counts_threads = true;   // if not, count_threads only makes its call
  bool reuses_process = false;  // it can share a process with other scripts
  bool is_crowded = false;      // its threads outnumber a few cores, and it looks only at their answers
  WarnOnly warn_only = WarnOnly::nothing;
  std::string description;  // for people: "with 3 threads, in a forked child"
};

inline Step step(Op op, int64_t a = 0, int64_t b = 0, const Steps& body = Steps()) {
  return Step{op, a, b, "", body, Steps()};
}
inline Step named_step(Op op, const std::string& function, int64_t a = 0) {
  return Step{op, a, 0, function, Steps(), Steps()};
}

inline Step calls(int64_t times = 1, int64_t problem = 0) { return step(Op::call, problem, times); }
inline Step team(int64_t members, const Steps& body, int64_t stack_kib = 0) {
  return step(Op::team, members, stack_kib, body);
}
inline Step in_child(const Steps& body) { return step(Op::fork, 0, 0, body); }
inline Step concurrently(const Steps& background, const Steps& body) {
  return Step{Op::concurrently, 0, 0, "", body, background};
}
inline Step omp_call(const char* function, int64_t argument) {
  return named_step(Op::omp_call, function, argument);
}
inline Step omp_region(int64_t members, openmp::Region region, const Steps& body) {
  return step(Op::omp_region, members, static_cast<int64_t>(region), body);
}

// Whether the steps, at any depth, include one of this kind.
inline bool uses(const Steps& steps, Op op) {
  for (const Step& each : steps) {
    if (each.op == op || uses(each.body, op) || uses(each.background, op)) return true;
  }
  return false;
}

}  // namespace call
}  // namespace numport
