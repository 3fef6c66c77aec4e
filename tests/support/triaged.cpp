#include "support/triaged.h"

#include <catch2/catch.hpp>

namespace numport::test {

Triaged::Triaged(const Words& command, const Environment& variables, const Words& flags) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/out.json";
  Ran::operator=(numport(
      Words{"triage", "--json", path} + flags + Words(command.empty() ? 0 : 1, "--") + command, variables));
  INFO(err);
  REQUIRE(is_present(path));
  report = nlohmann::json::parse(read_if_present(path));
  UNSCOPED_INFO(out);
}

std::string Triaged::mechanism() const {
  const nlohmann::json& all = report["triage"]["mechanisms"];
  return all.empty() ? "" : all[0]["name"];
}

Words with_blas(const std::string& library) {
  return {library, "-Wl,-rpath," + fs::path(library).parent_path().string()};
}

int replayed(const std::string& command, const std::string& fault) {
  return run_replay(command, {{"FAULT", fault}}).code;
}

}  // namespace numport::test
