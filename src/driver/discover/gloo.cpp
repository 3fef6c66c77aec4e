#include "driver/discover/gloo.h"

#include "driver/discover/folders.h"
#include "driver/support/error.h"

namespace numport {

std::vector<fs::path> find_gloo(const TargetOptions& options) {
  const auto libraries_in = [](const std::vector<fs::path>& folders) {
    return distinct_files(folders, {"libgloo.so*"});
  };
  if (options.gloos.empty()) return libraries_in(system_folders(options.sysroot));
  std::vector<fs::path> found;
  for (const std::string& name : options.gloos) {
    const std::vector<fs::path> own =
        fs::is_directory(name) ? libraries_in(library_folders(name)) : std::vector{fs::absolute(name)};
    if (own.empty()) throw Error("there is no libgloo.so in the lib folders of " + name);
    found.insert(found.end(), own.begin(), own.end());
  }
  return found;
}

}  // namespace numport
