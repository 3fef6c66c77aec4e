#include "driver/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <mutex>

#include "driver/support/decoding.h"
#include "driver/support/descriptor.h"
#include "driver/support/error.h"
#include "driver/support/leftovers.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kPartPrefix = ".numport-";
constexpr const char* kScratchPrefix = "numport-";
constexpr int kMostLinks = 40;

[[noreturn]] void fail(const char* verb, const std::string& path, int error) {
  throw Error(std::string("cannot ") + verb + " " + path + ": " + strerror(error));
}

// Returns an error number. Stops once it has more than `most_bytes`.
int read_into(std::string& text, const std::string& path, size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return errno;
  char buffer[1 << 16];
  ssize_t count = 0;
  while (text.size() <= most_bytes && (count = read(file.number(), buffer, sizeof buffer)) > 0)
    text.append(buffer, count);
  return count < 0 ? errno : 0;
}

std::string size_text(size_t bytes) {
  return bytes >= 1 << 20 ? std::to_string(bytes >> 20) + " MiB" : std::to_string(bytes >> 10) + " KiB";
}

// Checks the file's own permissions, since rename() would replace even a read-only file.
void check_replaceable(const std::string& path) {
  std::error_code missing;
  if (fs::is_directory(path, missing)) fail("write", path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path, errno);
}

// Follows symbolic links, even dangling ones, so that a write replaces the target and not the link.
fs::path behind_links(fs::path path) {
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

// Writes all of it and closes the file. Returns an error number.
int fill(int file, const std::string& contents, bool waits_for_disk) {
  int error = 0;
  for (size_t done = 0; done < contents.size() && error == 0;) {
    const ssize_t count = write(file, contents.data() + done, contents.size() - done);
    if (count < 0 && errno != EINTR) error = errno;
    done += std::max<ssize_t>(count, 0);
  }
  // Some file systems do not support fsync().
  if (error == 0 && waits_for_disk && fsync(file) != 0 && errno != EINVAL && errno != ENOSYS) error = errno;
  return close(file) != 0 && error == 0 ? errno : error;
}

void write_in_place(const std::string& path, int flags, const std::string& contents) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (const int error = file < 0 ? errno : fill(file, contents, false)) fail("write", path, error);
}

// Writes the part past the old end first: if there is no room for it, nothing else has changed. Returns an
// error number.
int rewrite(int file, const std::string& contents) {
  const auto put = [&](size_t at, size_t end) {
    for (ssize_t count = 0; at < end; at += count) {
      count = pwrite(file, contents.data() + at, end - at, static_cast<off_t>(at));
      if (count < 0) return errno;
    }
    return fsync(file) != 0 && errno != EINVAL && errno != ENOSYS ? errno : 0;
  };
  const off_t old_size = lseek(file, 0, SEEK_END);
  const size_t shared = std::min<size_t>(old_size, contents.size());
  if (const int error = put(shared, contents.size())) return ftruncate(file, old_size) == 0 ? error : errno;
  if (const int error = put(0, shared)) return error;
  return ftruncate(file, static_cast<off_t>(contents.size())) == 0 ? 0 : errno;
}

// Makes a file with these contents in the folder of `path`, and returns its name.
std::string write_beside(const std::string& path, const std::string& contents, bool waits_for_disk) {
  const fs::path folder = behind_links(path).parent_path();
  remove_leftovers(folder.empty() ? "." : folder, kPartPrefix);
  for (int attempt = 0;; ++attempt) {
    std::string part = folder / (owned_name(kPartPrefix) + std::to_string(attempt) + ".part");
    const int file = open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno == EEXIST) continue;
    if (file < 0) fail("write", path, errno);
    struct stat old;
    if (stat(path.c_str(), &old) == 0) fchmod(file, old.st_mode & 0777);
    const int error = fill(file, contents, waits_for_disk);
    if (error == 0) return part;
    unlink(part.c_str());
    fail("write", path, error);
  }
}

}  // namespace

std::string read_text_file(const std::string& path, size_t most_bytes) {
  std::string bytes;
  std::error_code no_size;
  const bool too_large = fs::file_size(path, no_size) > most_bytes && !no_size;
  if (const int error = too_large ? 0 : read_into(bytes, path, most_bytes)) fail("read", path, error);
  if (too_large || bytes.size() > most_bytes)
    throw Error(path + " is larger than the limit of " + size_text(most_bytes));
  return decoded_text(std::move(bytes), path);
}

bool is_stream(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || contains({"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path) ||
         starts_with(path, "/dev/fd/") || starts_with(path, "/proc/self/fd/");
}

bool is_standard_output(const std::string& path) {
  return contains({"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, path);
}

// Writes one byte, to detect a disk that is already full.
void check_writable(const std::string& path) {
  check_replaceable(path);
  if (!is_stream(path)) unlink(write_beside(path, "\n", false).c_str());
  if (is_stream(path) && !is_present(path)) fail("write", path, ENOENT);
}

void write_file(const std::string& path, const std::string& contents) {
  check_replaceable(path);
  if (is_stream(path)) return write_in_place(path, O_APPEND, contents);
  const std::string part = write_beside(path, contents, true);
  if (rename(part.c_str(), behind_links(path).c_str()) == 0) return;
  const int error = errno;
  unlink(part.c_str());
  // A file that is mounted into a container cannot be replaced.
  if (error == EBUSY) return overwrite_in_place(path, contents);
  fail("write", path, error);
}

void overwrite_in_place(const std::string& path, const std::string& contents) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file.is_open()) fail("write", path, errno);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // Write from a child in its own session, which finishes even if this process or its group is killed.
  const pid_t child = fork();
  if (child == 0) {
    setsid();
    _exit(rewrite(file.number(), contents));
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  int status = 0;
  if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) fail("write", path, errno);
  const int error = child < 0           ? rewrite(file.number(), contents)
                    : WIFEXITED(status) ? WEXITSTATUS(status)
                                        : EINTR;
  if (error != 0) fail("write", path, error);
}

void write_scratch_file(const std::string& path, const std::string& contents) {
  write_in_place(path, O_CREAT | O_TRUNC, contents);
}

std::string read_if_present(const std::string& path) {
  std::string text;
  return read_into(text, path, 64 << 20) == 0 ? text : "";
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool is_present(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

std::string find_program(const std::string& name) {
  if (contains(name, "/")) return access(name.c_str(), X_OK) == 0 ? name : "";
  for (const std::string& folder : split(environment_value("PATH"), ':')) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  return "";
}

std::string environment_value(const std::string& name) {
  const char* value = getenv(name.c_str());
  return value != nullptr ? value : "";
}

ScratchFolder::ScratchFolder(const std::string& within) {
  const std::string chosen = within.empty() ? environment_value("TMPDIR") : within;
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  static std::once_flag tidied[2];
  std::call_once(tidied[within.empty() ? 0 : 1], [&] { remove_leftovers(parent, kScratchPrefix); });
  path_ = parent / (owned_name(kScratchPrefix) + "XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) fail("make a temporary folder in", parent, errno);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace numport
