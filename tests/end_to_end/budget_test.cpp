// --budget. A library that never returns stands in for work that is too long, so that nothing here is timed.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/execute/budget.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

Words dgemm_run(const std::string& faults) {
  return {"run",   "--filter",        "blas/exact/dgemm", "--blas", fixture("libregressing.so"),
          "--env", "FAULT=" + faults, "--no-diagnosis"};
}

const Words kAmple = {"--budget", "1h"};

}  // namespace

TEST_CASE("an ample budget finds what a run without one finds") {
  const Workshop shop;
  const Words run = dgemm_run("wrong:m=7,wrong:n=13");
  REQUIRE(numport(run + Words{"--json", shop.at("plain.json")}).code == 1);
  const Reported budgeted(run + kAmple + Words{"--baseline", shop.at("plain.json")});
  CHECK(budgeted.code == 0);
  CHECK(budgeted.findings.size() == 2);
  CHECK((*budgeted.report)["coverage"] == 1);
  CHECK(budgeted.result("blas/exact/dgemm")["levels_run"] == 2);
  write_file(shop.at("budgeted.json"), budgeted.report->dump());
  CHECK(schema_errors(shop.at("budgeted.json")).empty());
}

TEST_CASE("a budget that does not reach every routine is exit 2") {
  const Reported run(dgemm_run("") + Words{"--budget", "1ms"});
  CHECK(run.code == 2);
  CHECK((*run.report)["coverage"] == 0);
  CHECK((*run.report)["interrupted"] == false);
  CHECK(run.result("blas/exact/dgemm")["status"] == "skip");
  CHECK_THAT((*run.report)["errors"][0].get<std::string>(), Catch::Contains("dgemm"));
}

TEST_CASE("a check that skips does not reach a routine which the library has") {
  const bool is_exported = GENERATE(true, false);
  Report report;
  report.targets.emplace_back();
  if (is_exported) report.targets[0].facts.routines = {"dgemm"};
  for (const int levels_run : {1, 0}) {
    Result& result = report.results.emplace_back();
    result.routine = "dgemm";
    result.skipped = true;
    result.levels_planned = 1;
    result.levels_run = levels_run;
  }
  note_unreached(report);
  CHECK(report.errors.size() == (is_exported ? 1 : 0));
}

TEST_CASE("a budget ends a call that outlasts it, and does not call that a hang") {
  const Workshop shop;
  const std::string library =
      shop.build("libslow.so", "#include <unistd.h>\nvoid dgemm_(void) { for (;;) pause(); }");
  const Reported run(
      {"run", "--blas", library, "--filter", "blas/exact/dgemm", "--timeout", "3600", "--budget", "2s"});
  CHECK(run.code == 2);
  CHECK(run.findings.empty());
}

TEST_CASE("compare counts the levels that a budget left out as lost") {
  const Workshop shop;
  const Reported whole(dgemm_run("") + kAmple);
  REQUIRE(whole.code == 0);
  write_file(shop.at("whole.json"), whole.report->dump());
  (*whole.report)["results"][0]["levels_run"] = 1;
  write_file(shop.at("part.json"), whole.report->dump());
  CHECK(numport({"compare", shop.at("whole.json"), shop.at("part.json")}).code != 0);
  CHECK(numport({"compare", shop.at("part.json"), shop.at("whole.json")}).code == 0);
}

TEST_CASE("the cells of a matrix share a budget") {
  const Workshop shop;
  write_file(shop.at("matrix.toml"), "filter = 'blas/exact/dgemm'\n[axes]\nthreads = [1, 2]\nlibrary = '" +
                                         fixture("libregressing.so") + "'\n");
  const Reported ample(Words{"matrix", shop.at("matrix.toml")} + kAmple);
  CHECK(ample.code == 0);
  CHECK((*ample.report)["coverage"] == 1);
  CHECK(numport({"matrix", shop.at("matrix.toml"), "--budget", "1ms"}).code == 2);
}

TEST_CASE("a budget is refused for work that cannot be cut short") {
  const Words flags =
      GENERATE(Words{"--suite", "perf"}, Words{"--soak", "1s"}, Words{"--launcher", "mpirun"});
  const Ran run = numport(Words{"run"} + kAmple + flags);
  CHECK(run.code == 2);
  CHECK_THAT(run.err, Catch::Contains("--budget"));
}

}  // namespace numport::test
