#include "driver/execute/inspect.h"

#include <unistd.h>

#include <cstring>

#include "driver/discover/libraries.h"
#include "driver/launch/probe.h"
#include "driver/plan/kernels.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/parallel.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The thread counts are left out: numport sets those itself.
Environment inherited_variables(const Environment& given) {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    const bool steers =
        starts_with(name, "OPENBLAS_") || starts_with(name, "BLIS_") || starts_with(name, "MKL_");
    if (steers && !contains(name, "_NUM_THREADS") && given.count(name) == 0)
      variables[name] = environment_value(name);
  }
  return variables;
}

std::string load_error(const Target& target, const std::string& message) {
  const size_t missing = message.find(": cannot open shared object file");
  if (missing == std::string::npos)
    return contains(message, target.library) ? message : "cannot load " + target.library + ": " + message;
  return target.library + " needs " + message.substr(0, missing) + ", which is not installed" +
         (target.platform.sysroot.empty() ? "" : " in " + target.platform.sysroot) +
         "; add its folder with --env LD_LIBRARY_PATH=DIR";
}

// Returns the experiments that ended the process.
std::vector<std::string> inspect(Target& target, const LibraryFile& file, double timeout) {
  Request request = request_for(Task::inspect, target, "");
  request.symbol_styles = file.symbol_styles;
  for (;;) {
    const Outcome outcome = run_probe(target, request, {timeout});
    if (outcome.ending == Ending::interrupted) throw Error("interrupted");
    if (outcome.ending == Ending::done) {
      target.facts = outcome.find(EventType::facts)->facts;
      return request.avoid;
    }
    const bool dependency_missing = contains(outcome.error, "cannot open shared object file");
    if (dependency_missing && target.library_path.empty()) {
      target.library_path = fs::path(target.library).parent_path();
    } else if (outcome.ending == Ending::error) {
      throw Error(load_error(target, outcome.error));
    } else if (outcome.last.step == kLoadStep || contains(request.avoid, outcome.last.step)) {
      target.dies_on_load = true;
      return request.avoid;
    } else {
      request.avoid.push_back(outcome.last.step);
    }
  }
}

std::vector<LibraryFile> library_files(const RunOptions& options, Report& report) {
  const TargetOptions& asked = options.targets;
  if (!asked.sysroot.empty() && !is_present(asked.sysroot))
    throw Error("--sysroot " + asked.sysroot + " does not exist");
  std::vector<LibraryFile> files;
  for (const std::string& name : asked.libraries) {
    for (const std::string& path : resolve_blas(name, asked.sysroot)) {
      if (std::none_of(files.begin(), files.end(),
                       [&](const LibraryFile& file) { return file.path == path; }))
        files.emplace_back(path);
    }
  }
  if (!asked.libraries.empty()) return files;
  for (const std::string& path : installed_blas(asked.sysroot)) {
    try {
      const LibraryFile file(path);
      if (!asked.sysroot.empty() || file.architecture == &host_architecture()) files.push_back(file);
    } catch (const Error& error) {
      report.notes.push_back(std::string("not tested: ") + error.what());
    }
  }
  return files;
}

// Reads back the kernel that each target really gets.
void verify_kernels(std::vector<Target>& targets, const LibraryFile& file, const RunOptions& options) {
  const bool all = contains(options.targets.kernels, "all");
  std::vector<char> absent(targets.size());
  run_parallel(targets.size(), options.jobs, [&](size_t index) {
    Target& target = targets[index];
    if (target.wanted_kernel.empty() || !target.skip_reason.empty()) return;
    // BLIS aborts when it is asked for a configuration that it was built without.
    const bool refused = contains(inspect(target, file, options.timeout), "vendor");
    if (refused && !all)
      throw Error(target.library + " was built without the " + target.wanted_kernel + " kernels");
    const bool ignored =
        !target.dies_on_load && lower_case(target.facts.kernel) != lower_case(target.wanted_kernel);
    absent[index] =
        static_cast<char>(all && (refused || (ignored && !is_built_in(file, target.wanted_kernel))));
    target.repeats_another = all && ignored;
  });
  for (size_t index = targets.size(); index-- > 0;) {
    if (absent[index] != 0) targets.erase(targets.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

std::vector<Target> targets_of(const LibraryFile& file, const RunOptions& options, bool run_has_foreign) {
  Target base;
  base.library = file.path;
  base.platform = platform_for(file.path, *file.architecture, options.targets, run_has_foreign);
  base.environment = options.targets.environment;
  base.inherited = inherited_variables(base.environment);
  inspect(base, file, options.timeout);

  std::vector<Target> kernels = kernel_targets(base, file, options.targets);
  verify_kernels(kernels, file, options);
  const auto is_tested = [](const Target& target) {
    return target.skip_reason.empty() && !target.repeats_another;
  };
  if (std::none_of(kernels.begin(), kernels.end(), is_tested)) kernels.push_back(base);
  std::vector<Target> targets;
  for (Target& target : kernels) {
    if (target.wanted_kernel.empty()) target.wanted_kernel = kernel_in_environment(target);
    target.other_kernels = other_kernels(target, file);
    for (const auto& variable : target.environment) target.inherited.erase(variable.first);
    for (const int threads :
         options.targets.threads.empty() ? std::vector<int>{0} : options.targets.threads) {
      target.threads = threads;
      targets.push_back(target);
    }
  }
  return targets;
}

}  // namespace

std::vector<CheckInfo> list_checks() {
  Target host;
  host.platform = native_platform();
  const Outcome outcome = run_probe(host, request_for(Task::list, host, ""), {});
  const Event* list = outcome.find(EventType::checks);
  if (list == nullptr)
    throw Error(outcome.ending == Ending::interrupted ? "interrupted"
                                                      : "cannot list the checks: " + outcome.error);
  return list->checks;
}

void find_targets(const RunOptions& options, Report& report) {
  const std::vector<LibraryFile> files = library_files(options, report);
  const bool run_has_foreign = std::any_of(files.begin(), files.end(), [](const LibraryFile& file) {
    return file.architecture != &host_architecture();
  });
  for (const LibraryFile& file : files) {
    try {
      for (const Target& target : targets_of(file, options, run_has_foreign))
        report.targets.push_back(target);
    } catch (const Error& error) {
      if (!options.targets.libraries.empty()) throw;
      report.errors.emplace_back(error.what());
    }
  }
  if (report.targets.empty()) {
    throw Error(report.errors.empty() ? "no BLAS library was found; install one, or name one with --blas"
                                      : report.errors[0]);
  }
  for (const auto& [name, value] : report.targets[0].inherited) {
    report.notes.push_back(std::string(name).append("=").append(value).append(
        " is set on this machine, and applies to the run"));
  }
}

}  // namespace numport
