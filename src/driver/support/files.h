// Reading and writing the files that users name. Each function throws Error, naming the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace numport {

namespace fs = std::filesystem;

// Returns UTF-8, even if the file has a byte-order mark or is in UTF-16.
std::string read_text_file(const std::string& path, size_t most_bytes);

// Whether the path is a pipe, a device or an open descriptor. Such a file is written in place, and cannot be
// read back.
bool is_stream(const std::string& path);
bool is_standard_output(const std::string& path);
// Finds out before long work whether write_file() can succeed. Changes nothing.
void check_writable(const std::string& path);
// An existing file is replaced whole or not at all, even if the machine stops.
void write_file(const std::string& path, const std::string& contents);
// For a file that cannot be replaced. Neither a full disk nor a kill of this process leaves it half written.
void overwrite_in_place(const std::string& path, const std::string& contents);
// For a new file in a scratch folder. Does not call fsync().
void write_scratch_file(const std::string& path, const std::string& contents);

// Empty if the file cannot be read. Meant for /proc and /sys.
std::string read_if_present(const std::string& path);
// Sorted, and empty if the folder cannot be read.
std::vector<fs::path> entries_of(const fs::path& folder);
bool is_present(const fs::path& path);
// Empty if it is not on PATH.
std::string find_program(const std::string& name);
std::string environment_value(const std::string& name);

// A private temporary folder, removed with its contents. If the process is killed, the next run removes it.
class ScratchFolder {
 public:
  // By default it is in TMPDIR.
  explicit ScratchFolder(const std::string& within = "");
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace numport
