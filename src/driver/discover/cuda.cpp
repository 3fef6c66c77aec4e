#include "driver/discover/cuda.h"

#include <algorithm>
#include <set>

#include "driver/discover/folders.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool is_built_for(const fs::path& library, const std::string& architecture) {
  try {
    return ElfFile(library).architecture() == architecture;
  } catch (const Error&) {
    return false;
  }
}

// Skips a toolkit's stubs, which are only for linking. They are used only if the user names them.
std::string first_of(const std::vector<fs::path>& folders, const std::string& pattern,
                     const std::string& architecture) {
  for (const fs::path& file : distinct_files(folders, {pattern.c_str()})) {
    if (file.parent_path().filename() != "stubs" &&
        (architecture.empty() || is_built_for(file, architecture)))
      return file;
  }
  return "";
}

std::vector<Clash> clashes_with(const ElfFile& driver, const std::string& library) {
  const ElfFile file(library);
  if (file.architecture() != driver.architecture())
    throw Error("--preload " + library + " is for " + file.architecture() + ", and the CUDA driver for " +
                driver.architecture());
  std::set<std::string> functions;
  for (const ElfFile::Symbol& symbol : driver.defined_symbols()) {
    if (symbol.is_function) functions.insert(symbol.name);
  }
  std::vector<Clash> clashes;
  for (const std::string& variable : file.interposable_variables()) {
    if (functions.count(variable) > 0) clashes.push_back({library, variable});
  }
  return clashes;
}

}  // namespace

CudaSetup find_cuda(const TargetOptions& options) {
  std::vector<fs::path> folders = system_folders(options.sysroot);
  if (options.sysroot.empty()) folders.insert(folders.end(), {"/usr/local/nvidia/lib64", "/usr/lib/wsl/lib"});
  CudaSetup setup;
  setup.driver = options.cuda_driver.empty() ? first_of(folders, "libcuda.so.1", "")
                                             : fs::absolute(options.cuda_driver).string();
  if (setup.driver.empty() && !options.preloads.empty())
    throw Error(
        "--preload needs a CUDA driver, and none was found; --cuda-driver takes the toolkit's stub too");
  if (setup.driver.empty()) return setup;

  const ElfFile driver(setup.driver);
  const auto given = options.environment.find("LD_LIBRARY_PATH");
  const std::vector<std::string> path = split(given == options.environment.end() ? "" : given->second, ':');
  if (!options.cuda_driver.empty()) folders.insert(folders.begin(), fs::path(setup.driver).parent_path());
  folders.insert(folders.begin(), path.begin(), path.end());
  for (const std::string& toolkit :
       {environment_value("CUDA_HOME"), environment_value("CUDA_PATH"), std::string("/usr/local/cuda")}) {
    if (!toolkit.empty()) folders.insert(folders.end(), {toolkit + "/lib64", toolkit + "/lib"});
  }
  for (const std::string name : {"cudart", "cublas", "curand", "nccl", "nvidia-ml"}) {
    const std::string file = first_of(folders, "lib" + name + ".so*", driver.architecture());
    if (!file.empty()) setup.libraries[name] = file;
  }
  for (const std::string& name : options.preloads) {
    setup.preloads.push_back(fs::absolute(name));
    for (const Clash& clash : clashes_with(driver, setup.preloads.back())) setup.clashes.push_back(clash);
  }
  return setup;
}

}  // namespace numport
