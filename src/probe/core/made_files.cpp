// Notes the files that a library makes for shared memory, so that the driver can remove them. A library
// removes them at the end of a job or in a destructor, and a probe often reaches neither.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe/core/channel.h"

namespace numport {
namespace {

// It does not allocate, since an OpenMP runtime comes here in the child of a fork.
int noted(int file, const char* folder, const char* name) {
  struct stat status;
  if (file < 0 || channel_folder().empty() || fstat(file, &status) != 0) return file;
  const int error = errno;
  char text[PATH_MAX + 64];
  snprintf(text, sizeof text, "%s%s", channel_folder().c_str(), kMadeFilesFile);
  const int list = open(text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  snprintf(text, sizeof text, "%llu %s%s", static_cast<unsigned long long>(status.st_ino), folder, name);
  if (list >= 0) {
    const ssize_t written = write(list, text, strlen(text) + 1);
    static_cast<void>(written);
    close(list);
  }
  errno = error;
  return file;
}

}  // namespace
}  // namespace numport

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int shm_open(const char* name, int flags, mode_t mode) {
  // Older C libraries keep it in librt, which may not be in the global scope.
  static const auto next =
      reinterpret_cast<int (*)(const char*, int, mode_t)>(dlsym(dlopen("librt.so.1", RTLD_LAZY), "shm_open"));
  const int file = next(name, flags, mode);
  return (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0 ? numport::noted(file, "/dev/shm/", name) : file;
}

extern "C" int mkstemp(char* path) {
  const int file = mkostemp(path, 0);
  return path[0] == '/' ? numport::noted(file, "", path) : file;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
