#include "driver/discover/memory.h"

#include <algorithm>

#include "driver/support/control_groups.h"

namespace numport {

uint64_t available_memory_bytes() {
  const std::string label = "MemAvailable:";
  const std::string text = read_if_present("/proc/meminfo");
  const size_t at = text.find(label);
  uint64_t bytes = at == std::string::npos ? 0 : strtoull(&text[at + label.size()], nullptr, 10) << 10;
  for (const fs::path& group : control_groups("/proc/self", "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      const uint64_t limit = strtoull(read_if_present(group / name).c_str(), nullptr, 10);
      if (limit > 0) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace numport
