// Waiver files, the catalogue of known defects, and --exclude.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/suites.h"
#include "protocol/text.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

Reported waived_run(const std::string& faults, const std::string& waivers, const Words& more = {}) {
  const Workshop shop;
  write_file(shop.at("waivers.toml"), waivers);
  return Reported(kQuick +
                  Words{"--filter", "blas/exact/dgemm", "--blas", fixture("libregressing.so"), "--env",
                        "FAULT=" + faults, "--no-diagnosis", "--waive", shop.at("waivers.toml")} +
                  more);
}

std::string dgemm_waiver(const std::string& more) {
  return "[[waiver]]\nroutine = 'dgemm'\nreason = 'our sizes are even'\n" + more + "\n";
}

// Those of the run itself, without the settings that this host has.
Words notes_of(const Reported& run) {
  Words notes;
  for (const nlohmann::json& note : (*run.report)["notes"]) {
    if (!contains(note.get<std::string>(), " is set on this machine"))
      notes.push_back(note.get<std::string>());
  }
  return notes;
}

const Words kImatcopy = kQuick + Words{"--filter", "blas/exact/dimatcopy", "--no-diagnosis", "--blas"};

}  // namespace

TEST_CASE("a waiver accepts a defect within its conditions, and shows it") {
  const Reported run =
      waived_run("wrong:m=7", dgemm_waiver("conditions = 'm = 7'\nlink = 'https://example.org/1'"));
  CHECK(run.code == 0);
  const nlohmann::json& finding = run.result("blas/exact/dgemm")["findings"][0];
  CHECK(finding["waived"] == true);
  CHECK(finding["waiver"] == "our sizes are even (https://example.org/1)");
  CHECK_THAT(run.out, Catch::Contains("WAIVED wrong-result in dgemm"));
  CHECK(notes_of(run).empty());
}

TEST_CASE("a waiver accepts nothing outside its conditions") {
  const std::string waiver = dgemm_waiver("conditions = 'm = 7'");
  CHECK(waived_run("wrong:m=7,wrong:n=13", waiver).code == 1);
  CHECK(waived_run("wrong:m>6", waiver).code == 1);
  CHECK(waived_run("wrong:m>6", dgemm_waiver("conditions = 'm <= 100000'")).code == 1);
  CHECK(waived_run("crash:m=7", dgemm_waiver("kind = 'wrong-result'")).code == 1);
  CHECK(waived_run("wrong:m=7", dgemm_waiver("summary = '*NaN*'")).code == 1);
  CHECK(waived_run("wrong:m=7", dgemm_waiver("summary = 'C(*) is *'")).code == 0);
  CHECK(waived_run("wrong:m=7,wrong:n=13", waiver + dgemm_waiver("conditions = 'n = 13'")).code == 0);
}

TEST_CASE("a waiver of an intermittent defect does not accept a steady one") {
  const Workshop shop;
  write_file(shop.at("trigger"), "");
  const Words racing = {"--env", "RACE_FILE=" + shop.at("trigger"), "--threads", "2"};
  const std::string waiver = dgemm_waiver("intermittent = true");
  CHECK(waived_run("race:m>0", dgemm_waiver("kind = 'crash'"), racing).code == 1);
  CHECK(waived_run("race:m>0", waiver, racing).code == 0);
  CHECK(waived_run("wrong:m>0", waiver, racing).code == 1);
}

TEST_CASE("waivers that have expired or match nothing are reported") {
  const Reported expired = waived_run("wrong:m=7", dgemm_waiver("expires = 2020-01-31"));
  CHECK(expired.code == 1);
  CHECK_THAT(notes_of(expired).at(0), Catch::Contains("waivers.toml:1 expired after 2020-01-31"));
  CHECK(waived_run("wrong:m=7", dgemm_waiver("expires = '9999-1-1'")).code == 0);
  const Reported idle = waived_run("none", "# ours\n" + dgemm_waiver(""));
  CHECK(idle.code == 0);
  CHECK_THAT(notes_of(idle).at(0), Catch::Contains("waivers.toml:2 matches nothing"));
}

TEST_CASE("a mistake in a waiver file is named with its line") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {dgemm_waiver("condition = 'm = 7'"), ":1: there is no key 'condition'; did you mean 'conditions'?"},
      {dgemm_waiver("conditions = 'm'"), ":1: 'm' is no condition"},
      {dgemm_waiver("expires = 'soon'"), ":1: expires must be a date"},
      {dgemm_waiver("intermittent = 'yes'"), ":1: intermittent must be true or false"},
      {dgemm_waiver("check = []"), ":1: check must be a string"},
      {"[[waiver]]\nroutine = 'dgemm'", ":1: a waiver needs a reason"},
      {"[[waiver]]\nreason = 'all'", ":1: a waiver needs a routine or a check"},
      {"[waiver]\nroutine = 'dgemm'", "[[waiver]]"},
  }));
  const Workshop shop;
  write_file(shop.at("w.toml"), text);
  const Ran ran = numport({"run", "--blas", fixture("libregressing.so"), "--waive", shop.at("w.toml")});
  CHECK(ran.code == 2);
  CHECK_THAT(ran.err, Catch::Contains(cause));
}

TEST_CASE("a known defect is named with its releases, and fails unless it is waived") {
  const Workshop shop;
  const Words run = kImatcopy + Words{debian_library("openblas-pthread/libopenblas.so.0")};
  CHECK(numport(run + Words{"--json", shop.at("run.json")}).code == 1);
  const Reported waived({"report", shop.at("run.json"), "--waive", "known"});
  CHECK(waived.code == 0);
  const nlohmann::json& finding = waived.result("blas/exact/dimatcopy")["findings"][0];
  CHECK(finding["waived"] == true);
  CHECK(finding["upstream"]["id"] == "openblas-imatcopy-overrun");
  CHECK_THAT(finding["upstream"]["affected"], Catch::StartsWith("OpenBLAS 0.3."));
  CHECK(schema_errors(shop.at("run.json")).empty());

  // In the release that fixed it, the same failure is a regression.
  const std::string fixed_in = finding["upstream"]["fixed_in"];
  write_file(shop.at("later.json"), replaced(read_if_present(shop.at("run.json")), "0.3.21", fixed_in));
  CHECK(numport({"report", shop.at("later.json"), "--waive", "known"}).code == 1);
}

TEST_CASE("a new fault in a routine that has a known defect is not waived, and comes first") {
  const Workshop shop;
  const std::string wrapper = shop.build("libwrapper.so", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    typedef void copy(char*, char*, int*, int*, double*, double*, int*, int*);
    void dimatcopy_(char* order, char* trans, int* m, int* n, double* alpha, double* a, int* lda, int* ldb) {
      ((copy*)dlsym(RTLD_NEXT, "dimatcopy_"))(order, trans, m, n, alpha, a, lda, ldb);
      if (*m == 3 && *n > 0) a[0] += 1;
    })",
                                         {debian_library("openblas-pthread/libopenblas.so.0")});
  const Reported run(kImatcopy + Words{wrapper});
  CHECK(run.out.find("FAIL wrong-result") < run.out.find("FAIL out-of-bounds"));
  CHECK_THAT(run.out, Catch::Contains("not in the catalogue") && Catch::Contains("known in OpenBLAS"));
  CHECK(numport(kImatcopy + Words{wrapper, "--waive", "known"}).code == 1);
}

TEST_CASE("a pass does not show that a rare defect is gone") {
  const Ran ran = shell("cd " + shell_word(source_path("ci")) + R"( && python3 -B -c '
import catalogue, sys
catalogue.NUMPORT = sys.argv[1]
catalogue.flags_for = lambda defect, build: ["--blas", sys.argv[2]]
for rare in False, True:
    print(catalogue.observe({"replay": "blas/exact/ddot:n=3", "kind": "crash", "rare": rare}, None))' )" +
                        shell_command({numport_path(), debian_library("blas/libblas.so.3")}));
  CHECK(ran.out == "clean\nNone\n");
}

TEST_CASE("the page of known defects is that of the catalogue") {
  CHECK(shell(shell_command({source_path("ci/catalogue.py"), "page"})).out ==
        read_if_present(source_path("docs/findings.md")));
}

TEST_CASE("checks are excluded by id or by routine") {
  const Words list = {"list", "--filter", "blas/exact/?dot"};
  CHECK(numport(list + Words{"--exclude", "sdot"}).out == "blas/exact/ddot\n");
  CHECK(numport(list + Words{"--exclude", "blas/*/d*"}).out == "blas/exact/sdot\n");
  CHECK(numport(list + Words{"--exclude", "?dot"}).code == 2);
  CHECK_THAT(numport(list + Words{"--exclude", "sdott"}).err,
             Catch::Contains("--exclude 'sdott' matches nothing"));
  const Reported run(kQuick + faulty("none") + Words{"--filter", "blas/exact/?dot", "--exclude", "sdot"});
  Words checks;
  for (const nlohmann::json& result : (*run.report)["results"]) {
    if (result["check"] != kKernelCheck) checks.push_back(result["check"].get<std::string>());
  }
  CHECK(checks == Words{"blas/exact/ddot"});
}

}  // namespace numport::test
