#include "driver/reach/program_files.h"

#include <fstream>

#include "driver/launch/capture.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool is_python(const fs::path& program) { return starts_with(program.filename(), "python"); }

// The program that runs a script, or the file itself if it is no script.
std::string interpreter_of(const std::string& file) {
  char start[256] = "";
  std::ifstream(file).read(start, sizeof start - 1);
  if (!starts_with(start, "#!")) return file;
  for (const std::string& word : split(replaced(split(start, '\n')[0].substr(2), "\r", ""), ' ')) {
    if (is_python(word) && !find_program(word).empty()) return find_program(word);
  }
  throw Error("--for " + file +
              ": it is a script, and none for a Python that is installed; name the program that it runs");
}

// Only the interpreter knows what virtual environments, .pth files and variables make of its path.
std::vector<std::string> module_folders(const std::string& python, const Environment& variables) {
  const Captured asked = capture({{python, "-c", "import sys; print('\\n'.join(sys.path))"}, variables, {}});
  if (asked.exit_code != 0)
    throw Error("--for: " + python + " does not tell its module path: " + condensed(asked.errors));
  std::vector<std::string> folders;
  for (const std::string& folder : split(asked.output, '\n')) {
    std::error_code missing;
    if (fs::is_directory(folder, missing)) folders.push_back(folder);
  }
  return folders;
}

}  // namespace

std::vector<std::string> files_of_program(const std::string& name, const Environment& variables) {
  const bool is_on_path = !contains(name, "/") && !find_program(name).empty();
  if (!is_on_path && !is_present(name)) throw Error("--for " + name + ": there is no such program or folder");
  const bool is_prefix = !is_on_path && fs::is_directory(name);
  const std::string path = is_on_path ? find_program(name) : fs::absolute(name).string();
  std::vector<std::string> files = {is_prefix ? path : interpreter_of(path)};
  const std::string program = is_prefix ? find_program(path + "/bin/python") : files[0];
  if (!is_python(program)) return files;
  for (const std::string& folder : module_folders(program, variables)) files.push_back(folder);
  return files;
}

}  // namespace numport
