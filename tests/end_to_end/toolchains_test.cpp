#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

const Words kConventions = {"run", "--filter", "abi/toolchains/*"};

Words on(const std::string& architecture) {
  return architecture == native_architecture() ? Words() : Words{"--sysroot", sysroot_of(architecture)};
}

}  // namespace

TEST_CASE("each convention between compilers passes, and catches its planted fault", "[slow]") {
  const std::string architecture = GENERATE(from_range(all_architectures()));
  CHECK(numport(kConventions + on(architecture)).code == 0);
  const std::string callee =
      fs::path(fixture("", architecture)) / ("../libexec/numport/numport-callee-" + architecture + ".so");
  const Reported run(kConventions + Words{"--callee", callee, "--env",
                                          "LD_PRELOAD=" + fixture("libfaulty-toolchain.so", architecture)});
  CHECK((*run.report)["results"].size() ==
        split(numport({"list", "--filter", "abi/toolchains/*"}).out, '\n').size());
  for (const nlohmann::json& result : (*run.report)["results"]) {
    CAPTURE(architecture, result["check"]);
    CHECK(result["status"] == "fail");
  }
  CHECK(shell("PATH=" + shell_word(fs::path(numport_path()).parent_path()) + ":$PATH\n" +
              run.finding("symbol-clash").replay)
            .code == 1);
}

TEST_CASE("each OpenMP construct passes, and catches a broken runtime", "[slow]") {
  const std::string architecture = GENERATE(from_range(all_architectures()));
  const std::string callee =
      fs::path(fixture("", architecture)) / ("../libexec/numport/numport-callee-" + architecture + ".so");
  const Words run = kQuick + Words{"--filter", "abi/openmp/libgomp-*", "--callee", callee};
  const Words broken = {"--env", "LD_PRELOAD=" + fixture("libfaulty-toolchain.so", architecture)};
  const Reported sound(run);
  CHECK(sound.result("abi/openmp/libgomp-tasks")["status"] == "pass");
  CHECK(sound.code == 0);
  if (architecture != native_architecture()) return;
  const Reported faulty_run(run + broken);
  for (const nlohmann::json& result : (*faulty_run.report)["results"]) {
    CAPTURE(result["check"]);
    CHECK(result["status"] == "fail");
  }
  check_program_tells("abi/openmp/libgomp-schedules:threads=2,n=5", Words{"--callee", callee} + broken,
                      {"--callee", callee});
}

TEST_CASE("a report has the compiler that built its probe, and gcc 9 meets the system's") {
  const Reported run(kConventions + Words{"--toolchain", "gcc9"});
  CHECK(run.code == 0);
  std::set<std::string> callees;
  for (const nlohmann::json& target : (*run.report)["targets"]) {
    CHECK_THAT(target["compiler"], Catch::StartsWith("gcc 9."));
    callees.insert(target["version"].get<std::string>());
  }
  CHECK(callees.count(printed("%d.%d.%d", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)) == 1);
  CHECK(callees.size() >= 2);
  CHECK_THAT(numport(kConventions + Words{"--toolchain", "gcc3"}).err, Catch::Contains("gcc3 probe for"));
}

TEST_CASE("checks of compilers do not pass a run that tested no routine") {
  const Words arguments = {"run", "--filter", "abi/registers/zgemm,abi/toolchains/*"};
  CHECK(numport(arguments + faulty("none")).code == 2);
}

TEST_CASE("a preset whose compiler is missing says where to put it") {
  const ScratchFolder folder;
  const Ran ran = shell(shell_command({"cmake", "-S", source_path(""), "--preset", "aarch64-gcc5", "-B",
                                       folder.path(), "-DNUMPORT_GCC=3.4"}));
  CHECK(ran.code != 0);
  CHECK_THAT(ran.err,
             Catch::Contains("There is no g++ 3.4 for aarch64") && Catch::Contains("NUMPORT_GCC_PATH"));
}

}  // namespace numport::test
