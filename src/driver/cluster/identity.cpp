#include "driver/cluster/identity.h"

#include "driver/discover/hardware.h"
#include "driver/discover/machine.h"
#include "driver/launch/load_log.h"
#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {
namespace {

// A digest of the file, since two builds may report the same version.
std::string build_of(const std::string& path) { return digest_of_file(path).substr(0, 8); }

}  // namespace

void mark_as_node(Report& report, const std::string& name) {
  Node& node = report.nodes.emplace_back();
  node.name = name;
  node.state = report.interrupted ? Node::State::pending : Node::State::done;
  node.machine = boot_id();
  std::error_code has_no_namespaces;
  node.network = fs::read_symlink("/proc/self/ns/net", has_no_namespaces);
  node.identity = machine_identity();
  node.identity.merge(hardware_inventory());
  node.memory_bytes = installed_memory_bytes();
  node.identity["numport"] = NUMPORT_VERSION;

  for (const Target& target : report.targets) {
    if (target.library.empty() || target.subject == Subject::toolchain ||
        node.identity.count(target.library) > 0)
      continue;
    const LibraryFacts& facts = target.facts;
    if (!facts.devices.empty())
      node.identity[kGpuIdentity] = std::to_string(facts.devices.size()) + " x " + facts.devices[0].name;
    std::string& build = node.identity[target.library];
    build = join(
        split(join({facts.vendor == "unknown" ? "" : facts.vendor, facts.version, facts.kernel}, " "), ' '),
        " ");
    build += (build.empty() ? "build " : ", build ") + build_of(target.library);
    if (!facts.provider.empty() && facts.provider != target.library) build += "+" + build_of(facts.provider);
  }
}

}  // namespace numport
