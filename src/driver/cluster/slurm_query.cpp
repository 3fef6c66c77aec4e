#include "driver/cluster/slurm_query.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/launch/capture.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Words = Launcher::Words;

constexpr int kMostQuestions = 6;

// Parses "DAYS-HOURS:MINUTES:SECONDS", in which leading parts may be missing, or "infinite".
double seconds_of_limit(const std::string& limit) {
  if (isdigit(limit[0]) == 0) return INFINITY;
  const size_t dash = limit.find('-');
  double seconds = 0;
  for (const std::string& part : split(limit.substr(dash + 1), ':'))
    seconds = 60 * seconds + atof(part.c_str());
  return seconds + (dash == std::string::npos ? 0 : 86400 * atof(limit.c_str()));
}

// "2-8", "4" or "1-infinite".
std::pair<size_t, size_t> ends_of(const std::string& range) {
  const std::string last = range.substr(range.find('-') + 1);
  return {strtoul(range.c_str(), nullptr, 10),
          isdigit(last[0]) == 0 ? SIZE_MAX : strtoul(last.c_str(), nullptr, 10)};
}

NodeListing listing_of(const std::string& state, const std::string& reason, bool is_allocated) {
  const auto is_any = [&](const Words& words) {
    return std::any_of(words.begin(), words.end(), [&](const auto& word) { return contains(state, word); });
  };
  NodeListing listing;
  // A star marks a node that does not respond.
  if (is_any({"down", "*"}) || (!is_allocated && is_any({"drain", "fail", "inval", "unk", "future"})))
    listing.blocker = "Slurm has it as " + state + (reason == "none" ? "" : " (" + reason + ")");
  // Slurm sets "Not responding" itself, and may return such a node to service.
  if (is_any({"drain", "fail"}) || (is_any({"down", "inval"}) && reason != "Not responding"))
    listing.out_of_service = reason;
  return listing;
}

std::string value_among(const Words& settings, const std::string& name) {
  for (const std::string& setting : settings) {
    if (starts_with(setting, name + "=")) return setting.substr(name.size() + 1);
  }
  return "";
}

}  // namespace

std::string slurm_program(const std::string& name) {
  std::string path = find_program(name);
  if (path.empty()) throw Error("--launcher slurm needs " + name + ", which is not on PATH");
  return path;
}

// Retries, since a busy controller sometimes lets a query time out.
std::string ask_slurm(Words words) {
  const std::string name = std::exchange(words[0], slurm_program(words[0]));
  // These variables in the user's environment would filter the output.
  const Words filters = {"SINFO_PARTITION", "SQUEUE_PARTITION", "SQUEUE_USERS",   "SQUEUE_ACCOUNT",
                         "SQUEUE_QOS",      "SQUEUE_NAMES",     "SQUEUE_LICENSES"};
  for (int attempt = 1;; ++attempt) {
    const Captured answer = capture({words, {}, filters});
    std::string output = answer.output + answer.errors;
    if (answer.exit_code == 0) return output;
    if (attempt == kMostQuestions || !contains(output, "timed out"))
      throw Error(name + " fails: " + condensed(output));
  }
}

NodeInventory list_nodes(const Words& nodes, bool are_allocated) {
  const std::set<std::string> wanted(nodes.begin(), nodes.end());
  NodeInventory found;
  for (const std::string& line :
       split(ask_slurm({"sinfo", "--all", "--noheader", "--Node", "--format=%N %P %a %l %s %T %G %c %E"}),
             '\n')) {
    const Words words = split(line, ' ');
    if (words.size() < 9 || wanted.count(words[0]) == 0) continue;
    const std::string name = words[1].substr(0, words[1].find('*'));
    Partition& partition = found.partitions[name];
    partition.name = name;
    partition.is_default = name != words[1];
    partition.is_up = words[2] == "up";
    partition.most_seconds = seconds_of_limit(words[3]);
    std::tie(partition.least_nodes, partition.most_nodes) = ends_of(words[4]);
    partition.nodes.insert(words[0]);
    NodeListing& listing = found.listings[words[0]];
    listing = listing_of(words[5], join({words.begin() + 8, words.end()}, " "), are_allocated);
    listing.gpus = gpus_in(words[6]);
    listing.cpus = atoi(words[7].c_str());
  }
  Words unknown;
  std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(unknown),
               [&](const std::string& node) { return found.listings.count(node) == 0; });
  if (!unknown.empty()) throw Error("Slurm has no node " + fold_hostlist(unknown) + " in any partition");
  return found;
}

// Looks for the exact id, since the id of a job array's last task also selects all its other tasks.
JobState state_of_job(const std::string& job) {
  for (const std::string& line : split(
           ask_slurm({"squeue", "--noheader", "--states=all", "--jobs=" + job, "--format=%A %T %r"}), '\n')) {
    const Words words = split(line, ' ');
    if (words.size() > 2 && words[0] == job) return {words[1], join({words.begin() + 2, words.end()}, " ")};
  }
  return {"GONE", "None"};
}

JobResources job_resources_in(const std::string& description, const std::string& job) {
  JobResources resources;
  bool is_of_job = false;
  for (const std::string& line : split(description, '\n')) {
    const Words settings = split(line, ' ');
    if (starts_with(line, "JobId=")) is_of_job = value_among(settings, "JobId") == job;
    if (!is_of_job || settings.empty()) continue;
    resources.is_exclusive |= settings[0] == "OverSubscribe=NO";
    resources.has_gpus_per_task |= contains(value_among(settings, "TresPerTask"), "gpu");
    if (!starts_with(settings[0], "Nodes=")) continue;
    int cpus = 0;
    for (const std::string& range : split(value_among(settings, "CPU_IDs"), ','))
      cpus += static_cast<int>(ends_of(range).second - ends_of(range).first + 1);
    for (const std::string& node : expand_hostlist(value_among(settings, "Nodes"))) {
      resources.cpus[node] = cpus;
      resources.gpus[node] = gpus_in(value_among(settings, "GRES"));
    }
  }
  return resources;
}

int gpus_in(const std::string& resources) {
  std::string plain;
  bool is_remark = false;
  for (const char letter : resources) {
    is_remark |= letter == '(';
    if (!is_remark) plain += letter;
    is_remark &= letter != ')';
  }
  int gpus = 0;
  for (const std::string& resource : split(plain, ',')) {
    const Words parts = split(resource, ':');
    if (parts.empty() || parts[0] != "gpu") continue;
    const bool has_count = parts.back().find_first_not_of("0123456789") == std::string::npos;
    gpus += has_count ? atoi(parts.back().c_str()) : 1;
  }
  return gpus;
}

std::vector<Switch> switches_in(const std::string& description) {
  std::vector<Switch> switches;
  for (const std::string& line : split(description, '\n')) {
    if (!starts_with(line, "SwitchName=")) continue;
    Switch& own = switches.emplace_back();
    for (const std::string& word : split(line, ' ')) {
      const std::string value = word.substr(word.find('=') + 1);
      if (starts_with(word, "Level=")) own.level = atoi(value.c_str());
      if (starts_with(word, "Nodes=") && value != "(null)") own.nodes = expand_hostlist(value);
    }
  }
  return switches;
}

}  // namespace numport
