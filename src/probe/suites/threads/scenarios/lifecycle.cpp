// The life of a library's workers: resized, on small stacks, and unloaded.
#include "probe/routines/routines.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

using namespace call;

constexpr int64_t kMuslStack = 128;  // KiB

void shape_unload(Draw& draw, const Machine&) {
  threaded_product(draw);
  draw.call[kVia] = static_cast<int64_t>(ThreadControl::omp_variable);
}

void shape_resize(Draw& draw, const Machine& machine) {
  ragged_sizes(draw);
  draw.call[kThreads] = in_turn(draw, {2, 5, 1, 3});
  draw.call[kLaterThreads] = in_turn(draw, {4, 2, machine.cores + 7, 1});
  draw.call[kVia] = static_cast<int64_t>(ThreadControl::omp_variable);
}

void resize(ScriptBuilder& builder, ThreadControl via) {
  builder.start();
  for (const int64_t count : {builder[kLaterThreads], builder[kThreads], builder[kLaterThreads]})
    builder.add({calls(), builder.set_threads(count, via)});
  builder.add({calls(2)});
  builder.script.is_crowded = true;
  builder.script.description += ", then " + std::to_string(builder[kLaterThreads]) + " and back through " +
                                builder.set_threads(1, via).function;
}

void small_worker_stacks(ScriptBuilder& builder) {
  builder.script.environment["OMP_STACKSIZE"] = std::to_string(builder[kStack]) + "K";
  builder.start();
  builder.add({calls(), omp_region(2, openmp::Region::every_thread, {calls()})});
  builder.script.description += " and OMP_STACKSIZE=" + builder.script.environment["OMP_STACKSIZE"];
  builder.warn_only_on_crash_if(builder[kStack] < kUsualSmallStack);
}

// Unloading libgomp while its threads spin in it is a hazard of libgomp's.
void unload_and_reload(ScriptBuilder& builder, const char* description, const Steps& steps) {
  builder.start();
  const Steps start = builder.script.steps;
  builder.add(steps);
  builder.add(start);
  builder.add(steps);
  builder.script.description += description;
  builder.warn_only_on_crash_if(builder.is_openmp());
}

void exit_after(ScriptBuilder& builder, const char* description, const Steps& work) {
  builder.start();
  builder.add(work);
  builder.add({step(Op::exit)});
  builder.script.steps = {in_child(builder.script.steps)};
  builder.script.description += description;
}

}  // namespace

void write_small_stack(ScriptBuilder& builder) {
  builder.start();
  builder.add({team(1, {calls(2)}, builder[kStack])});
  builder.script.description += ", from a thread with a stack of " + std::to_string(builder[kStack]) + " KiB";
  builder.script.reuses_process = true;
  builder.warn_only_on_crash_if(builder[kStack] < kUsualSmallStack);
}

void add_lifecycle(std::vector<Scenario>& list) {
  const Routine* dgemm = routines::find("dgemm");
  for (const std::string name : {"dgemm", "ztrsm", "ssyrk", "dgemv", "daxpy"}) {
    for (const ThreadControl via : {ThreadControl::usual, ThreadControl::setter}) {
      if (via == ThreadControl::setter && name != "dgemm") continue;
      list.push_back({"threads/resize/" + name + (via == ThreadControl::setter ? "-by-setter" : ""),
                      routines::find(name),
                      "the thread count is raised and lowered between calls",
                      name == "dgemm" ? Level::quick : Level::standard,
                      kThreadedLibrary,
                      {kLaterThreads},
                      {2, 4, 12},
                      shape_resize,
                      [via](ScriptBuilder& builder) { resize(builder, via); }});
    }
  }

  for (const int64_t stack : {kUsualSmallStack, kVerySmallStack, kMuslStack}) {
    const auto shape_stack = [stack](Draw& draw, const Machine&) {
      if (draw.number % 3 != 2) square_sizes(draw);
      draw.call[kThreads] = in_turn(draw, {2, 1, 2});
      draw.call[kStack] = stack;
    };
    const std::string size = "-" + std::to_string(stack) + "k";
    for (const std::string name : {"dgemm", "sgemm", "zgemm", "zgemm3m", "dsymm", "dsyrk", "zherk", "dtrsm",
                                   "dgemv", "zgemv", "dsymv", "dger", "dtrmv", "ddot"}) {
      const Level level = stack < kVerySmallStack ? Level::deep
                          : name == "dgemm"       ? Level::quick
                                                  : Level::standard;
      list.push_back({std::string("threads/stack/").append(name).append(size),
                      routines::find(name),
                      "a call from a thread with a small stack",
                      level,
                      0,
                      {kStack},
                      {2, 3, 6},
                      shape_stack,
                      write_small_stack});
    }
    if (stack < kVerySmallStack) continue;
    list.push_back({"threads/stack/omp-stacksize" + size,
                    dgemm,
                    "OpenMP's workers have small stacks",
                    Level::quick,
                    kOpenMp,
                    {kStack},
                    {1, 2, 3},
                    shape_stack,
                    small_worker_stacks});
  }

  const auto add = [&](const std::string& name, const char* description,
                       const std::function<void(ScriptBuilder&)>& write) {
    list.push_back(
        {"threads/unload/" + name, dgemm, description, Level::quick, 0, {}, {1, 2, 6}, shape_unload, write});
  };
  add("idle", "dlclose before any call, and loading again", [](ScriptBuilder& builder) {
    unload_and_reload(builder, ", unloaded before any call", {step(Op::unload)});
  });
  add("reload", "dlclose after threaded work, and loading again", [](ScriptBuilder& builder) {
    unload_and_reload(builder, ", unloaded and loaded again", {calls(), step(Op::unload)});
  });
  add("restart", "calls after bli_finalize", [](ScriptBuilder& builder) {
    builder.start();
    for (int turn = 0; turn < 2; ++turn) builder.add({calls(), named_step(Op::shut_down, "bli_finalize")});
    builder.add({calls()});
    builder.script.description += ", shut down between calls";
  });
  list.back().needs = kShutdown;
  add("exit", "exit() with the workers alive",
      [](ScriptBuilder& builder) { exit_after(builder, ", then exit()", {calls()}); });
  add("exit-after-caller", "exit() after a calling thread has ended", [](ScriptBuilder& builder) {
    exit_after(builder, ", from a thread, then exit()", {team(1, {calls()})});
  });
}

}  // namespace threads
}  // namespace numport
