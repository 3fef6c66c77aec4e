#include "support/cli.h"

#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/discover/platform.h"
#include "driver/support/quoting.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport::test {
namespace {

// A replay command or a program leaves these for its user to set.
Environment hidden_variables(const Words& arguments, Environment variables) {
  for (size_t index = 1; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (arguments[index - 1] == "--env" && contains(word, "="))
      variables[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  for (auto variable = variables.begin(); variable != variables.end();)
    variable = is_public_setting(variable->first) ? variables.erase(variable) : std::next(variable);
  return variables;
}

std::string exports_of(const Environment& variables) {
  std::string lines;
  for (const auto& [name, value] : variables) lines += "export " + name + "=" + shell_word(value) + "\n";
  return lines;
}

struct Emitted {
  Environment variables;
  std::string library;
  std::string lapack;
};

std::map<std::string, Emitted> emitted_programs;  // by source file

Ran noting_program(const Words& arguments, const Environment& variables, Ran ran) {
  const auto flag = std::find(arguments.begin(), arguments.end(), "--emit-c");
  const auto after = [&](const std::string& lead) {
    const size_t at = ran.out.rfind(lead);
    return at == std::string::npos ? "" : split(ran.out.substr(at + lead.size()), '\n').at(0);
  };
  const std::string library = after("The library is ");
  if (arguments.end() - flag > 1 && !library.empty())
    emitted_programs[flag[1]] = {hidden_variables(arguments, variables), library, after("The LAPACK is ")};
  return ran;
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void skip_unless(bool can_run, const std::string& reason) {
  if (!can_run) FAIL("This test cannot run here: " << reason);
}

Ran shell(const std::string& command) {
  const ScratchFolder folder;
  write_file(folder.path() + "/script", command + "\n");
  const std::string at = shell_word(folder.path());
  const int status = system(("bash " + at + "/script >" + at + "/out 2>" + at + "/err").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_if_present(folder.path() + "/out"), read_if_present(folder.path() + "/err")};
}

Ran numport(const Words& arguments, const Environment& variables) {
  Words words = {"env"};
  for (const auto& [name, value] : variables) words.push_back(std::string(name).append("=").append(value));
  return noting_program(arguments, variables,
                        shell(shell_command(words + Words{numport_path()} + arguments)));
}

Ran run_replay(const std::string& command, const Environment& variables) {
  return noting_program(words_of_command(command), variables,
                        shell(exports_of(variables) + "PATH=" +
                              shell_word(fs::path(numport_path()).parent_path()) + ":$PATH\n" + command));
}

Ran run_built_for(const std::string& architecture, const Words& command) {
  const Words emulator = {"qemu-" + architecture, "-L", sysroot_of(architecture)};
  return shell("ulimit -c 0; " +
               shell_command((architecture == native_architecture() ? Words() : emulator) + command));
}

Reported::Reported(const Words& arguments, const Environment& variables)
    : variables_given(hidden_variables(arguments, variables)) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/report.json";
  Ran::operator=(numport(arguments + Words{"--json", path}, variables));
  INFO(shell_command(arguments) << "\n" << out << err);
  REQUIRE(is_present(path));
  report = std::make_shared<nlohmann::json>(nlohmann::json::parse(read_if_present(path)));
  for (const nlohmann::json& entry : (*report)["results"]) {
    for (const nlohmann::json& f : entry["findings"]) {
      findings.push_back({entry["check"], f["kind"], f["severity"], f["signature"], f["summary"], f["id"],
                          f["call"], f.value("pattern", ""), f["replay"]});
    }
  }
}

const nlohmann::json& Reported::result(const std::string& check) const {
  for (const nlohmann::json& entry : (*report)["results"]) {
    if (entry["check"] == check) return entry;
  }
  throw std::runtime_error("the report has no result for " + check + "\n" + out);
}

Found Reported::finding(const std::string& kind) const {
  for (const Found& found : findings) {
    if (found.kind == kind) return found;
  }
  throw std::runtime_error("the report has no " + kind + " finding\n" + out);
}

const nlohmann::json& Reported::diagnosed() const {
  for (const nlohmann::json& entry : (*report)["results"]) {
    for (const nlohmann::json& found : entry["findings"]) {
      if (found.contains("conclusion")) return found;
    }
  }
  throw std::runtime_error("nothing was diagnosed\n" + out);
}

bool Reported::blames_only(const std::string& check, int rank) const {
  const nlohmann::json& all = result(check)["findings"];
  return std::any_of(all.begin(), all.end(), [&](const nlohmann::json& found) {
    return found.value("ranks", std::vector<int>()) == std::vector{rank};
  });
}

int run_emitted(const std::string& source, const std::string& library) {
  const Words lines = split(read_if_present(source), '\n');
  const auto build = std::find_if(lines.begin(), lines.end(),
                                  [](const std::string& line) { return contains(line, " -rdynamic "); });
  REQUIRE(build != lines.end());
  const std::string enter = "cd " + shell_word(fs::path(source).parent_path()) + " && ";
  // A test may run one program on several libraries.
  static std::pair<std::string, Words> last_built;
  if (last_built != std::pair(source, lines)) {
    const Ran built = shell(enter + build->substr(3) + " -Wall -Wextra -Werror");
    INFO(built.err);
    REQUIRE(built.code == 0);
    last_built = {source, lines};
  }
  const Emitted& emitted = emitted_programs[source];
  const size_t placeholder = build[1].rfind(" LIBRARY");
  const std::string run = build[1].substr(3, std::min(build[1].find("  #"), placeholder) - 3);
  const std::string argument =
      library.empty() && placeholder != std::string::npos ? emitted.library : library;
  return shell(exports_of(emitted.variables) + enter + "ulimit -c 0; timeout 8 " + run +
               (argument.empty() ? "" : " " + shell_word(argument)) +
               (contains(build[1], " LIBRARY LAPACK") ? " " + shell_word(emitted.lapack) : ""))
      .code;
}

std::string schema_errors(const std::string& report) {
  return shell(shell_command({"/usr/bin/python3", "-W", "ignore", "-m", "jsonschema", "-i", report,
                              source_path("docs/report.schema.json")}))
      .err;
}

const Words& all_architectures() {
  static const Words names = {"x86_64", "aarch64", "ppc64le"};
  return names;
}

std::string native_architecture() { return host_architecture().name; }

std::string sysroot_of(const std::string& architecture) {
  return architecture == native_architecture()
             ? "/"
             : fs::path(BUILD_FOLDER).parent_path() / "sysroots" / architecture;
}

std::string host_name() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  return name;
}

std::string numport_path() {
  const std::string chosen = environment_value("NUMPORT_UNDER_TEST");  // by ci/sanitize
  return chosen.empty() ? BUILD_FOLDER "/bin/numport" : chosen;
}

std::string source_path(const std::string& relative) { return SOURCE_FOLDER "/" + relative; }

std::string fixture(const std::string& name, const std::string& architecture) {
  const fs::path native = BUILD_FOLDER;
  return (architecture == native_architecture() ? native : native.parent_path() / architecture) / "tests" /
         name;
}

Words faulty(const std::string& fault, const std::string& architecture) {
  return {"--blas", fixture("libfaulty.so", architecture), "--env", "FAULT=" + fault};
}

Words faulty_rank(const std::string& fault, const std::string& architecture) {
  return {"--env", "LD_PRELOAD=" + fixture("libfaulty-collectives.so", architecture), "--env",
          "FAULT=" + fault};
}

Words faulty_nodes(const std::string& faults) {
  return {"--blas", fixture("libfaulty-node.so"),
          "--env",  "FAULT=" + faults,
          "--env",  "REAL_BLAS=" + debian_library("openblas-pthread/libopenblas.so.0")};
}

Words fed_timings(const std::string& figures, const std::string& preload) {
  return {"--env", "LD_PRELOAD=" + fixture("libfed-timings.so") + (preload.empty() ? "" : ":" + preload),
          "--env", "FIGURES=" + figures};
}

std::string conda_mpi(const std::string& package) {
  const Ran ran = shell(shell_command({source_path("ci/get-mpi"), package}));
  INFO(ran.err);
  REQUIRE(ran.code == 0);
  return split(ran.out, '\n').at(0);
}

std::string debian_library(const std::string& name, const std::string& architecture) {
  return fs::path(sysroot_of(architecture)) / "usr/lib" / architecture_named(architecture).triplet / name;
}

}  // namespace numport::test
