#include "driver/model/target.h"

#include "driver/support/compilers.h"
#include "driver/support/files.h"
#include "driver/support/parallel.h"
#include "driver/support/quoting.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport {

namespace {

std::string threads_text(int asked, int usable) {
  if (usable == asked) return counted(asked, "thread");
  return usable == 0 ? counted(asked, "thread") + " asked for"
                     : counted(usable, "thread") + " (" + std::to_string(asked) + " asked for)";
}

}  // namespace

int Target::usable_threads() const {
  if (threads == 0 || saved.usable_threads > 0) return saved.usable_threads;
  if (facts.threading == "serial") return 1;
  if (!saved.label.empty()) return 0;
  const auto setting = [&](const std::string& name) {
    return variables.given.count(name) > 0 ? variables.given.at(name) : environment_value(name);
  };
  // --env overrides --threads if it sets the variable that the library reads first.
  const bool is_openmp = facts.threading == "openmp";
  const auto chosen = variables.given.find(facts.vendor == "OpenBLAS" && is_openmp
                                               ? "OMP_NUM_THREADS"
                                               : upper_case(facts.vendor) + "_NUM_THREADS");
  int count = chosen == variables.given.end() ? threads : atoi(chosen->second.c_str());
  if (facts.threading == "unknown") return count == 1 ? 1 : 0;
  const bool stops_at_cores = facts.vendor == "MKL" ? lower_case(setting("MKL_DYNAMIC")) != "false"
                                                    : facts.vendor == "OpenBLAS" && !is_openmp;
  for (const int most : {facts.most_threads, stops_at_cores ? available_cores() : 0,
                         is_openmp ? atoi(setting("OMP_THREAD_LIMIT").c_str()) : 0}) {
    if (most > 0) count = std::min(count, most);
  }
  return std::max(count, 0);
}

std::string Target::label() const {
  // An older numport labelled a serial library with the count that was asked for.
  if (!saved.label.empty() && threads > 1 && usable_threads() == 1)
    return replaced(saved.label, ", " + counted(threads, "thread"), ", " + threads_text(threads, 1));
  if (!saved.label.empty()) return saved.label;
  if (library.empty()) return name_of(subject);
  if (subject == Subject::toolchain)
    return platform.compiler + " calling " + facts.vendor + " " + facts.version + ", " +
           platform.architecture;
  const std::string& file = facts.vendor_file.empty() ? library : facts.vendor_file;
  std::vector<std::string> name = {facts.vendor == "unknown" ? fs::path(file).filename().string()
                                                             : facts.vendor};
  if (!facts.dispatcher.empty()) name.insert(name.begin(), facts.dispatcher + " over");
  if (facts.vendor == "reference") name.emplace_back("BLAS");
  if (!facts.version.empty()) name.push_back(facts.version);
  if (facts.vendor != "reference" && facts.threading != "unknown") name.push_back(facts.threading);
  if (!lapack.empty()) name.push_back("under " + fs::path(lapack).filename().string());
  if (facts.abi.integer_bits == 64) name.emplace_back("ILP64");
  if (contains(facts.extras, kHasStandardAbi)) name.emplace_back("standard ABI");

  std::vector<std::string> parts = {join(name, " ")};
  const bool as_wanted = kernel.wanted.empty() || lower_case(kernel.wanted) == lower_case(facts.kernel);
  if (!skip_reason.empty()) {
    parts.push_back(kernel.wanted);
  } else if (!facts.kernel.empty()) {
    parts.push_back(facts.kernel + (as_wanted ? "" : " for " + kernel.wanted));
  }
  if (subject == Subject::cuda)
    parts.push_back(facts.devices.empty()
                        ? "no GPU"
                        : std::to_string(facts.devices.size()) + " x " + facts.devices[0].name);
  if (threads > 0) parts.push_back(threads_text(threads, usable_threads()));
  if (!platform.toolchain.empty()) parts.push_back(platform.toolchain);
  parts.push_back(platform.architecture + (platform.is_emulated() ? " (QEMU " + platform.cpu + ")" : ""));
  return join(parts, ", ");
}

std::string Target::builders() const {
  if (platform.compiler.empty() || subject == Subject::toolchain) return "";
  const auto by = [](const std::vector<std::string>& comments) {
    return comments.empty() ? std::string("an unrecorded compiler") : compilers_text(comments);
  };
  return (library.empty() ? "" : "library by " + by(compilers) + "; ") +
         (lapack.empty() ? "" : "LAPACK by " + by(lapack_compilers) + "; ") + "probe by " + platform.compiler;
}

std::vector<std::string> Target::flags(const std::string& check) const {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  if (subject == Subject::blas || subject == Subject::gloo)
    add(subject == Subject::blas ? "--blas" : "--gloo", library);
  add("--lapack", lapack);
  const Policy policy = policy_of(check);
  if (subject == Subject::mpi || policy.uses_mpi) add("--mpi", mpi.selector);
  if (subject == Subject::cuda || policy.uses_cuda) add("--cuda-driver", cuda.driver);
  for (const std::string& preload : cuda.preloads) add("--preload", policy.uses_preloads ? preload : "");
  if (policy.uses_files) add("--io-dir", io_folder);
  if (policy.uses_blas) add("--blas", companions.blas.path);
  if (subject == Subject::toolchain) add("--callee", library);
  add("--toolchain", platform.toolchain);
  add("--sysroot", platform.sysroot);
  add("--cpu", platform.cpu);
  if (platform.is_emulated() && platform.emulator != find_program("qemu-" + platform.architecture))
    add("--qemu", platform.emulator);
  Environment all = variables.given;
  all.insert(variables.inherited.begin(), variables.inherited.end());
  for (const auto& [name, value] : all) add("--env", setting_text(name, value));
  if (threads > 0) add("--threads", std::to_string(threads));
  return words;
}

}  // namespace numport
