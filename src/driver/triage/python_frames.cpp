#include "driver/triage/python_frames.h"

#include <algorithm>

#include "driver/discover/folders.h"
#include "driver/launch/capture.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {

bool runs_python(const ProcessFiles& files) {
  return matches(files.program, {"python*"}) ||
         std::any_of(files.libraries.begin(), files.libraries.end(),
                     [](const std::string& library) { return matches(library, {"libpython*"}); });
}

std::vector<std::string> python_frames_of(pid_t process, const ProcessFiles& files) {
  if (!runs_python(files)) return {};
  const fs::path own = fs::path(files.program).parent_path() / "py-spy";
  const std::string tool = is_present(own) ? own.string() : find_program("py-spy");
  if (tool.empty()) return {};
  std::vector<std::string> frames;
  try {
    bool is_main = false;
    const Captured dump =
        capture({{tool, "dump", "--nonblocking", "--pid", std::to_string(process)}, {}, {}});
    for (const std::string& line : split(dump.output, '\n')) {
      if (starts_with(line, "Thread ")) is_main = contains(line, "MainThread") || frames.empty();
      if (starts_with(line, "Thread ") && is_main) frames.clear();
      if (is_main && starts_with(line, "    ")) frames.push_back(line.substr(4));
    }
  } catch (const Error&) {
    // The native stacks stand without them.
  }
  return frames;
}

}  // namespace numport
