// Telling a known defect from a new one in the same check.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cli.h"

namespace numport::test {
namespace {

Words dgemm_with(const std::string& faults, const Words& more = {}) {
  const Words level = contains(more, "--level") ? Words() : Words{"--level", "quick"};
  return Words{"run",   "--filter",       "blas/exact/dgemm", "--blas", fixture("libregressing.so"),
               "--env", "FAULT=" + faults} +
         level + more;
}

class Reports {
 public:
  std::string of(const std::string& faults, const Words& more = {}) {
    const std::string path = folder_.path() + "/" + std::to_string(++count_) + ".json";
    const Ran ran = numport(dgemm_with(faults, more + Words{"--json", path}));
    INFO(ran.out << ran.err);
    REQUIRE(ran.code != 2);
    return path;
  }

  std::string trimmed(const std::string& report) {
    const std::string path = report + ".trimmed";
    REQUIRE(shell(shell_command({numport_path(), "trim", report}) + " >" + shell_word(path)).code == 0);
    return path;
  }

  std::string at(const std::string& name) const { return folder_.path() + "/" + name; }

 private:
  ScratchFolder folder_;
  int count_ = 0;
};

// Every command that takes a baseline gives the same verdict.
void check_verdict(Reports& reports, const std::string& known, const std::string& faults, const Words& flags,
                   int code) {
  CAPTURE(faults, flags);
  const std::string now = reports.of(faults, flags + Words{"--baseline", known});
  CHECK(nlohmann::json::parse(read_if_present(now))["verdict"] == (code == 0 ? "pass" : "fail"));
  CHECK(numport({"report", now, "--baseline", reports.trimmed(known)}).code == code);
  const Ran compared = numport({"compare", known, now, "--allow-lost"});
  INFO(compared.out);
  CHECK(compared.code == code);
}

Words patterns_of(const Reported& run) {
  Words patterns;
  for (const Found& found : run.findings) patterns.push_back(found.kind + ": " + found.pattern);
  std::sort(patterns.begin(), patterns.end());
  return patterns;
}

}  // namespace

TEST_CASE("each defect of a check is shown with its own conditions") {
  const Reported run(dgemm_with("wrong:m=7,wrong:n%5,crash:k>20"));
  CHECK(patterns_of(run) == Words{"crash: k >= 21", "wrong-result: m = 7", "wrong-result: n % 8 = 5"});
  CHECK_THAT(run.out, Catch::Contains("3 defects") && Catch::Contains("only     when m = 7\n"));
  const ScratchFolder folder;
  write_file(folder.path() + "/report.json", run.report->dump());
  CHECK(schema_errors(folder.path() + "/report.json").empty());
}

TEST_CASE("a routine's crash is studied once, and hides nothing in its later checks") {
  const Reported run(kQuick + Words{"--filter", "blas/exact/dgemm,blas/guard/dgemm,blas/empty/dgemm",
                                    "--blas", fixture("libregressing.so"), "--env",
                                    "FAULT=crash:k>2,wrong:m=47"});
  const auto patterns_in = [&](const std::string& check) {
    Words patterns;
    for (const nlohmann::json& finding : run.result(check)["findings"])
      patterns.push_back(finding["pattern"]);
    std::sort(patterns.begin(), patterns.end());
    return patterns;
  };
  CHECK(patterns_in("blas/exact/dgemm") == Words{"k >= 3"});
  CHECK(patterns_in("blas/guard/dgemm") == Words{"k >= 3", "m = 47"});
  for (const nlohmann::json& finding : run.result("blas/guard/dgemm")["findings"]) {
    if (finding["kind"] == "crash") CHECK(finding["count"] == 1);
  }
  // Sizes of 0 are new to this check, so none of its cases is left out.
  CHECK_FALSE(run.result("blas/empty/dgemm").contains("reason"));
}

TEST_CASE("a wrong answer beside a known one is new") {
  Reports reports;
  const std::string known = reports.of("wrong:m=7");
  for (const char* faults : {"wrong:n=13", "wrong:m>0", "wrong:m=7,wrong:n=13", "wrong:m>6", "wrong:m%7"}) {
    check_verdict(reports, known, faults, {}, 1);
    check_verdict(reports, known, faults, {"--seed", "2"}, 1);
  }
  check_verdict(reports, known, "wrong:m=7,wrong:m=61", {"--level", "standard"}, 1);
}

TEST_CASE("the same library stays known under another seed, level or number of jobs") {
  Reports reports;
  // No conditions on one size at a time can describe the last.
  for (const char* faults : {"wrong:m=7", "wrong:n%5,crash:m=9", "wrong:a>200"}) {
    const std::string known = reports.of(faults, {"--seed", "5"});
    for (const Words& flags : {Words{"--jobs", "3"}, Words{"--seed", "2"}, Words{"--level", "standard"}})
      check_verdict(reports, known, faults, flags, 0);
  }
}

TEST_CASE("a second defect is new even within the wide conditions of a scattered one") {
  Reports reports;
  const std::string known = reports.of("wrong:a>200");
  check_verdict(reports, known, "wrong:a>200,wrong:k=3", {}, 1);
  check_verdict(reports, known, "wrong:a>200,wrong:k=3", {"--seed", "2"}, 1);
}

TEST_CASE("a known crash or hang keeps no other case from running", "[slow]") {
  const std::string effect = GENERATE("crash", "spin");
  Reports reports;
  const Words short_timeout = {"--timeout", "0.5", "--no-diagnosis"};
  const std::string known = reports.of(effect + ":m=7", short_timeout);
  const Reported again(dgemm_with(effect + ":m=7", short_timeout + Words{"--baseline", known}));
  CHECK(again.code == 0);
  const Reported sound(dgemm_with(""));
  CHECK(again.result("blas/exact/dgemm")["calls"] >= sound.result("blas/exact/dgemm")["calls"]);
  check_verdict(reports, known, effect + ":m>3", short_timeout, 1);
  check_verdict(reports, known, effect + ":m=7,wrong:n=13", short_timeout, 1);
}

TEST_CASE("only the cases that meet the conditions of a common crash are left out") {
  const Reported run(dgemm_with("crash:m>3,wrong:n=13"));
  CHECK(patterns_of(run) == Words{"crash: m >= 4", "wrong-result: n = 13"});
  CHECK_THAT(run.result("blas/exact/dgemm")["reason"], Catch::Contains("meet the conditions"));
  const Reported again(dgemm_with("crash:m>3,wrong:n=13", {"--jobs", "1"}));
  CHECK(again.result("blas/exact/dgemm")["calls"] == run.result("blas/exact/dgemm")["calls"]);
  CHECK(again.result("blas/exact/dgemm")["reason"] == run.result("blas/exact/dgemm")["reason"]);
}

TEST_CASE("a defect is fixed only if its cases have run again and passed") {
  Reports reports;
  const std::string both = reports.of("wrong:m=7,wrong:n=13");
  const auto totals = [&](const std::string& after) {
    return split(numport({"compare", both, after}).out, '\n').back();
  };
  CHECK(totals(reports.of("wrong:n=13")) == "PASS: 0 new, 1 fixed, 1 unchanged; 0 checks lost");
  CHECK(totals(reports.of("", {"--level", "standard"})) ==
        "PASS: 0 new, 2 fixed, 0 unchanged; 0 checks lost");
  CHECK(totals(reports.of("", {"--seed", "2"})) ==
        "PASS: 0 new, 0 fixed, 0 unchanged, 2 not seen; 0 checks lost");
  CHECK(totals(reports.of("crash:m=7,wrong:n=13")) ==
        "FAIL: 1 new, 0 fixed, 1 unchanged, 1 not seen; 0 checks lost");
}

TEST_CASE("a race is marked, and one run without it neither fixes it nor makes its return new") {
  Reports reports;
  const std::string trigger = reports.at("trigger");
  const Words racing = {"--env", "RACE_FILE=" + trigger, "--threads", "2"};
  write_file(trigger, "");
  const std::string with = reports.of("race:m>0", racing);
  CHECK_THAT(numport({"report", with}).out, Catch::Contains("intermittently"));
  check_verdict(reports, with, "race:m>0", racing, 0);
  check_verdict(reports, with, "race:m>0,crash:n=13", racing, 1);

  fs::remove(trigger);
  const std::string without = reports.of("race:m>0", racing);
  const std::string remembering = reports.of("race:m>0", racing + Words{"--baseline", with});
  CHECK_THAT(numport({"compare", with, without}).out,
             Catch::Contains("0 fixed") && Catch::Contains("not seen"));
  check_verdict(reports, with, "wrong:m=7", racing, 1);

  write_file(trigger, "");
  CHECK(numport({"compare", without, reports.of("race:m>0", racing)}).code == 0);
  // Other settings stand for the next build, in which only the record of the race excuses it.
  const std::string next_build = reports.of("race:n>0", racing);
  CHECK(numport({"compare", remembering, next_build}).code == 0);
  CHECK(numport({"compare", without, next_build}).code == 1);
}

TEST_CASE("a report without cases opens, and does not pass what it cannot tell") {
  const std::string old = source_path("tests/baselines/saved-by-0.2.0.json");
  const std::string trimmed = source_path("tests/baselines/trimmed-by-0.2.0.json");
  for (const std::string& known : {old, trimmed}) {
    CAPTURE(known);
    CHECK(numport({"report", known}).code == 1);
    const Ran ran = numport(dgemm_with("wrong:n=13", {"--baseline", known}));
    CHECK(ran.code == 2);
    CHECK_THAT(ran.out, Catch::Contains("does not say which cases failed") &&
                            Catch::Contains("with: numport run --blas "));
    CHECK(numport(dgemm_with("", {"--baseline", known})).code == 0);
    CHECK(numport(dgemm_with("crash:m=7", {"--baseline", known})).code == 1);
  }
  Reports reports;
  const Ran compared = numport({"compare", old, reports.of("wrong:m=7")});
  CHECK(compared.code == 2);
  CHECK_THAT(compared.out,
             Catch::Contains("--filter blas/exact/dgemm --level quick --json " + shell_word(old)));
  CHECK(numport({"compare", reports.of("wrong:m=7"), old}).code == 2);
  CHECK(numport({"compare", old, reports.of("")}).code == 0);
}

TEST_CASE("a matrix tells a second defect from a known one, and explains each by its own cells") {
  Reports reports;
  const auto matrix = [&](const std::string& environments, const Words& flags) {
    write_file(reports.at("matrix.toml"),
               "level = 'quick'\nfilter = 'blas/exact/dgemm'\n[axes]\nlibrary = '" +
                   fixture("libregressing.so") + "'\nenvironment = [" + environments + "]\n");
    return Reported(Words{"matrix", reports.at("matrix.toml")} + flags);
  };
  const Words baseline = {"--baseline", reports.of("wrong:m=7")};
  CHECK(matrix("{FAULT = 'wrong:m=7'}", baseline).code == 0);
  const std::string both = "{FAULT = 'wrong:m=7'}, {FAULT = 'wrong:m=7,wrong:n=13'}";
  CHECK(matrix(both, baseline).code == 1);
  const nlohmann::json explanations = (*matrix(both, {}).report)["explanations"];
  REQUIRE(explanations.size() == 2);
  CHECK(explanations[0]["cells"].size() == 2);
  CHECK(explanations[1]["cells"].size() == 1);
}

TEST_CASE("the replay command of a warning fails as the strict run did") {
  const Reported run(Words{"run", "--strict", "--level", "quick", "--filter", "blas/guard/daxpy", "--blas",
                           fixture("libfaulty.so")},
                     {{"FAULT", "read-after"}});
  REQUIRE(run.code == 1);
  const Found found = run.finding("out-of-bounds");
  REQUIRE(found.severity == "warn");
  CHECK(run_replay(found.replay, {{"FAULT", "read-after"}}).code == 1);
}

TEST_CASE("a baseline knows a replayed case only within its conditions") {
  Reports reports;
  const std::string known = reports.of("wrong:m=7");
  const auto replay = [&](const char* id) {
    return numport({"replay", id, "--blas", fixture("libregressing.so"), "--env", "FAULT=wrong:m>0",
                    "--baseline", known})
        .code;
  };
  CHECK(replay("blas/exact/dgemm:m=7,n=4") == 0);
  CHECK(replay("blas/exact/dgemm:m=8") == 1);
}

TEST_CASE("a node with a second defect is told from nodes that share the first") {
  Reports reports;
  const ScratchFolder nodes;
  for (const std::string node : {"n1", "n2", "n3"})
    numport(dgemm_with(node == "n3" ? "wrong:m>6" : "wrong:m=7",
                       {"--node", node, "--json", nodes.path() + "/" + node + ".json"}));
  const Reported merged({"report", nodes.path(), "--baseline", reports.of("wrong:m=7")});
  CHECK(merged.code == 1);
  CHECK((*merged.report)["drain"] == "n3");
}

TEST_CASE("a sample of seeded regressions is new", "[slow]") {
  const Ran ran = shell("NUMPORT_BUILD=" + shell_word(BUILD_FOLDER) + " " +
                        shell_command({source_path("ci/seeded-regressions"), "1", "5"}));
  INFO(ran.out << ran.err);
  CHECK_THAT(ran.out, Catch::Contains("5 of 5 second faults are new; 0 of 5 unchanged"));
}

}  // namespace numport::test
