#include "driver/discover/own_files.h"

#include <set>

#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kFolder = "libexec/numport";

}  // namespace

fs::path own_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

std::string find_own(const std::string& kind, const std::string& architecture, const std::string& toolchain) {
  const std::string preset = architecture + (toolchain.empty() ? "" : "-" + toolchain);
  const std::string name = "numport-" + kind + "-" + preset + (kind == "probe" ? "" : ".so");
  for (const fs::path& prefix : {own_prefix(), own_prefix().parent_path() / preset}) {
    if (is_present(prefix / kFolder / name)) return prefix / kFolder / name;
  }
  return "";
}

std::vector<std::string> built_toolchains(const std::string& architecture) {
  std::set<std::string> candidates = {""};
  for (const fs::path& folder : {own_prefix() / kFolder, own_prefix().parent_path()}) {
    for (const fs::path& entry : entries_of(folder)) {
      const std::string name = entry.filename();
      const size_t at = name.find(architecture + "-");
      if (at != std::string::npos) candidates.insert(name.substr(at + architecture.size() + 1));
    }
  }
  std::vector<std::string> built;
  for (const std::string& toolchain : candidates) {
    if (!find_own("probe", architecture, toolchain).empty()) built.push_back(toolchain);
  }
  return built;
}

std::string compiler_of(const std::string& file) {
  const std::string note = ElfFile(file).section(".numport.compiler");
  return note.substr(0, note.find('\0'));
}

std::string toolchain_named(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.") != std::string::npos)
    throw Error("'" + name + "' is no toolchain; the names are system, gcc4.8, gcc5 and gcc9");
  return lower == kSystemToolchain ? "" : lower;
}

}  // namespace numport
