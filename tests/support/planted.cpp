#include "support/planted.h"

#include <catch2/catch.hpp>

#include "protocol/text.h"

namespace numport::test {

void check_is_caught(const Planted& planted, const std::string& architecture) {
  CAPTURE(planted.fault, architecture);
  const ScratchFolder folder;
  const std::string source = folder.path() + "/bug.c";
  std::string level = "deep";
  for (const char* lower : {"standard", "quick"}) {
    if (numport({"list", "--filter", planted.check, "--level", lower}).code == 0) level = lower;
  }
  const Reported run(Words{"run", "--filter", planted.check, "--level", level, "--no-diagnosis"} +
                     faulty(planted.fault, architecture));
  const Found found = run.finding(planted.kind);
  CHECK(found.severity == planted.severity);
  CHECK_THAT(found.summary, Catch::Contains(planted.summary));
  // An offset that wraps may crash, which warns, and elsewhere give a wrong answer.
  const auto fails = [](const Found& other) { return other.severity == "fail"; };
  CHECK(run.code == (std::any_of(run.findings.begin(), run.findings.end(), fails) ? 1 : 0));

  CHECK(
      numport(Words{"replay", found.id, "--strict", "--emit-c", source} + faulty(planted.fault, architecture))
          .code == 1);
  CHECK(run_emitted(source) != 0);
  const bool needs_openblas = contains(planted.check, "trf") || contains(planted.check, "long-sum");
  const char* sound = needs_openblas ? "openblas-pthread/libopenblas.so.0" : "blas/libblas.so.3";
  CHECK(run_emitted(source, debian_library(sound, architecture)) == 0);
}

void check_program_tells(const std::string& id, const Words& with_fault, const Words& without) {
  CAPTURE(id);
  const ScratchFolder folder;
  const std::string source = folder.path() + "/bug.c";
  CHECK(numport(Words{"replay", id, "--strict", "--emit-c", source} + with_fault).code == 1);
  CHECK(run_emitted(source) != 0);
  CHECK(numport(Words{"replay", id, "--strict", "--emit-c", source} + without).code == 0);
  CHECK(run_emitted(source) == 0);
}

std::set<std::string> groups_without_fault(const std::string& suite, const std::vector<Planted>& faults) {
  std::set<std::string> groups;
  for (const std::string& check : split(numport({"list", "--suite", suite}).out, '\n'))
    groups.insert(split(check, '/')[1]);
  REQUIRE_FALSE(groups.empty());
  for (const Planted& planted : faults) groups.erase(split(planted.check, '/')[1]);
  return groups;
}

}  // namespace numport::test
