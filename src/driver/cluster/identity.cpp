#include "driver/cluster/identity.h"

#include <sys/utsname.h>

#include <fstream>

#include "driver/support/files.h"
#include "driver/support/parallel.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string cpu_model() {
  const std::vector<std::string> lines = split(read_if_present("/proc/cpuinfo"), '\n');
  // x86_64, POWER and Arm each have a word of their own.
  for (const char* key : {"model name", "cpu\t", "CPU part"}) {
    for (const std::string& line : lines) {
      if (starts_with(line, key)) return join(split(line.substr(line.find(':') + 1), ' '), " ");
    }
  }
  return "unknown";
}

// Two builds may give the same version. FNV-1a, a word at a time.
std::string digest_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  uint64_t digest = 0xCBF29CE484222325;
  std::vector<uint64_t> words(1 << 13);
  while (file.read(reinterpret_cast<char*>(words.data()), 1 << 16).gcount() > 0) {
    for (const uint64_t word : words) digest = (digest ^ digest >> 29 ^ word) * 0x100000001B3;
  }
  return printed("%08x", static_cast<unsigned>(digest >> 32));
}

std::string first_line_of(const std::string& path) {
  const std::string text = read_if_present(path);
  return text.substr(0, text.find('\n'));
}

}  // namespace

void sign_as_node(Report& report, const std::string& name) {
  Node& node = report.nodes.emplace_back();
  node.name = name;
  node.state = report.interrupted ? Node::State::pending : Node::State::done;
  node.machine = first_line_of("/proc/sys/kernel/random/boot_id");
  utsname system = {};
  uname(&system);
  node.identity = {{"CPU", cpu_model()},
                   {"cores", std::to_string(available_cores())},
                   {"Linux", system.release},
                   {"numport", NUMPORT_VERSION}};
  const std::string module = first_line_of("/sys/module/nvidia/version");
  if (!module.empty()) node.identity["GPU driver"] = module;

  for (const Target& target : report.targets) {
    if (target.library.empty() || target.subject == Subject::toolchain ||
        node.identity.count(target.library) > 0)
      continue;
    const LibraryFacts& facts = target.facts;
    if (!facts.devices.empty())
      node.identity["GPU"] = std::to_string(facts.devices.size()) + " x " + facts.devices[0].name;
    std::string& build = node.identity[target.library];
    build = join(
        split(join({facts.vendor == "unknown" ? "" : facts.vendor, facts.version, facts.kernel}, " "), ' '),
        " ");
    build += (build.empty() ? "build " : ", build ") + digest_of(target.library);
    if (!facts.provider.empty() && facts.provider != target.library) build += "+" + digest_of(facts.provider);
  }
}

}  // namespace numport
