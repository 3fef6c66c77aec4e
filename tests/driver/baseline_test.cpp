#include "driver/report/baseline.h"

#include <catch2/catch.hpp>

#include "driver/report/json.h"
#include "support/cli.h"

using namespace numport;

namespace {

Report two_kernels_one_finding() {
  Report report;
  for (const char* kernel : {"Haswell", "Zen"}) {
    Target& target = report.targets.emplace_back();
    target.platform.architecture = "x86_64";
    target.facts.vendor = "OpenBLAS";
    target.facts.kernel = kernel;
  }
  Result& result = report.results.emplace_back();
  result.check = "blas/guard/zgemv";
  Finding& finding = result.findings.emplace_back();
  finding.kind = Kind::out_of_bounds;
  finding.severity = Severity::warn;
  finding.signature = "read-after:x";
  result.sequence.digest = "these";
  finding.defect.has_cases = true;
  finding.defect.conditions.emplace_back().name = "m";
  finding.defect.conditions[0].least = 4;
  finding.defect.examples = {{{"m", {"4", "6"}}, {"n", {"1", "2"}}}};
  finding.defect.cases = {3, 4, 5, 9};
  return report;
}

}  // namespace

TEST_CASE("a baseline knows a finding by what it is, not by where the library lies") {
  const Report report = two_kernels_one_finding();
  Report run = report;
  Target& target = run.targets[0];
  Result result = report.results[0];
  Finding& finding = result.findings[0];
  bool known = true;
  SECTION("another path, version and case") {
    target.library = target.facts.version = finding.case_id = "other";
  }
  SECTION("a kernel that the baseline never saw") { target.facts.kernel = "SkylakeX"; }
  SECTION("a kernel that was sound") { target.facts.kernel = "Zen", known = false; }
  SECTION("another architecture") { target.platform.architecture = "aarch64", known = false; }
  SECTION("another operand") { finding.signature = "read-after:y", known = false; }
  SECTION("a warning that has become a failure") { finding.severity = Severity::fail, known = false; }
  Baseline(report).mark_known(result, run);
  CHECK(finding.known == known);
}

TEST_CASE("a failure is known only among the cases or within the conditions of a known defect") {
  Report report = two_kernels_one_finding();
  Report run = report;
  Result result = report.results[0];
  Defect& defect = result.findings[0].defect;
  bool known = true;
  SECTION("fewer of the same cases") { defect.cases = {4}; }
  SECTION("the same cases, which now shrink to one outside") {
    defect.examples[0]["m"] = {"2"}, known = false;
  }
  SECTION("a case that passed before") { defect.cases = {3, 8}, known = false; }
  SECTION("a case that was left out before") {
    defect.cases = {3, 12}, report.results[0].sequence.recorded_until = 10;
  }
  SECTION("other cases within the conditions") { defect.cases = {8}, result.sequence.digest = "others"; }
  SECTION("other cases, one of them outside") {
    defect.examples[0]["m"].emplace_back("3");
    result.sequence.digest = "others", known = false;
  }
  SECTION("a reference case that passed before") {
    report.results[0].reference.digest = result.reference.digest = "reference";
    defect.reference_cases = {7};
    result.sequence.digest = "others", known = false;
  }
  SECTION("the kernel of another CPU") {
    defect.cases = {8};
    run.targets[0].facts.kernel = "SkylakeX", run.targets[0].facts.cpu_features = {"avx512f"};
  }
  SECTION("another kernel on the same CPU") {
    defect.cases = {8}, run.targets[0].facts.kernel = "SkylakeX", known = false;
  }
  SECTION("another check of the routine") {
    result.check = "blas/align/zgemv";
    known = report.results[0].findings[0].defect.is_general = GENERATE(true, false);
  }
  SECTION("a related routine") {
    result.check = "blas/guard/cgemv";
    report.targets[0].digests.build = "one";
    run.targets[0].digests.build = GENERATE("one", "another");
    known = run.targets[0].digests.build == "one";
  }
  Baseline(report).mark_known(result, run);
  CHECK(result.findings[0].known == known);
}

TEST_CASE(
    "only in the same files is a defect known by its smallest case, or by its conditions in another check") {
  Report report = two_kernels_one_finding();
  report.targets[0].digests = {"build", "setup"};
  report.results[0].routine = "zgemv";
  report.results[0].findings[0].case_id = "blas/guard/zgemv:m=4";
  Report run = report;
  const bool is_same = GENERATE(true, false);
  if (!is_same) run.targets[0].digests.build = "another";
  Result result = report.results[0];
  result.sequence.digest = "others";
  Finding& finding = result.findings[0];
  bool known = is_same;
  SECTION("wider conditions around the same case") {
    finding.defect.conditions.clear();
    finding.defect.examples[0]["m"].emplace_back("3");
  }
  SECTION("another suite") { result.check = finding.case_id = "threads/sweep/zgemv"; }
  SECTION("another suite, with other conditions") {
    result.check = finding.case_id = "threads/sweep/zgemv";
    finding.defect.conditions[0].least = 2, known = false;
  }
  Baseline(report).mark_known(result, run);
  CHECK(finding.known == known);
}

TEST_CASE("only in the same setup may another seed show more of a known defect") {
  Report report = two_kernels_one_finding();
  report.targets[0].digests = {"build", "setup"};
  report.results[0].routine = "zgemv";
  Finding& earlier = report.results[0].findings[0];
  earlier.case_id = "blas/guard/zgemv:m=4";
  Conditions& conditions = earlier.defect.conditions;
  conditions.emplace_back().name = "n";
  conditions.back().least = 1;
  conditions.emplace_back().name = "incx";
  conditions.back().least = 1;
  earlier.defect.examples[0]["incx"] = {"1"};
  Report run = report;
  Result result = report.results[0];
  result.sequence.digest = "others";
  Finding& finding = result.findings[0];
  finding.case_id = "blas/guard/zgemv:m=4,n=0";
  finding.defect.conditions.resize(1);
  finding.defect.examples[0]["n"] = {"0"};
  bool known = false;
  SECTION("one parameter outside") { known = true; }
  SECTION("two parameters outside") { finding.defect.examples[0]["incx"] = {"0"}; }
  SECTION("no condition in common") { finding.defect.conditions[0].least = 2; }
  SECTION("a case that passed before") { result.sequence.digest = "these", finding.defect.cases = {8}; }
  SECTION("a worse severity") { finding.severity = Severity::fail; }
  SECTION("a race that was known") { earlier.defect.is_intermittent = true; }
  SECTION("another machine") { run.targets[0].digests.setup = "another"; }
  SECTION("another build") { run.targets[0].digests.build = "another"; }
  SECTION("another routine") {
    result.check = "blas/guard/ztrsv", result.routine = "ztrsv";
    earlier.upstream.id = "over-read";
    finding.upstream.id = GENERATE("over-read", "another", "");
    known = finding.upstream.id == earlier.upstream.id;
  }
  Baseline(report).mark_known(result, run);
  CHECK(finding.known == known);
}

TEST_CASE("only in the same setup may the same cases crash with another signal") {
  Report report = two_kernels_one_finding();
  report.targets[0].digests = {"build", "setup"};
  report.results[0].findings[0].kind = Kind::crash;
  report.results[0].findings[0].signature = "SIGSEGV";
  Report run = report;
  Result result = report.results[0];
  Finding& finding = result.findings[0];
  finding.signature = "SIGABRT";
  bool known = false;
  SECTION("the same cases") { known = true; }
  SECTION("a case that passed before") { finding.defect.cases = {3, 8}; }
  SECTION("cases that did not crash before") { report.results[0].findings[0].kind = Kind::wrong_result; }
  SECTION("another machine") { run.targets[0].digests.setup = "another"; }
  SECTION("another build") { run.targets[0].digests.build = "another"; }
  Baseline(report).mark_known(result, run);
  CHECK(finding.known == known);
}

TEST_CASE("a check that crashes cut short is complete only beside a baseline of the same files and cases") {
  Report report = two_kernels_one_finding();
  report.targets[0].digests = {"build", "setup"};
  report.results[0].broken = report.results[0].is_cut_short = true;
  Report run = parse_report(to_json(report), "run.json");
  Result& result = run.results[0];
  bool broken = true;
  SECTION("the same") { broken = false; }
  SECTION("another build") { run.targets[0].digests.build = "another"; }
  SECTION("other cases") { result.sequence.digest = "others"; }
  SECTION("a baseline that ran them all") { report.results[0].is_cut_short = false; }
  Baseline(report).mark_known(result, run);
  CHECK(result.broken == broken);
}

TEST_CASE("a matrix's baseline knows a defect only in the cell that had it") {
  Report report = two_kernels_one_finding();
  for (const int cell : {0, 1}) {
    report.cells.emplace_back().axes = {{"library", cell == 0 ? "ours" : "theirs"}};
    report.targets[cell].facts.kernel = "Haswell";
    report.targets[cell].cell = cell;
  }
  Result result = report.results[0];
  result.target = GENERATE(0, 1);
  Baseline(report).mark_known(result, report);
  CHECK(result.findings[0].known == (result.target == 0));
}

TEST_CASE("a damaged list of cases is refused") {
  std::string text = to_json(two_kernels_one_finding());
  text.replace(text.find("3-5,9"), 5, GENERATE("5-3", "9,3", "3-x", "0-99999999999", "-1"));
  CHECK_THROWS_WITH(parse_report(text, "known.json"), Catch::Contains("not an ascending list of cases"));
}

TEST_CASE("a report reads back to the same text") {
  const ScratchFolder folder;
  const std::string text = to_json(two_kernels_one_finding());
  write_file(folder.path() + "/report.json", text);
  CHECK(to_json(read_report(folder.path() + "/report.json")) == text);
}
