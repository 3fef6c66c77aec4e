#include "driver/execute/blas_targets.h"

#include <algorithm>

#include "driver/discover/libraries.h"
#include "driver/execute/inspect.h"
#include "driver/plan/kernels.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/parallel.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::vector<LibraryFile> library_files(const RunOptions& options, Report& report) {
  const TargetOptions& asked = options.targets;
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

std::string separate_lapack(const TargetOptions& options, const LibraryFile& blas) {
  if (options.lapack.empty()) return "";
  const LibraryFile file(resolve_lapack(options.lapack, options.sysroot));
  if (file.architecture != blas.architecture)
    throw Error(file.path + " is for " + file.architecture->name + ", and " + blas.path + " for " +
                blas.architecture->name);
  return file.path;
}

bool is_tested(const Target& target) { return target.skip_reason.empty() && !target.kernel.repeats_another; }

bool got_its_kernel(const Target& target) {
  return target.dies_on_load || lower_case(target.facts.kernel) == lower_case(target.kernel.wanted);
}

// Handles a target that got a different kernel than it asked for. Of the targets that got the same kernel,
// only one is tested: the one that asked for it, or else the first.
void settle_ignored(Target& target, const std::vector<Target>& targets, const LibraryFile& file) {
  if (target.facts.vendor == "BLIS") {
    target.skip_reason = "this BLIS ignores BLIS_ARCH_TYPE; run on such a CPU, or emulate one with --cpu";
    if (file.kernels.empty()) target.skip_reason += ". The build does not show which kernels it has";
    return;
  }
  target.kernel.repeats_another = std::any_of(targets.begin(), targets.end(), [&](const Target& other) {
    return is_tested(other) && !other.dies_on_load && other.facts.kernel == target.facts.kernel &&
           other.kernel.wanted != target.kernel.wanted && (got_its_kernel(other) || &other < &target);
  });
}

// Reads back the kernel that each target really gets, and drops those that the build turns out not to have.
void verify_kernels(std::vector<Target>& targets, const std::vector<SymbolStyle>& styles,
                    const LibraryFile& file, const RunOptions& options) {
  std::vector<char> refused(targets.size());
  run_parallel(targets.size(), options.jobs, [&](size_t index) {
    Target& target = targets[index];
    if (target.kernel.wanted.empty() || !target.skip_reason.empty()) return;
    const LibraryFacts known = target.facts;
    // BLIS aborts when it is asked for a configuration that it was built without.
    refused[index] = static_cast<char>(contains(inspect(target, styles, options.timeout), "vendor"));
    if (refused[index] != 0) target.facts = known;
  });
  const bool all = contains(options.targets.kernels, "all");
  std::vector<Target> kept;
  for (size_t index = 0; index < targets.size(); ++index) {
    Target& target = targets[index];
    const bool is_built = is_built_in(file, target.kernel.wanted);
    if (refused[index] != 0 && !all) {
      throw Error(target.library +
                  (is_built ? " ends the process when it is asked for the " : " was built without the ") +
                  target.kernel.wanted + " kernels");
    }
    if (refused[index] != 0) {
      if (!is_built) continue;
      target.skip_reason = "asking for it ends the process";
    } else if (all && !target.kernel.wanted.empty() && target.skip_reason.empty() &&
               !got_its_kernel(target)) {
      settle_ignored(target, targets, file);
      if (target.kernel.repeats_another && !is_built) continue;
    }
    kept.push_back(target);
  }
  targets = kept;
}

std::vector<Target> targets_of(const LibraryFile& library, const RunOptions& options, bool run_has_foreign) {
  Target base;
  base.library = library.path;
  base.lapack = separate_lapack(options.targets, library);
  base.platform = platform_for(library.path, *library.architecture, options.targets, run_has_foreign);
  base.variables.given = options.targets.environment;
  std::vector<std::string> prefixes = blas_variable_prefixes();
  prefixes.insert(prefixes.end(), {"OMP_THREAD_LIMIT", "OMP_DYNAMIC"});
  base.variables.inherited = inherited_variables(base.variables.given, prefixes);
  for (const std::string& name : variables_for_host_only(base.platform.architecture))
    base.variables.inherited.erase(name);
  inspect(base, library.symbol_styles, options.timeout);

  std::error_code missing;
  const LibraryFile file =
      fs::equivalent(base.facts.vendor_file, library.path, missing) ? library : file_with_kernels(base);
  std::vector<Target> kernels = kernel_targets(base, file, options.targets);
  verify_kernels(kernels, library.symbol_styles, file, options);
  // Always test the library's default kernel, since that is what programs get.
  const auto has_own_choice = [&](const Target& target) {
    return is_tested(target) && target.dies_on_load == base.dies_on_load &&
           target.facts.kernel == base.facts.kernel;
  };
  if (contains(options.targets.kernels, "all") &&
      std::none_of(kernels.begin(), kernels.end(), has_own_choice))
    kernels.push_back(base);
  std::vector<Target> targets;
  for (Target& target : kernels) {
    if (target.kernel.wanted.empty()) target.kernel.wanted = kernel_in_environment(target);
    if (is_tested(target)) target.kernel.alias = alias_of_kernel(target, file);
    target.kernel.others = other_kernels(target, file);
    for (const auto& variable : target.variables.given) target.variables.inherited.erase(variable.first);
    for (const int threads :
         options.targets.threads.empty() ? std::vector<int>{0} : options.targets.threads) {
      target.threads = threads;
      targets.push_back(target);
    }
  }
  return targets;
}

// Returns false if the library does not suit the target.
bool take_as_companion(Target& target, const std::string& path, double timeout) {
  const LibraryFile file(path);
  if (file.architecture->name != target.platform.architecture) return false;
  Target blas;
  blas.library = path;
  blas.platform = target.platform;
  blas.variables.given = target.variables.given;
  inspect(blas, file.symbol_styles, timeout);
  if (blas.dies_on_load) return false;
  target.companions.blas = {path, blas.facts};
  if (target.variables.library_path.empty()) target.variables.library_path = blas.variables.library_path;
  return true;
}

// A build of OpenBLAS without DYNAMIC_ARCH and the reference BLAS have only one set of kernels, so they need
// no note.
void note_unreachable_kernels(const Target& target, Report& report) {
  if (target.dies_on_load || contains({"OpenBLAS", "BLIS", "reference"}, target.facts.vendor)) return;
  report.notes.push_back("--kernel all: " + target.library +
                         " cannot be told which kernels to use, so only its choice for this CPU is tested");
}

}  // namespace

std::vector<std::string> blas_variable_prefixes() {
  return {"OPENBLAS_", "BLIS_", "AOCL_ENABLE_INSTRUCTIONS", "MKL_", "FLEXIBLAS", "LBT_"};
}

void add_blas_targets(const RunOptions& options, Report& report) {
  const std::vector<LibraryFile> files = library_files(options, report);
  const bool run_has_foreign = std::any_of(files.begin(), files.end(), [](const LibraryFile& file) {
    return file.architecture != &host_architecture();
  });
  for (const LibraryFile& file : files) {
    try {
      for (const Target& target : targets_of(file, options, run_has_foreign))
        report.targets.push_back(target);
      if (contains(options.targets.kernels, "all")) note_unreachable_kernels(report.targets.back(), report);
    } catch (const Error& error) {
      if (!options.targets.libraries.empty()) throw;
      report.errors.emplace_back(error.what());
    }
  }
}

std::vector<std::string> preferred_blas(const std::string& sysroot) {
  std::vector<std::string> installed = installed_blas(sysroot);
  const auto preference = [](const std::string& path) {
    return std::tuple(contains(path, "serial") || contains(path, "/libblas"), !contains(path, "openblas"),
                      !contains(path, "pthread"));
  };
  std::stable_sort(installed.begin(), installed.end(),
                   [&](const std::string& a, const std::string& b) { return preference(a) < preference(b); });
  return installed;
}

void add_companion_blas(Target& target, const RunOptions& options) {
  for (const std::string& name : options.targets.libraries) {
    for (const std::string& path : resolve_blas(name, options.targets.sysroot)) {
      if (take_as_companion(target, path, options.timeout)) return;
    }
  }
  for (const std::string& path : preferred_blas(target.platform.sysroot)) {
    try {
      if (take_as_companion(target, path, options.timeout)) return;
    } catch (const Error&) {
      // Try the next library. The blas suite reports what is wrong with this one.
    }
  }
}

}  // namespace numport
