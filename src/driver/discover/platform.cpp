#include "driver/discover/platform.h"

#include "driver/support/error.h"
#include "driver/support/files.h"

namespace numport {
namespace {

// The folder above bin/: an installation's prefix, or a preset's build folder.
fs::path own_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

bool has_loader(const fs::path& root, const Architecture& architecture) {
  return is_present(root / architecture.loader);
}

std::string find_sysroot(const std::string& library, const Architecture& architecture) {
  for (fs::path folder = fs::path(library).parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (has_loader(folder, architecture) && folder.filename() != "usr") return folder;
  }
  for (const std::string& root : {built_sysroot(architecture), std::string("/usr/") + architecture.triplet}) {
    if (!root.empty() && has_loader(root, architecture)) return root;
  }
  if (has_loader("/", architecture)) return "";
  throw Error(library + " needs a C library for " + architecture.name +
              ": give --sysroot DIR, or run ci/setup cross");
}

std::string required_probe(const Architecture& architecture) {
  std::string probe = find_probe(architecture);
  if (probe.empty()) {
    throw Error(std::string("the probe for ") + architecture.name + " has not been built: run ci/setup " +
                (&architecture == &host_architecture() ? "native" : "cross"));
  }
  return probe;
}

Platform with_programs(const Architecture& architecture) {
  Platform platform;
  platform.architecture = architecture.name;
  platform.probe = required_probe(architecture);
  const fs::path bridge =
      fs::path(platform.probe).parent_path() / ("numport-gloo-" + platform.architecture + ".so");
  if (is_present(bridge)) platform.gloo_bridge = bridge;
  return platform;
}

}  // namespace

const std::vector<Architecture>& architectures() {
  static const std::vector<Architecture> all = {
      {"x86_64", "x86_64-linux-gnu", "lib64/ld-linux-x86-64.so.2", "max"},
      {"aarch64", "aarch64-linux-gnu", "lib/ld-linux-aarch64.so.1", "max"},
      {"ppc64le", "powerpc64le-linux-gnu", "lib64/ld64.so.2", "power10"},
  };
  return all;
}

const Architecture& architecture_named(const std::string& name) {
  for (const Architecture& architecture : architectures()) {
    if (name == architecture.name) return architecture;
  }
  throw Error("unknown architecture '" + name + "'; the choices are x86_64, aarch64 and ppc64le");
}

const Architecture& host_architecture() { return architecture_named(NUMPORT_ARCHITECTURE); }

std::string find_probe(const Architecture& architecture) {
  const fs::path within = fs::path("libexec/numport") / (std::string("numport-probe-") + architecture.name);
  for (const fs::path& prefix : {own_prefix(), own_prefix().parent_path() / architecture.name}) {
    if (is_present(prefix / within)) return prefix / within;
  }
  return "";
}

std::string built_sysroot(const Architecture& architecture) {
  const fs::path root = own_prefix().parent_path() / "sysroots" / architecture.name;
  return has_loader(root, architecture) ? root : "";
}

Platform native_platform() { return with_programs(host_architecture()); }

Platform platform_for(const std::string& library, const Architecture& architecture,
                      const TargetOptions& options, bool run_has_foreign) {
  const bool foreign = &architecture != &host_architecture();
  const bool emulation_asked = !options.cpu.empty() || !options.qemu.empty() || !options.sysroot.empty();
  if (!foreign && (run_has_foreign || !emulation_asked)) return native_platform();

  Platform platform = with_programs(architecture);
  platform.cpu = options.cpu.empty() ? architecture.default_cpu : options.cpu;
  const std::string qemu = std::string("qemu-") + architecture.name;
  platform.emulator = find_program(options.qemu.empty() ? qemu : options.qemu);
  if (platform.emulator.empty() && options.qemu.empty()) platform.emulator = find_program(qemu + "-static");
  if (platform.emulator.empty()) {
    throw Error(options.qemu.empty() ? qemu + " is not on PATH: install qemu-user, or give --qemu PATH"
                                     : "--qemu " + options.qemu + " is not a program");
  }
  if (options.sysroot.empty()) {
    platform.sysroot = foreign ? find_sysroot(library, architecture) : "";
    return platform;
  }
  platform.sysroot = fs::absolute(options.sysroot).lexically_normal();
  if (!has_loader(platform.sysroot, architecture)) {
    throw Error("--sysroot " + options.sysroot + " is no sysroot for " + architecture.name + ": " +
                architecture.loader + " is missing there, or is an absolute link");
  }
  return platform;
}

}  // namespace numport
