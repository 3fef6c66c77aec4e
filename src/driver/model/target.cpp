#include "driver/model/target.h"

#include "driver/support/files.h"
#include "protocol/text.h"

namespace numport {

std::string Target::label() const {
  if (!saved_label.empty()) return saved_label;
  if (library.empty()) return name_of(subject);
  if (subject == Subject::toolchain)
    return platform.compiler + " calling " + facts.vendor + " " + facts.version + ", " +
           platform.architecture;
  std::vector<std::string> name = {facts.vendor == "unknown" ? fs::path(library).filename().string()
                                                             : facts.vendor};
  if (facts.vendor == "reference") name.emplace_back("BLAS");
  if (!facts.version.empty()) name.push_back(facts.version);
  if (facts.vendor != "reference" && facts.threading != "unknown") name.push_back(facts.threading);
  if (facts.abi.integer_bits == 64) name.emplace_back("ILP64");

  std::vector<std::string> parts = {join(name, " ")};
  const bool as_wanted = wanted_kernel.empty() || lower_case(wanted_kernel) == lower_case(facts.kernel);
  if (!skip_reason.empty()) {
    parts.push_back(wanted_kernel);
  } else if (!facts.kernel.empty()) {
    parts.push_back(facts.kernel + (as_wanted ? "" : " for " + wanted_kernel));
  }
  if (subject == Subject::cuda)
    parts.push_back(facts.devices.empty()
                        ? "no GPU"
                        : std::to_string(facts.devices.size()) + " x " + facts.devices[0].name);
  if (threads > 0) parts.push_back(counted(threads, "thread"));
  if (!platform.toolchain.empty()) parts.push_back(platform.toolchain);
  parts.push_back(platform.architecture + (platform.is_emulated() ? " (QEMU " + platform.cpu + ")" : ""));
  return join(parts, ", ");
}

std::vector<std::string> Target::flags(const std::string& check) const {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  if (subject == Subject::blas || subject == Subject::gloo)
    add(subject == Subject::blas ? "--blas" : "--gloo", library);
  if (subject == Subject::mpi || contains(check, "mpi")) add("--mpi", mpi.selector);
  if (subject == Subject::cuda || starts_with(check, "cuda/")) add("--cuda-driver", cuda.driver);
  for (const std::string& preload : cuda.preloads)
    add("--preload", contains(check, "preload") ? preload : "");
  if (contains(check, "/training/") || check == kBindingCheck ||
      (starts_with(check, "cuda/load-order/") && contains(check, "blas")))
    add("--blas", blas.path);
  if (subject == Subject::toolchain) add("--callee", library);
  add("--toolchain", platform.toolchain);
  add("--sysroot", platform.sysroot);
  add("--cpu", platform.cpu);
  if (platform.emulator != find_program("qemu-" + platform.architecture)) add("--qemu", platform.emulator);
  Environment all = environment;
  all.insert(inherited.begin(), inherited.end());
  for (const auto& [name, value] : all) add("--env", std::string(name).append("=").append(value));
  if (threads > 0) add("--threads", std::to_string(threads));
  return words;
}

}  // namespace numport
