#include "driver/execute/instructions.h"

#include <algorithm>

#include "driver/discover/platform.h"
#include "driver/launch/commands.h"
#include "driver/launch/requests.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "driver/support/settings.h"

namespace numport {
namespace {

// Uses printenv for a name that a shell cannot expand.
std::string reference_to(const std::string& name) {
  const bool is_plain = std::all_of(
      name.begin(), name.end(), [](unsigned char letter) { return isalnum(letter) != 0 || letter == '_'; });
  return shell_word(name) + "=" +
         (is_plain ? shell_reference(name) : "\"$(printenv " + shell_word(name) + ")\"") + " ";
}

}  // namespace

std::string build_instructions(const Target& target, const std::string& case_id, const std::string& file) {
  const fs::path source = fs::path(file).filename();
  const std::string program =
      "./" +
      (source.extension() == ".c" || source.extension() == ".cpp" ? source.stem().string() : "program");
  const Architecture& architecture = architecture_named(target.platform.architecture);
  const bool cpp = target.subject == Subject::gloo;
  const std::string compiler = &architecture == &host_architecture()
                                   ? (cpp ? "c++" : "cc")
                                   : architecture.triplet + std::string(cpp ? "-g++" : "-gcc");
  std::vector<std::string> build = {compiler,
                                    "-O1",
                                    "-pthread",
                                    "-rdynamic",
                                    "-o",
                                    program,
                                    "-x",
                                    cpp ? "c++" : "c",
                                    "./" + source.string(),
                                    "-ldl",
                                    "-lm"};
  if (target.subject == Subject::toolchain) {
    build.emplace_back("-fopenmp");
  } else if (target.subject != Subject::blas && target.subject != Subject::cuda) {
    const fs::path folder = fs::path(target.library).parent_path();
    const std::string headers =
        cpp ? (folder.filename() == "lib" ? folder : folder.parent_path()).parent_path().string() + "/include"
            : target.mpi.headers;
    build.insert(build.end(), {cpp ? "-idirafter" : "-I", headers, "-x", "none", target.library,
                               "-Wl,--allow-shlib-undefined", "-Xlinker", "-rpath", "-Xlinker", folder});
  }

  Target shown = target;
  std::string references;
  for (const Environment* variables : {&target.variables.given, &target.variables.inherited}) {
    for (const auto& variable : *variables) {
      if (is_public_setting(variable.first)) continue;
      shown.variables.given.erase(variable.first);
      references += reference_to(variable.first);
    }
  }
  const Command prefix = prefix_for(shown, case_request(Task::replay, target, case_id));
  std::vector<std::string> run;
  for (const auto& [name, value] : prefix.set) run.push_back(std::string(name).append("=").append(value));
  if (!run.empty()) run.insert(run.begin(), "env");
  run.insert(run.end(), prefix.words.begin(), prefix.words.end());
  run.push_back(program);
  return shell_command(build) + "\n" + (references.empty() ? "" : "env " + references) + shell_command(run);
}

}  // namespace numport
