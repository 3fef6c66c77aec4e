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

TEST_CASE("a known wrong value that has spread to many more of the same cases is new") {
  Report report = two_kernels_one_finding();
  report.results[0].findings[0].signature = "value";
  Result result = report.results[0];
  result.findings[0].count = 40;
  Report run = report;
  run.seed = GENERATE(1, 2);
  Baseline(report).mark_known(result, run);
  CHECK(result.findings[0].known == (run.seed != report.seed));
}

TEST_CASE("a report reads back to the same text") {
  const ScratchFolder folder;
  const std::string text = to_json(two_kernels_one_finding());
  write_file(folder.path() + "/report.json", text);
  CHECK(to_json(read_report(folder.path() + "/report.json")) == text);
}
