#include "driver/model/cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "driver/support/hostlist.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kStateNames[] = {"pending", "done", "never-started", "refused", "died", "hung"};

}  // namespace

bool is_software_identity(const std::string& key) {
  return starts_with(key, "/") || contains({"Linux", "GPU driver", "numport"}, key);
}

bool is_firmware_identity(const std::string& key) {
  return contains({kModelIdentity, kBiosIdentity, kMicrocodeIdentity, kGpuFirmwareIdentity}, key);
}

bool is_same_memory(uint64_t bytes, uint64_t other) {
  const uint64_t parts = 64;
  return bytes == 0 || other == 0 || std::max(bytes, other) - std::min(bytes, other) <= bytes / parts;
}

std::string memory_text(uint64_t bytes) {
  return fmt::format("{:.1f} GiB", static_cast<double>(bytes) / (1 << 30));
}

void NodeSet::add(size_t first, size_t end) {
  auto next = ranges_.upper_bound(first);
  const bool extends = next != ranges_.begin() && std::prev(next)->second >= first;
  const auto range = extends ? std::prev(next) : ranges_.emplace_hint(next, first, end);
  range->second = std::max(range->second, end);
  for (; next != ranges_.end() && next->first <= range->second; next = ranges_.erase(next))
    range->second = std::max(range->second, next->second);
}

void NodeSet::add(const NodeSet& other) {
  for (const auto& [first, end] : other.ranges_) add(first, end);
}

size_t NodeSet::size() const {
  size_t count = 0;
  for (const auto& [first, end] : ranges_) count += end - first;
  return count;
}

std::vector<size_t> NodeSet::indexes() const {
  std::vector<size_t> all;
  for (const auto& [first, end] : ranges_) {
    for (size_t index = first; index < end; ++index) all.push_back(index);
  }
  return all;
}

bool Link::is_noisy() const {
  return std::any_of(figures.begin(), figures.end(),
                     [](const Figure& figure) { return !figure.noise.empty(); });
}

const char* name_of(Node::State state) { return kStateNames[static_cast<int>(state)]; }

Node::State node_state_named(const std::string& name) {
  for (size_t index = 0; index < std::size(kStateNames); ++index) {
    if (name == kStateNames[index]) return static_cast<Node::State>(index);
  }
  throw std::invalid_argument("unknown state of a node '" + name + "'");
}

std::string hostlist_of(const NodeSet& set, const std::vector<Node>& nodes) {
  std::vector<std::string> names;
  for (const size_t index : set.indexes()) names.push_back(nodes[index].name);
  return fold_hostlist(names);
}

}  // namespace numport
