#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cli.h"

namespace numport::test {

TEST_CASE("a library that ends or stalls the process costs its cases and not the run", "[slow]") {
  const auto [fault, kind, summary] = GENERATE(table<std::string, std::string, std::string>({
      {"crash", "crash", "at address 0x0"},
      {"bad-jump", "crash", "SIGSEGV in misbehave, at address 0x0"},
      {"block-signals", "crash", "SIGSEGV"},
      {"exit", "crash", "exit(0), after printing \"giving <up>"},
      {"spin", "hang", "hangs in misbehave, spinning"},
      {"sleep", "hang", "hangs in misbehave, with every thread asleep"},
      {"stop", "hang", "hangs"},
      {"flood", "hang", "floods its output"},
  }));
  CAPTURE(fault);
  const Reported run(Words{"run", "--filter", "blas/exact/dgem?", "--level", "quick", "--jobs", "1",
                           "--timeout", fault == "flood" ? "60" : "0.5"} +
                     faulty(fault));
  CHECK(run.code == 1);
  CHECK_THAT(run.finding(kind).summary, Catch::Contains(summary));
  CHECK_THAT(run.finding(kind).call, Catch::Contains("m=5"));
  CHECK_THAT(run.finding(kind).replay, Catch::Contains(" --timeout "));
  CHECK(run.result("blas/exact/dgemm")["calls"] > 0);
  CHECK(run.result("blas/exact/dgemv")["status"] == "pass");
  CHECK(printable_lines(run.out) + "\n" == run.out);
}

TEST_CASE("what a crash leaves behind does not change its description") {
  const std::string fault = GENERATE("crash-then-crash", "crash-then-pass", "crash-then-deadlock");
  CAPTURE(fault);
  const Reported run(kQuick + Words{"--filter", "blas/exact/dger", "--timeout", "0.4"} + faulty(fault));
  CHECK(run.code == 1);
  REQUIRE(run.findings.size() == 1);
  CHECK(run.finding("crash").id == "blas/exact/dger:m=7");
  CHECK(run.finding("crash").pattern == "m >= 7");
}

TEST_CASE("a library that closes descriptors is still tested") {
  const Reported run(Words{"run", "--suite", "blas", "--routine", "dgem?", "--level", "quick"} +
                     faulty("close-descriptors"));
  CHECK(run.code == 0);
  CHECK(run.result("blas/exact/dgemm")["status"] == "pass");
}

TEST_CASE("a probe that is suspended for longer than a hang may last is no hang") {
  const Ran ran =
      numport(Words{"replay", "blas/exact/dgemm:m=5,n=3", "--timeout", "1"} + faulty("suspended"));
  INFO(ran.out);
  CHECK(ran.code == 0);
}

TEST_CASE("a library may take longer to load than to answer") {
  CHECK(numport(Words{"replay", "blas/exact/dgemm", "--timeout", "0.3"} + faulty("slow-load")).code == 0);
}

TEST_CASE("an interrupt during loading replaces an earlier report") {
  const ScratchFolder folder;
  write_file(folder.path() + "/report.json",
             R"({"schema":1,"verdict":"pass","started":"earlier","results":[]})");
  const std::string command =
      shell_command(Words{numport_path(), "run", "--json", "report.json"} + faulty("endless-load"));
  const Ran ran = shell(
      "cd " + shell_word(folder.path()) + "; mkdir scratch; set -m\nTMPDIR=$PWD/scratch " + command +
      " &\nwhile kill -0 $! && ! grep -rqs libfaulty scratch; do sleep 0.05; done\nkill -INT $!; wait $!");
  CHECK(ran.code == 2);
  CHECK(nlohmann::json::parse(read_if_present(folder.path() + "/report.json"))["interrupted"] == true);
}

TEST_CASE("an interrupted run leaves a valid partial report and nothing else") {
  const std::string signal = GENERATE("INT", "TERM");
  const ScratchFolder folder;
  const std::string command = shell_command(Words{numport_path(), "run", "--suite", "blas", "--routine",
                                                  "dgemm", "--timeout", "600", "--json", "report.json"} +
                                            faulty("sleep"));
  const Ran ran = shell("cd " + shell_word(folder.path()) + "; mkdir scratch; set -m\nTMPDIR=$PWD/scratch " +
                        command + " 2>log &\n" +
                        "until ! kill -0 $! || { grep -q 'checks at level' log && [[ -n $(ls scratch) ]]; }\n"
                        "do sleep 0.05; done\n"
                        "kill -" +
                        signal + " $!; wait $!");
  CHECK(ran.code == 2);
  const nlohmann::json report = nlohmann::json::parse(read_if_present(folder.path() + "/report.json"));
  CHECK(report["verdict"] == "error");
  CHECK(report["interrupted"] == true);
  CHECK(std::any_of(report["results"].begin(), report["results"].end(), [](const nlohmann::json& result) {
    return result.value("reason", "") == "the run was interrupted";
  }));
  CHECK(entries_of(folder.path() + "/scratch").empty());
  for (const fs::path& process : entries_of("/proc")) {
    if (contains(read_if_present(process / "cmdline"), folder.path() + "/scratch"))
      FAIL("left behind: " << process);
  }
}

}  // namespace numport::test
