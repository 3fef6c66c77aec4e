// Asks Slurm about nodes, partitions and jobs. Each function throws Error if Slurm does not answer.
#pragma once

#include <set>

#include "driver/cluster/launcher.h"

namespace numport {

std::string slurm_program(const std::string& name);
// Returns all that the command prints.
std::string ask_slurm(std::vector<std::string> words);

struct Partition {
  std::string name;
  bool is_default = false;
  bool is_up = false;
  double most_seconds = 0;
  size_t least_nodes = 0;  // of a job
  size_t most_nodes = 0;
  std::set<std::string> nodes;
};

struct NodeInventory {
  NodeListings listings;
  std::map<std::string, Partition> partitions;
};

// A draining node is usable only if `are_allocated`: a running job keeps it, but a new job cannot get it.
NodeInventory list_nodes(const std::vector<std::string>& nodes, bool are_allocated);

struct JobState {
  std::string state;
  std::string reason;  // Slurm's code for why it waits or has ended
};
JobState state_of_job(const std::string& job);

struct JobResources {
  std::map<std::string, int> gpus;  // for each of the job's nodes
  std::map<std::string, int> cpus;
  bool is_exclusive = false;
  bool has_gpus_per_task = false;
};
// Parses the output of `scontrol --details show job`.
JobResources job_resources_in(const std::string& description, const std::string& job);

// Parses the output of `scontrol show topology`.
std::vector<Switch> switches_in(const std::string& description);

// Counts the GPUs in a list of generic resources, such as "gpu:a100:2(S:0,1),gpu:t4:1,mps:200".
int gpus_in(const std::string& resources);

}  // namespace numport
