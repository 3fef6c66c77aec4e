#include "driver/discover/hardware.h"

#include <fmt/format.h>

#include <set>

#include "driver/model/cluster.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string value_at(const fs::path& file) {
  const std::string text = read_if_present(file);
  return join(split(text.substr(0, text.find('\n')), ' '), " ");
}

// The value of the first line "NAME: VALUE".
std::string field_of(const fs::path& file, const std::string& name) {
  for (const std::string& line : split(read_if_present(file), '\n')) {
    const size_t value = line.find_first_not_of(": \t", name.size());
    if (starts_with(line, name) && value != std::string::npos) return line.substr(value);
  }
  return "";
}

// "2 x a, 1 x b". Names and addresses differ between identical nodes, so only the kinds are kept.
std::string tally_of(const std::multiset<std::string>& parts) {
  std::vector<std::string> kinds;
  for (auto part = parts.begin(); part != parts.end(); part = parts.upper_bound(*part))
    kinds.push_back(fmt::format("{} x {}", parts.count(*part), *part));
  return join(kinds, ", ");
}

std::string numa_layout() {
  std::vector<std::string> domains;
  for (const fs::path& node : entries_of(sysfs() / "devices/system/node")) {
    if (is_present(node / "cpulist"))
      domains.push_back(value_at(node / "cpulist").empty() ? "no CPU" : "CPUs " + value_at(node / "cpulist"));
  }
  return join(domains, "; ");
}

// Virtual interfaces have no device, and come and go with containers.
std::string network_ports() {
  std::multiset<std::string> ports;
  for (const fs::path& port : entries_of(sysfs() / "class/net")) {
    if (!is_present(port / "device")) continue;
    std::error_code missing;
    const std::string driver = fs::read_symlink(port / "device/driver", missing).filename();
    const int megabits = atoi(value_at(port / "speed").c_str());
    ports.insert((driver.empty() ? "port" : driver) + (value_at(port / "operstate") == "down" ? " down"
                                                       : megabits > 0
                                                           ? fmt::format(" at {:g} Gb/s", megabits / 1000.0)
                                                           : ""));
  }
  for (const fs::path& adapter : entries_of(sysfs() / "class/infiniband")) {
    for (const fs::path& port : entries_of(adapter / "ports"))
      ports.insert("RDMA " +
                   (contains(value_at(port / "state"), "ACTIVE") ? "at " + value_at(port / "rate") : "down"));
  }
  return tally_of(ports);
}

std::string gpu_firmware() {
  std::multiset<std::string> versions;
  for (const fs::path& gpu : entries_of("/proc/driver/nvidia/gpus"))
    versions.insert(field_of(gpu / "information", "Model") + " with " +
                    field_of(gpu / "information", "Video BIOS"));
  return tally_of(versions);
}

std::optional<uint64_t> sum_over(const fs::path& folder, std::initializer_list<const char*> files) {
  std::optional<uint64_t> sum;
  for (const fs::path& entry : entries_of(folder)) {
    for (const char* file : files) {
      if (is_present(entry / file))
        sum = sum.value_or(0) + strtoull(value_at(entry / file).c_str(), nullptr, 10);
    }
  }
  return sum;
}

}  // namespace

fs::path sysfs() {
  const std::string root = environment_value("NUMPORT_SYSFS");
  return root.empty() ? "/sys" : root;
}

Environment hardware_inventory() {
  const auto firmware = [](const char* first, const char* second) {
    const fs::path folder = sysfs() / "class/dmi/id";
    return join(split(value_at(folder / first) + " " + value_at(folder / second), ' '), " ");
  };
  Environment inventory;
  for (const auto& [name, value] : Environment{{kModelIdentity, firmware("sys_vendor", "product_name")},
                                               {kBiosIdentity, firmware("bios_version", "bios_date")},
                                               {kMicrocodeIdentity, field_of("/proc/cpuinfo", "microcode")},
                                               {"NUMA", numa_layout()},
                                               {"network", network_ports()},
                                               {kGpuFirmwareIdentity, gpu_firmware()}}) {
    if (!value.empty()) inventory[name] = value;
  }
  return inventory;
}

uint64_t installed_memory_bytes() {
  return strtoull(field_of("/proc/meminfo", "MemTotal").c_str(), nullptr, 10) << 10;
}

HealthCounts health_counts() {
  const fs::path controllers = sysfs() / "devices/system/edac/mc";
  return {sum_over(controllers, {"ce_count"}), sum_over(controllers, {"ue_count"}),
          sum_over(sysfs() / "devices/system/cpu",
                   {"thermal_throttle/core_throttle_count", "thermal_throttle/package_throttle_count"})};
}

}  // namespace numport
