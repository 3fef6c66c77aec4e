#include "driver/launch/commands.h"

#include "driver/launch/outer_job.h"
#include "driver/launch/requests.h"
#include "driver/plan/kernels.h"
#include "driver/support/files.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = std::vector<std::string>;

Environment loader_variables(const Target& target) {
  Environment variables;
  for (const auto& variable : target.variables.given) {
    if (is_for_loader(variable.first)) variables.insert(variable);
  }
  if (target.variables.library_path.empty()) return variables;
  const bool own = target.platform.is_emulated() || variables.count("LD_LIBRARY_PATH") > 0;
  const std::string before = own ? variables["LD_LIBRARY_PATH"] : environment_value("LD_LIBRARY_PATH");
  variables["LD_LIBRARY_PATH"] =
      before.empty() ? target.variables.library_path : before + ":" + target.variables.library_path;
  return variables;
}

Words emulator_words(const Target& target) {
  const Platform& platform = target.platform;
  Words words = {platform.emulator, "-cpu", platform.cpu};
  if (!platform.sysroot.empty()) words.insert(words.end(), {"-L", platform.sysroot});
  if (!environment_value("LD_PRELOAD").empty()) words.insert(words.end(), {"-U", "LD_PRELOAD"});
  for (const auto& [name, value] : loader_variables(target))
    words.insert(words.end(), {"-E", std::string(name).append("=").append(value)});
  return words;
}

void set_unless_chosen(Command& command, const Request& request, const std::string& name,
                       const std::string& value) {
  const auto chosen = request.environment.find(name);
  command.set[name] = chosen == request.environment.end() ? value : chosen->second;
}

// "none" is not a choice by the user: it is inherited from an outer step that runs no MPI.
bool has_chosen_slurm_interface() {
  const std::string chosen = environment_value("SLURM_MPI_TYPE");
  return !chosen.empty() && chosen != "none";
}

// Starts the ranks as a one-node step, which may overlap the job's other steps.
void add_srun(Command& command, const MpiInstallation& mpi, const std::string& ranks) {
  command.words = {find_program("srun"), "--nodes=1",       "--ntasks=" + ranks, "--ntasks-per-node=" + ranks,
                   "--overcommit",       "--cpu-bind=none", "--export=ALL",      "--quiet"};
  if (!mpi.slurm_interface.empty() && !has_chosen_slurm_interface())
    command.words.push_back("--mpi=" + mpi.slurm_interface);
  // Variables and not flags, since older Slurm releases reject the flags but ignore the variables.
  command.set.insert({{"SLURM_OVERLAP", "1"}, {"SLURM_WHOLE", "1"}});
  command.has_remote_tasks = true;
}

// The probe's ranks share memory with the driver, so unlike an emitted program they must run on this node.
// They must not inherit the outer job's layout or the driver's rank.
void keep_step_on_this_node(Command& command) {
  command.words.insert(command.words.begin() + 1, "--nodelist=" + environment_value("SLURMD_NODENAME"));
  if (!has_chosen_slurm_interface()) command.unset.emplace_back("SLURM_MPI_TYPE");
  const Words shaping = step_shaping_variables();
  command.unset.insert(command.unset.end(), shaping.begin(), shaping.end());
  for (const char* name : {"SLURM_HOSTFILE", "SLURM_KILL_BAD_EXIT", "PMI_RANK", "PMI_SIZE", "PMI_FD",
                           "PMIX_RANK", "OMPI_COMM_WORLD_RANK"})
    command.unset.emplace_back(name);
  if (!gres_of_this_node().empty()) command.set["SLURM_GRES"] = gres_of_this_node();
}

// The ranks stay on this machine, even inside a scheduler's allocation.
void add_launcher(Command& command, const Target& target, const Request& request) {
  const std::string ranks = std::to_string(request.job.ranks);
  if (!target.variables.library_path.empty() && !target.platform.is_emulated())
    command.set["LD_LIBRARY_PATH"] = loader_variables(target)["LD_LIBRARY_PATH"];
  const Policy policy = policy_of(request.checks.empty() ? check_of(request.case_id) : request.checks[0]);
  if (target.mpi.is_open_mpi && policy.schedule != Schedule::timed)
    set_unless_chosen(command, request, "OMPI_MCA_mpi_yield_when_idle", "1");
  if (target.mpi.launcher.empty()) return add_srun(command, target.mpi, ranks);
  if (!target.mpi.is_open_mpi) {
    command.words = {target.mpi.launcher, "-launcher", "fork", "-hosts", "localhost", "-n", ranks};
    // QEMU cannot read another process's memory, and UCX would then add TCP to shared memory.
    if (target.platform.is_emulated()) set_unless_chosen(command, request, "UCX_TLS", "^tcp");
    return;
  }
  command.words = {target.mpi.launcher, "--allow-run-as-root", "--oversubscribe", "-n", ranks};
  if (target.platform.is_emulated()) {
    // QEMU cannot read another process's memory. With "none", MPI_Win_create would find no transport.
    set_unless_chosen(command, request, "OMPI_MCA_btl_vader_single_copy_mechanism", "emulated");
    set_unless_chosen(command, request, "OMPI_MCA_smsc", "^cma");
  }
  // Turn binding off, or parallel jobs would all be bound to the same cores.
  if (!policy.tests_binding)
    command.words.insert(command.words.end(), {"--host", "localhost:" + ranks, "--bind-to", "none"});
}

}  // namespace

std::string reason_not_to_launch(const MpiInstallation& mpi) {
  if (!mpi.launcher.empty()) return "";
  if (!environment_value("SLURM_JOB_ID").empty() && !environment_value("SLURMD_NODENAME").empty())
    return find_program("srun").empty() ? mpi.library + " has no mpiexec, and srun is not on PATH" : "";
  return mpi.library +
         " has no mpiexec, so only Slurm can start it; run numport under sbatch or srun, or test its network "
         "with --launcher slurm";
}

bool is_started_by_slurm(const Target& target, const Request& request) {
  return request.job.has_launcher && request.job.ranks > 0 && target.mpi.launcher.empty();
}

Command prefix_for(const Target& target, const Request& request) {
  Command command;
  if (request.job.has_launcher && request.job.ranks > 0) add_launcher(command, target, request);
  Words rest;
  if (target.platform.is_emulated()) {
    rest = emulator_words(target);
  } else if (command.words.empty()) {
    command.set = loader_variables(target);
  } else {
    for (const auto& [name, value] : loader_variables(target))
      rest.push_back(std::string(name).append("=").append(value));
    if (!rest.empty()) rest.insert(rest.begin(), "/usr/bin/env");
  }
  command.words.insert(command.words.end(), rest.begin(), rest.end());
  return command;
}

Command probe_command(const Target& target, const Request& request, const std::string& folder) {
  Command command = prefix_for(target, request);
  command.words.insert(command.words.end(), {target.platform.probe, folder});
  command.set.insert(request.environment.begin(), request.environment.end());
  for (const auto& variable : target.variables.given) {
    if (!is_for_loader(variable.first)) command.set.insert(variable);
  }
  // The probe sets the thread counts itself, so it must not inherit them.
  command.unset = thread_variables();
  for (const std::string& name : variables_for_host_only(target.platform.architecture)) {
    if (command.set.count(name) == 0) command.unset.push_back(name);
  }
  if (request.mpi.path.empty()) return command;
  // Hide the scheduler's job from any rank that the scheduler does not start.
  if (is_started_by_slurm(target, request)) {
    keep_step_on_this_node(command);
  } else if (request.job.world_size == 0) {
    const Words outer = job_membership_variables();
    command.unset.insert(command.unset.end(), outer.begin(), outer.end());
  }
  // A killed job's temporary files are then removed with the folder.
  command.set["TMPDIR"] = folder;
  if (!target.mpi.is_open_mpi) return command;
  for (const char* name : {"OMPI_MCA_btl_vader_backing_directory", "OMPI_MCA_btl_sm_backing_directory"})
    command.set.emplace(name, folder);
  command.set.emplace(kDynamicRules, "1");
  // Without this, an Open MPI process with no launcher starts a daemon.
  if (!request.job.has_launcher) command.set.emplace("OMPI_MCA_ess_singleton_isolated", "1");
  return command;
}

}  // namespace numport
