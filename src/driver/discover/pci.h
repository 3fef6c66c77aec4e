// What sysfs tells of the path between two PCI devices.
#pragma once

#include <string>
#include <vector>

namespace numport {

struct PciPath {
  bool translated = false;  // by an IOMMU
  bool redirected = false;  // by ACS, up to the root complex
  std::vector<std::string> facts;
};

// Takes addresses such as "0000:3b:00.0".
PciPath pci_path_between(const std::string& first, const std::string& second);

}  // namespace numport
