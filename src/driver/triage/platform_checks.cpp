#include "driver/triage/platform_checks.h"

#include <algorithm>

#include "driver/discover/folders.h"
#include "driver/execute/blas_targets.h"
#include "driver/execute/inspect.h"
#include "driver/model/merge.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = std::vector<std::string>;

// The scenarios of fork, callers and OpenMP use this routine.
constexpr const char* kScenarioRoutine = "dgemm";
// Threads take far longer to check than single calls do.
constexpr size_t kMostThreadedRoutines = 4;

class Selector {
 public:
  Selector(const Trace& trace, const Stack& stack) : trace_(trace), stack_(stack), checks_(list_checks()) {}

  Words checks_for(const Object& library, Subject subject) const {
    Words suspects = routines_on_stacks(library);
    const bool is_suspected = !suspects.empty() || is_on_stack(library);
    Words called;
    for (const RecordedCall& call : trace_.calls) add_new(called, {call.routine});
    if (trace_.end == Trace::End::exited) suspects = called;
    suspects.resize(std::min(suspects.size(), kMostThreadedRoutines));
    if (is_suspected) suspects.emplace_back(kScenarioRoutine);

    Words ids;
    for (const CheckInfo& check : checks_) {
      const Policy policy = policy_of(check.id);
      if (policy.subject != subject || check.level > Level::quick) continue;
      const bool is_wanted = contains(suspects, check.routine) ||
                             (policy.occasion == Occasion::any && contains(called, check.routine));
      if ((policy.is_in_triage && (suspects.size() <= 1 || !policy.varies_threads)) ||
          (is_wanted && has_occasion(policy.occasion, trace_)))
        ids.push_back(check.id);
    }
    return ids;
  }

 private:
  bool is_on_stack(const Object& library) const {
    return std::any_of(stack_.begin(), stack_.end(),
                       [&](const StackFrame& frame) { return frame.module == library.path; });
  }

  // In a hang, each rank's call counts.
  Words routines_on_stacks(const Object& library) const {
    Words functions;
    for (const ThreadStack& thread : trace_.threads) {
      for (const StackFrame& frame : thread.frames) {
        if (frame.module == library.path) add_new(functions, {frame.function});
      }
    }
    Words routines;
    if (trace_.last_call && is_on_stack(library)) routines.push_back(trace_.last_call->routine);
    for (const CheckInfo& check : checks_) {
      const auto belongs = [&](const std::string& function) {
        return belongs_to_routine(function, check.routine);
      };
      if (!contains(routines, check.routine) && std::any_of(functions.begin(), functions.end(), belongs))
        routines.push_back(check.routine);
    }
    return routines;
  }

  const Trace& trace_;
  const Stack& stack_;
  const std::vector<CheckInfo> checks_;
};

// A thin libblas is tested through the library behind it, and MKL's layers through its dispatcher.
// libblastrampoline gets its back ends from the program, so they are tested by themselves.
bool is_tested_otherwise(const Object* library, const Inventory& inventory) {
  const Role& role = inventory.role(library);
  return role.vendor == "libblastrampoline" ||
         std::any_of(inventory.objects().begin(), inventory.objects().end(), [&](const Object* other) {
           return inventory.front_of(library, other) == Inventory::Front::thin ||
                  (role.vendor == "MKL" &&
                   inventory.front_of(other, library) == Inventory::Front::dispatcher);
         });
}

// Returns Subject::unknown for a part that has no suite.
Subject name_as_target(const Object& library, const Inventory& inventory, TargetOptions& targets) {
  switch (inventory.role(&library).part) {
    case Part::blas: targets.libraries = {library.path}; return Subject::blas;
    case Part::mpi: targets.mpis = {library.path}; return Subject::mpi;
    case Part::gloo: targets.gloos = {library.path}; return Subject::gloo;
    case Part::cuda_driver:
      targets.cuda_driver = library.path;
      if (!inventory.cuda_folders().empty())
        targets.environment["LD_LIBRARY_PATH"] = inventory.cuda_folders();
      return Subject::cuda;
    default: return Subject::unknown;
  }
}

}  // namespace

bool belongs_to_routine(const std::string& function, const std::string& routine) {
  if (routine.empty()) return false;
  const std::string padded = "_" + function.substr(starts_with(function, "PMPI_") ? 1 : 0) + "_";
  return contains(padded, "_" + routine + "_") || contains(padded, "_" + routine + "64_");
}

bool has_occasion(Occasion occasion, const Trace& trace) {
  const auto is_openmp = [](const std::string& file) {
    return matches(file, {"libgomp*", "libomp*", "libiomp*"});
  };
  switch (occasion) {
    case Occasion::never: return false;
    case Occasion::any: return true;
    case Occasion::fatal: return trace.end != Trace::End::exited;
    case Occasion::threads: return trace.thread_count != 1;
    case Occasion::openmp:
      return trace.thread_count != 1 && !trace.is_forked_child &&
             std::any_of(trace.files.libraries.begin(), trace.files.libraries.end(), is_openmp);
    case Occasion::has_forked: return trace.has_forked;
    case Occasion::forked_child: break;
  }
  return trace.is_forked_child;
}

// The process's BLAS and loader variables, without thread counts, which the suites choose themselves.
RunOptions options_like(const ProcessFiles& files) {
  RunOptions options;
  options.jobs = available_cores();
  options.selection.level = Level::quick;
  options.targets.sysroot = files.sysroot;
  // The program cannot have called what a library does not export.
  options.takes_partial_libraries = true;
  for (const auto& [name, value] : files.variables) {
    bool steers = name == "LD_LIBRARY_PATH";
    for (const std::string& prefix : blas_variable_prefixes()) steers |= starts_with(name, prefix);
    if (steers && !contains(thread_variables(), name) && value != environment_value(name))
      options.targets.environment[name] = value;
  }
  return options;
}

Report check_platform(const Inventory& inventory, const Trace& trace, const Stack& stack,
                      const RunObserver& observer) {
  std::vector<Report> parts;
  std::optional<Selector> selector;
  for (const Object* library : inventory.objects()) {
    RunOptions options = options_like(trace.files);
    const Subject subject = name_as_target(*library, inventory, options.targets);
    if (subject == Subject::unknown || is_tested_otherwise(library, inventory) || is_interrupted()) continue;
    try {
      if (!selector) selector.emplace(trace, stack);
      options.selection.filters = selector->checks_for(*library, subject);
      parts.push_back(run_checks(options, observer));
    } catch (const Error& error) {
      parts.emplace_back(new_report(options)).errors = {error.what()};
    }
  }
  return merged(parts);
}

std::vector<std::string> untested_parts(const Inventory& inventory) {
  std::vector<std::string> parts;
  for (const Object* object : inventory.objects()) {
    const Part part = inventory.role(object).part;
    if (part != Part::gloo && contains(object->strings, "_ZN4gloo") &&
        std::any_of(object->definitions.begin(), object->definitions.end(),
                    [](const auto& entry) { return entry.first.substr(0, 8) == "_ZN4gloo"; }))
      parts.push_back("the gloo built into " + object->name());
    if (object->is_program && object->defines_function("dgemm_"))
      parts.push_back("the BLAS linked into " + object->name());
    if (matches(object->path, {"libcudnn.*", "libcusolver.*", "libcufft.*", "libcusparse.*", "libnccl.*"}))
      parts.push_back(object->name());
  }
  return parts;
}

}  // namespace numport
