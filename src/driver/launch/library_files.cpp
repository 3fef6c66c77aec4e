#include "driver/launch/library_files.h"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

#include "driver/support/files.h"
#include "protocol/messages.h"
#include "protocol/text.h"

namespace numport {

void remove_made_files(const std::string& folder) {
  for (const std::string& entry : split(read_if_present(folder + kMadeFilesFile), '\0')) {
    const std::string path = entry.substr(entry.find(' ') + 1);
    struct stat status;
    // Another file may have taken the name since.
    if (lstat(path.c_str(), &status) == 0 && starts_with(entry, std::to_string(status.st_ino) + " "))
      unlink(path.c_str());
  }
}

// Hydra ignores TMPDIR for this file, and keeps it open.
void remove_files_of_launcher(pid_t process) {
  for (const fs::path& descriptor : entries_of(fmt::format("/proc/{}/fd", process))) {
    std::error_code gone;
    const std::string path = fs::read_symlink(descriptor, gone);
    if (starts_with(path, "/tmp/hydra_hwloc_xmlfile_")) unlink(path.c_str());
  }
}

}  // namespace numport
