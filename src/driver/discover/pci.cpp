#include "driver/discover/pci.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "driver/discover/hardware.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Chain = std::vector<fs::path>;

// From the root complex down to the device.
Chain chain_to(const std::string& address) {
  std::error_code missing;
  Chain chain;
  fs::path folder = address.empty() ? "" : fs::canonical(sysfs() / "bus/pci/devices" / address, missing);
  for (; contains(folder.filename(), ":"); folder = folder.parent_path()) chain.insert(chain.begin(), folder);
  return chain;
}

std::string iommu_mode(const fs::path& device) {
  if (!is_present(device / "iommu_group")) return "off";
  const std::vector<std::string> lines = split(read_if_present(device / "iommu_group/type"), '\n');
  return lines.empty() ? "on" : lines[0];
}

// Whether ACS redirects peer traffic. Empty if the extended configuration space cannot be read, which needs
// root.
std::optional<bool> redirects_peers(const fs::path& bridge) {
  const uint32_t access_control = 0x000D;
  const uint32_t redirect_bits = 0x000C << 16;  // of requests and of completions, in the control word
  const std::string space = read_if_present(bridge / "config");
  if (space.size() < 256) return std::nullopt;
  uint32_t words[2] = {0, 0};
  for (size_t at = 256, hops = 0; at >= 256 && at + sizeof words <= space.size() && hops < 512;
       at = words[0] >> 20, ++hops) {
    memcpy(words, &space[at], sizeof words);
    if ((words[0] & 0xFFFF) == access_control) return (words[1] & redirect_bits) != 0;
  }
  return false;
}

}  // namespace

PciPath pci_path_between(const std::string& first, const std::string& second) {
  const Chain chains[] = {chain_to(first), chain_to(second)};
  PciPath path;
  if (chains[0].empty() || chains[1].empty())
    return {false, false, {"sysfs does not show " + (chains[0].empty() ? first : second)}};

  std::vector<std::string> modes;
  std::vector<std::string> redirecting;
  bool unreadable = false;
  for (const Chain& chain : chains) {
    std::vector<std::string> names;
    for (const fs::path& link : chain) {
      names.push_back(link.filename());
      if (link == chain.front() || link == chain.back()) continue;
      const std::optional<bool> redirects = redirects_peers(link);
      unreadable |= !redirects;
      if (redirects == true && !contains(redirecting, names.back())) redirecting.push_back(names.back());
    }
    path.facts.push_back("PCIe: " + join(names, " > "));
    modes.push_back(iommu_mode(chain.back()));
    path.translated |= modes.back() != "off" && modes.back() != "identity";
  }
  if (chains[0].front() != chains[1].front())
    path.facts.emplace_back("PCIe: the devices have different root complexes");
  path.redirected = !redirecting.empty();
  path.facts.push_back("IOMMU: " + (modes[0] == modes[1] ? modes[0] : join(modes, " and ")));
  path.facts.push_back(path.redirected ? "ACS: redirects peer traffic at " + join(redirecting, ", ")
                       : unreadable    ? "ACS: unknown, since only root can read it"
                                       : "ACS: off");
  return path;
}

}  // namespace numport
