#include "driver/triage/ranks.h"

#include <unistd.h>

#include <algorithm>

#include "driver/launch/process_table.h"
#include "driver/support/error.h"

namespace numport {

JobPlace place_in(const Environment& variables) {
  const auto value = [&](const char* name) { return variables.count(name) > 0 ? variables.at(name) : ""; };
  // The innermost launcher comes first, since torchrun and mpirun may run under srun.
  for (const auto& [rank, size] : {std::pair("RANK", "WORLD_SIZE"),
                                   {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (value(rank).empty() || atoi(value(size).c_str()) < 1) continue;
    std::string job = size;
    for (const char* name : {size, "MASTER_PORT", "PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID"})
      job += " " + value(name);
    return {atoi(value(rank).c_str()), atoi(value(size).c_str()), job};
  }
  return {};
}

ProcessFiles files_if_alive(pid_t process) {
  try {
    return files_of_process(process);
  } catch (const Error&) {
    return {};
  }
}

std::vector<pid_t> processes_around(pid_t process) {
  const auto job_of = [](pid_t own) { return place_in(files_if_alive(own).variables).job; };
  std::vector<pid_t> all = family_of(process);
  const std::string job = job_of(process);
  pid_t launcher = process;
  while (!job.empty() && launcher > 1 && job_of(launcher) == job) launcher = parent_of(launcher);
  for (const pid_t other : launcher != process && launcher > 1 ? family_of(launcher) : std::vector<pid_t>()) {
    if (job_of(other) == job && std::count(all.begin(), all.end(), other) == 0) all.push_back(other);
  }
  all.erase(std::remove(all.begin(), all.end(), getpid()), all.end());
  return all;
}

}  // namespace numport
