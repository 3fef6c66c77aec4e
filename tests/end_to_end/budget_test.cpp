// --budget. A library that never returns stands in for work that is too long, so that nothing here is timed.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/execute/batch.h"
#include "driver/execute/budget.h"
#include "driver/execute/inspect.h"
#include "driver/execute/targets.h"
#include "driver/known/conditions.h"
#include "driver/model/recognition.h"
#include "driver/plan/priorities.h"
#include "protocol/text.h"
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

TEST_CASE(
    "a budget reaches every routine, then shares its time among the groups, and studies failures late") {
  Report report;
  report.level = Level::standard;
  report.targets.emplace_back().facts.routines = {"dgemm", "ddot"};
  Batch batch = {0, {}, ""};
  for (const std::string group : {"exact", "guard"}) {
    for (const std::string routine : {"ddot", "dgemm"}) {
      batch.results.push_back(report.results.size());
      report.results.emplace_back().check = join({"blas", group, routine}, "/");
      report.results.back().routine = routine;
    }
  }
  CheckInfo most_used;
  most_used.id = "blas/guard/dgemm";
  most_used.is_most_used = true;
  Priorities priorities({batch}, {most_used}, 0.001, report);
  // Does the next portion, which is one check, in so many seconds.
  const auto step = [&](double seconds, bool is_late = false, bool fails = false) {
    const Portion portion = priorities.take(is_late).value_or(Portion());
    Result& result = report.results.at(portion.batch.results.at(0));
    result.calls = 1;
    if (fails) result.findings.emplace_back().cause = "wrong";
    if (!fails) ++result.levels_run;
    priorities.finish(portion, {true}, seconds);
    return join({result.check, name_of(portion.level)}, " ") + (portion.studies ? " study" : "");
  };
  CHECK(step(5) == "blas/exact/ddot quick");
  CHECK(step(5, false, true) == "blas/exact/dgemm quick");
  CHECK(step(1) == "blas/guard/dgemm quick");
  CHECK(step(1) == "blas/guard/ddot quick");
  CHECK(step(1) == "blas/guard/dgemm standard");
  CHECK(step(1, true) == "blas/exact/dgemm quick study");
}

TEST_CASE("a check with a number of ranks of its own shares no job with the others") {
  Report report;
  Target& target = report.targets.emplace_back();
  target.subject = Subject::mpi;
  target.library = "libmpi.so";
  std::vector<CheckInfo> checks(3);
  checks[0].id = "mpi/persistent/MPI_Psend_init";
  checks[1].id = "mpi/persistent/MPI_Bcast_init";
  checks[2].id = "mpi/exact/MPI_Bcast";
  RunOptions options;
  options.jobs = 1;
  std::set<std::vector<size_t>> jobs;
  for (const Batch& batch : plan_batches(report, checks, options)) jobs.insert(batch.results);
  CHECK(jobs == std::set<std::vector<size_t>>{{0}, {1, 2}});
}

TEST_CASE("under a budget groups share a job, and a routine that has hung waits until late") {
  Report report;
  report.level = Level::quick;
  report.targets.emplace_back().subject = Subject::mpi;
  Batch batch = {0, {}, ""};
  for (const std::string group : {"exact", "types", "large"}) {
    for (const std::string routine : {"MPI_Bcast", "MPI_Gather"}) {
      batch.results.push_back(report.results.size());
      report.results.emplace_back().check = join({"mpi", group, routine}, "/");
      report.results.back().routine = routine;
    }
  }
  Priorities priorities({batch}, {}, 1, report);
  const auto step = [&](bool is_late) {
    const Portion portion = priorities.take(is_late).value_or(Portion());
    Words checks;
    for (const size_t index : portion.batch.results) {
      Result& result = report.results[index];
      result.calls = 1;
      ++result.levels_run;
      if (result.check == "mpi/exact/MPI_Gather") result.findings.emplace_back().kind = Kind::hang;
      checks.push_back(result.check);
    }
    priorities.finish(portion, std::vector<bool>(checks.size(), true), 0.1);
    return checks;
  };
  CHECK(step(false) == Words{"mpi/exact/MPI_Bcast", "mpi/exact/MPI_Gather"});
  CHECK(step(false) == Words{"mpi/types/MPI_Bcast", "mpi/large/MPI_Bcast"});
  CHECK_THAT(step(true), Catch::UnorderedEquals(Words{"mpi/types/MPI_Gather", "mpi/large/MPI_Gather"}));
}

TEST_CASE("a failure that a budget leaves unstudied is a defect of its one case") {
  const std::string fault = GENERATE("wrong:m=7", "crash:m=7");
  RunOptions options;
  options.budget_seconds = 3600;
  options.targets.libraries = {fixture("libregressing.so")};
  options.targets.environment = {{"FAULT", fault}};
  options.selection.filters = {"blas/exact/dgemm"};
  Report report;
  find_targets(options, {Subject::blas}, report);
  const std::vector<Batch> batches = plan_batches(report, checks_to_run(options), options);
  BatchLimits limits;
  limits.studies = false;
  run_batch(
      batches.at(0), options, report, [](Result&) {}, limits);
  const Finding& finding = report.results.at(0).findings.at(0);
  CHECK_THAT(finding.case_id, Catch::Contains("m=7"));
  for (const std::string condition : {"m = 7", "m = 8"}) {
    const Conditions conditions = parse_conditions(condition);
    CHECK(lies_within(finding.defect, {&conditions}) == (condition == "m = 7"));
  }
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
