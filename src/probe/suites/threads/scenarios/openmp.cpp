// The library inside an OpenMP program.
#include <cstdlib>

#include "probe/routines/routines.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

using namespace call;

bool is_true(const char* value) { return value != nullptr && lower_case(value) == "true"; }

// Read at the start, before any script sets them.
const bool kRunLimitsThreads = getenv("OMP_THREAD_LIMIT") != nullptr;
const bool kRunIsDynamic = is_true(getenv("OMP_DYNAMIC"));

void shape_region(Draw& draw, const Machine&) {
  threaded_product(draw);
  draw.call[kCallers] = in_turn(draw, {2, 3, 8});
}

void in_region(ScriptBuilder& builder, openmp::Region region, const char* description) {
  builder.start();
  builder.vary_data(2);
  builder.add({omp_region(builder[kCallers], region, {calls(3)}), calls()});
  builder.script.is_crowded = true;
  builder.script.description +=
      std::string(", ") + description + " of " + counted(builder[kCallers], "thread");
}

void parallel(ScriptBuilder& builder) {
  in_region(builder, openmp::Region::every_thread, "from a whole parallel region");
}
void single(ScriptBuilder& builder) {
  in_region(builder, openmp::Region::single, "from one thread in a parallel region");
}
void tasks(ScriptBuilder& builder) {
  in_region(builder, openmp::Region::tasks, "from tasks in a parallel region");
}

void nested(ScriptBuilder& builder) {
  builder.script.environment["OMP_MAX_ACTIVE_LEVELS"] = "3";
  builder.script.environment["OMP_NESTED"] = "true";
  builder.start();
  builder.vary_data(2);
  builder.add({omp_region(builder[kCallers], openmp::Region::every_thread,
                          {calls(), omp_region(2, openmp::Region::every_thread, {calls()})})});
  builder.script.is_crowded = true;
  builder.script.description += ", from nested parallel regions";
}

// Libraries that split work by the team that they asked for wait for threads that never come.
void short_team(ScriptBuilder& builder, const char* variable, const std::string& value, bool is_set_for_run) {
  builder.script.environment[variable] = value;
  builder.start();
  builder.add({calls(2)});
  builder.script.description += std::string(" and ") + variable + "=" + value;
  if (!is_set_for_run) builder.script.warn_only = WarnOnly::everything;
}

void limited(ScriptBuilder& builder) {
  short_team(builder, "OMP_THREAD_LIMIT", std::to_string(std::max<int64_t>(1, builder[kThreads] - 1)),
             kRunLimitsThreads);
}
void dynamic(ScriptBuilder& builder) { short_team(builder, "OMP_DYNAMIC", "true", kRunIsDynamic); }

void shape_short_team(Draw& draw, const Machine& machine) {
  plain_product(draw, kManyThreadsOrder);
  draw.call[kThreads] = machine.cores + in_turn(draw, {2, 1, 5});
}

void settings(ScriptBuilder& builder) {
  builder.add({step(Op::load), omp_call("omp_set_num_threads", builder[kThreads] + 2), step(Op::mark_state),
               builder.set_threads(builder[kThreads], ThreadControl::setter), calls(),
               named_step(Op::compare_state, "the setter and a call")});
  builder.script.description = "after omp_set_num_threads(" + std::to_string(builder[kThreads] + 2) +
                               "), with the library's setter asking for " + std::to_string(builder[kThreads]);
}

}  // namespace

void add_openmp(std::vector<Scenario>& list) {
  struct Row {
    const char* name;
    const char* description;
    void (*write)(ScriptBuilder&);
    ThreadControl via;
  };
  const Row rows[] = {
      {"parallel", "calls from every thread of a parallel region", parallel, ThreadControl::omp_variable},
      {"single", "a call from one thread of a region", single, ThreadControl::omp_variable},
      {"tasks", "calls from tasks", tasks, ThreadControl::omp_variable},
      {"nested", "calls from nested regions", nested, ThreadControl::omp_variable},
      {"parallel-after-setter", "calls from every thread, after the library's own setter", parallel,
       ThreadControl::setter},
      {"single-after-setter", "a call from one thread, after the library's own setter", single,
       ThreadControl::setter},
      {"thread-limit", "the runtime grants fewer threads than were asked for", limited, ThreadControl::usual},
      {"dynamic", "the runtime chooses the size of a team", dynamic, ThreadControl::usual},
      {"settings", "the library's setter leaves the program's OpenMP settings alone", settings,
       ThreadControl::usual},
  };
  for (const bool llvm : {false, true}) {
    for (const Row& row : rows) {
      const bool regions = row.via != ThreadControl::usual;
      const auto shape_row = [row, regions](Draw& draw, const Machine& machine) {
        (regions || row.write == settings ? shape_region : shape_short_team)(draw, machine);
        draw.call[kVia] = static_cast<int64_t>(row.via);
        if (!regions) draw.call[kCallers] = 1;
      };
      const auto write = [row, llvm](ScriptBuilder& builder) {
        row.write(builder);
        builder.script.llvm_openmp = llvm;
        if (llvm) builder.script.description += ", under LLVM's libomp";
      };
      list.push_back({std::string("threads/openmp/") + (llvm ? "llvm-" : "") + row.name,
                      routines::find("dgemm"),
                      row.description,
                      llvm && row.write != parallel ? Level::standard : Level::quick,
                      llvm ? kLlvmOpenMp : kOpenMp,
                      regions ? std::vector<Slot>{kCallers} : std::vector<Slot>(),
                      {1, 2, 6},
                      shape_row,
                      write});
    }
  }
}

}  // namespace threads
}  // namespace numport
