#include "driver/discover/cpu_quota.h"

#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Version 2 has "QUOTA PERIOD" in one file, and "max" for no quota. Version 1 has two files, and -1.
std::optional<CpuQuota> quota_in(const fs::path& group) {
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us"}) {
    const std::string numbers =
        read_if_present(group / name) + " " + read_if_present(group / "cpu.cfs_period_us");
    double quota = 0;
    double period = 0;
    if (sscanf(numbers.c_str(), "%lf %lf", &quota, &period) == 2 && quota > 0 && period > 0)
      return CpuQuota{quota / period, group / name};
  }
  return std::nullopt;
}

// A line is "ID:CONTROLLERS:PATH", and version 2's has no controllers.
std::string own_group(const std::string& proc, bool unified) {
  for (const std::string& line : split(read_if_present(proc + "/cgroup"), '\n')) {
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    if (unified ? first == second : contains(split(line.substr(first, second - first), ','), "cpu"))
      return line.substr(second + 1);
  }
  return "/";
}

}  // namespace

std::optional<CpuQuota> cpu_quota(const std::string& proc) {
  std::optional<CpuQuota> tightest;
  for (const std::string& line : split(read_if_present(proc + "/mountinfo"), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.size() < 9) continue;
    const std::string& type = words[words.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !contains(split(words.back(), ','), "cpu"))) continue;
    // In a container the mount starts part of the way down.
    std::string below = own_group(proc, type == "cgroup2");
    if (starts_with(below, words[3])) below.erase(0, words[3].size());
    std::vector<fs::path> groups = {words[4]};
    for (const std::string& name : split(below, '/')) groups.push_back(groups.back() / name);
    for (const fs::path& group : groups) {
      const std::optional<CpuQuota> quota = quota_in(group);
      if (quota && (!tightest || quota->cpus < tightest->cpus)) tightest = quota;
    }
  }
  return tightest;
}

}  // namespace numport
