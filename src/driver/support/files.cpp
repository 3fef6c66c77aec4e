#include "driver/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <codecvt>
#include <cstring>
#include <locale>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

[[noreturn]] void fail(const char* verb, const std::string& path, int error) {
  throw Error(std::string("cannot ") + verb + " " + path + ": " + strerror(error));
}

// Returns an error number. Stops once it has more than `most_bytes`.
int read_into(std::string& text, const std::string& path, size_t most_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return errno;
  char buffer[1 << 16];
  ssize_t count = 0;
  while (text.size() <= most_bytes && (count = read(file, buffer, sizeof buffer)) > 0)
    text.append(buffer, count);
  const int error = count < 0 ? errno : 0;
  close(file);
  return error;
}

std::string from_utf16(const std::string& path, const std::string& bytes, bool little_endian) {
  std::u16string units;
  for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    units += static_cast<char16_t>(byte(little_endian) << 8 | byte(!little_endian));
  }
  try {
    return std::wstring_convert<std::codecvt_utf8_utf16<char16_t>, char16_t>().to_bytes(units);
  } catch (const std::range_error&) {
    throw Error(path + " starts like UTF-16 but is not");
  }
}

// A pipe or a device is written in place.
bool is_stream(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return false;
  if (S_ISDIR(status.st_mode)) fail("write", path, EISDIR);
  if (access(path.c_str(), W_OK) != 0) fail("write", path, errno);
  return !S_ISREG(status.st_mode) || starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
}

std::string behind_links(const std::string& path) {
  std::error_code missing;
  const fs::path real = fs::canonical(path, missing);
  return missing ? path : real.string();
}

int create_beside(const std::string& path, std::string& temporary) {
  for (int attempt = 0;; ++attempt) {
    temporary =
        fs::path(behind_links(path)).parent_path() / printed(".numport-%d-%d.part", getpid(), attempt);
    const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0) return file;
    if (errno != EEXIST) fail("write", path, errno);
  }
}

int write_all(int file, const std::string& contents) {
  for (size_t done = 0; done < contents.size();) {
    const ssize_t count = write(file, contents.data() + done, contents.size() - done);
    if (count < 0 && errno != EINTR) return errno;
    done += std::max<ssize_t>(count, 0);
  }
  return 0;
}

}  // namespace

std::string read_text_file(const std::string& path, size_t most_bytes) {
  std::string text;
  std::error_code no_size;
  const bool too_large = fs::file_size(path, no_size) > most_bytes && !no_size;
  if (const int error = too_large ? 0 : read_into(text, path, most_bytes)) fail("read", path, error);
  if (too_large || text.size() > most_bytes)
    throw Error(path + " is larger than the limit of " + std::to_string(most_bytes >> 20) + " MiB");
  if (starts_with(text, "\xEF\xBB\xBF")) return text.substr(3);
  if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF"))
    return from_utf16(path, text, text[0] == '\xFF');
  return text;
}

void check_writable(const std::string& path) {
  if (is_stream(path)) return;
  std::string temporary;
  close(create_beside(path, temporary));
  unlink(temporary.c_str());
}

void write_file(const std::string& path, const std::string& contents) {
  std::string temporary;
  const int file =
      is_stream(path) ? open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : create_beside(path, temporary);
  if (file < 0) fail("write", path, errno);
  struct stat old;
  if (!temporary.empty() && stat(path.c_str(), &old) == 0) fchmod(file, old.st_mode & 0777);
  int error = write_all(file, contents);
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && !temporary.empty() && rename(temporary.c_str(), behind_links(path).c_str()) != 0)
    error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  fail("write", path, error);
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

ScratchFolder::ScratchFolder() {
  const std::string chosen = environment_value("TMPDIR");
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  path_ = parent / "numport-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) fail("make a temporary folder in", parent, errno);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace numport
