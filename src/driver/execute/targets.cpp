#include "driver/execute/targets.h"

#include <algorithm>

#include "driver/discover/cuda.h"
#include "driver/discover/gloo.h"
#include "driver/discover/mpi.h"
#include "driver/discover/own_files.h"
#include "driver/discover/platform.h"
#include "driver/execute/blas_targets.h"
#include "driver/execute/providers.h"
#include "driver/launch/commands.h"
#include "driver/plan/selection.h"
#include "driver/support/compilers.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport {
namespace {

Target target_for(Subject subject, const std::string& library, const RunOptions& options,
                  const Report& report) {
  const bool run_has_foreign = std::any_of(
      report.targets.begin(), report.targets.end(),
      [](const Target& other) { return other.platform.architecture != host_architecture().name; });
  Target target;
  target.subject = subject;
  target.library = library;
  target.platform = platform_for(library, architecture_named(ElfFile(library).architecture()),
                                 options.targets, run_has_foreign);
  target.variables.given = options.targets.environment;
  target.ranks = options.targets.ranks;
  if (!options.targets.io_folder.empty()) target.io_folder = fs::absolute(options.targets.io_folder);
  return target;
}

// A target that cannot start adds an error, and the others still run.
void add_inspected(Target target, const RunOptions& options, Report& report) {
  try {
    inspect(target, {}, options.timeout);
  } catch (const Error& error) {
    if (is_interrupted()) throw;
    report.errors.emplace_back(error.what());
    return;
  }
  add_companion_blas(target, options);
  report.targets.push_back(target);
}

void add_mpi_targets(const RunOptions& options, Report& report) {
  std::vector<MpiInstallation> found =
      options.targets.mpis.empty() ? installed_mpi(options.targets.sysroot) : std::vector<MpiInstallation>();
  for (const std::string& name : options.targets.mpis) {
    for (const MpiInstallation& installation : resolve_mpi(name)) found.push_back(installation);
  }
  for (const MpiInstallation& installation : found) {
    Target target = target_for(Subject::mpi, installation.library, options, report);
    target.mpi = installation;
    target.skip_reason = reason_not_to_launch(installation);
    if (!target.skip_reason.empty()) {
      target.library.clear();
      report.targets.push_back(target);
      continue;
    }
    if (!options.targets.cuda_driver.empty()) target.cuda.driver = fs::absolute(options.targets.cuda_driver);
    target.variables.inherited =
        inherited_variables(target.variables.given, {"OMPI_MCA_", "PRTE_MCA_", "MPIR_CVAR_", "MPICH_",
                                                     "I_MPI_", "MVP_", "MV2_", "HCOLL_", "UCX_", "FI_"});
    add_inspected(target, options, report);
  }
}

void add_gloo_targets(const RunOptions& options, Report& report) {
  for (const fs::path& library : find_gloo(options.targets)) {
    const Target target = target_for(Subject::gloo, library, options, report);
    if (!target.platform.gloo_bridge.empty()) {
      add_inspected(target, options, report);
    } else if (!options.targets.gloos.empty()) {
      throw Error("numport was built without gloo's headers; install them and build it again");
    }
  }
}

MpiInstallation mpi_for(const Platform& platform, const TargetOptions& options) {
  for (const std::string& name : options.mpis) {
    for (const MpiInstallation& installation : resolve_mpi(name)) {
      if (installation.architecture == platform.architecture) return installation;
    }
  }
  try {
    const std::vector<MpiInstallation> installed = installed_mpi(platform.sysroot);
    return installed.empty() ? MpiInstallation() : installed[0];
  } catch (const Error&) {
    return {};  // the mpi suite reports the error
  }
}

void add_cuda_target(const RunOptions& options, Report& report) {
  const CudaSetup setup = find_cuda(options.targets);
  if (setup.driver.empty()) return;
  Target target = target_for(Subject::cuda, setup.driver, options, report);
  target.cuda = setup;
  target.mpi = mpi_for(target.platform, options.targets);
  target.variables.inherited = inherited_variables(
      target.variables.given, {"CUDA_VISIBLE_", "CUDA_DEVICE_", "NVIDIA_TF32_", "NCCL_P2P_"});
  add_inspected(target, options, report);
}

// Without --callee, each toolchain that was built is called, on each architecture of the run.
void add_toolchain_targets(const RunOptions& options, Report& report) {
  std::vector<Target> targets;
  targets.reserve(options.targets.callees.size());
  for (const std::string& callee : options.targets.callees)
    targets.push_back(target_for(Subject::toolchain, fs::absolute(callee), options, report));
  std::map<std::string, Platform> platforms;
  for (const Target& target : report.targets) {
    if (!target.library.empty()) platforms.emplace(target.platform.architecture, target.platform);
  }
  if (platforms.empty() && targets.empty()) {
    const Architecture& architecture = architecture_of_sysroot(options.targets.sysroot);
    platforms[architecture.name] = platform_for("numport", architecture, options.targets, false);
  }
  for (const auto& [architecture, platform] : platforms) {
    for (const std::string& toolchain : built_toolchains(architecture)) {
      const std::string callee = find_own("callee", architecture, toolchain);
      if (callee.empty() || !options.targets.callees.empty()) continue;
      Target& target = targets.emplace_back();
      target.subject = Subject::toolchain;
      target.library = callee;
      target.platform = platform;
      target.variables.given = options.targets.environment;
    }
  }
  for (Target& target : targets) {
    const std::vector<std::string> compiler = split(compiler_of(target.library), ' ');
    if (compiler.size() != 2) throw Error(target.library + " is not one of numport's callee modules");
    target.facts.vendor = compiler[0];
    target.facts.version = compiler[1];
    target.companions.caller = find_own("caller", target.platform.architecture, target.platform.toolchain);
    report.targets.push_back(target);
  }
}

// The machine target is emulated only if all of the run's libraries are.
void add_machine_target(const RunOptions& options, Report& report) {
  Target target;
  target.subject = Subject::machine;
  target.variables.given = options.targets.environment;
  for (const Target& other : report.targets) {
    if (!other.library.empty() && (target.platform.probe.empty() || !other.platform.is_emulated()))
      target.platform = other.platform;
  }
  if (target.platform.probe.empty())
    target.platform =
        platform_for("numport", architecture_of_sysroot(options.targets.sysroot), options.targets, false);
  report.targets.push_back(target);
}

void note_other_providers(Report& report) {
  for (const Target& target : report.targets) {
    for (const auto& [file, routines] : routines_by_provider(target.facts)) {
      const std::string note = target.library + " takes " + short_list(routines, 2) + " from " + file;
      if (file != target.library && file != target.lapack && !contains(report.notes, note))
        report.notes.push_back(note);
    }
  }
}

struct Finder {
  Subject subject;
  void (*add_targets)(const RunOptions& options, Report& report);
  const char* not_found;
};

const Finder kFinders[] = {
    {Subject::blas, add_blas_targets, "no BLAS library was found; install one, or name one with --blas"},
    {Subject::mpi, add_mpi_targets,
     "no MPI was found; put its mpirun on PATH, or name its prefix with --mpi"},
    {Subject::gloo, add_gloo_targets,
     "libgloo.so is not installed, or numport was built without its headers"},
    {Subject::cuda, add_cuda_target, "there is no GPU: libcuda.so.1 is not installed"},
    {Subject::toolchain, add_toolchain_targets, "no callee module has been built"},
    {Subject::machine, add_machine_target, ""},
};

void read_compilers(Target& target) {
  const auto comments_in = [](const std::string& file) {
    return is_present(file) ? compiler_comments(ElfFile(file)) : std::vector<std::string>();
  };
  target.compilers = comments_in(is_present(target.facts.provider) ? target.facts.provider : target.library);
  target.lapack_compilers = comments_in(target.lapack);
}

}  // namespace

void find_targets(const RunOptions& options, const Subjects& subjects, Report& report) {
  if (!options.targets.sysroot.empty() && !is_present(options.targets.sysroot))
    throw Error("--sysroot " + options.targets.sysroot + " does not exist");
  for (const Finder& finder : kFinders) {
    if (subjects.count(finder.subject) == 0) continue;
    const size_t targets = report.targets.size();
    const size_t errors = report.errors.size();
    try {
      finder.add_targets(options, report);
    } catch (const Error& error) {
      if (named_subjects(options.targets).count(finder.subject) > 0 || is_interrupted()) throw;
      report.errors.emplace_back(error.what());
    }
    if (report.targets.size() > targets || report.errors.size() > errors) continue;
    if (finder.subject == Subject::blas && subjects.size() == 1 + subjects.count(Subject::toolchain))
      throw Error(finder.not_found);
    Target& absent = report.targets.emplace_back();
    absent.subject = finder.subject;
    absent.platform.architecture = host_architecture().name;
    absent.skip_reason = finder.not_found;
  }
  const bool has_library = std::any_of(report.targets.begin(), report.targets.end(),
                                       [](const Target& target) { return !target.library.empty(); });
  if (!has_library && !report.errors.empty()) throw Error(report.errors[0]);
  note_other_providers(report);
  for (Target& target : report.targets) read_compilers(target);
  Environment inherited;
  for (const Target& target : report.targets)
    inherited.insert(target.variables.inherited.begin(), target.variables.inherited.end());
  for (const auto& [name, value] : inherited)
    report.notes.push_back(setting_text(name, value) + " is set on this machine, and applies to the run");
}

}  // namespace numport
