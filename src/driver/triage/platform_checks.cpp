#include "driver/triage/platform_checks.h"

#include <algorithm>

#include "driver/diagnose/symbols.h"
#include "driver/execute/blas_targets.h"
#include "driver/execute/inspect.h"
#include "driver/execute/run.h"
#include "driver/launch/requests.h"
#include "driver/model/merge.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = std::vector<std::string>;

Words routines_on(const Stack& stack, const Object* library) {
  Words functions;
  for (const CodeAddress& address : stack) {
    if (address.module == library->path) functions.push_back(name_frame(address, "").function);
  }
  Words routines;
  for (const CheckInfo& check : functions.empty() ? std::vector<CheckInfo>() : list_checks()) {
    const auto belongs = [&](const std::string& function) {
      return belongs_to_routine(function, check.routine);
    };
    if (!contains(routines, check.routine) && std::any_of(functions.begin(), functions.end(), belongs))
      routines.push_back(check.routine);
  }
  return routines;
}

Words basic_checks(Subject subject) {
  Words ids;
  for (const CheckInfo& check : list_checks()) {
    const Policy policy = policy_of(check.id);
    if (policy.is_in_triage && policy.subject == subject) ids.push_back(check.id);
  }
  return ids;
}

// Returns false for a part that has no suite.
bool select_for(const Object* library, Part part, const Stack& stack, RunOptions& options) {
  Selection& selection = options.selection;
  const bool is_on_stack = std::any_of(stack.begin(), stack.end(), [&](const CodeAddress& address) {
    return address.module == library->path;
  });
  const Words routines = routines_on(stack, library);
  selection.level = is_on_stack && part == Part::blas && !routines.empty() ? Level::standard : Level::quick;
  if (part == Part::blas) {
    options.targets.libraries = {library->path};
    selection.routines = routines;
    if (routines.empty() && !is_on_stack) selection.filters = basic_checks(Subject::blas);
    // The scenarios of fork, callers and OpenMP all use dgemm.
    if (!routines.empty() && !contains(routines, "dgemm")) selection.routines.emplace_back("dgemm");
  } else if (part == Part::mpi) {
    options.targets.mpis = {library->path};
    selection.routines = routines;
    if (routines.empty()) selection.filters = basic_checks(Subject::mpi);
  } else if (part == Part::gloo) {
    options.targets.gloos = {library->path};
    selection.filters = basic_checks(Subject::gloo);
  } else if (part == Part::cuda_driver) {
    options.targets.cuda_driver = library->path;
    selection.filters = basic_checks(Subject::cuda);
  }
  return !options.targets.libraries.empty() || !selection.filters.empty() || !selection.routines.empty();
}

// The process's BLAS and loader variables, without thread counts, which the suites choose themselves.
Environment settings_of(const ProcessFiles& files) {
  Environment variables;
  for (const auto& [name, value] : files.variables) {
    bool steers = name == "LD_LIBRARY_PATH";
    for (const std::string& prefix : blas_variable_prefixes()) steers |= starts_with(name, prefix);
    if (steers && !contains(thread_variables(), name) && value != environment_value(name))
      variables[name] = value;
  }
  return variables;
}

}  // namespace

bool belongs_to_routine(const std::string& function, const std::string& routine) {
  if (routine.empty()) return false;
  const std::string padded = "_" + function.substr(starts_with(function, "PMPI_") ? 1 : 0) + "_";
  return contains(padded, "_" + routine + "_") || contains(padded, "_" + routine + "64_");
}

Report check_platform(const Inventory& inventory, const ProcessFiles& files, const Stack& stack) {
  std::vector<Report> parts;
  for (const Object* library : inventory.objects()) {
    const Role& role = inventory.role(library);
    // A thin libblas is tested through the library behind it, and MKL's layers through its dispatcher.
    // libblastrampoline gets its back ends from the program, so they are tested by themselves.
    const bool is_tested_otherwise =
        role.vendor == "libblastrampoline" ||
        std::any_of(inventory.objects().begin(), inventory.objects().end(), [&](const Object* other) {
          return inventory.front_of(library, other) == Inventory::Front::thin ||
                 (role.vendor == "MKL" && inventory.front_of(other, library) == Inventory::Front::dispatcher);
        });
    RunOptions options;
    options.jobs = available_cores();
    // The program cannot have called what a library does not export.
    options.takes_partial_libraries = true;
    options.targets.environment = settings_of(files);
    if (role.part == Part::cuda_driver && !inventory.cuda_folders().empty())
      options.targets.environment["LD_LIBRARY_PATH"] = inventory.cuda_folders();
    try {
      if (!is_tested_otherwise && !is_interrupted() && role.part != Part::none &&
          select_for(library, role.part, stack, options))
        parts.push_back(run_checks(options, {[](const Report&) {}, [](Result&) {}}));
    } catch (const Error& error) {
      parts.emplace_back(new_report(options)).errors = {error.what()};
    }
  }
  return merged(parts);
}

}  // namespace numport
