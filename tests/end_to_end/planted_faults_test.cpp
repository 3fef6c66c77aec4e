#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

const std::vector<Planted> kPlanted = {
    {"tail", "blas/exact/dgemm", "wrong-result", "fail", "C(7,1) is"},
    {"negative-inc", "blas/negative-inc/daxpy", "wrong-result", "fail", "y(1) is"},
    {"zero-inc", "blas/zero-inc/daxpy", "wrong-result", "warn", "y is left untouched"},
    {"empty", "blas/empty/dgemm", "wrong-result", "fail", "C is left untouched"},
    {"block", "blas/blocks/dgemm", "wrong-result", "fail", "C(1,1) is"},
    {"read-after", "blas/guard/daxpy", "out-of-bounds", "warn", "reads 16 bytes past x in "},
    {"read-before", "blas/guard/daxpy", "out-of-bounds", "warn", "reads 8 bytes before x in "},
    {"write-after", "blas/exact/daxpy", "out-of-bounds", "fail", "writes 8 bytes past y"},
    {"write-input", "blas/exact/daxpy", "out-of-bounds", "fail", "writes to the input x and restores it"},
    {"spoil-input", "blas/exact/daxpy", "out-of-bounds", "fail", "writes to the input x, at byte 0"},
    {"write-argument", "blas/exact/daxpy", "out-of-bounds", "fail", "overwrites its argument n"},
    {"write-padding", "blas/exact/dger", "out-of-bounds", "fail", "between the elements of A"},
    {"run-away", "blas/guard/daxpy", "out-of-bounds", "fail", "bytes past y"},
    {"overrun-heap", "blas/exact/dgemm", "out-of-bounds", "fail", "8 bytes past a buffer of 40 bytes"},
    {"misaligned", "blas/align/daxpy", "wrong-result", "fail", "y(1) is"},
    {"narrow", "blas/mantissa/ddot", "precision", "fail", "the result is"},
    {"sloppy", "blas/rounding/ddot", "precision", "fail", "within"},
    {"block", "blas/bits/dgemm", "precision", "fail", "within"},
    {"nan", "blas/nan/daxpy", "special-value", "fail", "not NaN"},
    {"nan-imaginary", "blas/nan-imaginary/zdotu", "special-value", "fail", "not NaN"},
    {"nan-in-one-part", "blas/nan-imaginary/zdotu", "special-value", "warn", "is 0, not NaN"},
    {"nan-alpha", "blas/nan-scalar/daxpy", "special-value", "warn", "not NaN"},
    {"nan-beta", "blas/nan-scalar/dgemm", "special-value", "warn", "not NaN"},
    {"infinity", "blas/inf/ddot", "special-value", "warn", "is NaN, not"},
    {"lost-infinity", "blas/inf/ddot", "special-value", "fail", "Inf"},
    {"unscaled", "blas/tiny/dnrm2", "special-value", "fail", "the result is 0"},
    {"unscaled", "blas/huge/dnrm2", "special-value", "fail", "the result is Inf"},
    {"flush", "blas/subnormal/daxpy", "special-value", "warn", "y(1) is"},
    {"alpha-zero", "blas/alpha-zero/dgemm", "special-value", "fail", "is NaN"},
    {"alpha-zero", "blas/alpha-zero/dgemv", "special-value", "warn", "is NaN"},
    {"beta-zero", "blas/beta-zero/dgemm", "special-value", "fail", "is NaN"},
    {"reads-padding", "blas/unread/dgemv", "special-value", "fail", "is NaN"},
    {"unchecked", "blas/xerbla/dgemv", "api-error", "warn", "an illegal incx does not reach xerbla"},
    {"misnumbered", "blas/xerbla/dgemv", "api-error", "warn", "the illegal lda is argument 6"},
    {"refuses", "blas/exact/dgemv", "api-error", "fail", "refuses a legal call"},
    {"wide", "blas/wide/dgemm", "crash", "warn", "SIGABRT in dgemm_"},
    {"wide-wrong", "blas/wide/dgemm", "wrong-result", "fail", "C is left untouched"},
    {"far-vector", "blas/offset/daxpy", "wrong-result", "warn", "y is left untouched"},
    {"no-real-part", "blas/pure/zdotu", "wrong-result", "fail", "the result is 0"},
    {"inf-over-inf", "blas/two-inf/dnrm2", "special-value", "warn", "is NaN, not Inf"},
    {"hidden-nan", "blas/nan-inf/dnrm2", "special-value", "fail", "is Inf, not NaN"},
    {"one-accumulator", "blas/long-sum/snrm2", "precision", "warn", "within"},
    {"long-block", "blas/long/ddot", "wrong-result", "fail", "the result is"},
    {"int-product", "blas/vast/dgemv", "wrong-result", "fail", "y[464"},
    {"int-offset", "blas/offset/dgemv", "crash", "warn", "SIGSEGV in dgemv_"},
    {"crash", "blas/exact/dgemm", "crash", "fail", "SIGSEGV in "},
    {"illegal-instruction", "blas/exact/dgemm", "illegal-instruction", "fail", "SIGILL in misbehave"},
    {"crash-on-load", "blas/load/library", "crash", "fail", "SIGSEGV in "},
};

}  // namespace

TEST_CASE("every blas group has a planted fault") {
  CHECK(groups_without_fault("blas", kPlanted) == std::set<std::string>{"kernel"});  // below
}

TEST_CASE("each planted fault is caught, replays, and shows in its C program", "[slow]") {
  for (const Planted& planted : kPlanted) check_is_caught(planted, native_architecture());
}

TEST_CASE("planted faults are caught under QEMU", "[slow]") {
  const Words architecture_specific = {"tail",         "read-after", "write-input",         "run-away",
                                       "overrun-heap", "crash",      "illegal-instruction", "misnumbered"};
  for (const std::string& architecture : all_architectures()) {
    for (const Planted& planted : kPlanted) {
      if (architecture != native_architecture() && contains(architecture_specific, planted.fault))
        check_is_caught(planted, architecture);
    }
  }
}

TEST_CASE("a kernel that is asked for and ignored is found") {
  const Words run = {"run",     "--env",    "FAULTY_VENDOR=blis", "--kernel",
                     "generic", "--filter", "blas/kernel/*"};
  CHECK(Reported(run + faulty("none")).result("blas/kernel/selected")["status"] == "pass");
  const ScratchFolder folder;
  const Reported ignored(run + faulty("ignore-kernel") + Words{"--emit-c", folder.path() + "/bug.c"});
  CHECK(ignored.finding("wrong-kernel").summary == "asked for the generic kernels, it uses haswell");
  CHECK(run_emitted(folder.path() + "/bug.c") == 1);
}

TEST_CASE("with no fault planted nothing is found", "[slow]") {
  const Reported run(Words{"run", "--suite", "blas", "--level", "deep", "--strict", "--filter",
                           "blas/[!lv]*,blas/long*/?nrm2,blas/vast/dgemv", "--routine",
                           std::string(kFaultyRoutines) + ",zgemm3m"} +
                     faulty("none"));
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(run.result("blas/offset/dgemv")["status"] == "pass");
  CHECK(run.result("blas/exact/zgemm3m")["status"] == "skip");
  CHECK(run.result("blas/exact/zgemm3m")["reason"] == "the library does not export it");
}

TEST_CASE("an unusual ABI is detected on every architecture", "[slow]") {
  const std::string architecture = GENERATE(from_range(all_architectures()));
  const Reported run({"run", "--suite", "blas", "--level", "quick", "--strict", "--routine", kFaultyRoutines,
                      "--blas", fixture("libfaulty-odd-abi.so", architecture)});
  INFO(run.out);
  CHECK(run.code == 0);
  const nlohmann::json& target = (*run.report)["targets"][0];
  CHECK(target["symbol_prefix"] == "scipy_");
  CHECK(target["symbol_suffix"] == "64_");
  CHECK(target["integer_bits"] == 64);
  CHECK(target["complex_by_argument"] == true);
  CHECK(target["float_as_double"] == (architecture != "ppc64le"));  // where the two are one
  for (const char* check : {"blas/exact/sdot", "blas/exact/zdotu", "blas/xerbla/dgemm"})
    CHECK(run.result(check)["status"] == "pass");
}

TEST_CASE("a crash in the middle of a series is put down to its own call") {
  const Reported run(Words{"run", "--filter", "blas/exact/daxpy", "--no-diagnosis"} + faulty("rare-crash"));
  CHECK(run.finding("crash").id == "blas/exact/daxpy:n=101,alpha=-1,incx=4");
}

TEST_CASE("a call that is wrong only after others is still a failure") {
  const Reported run(Words{"run", "--filter", "blas/exact/daxpy", "--no-diagnosis"} + faulty("worn-in"));
  CHECK(run.code == 1);
  CHECK_THAT(run.finding("wrong-result").summary, Catch::Contains("after other calls"));
  CHECK(run.replayed(run.finding("wrong-result").replay).code == 1);
}

TEST_CASE("so is one that oversteps only after others") {
  const auto summary = [](const char* check, const char* fault) {
    return Reported(Words{"run", "--filter", check, "--no-diagnosis"} + faulty(fault))
        .finding("out-of-bounds")
        .summary;
  };
  CHECK_THAT(summary("blas/guard/daxpy", "worn-overrun"), Catch::Contains("past y"));
  CHECK_THAT(summary("threads/sweep/daxpy", "worn-argument"), Catch::Contains("overwrites its argument n"));
}

TEST_CASE("an end lost at a block's edge shows in a narrow band and in a long norm") {
  for (const auto& [check, fault] :
       {std::pair("blas/blocks/dgbmv", "band-block"), {"blas/blocks/snrm2", "norm-block"}}) {
    const ScratchFolder folder;
    const std::string program = folder.path() + "/bug.c";
    CHECK(Reported(Words{"run", "--filter", check, "--no-diagnosis", "--emit-c", program} + faulty(fault))
              .code == 1);
    CHECK(run_emitted(program) == 1);
  }
}

TEST_CASE("a seed gives the same calls and findings with any number of jobs, on every architecture",
          "[slow]") {
  const auto outcome = [](const std::string& architecture, const char* jobs) {
    const Reported run(Words{"run", "--filter", "blas/*", "--routine", "daxpy,ddot,dnrm2", "--seed", "7",
                             "--jobs", jobs, "--no-diagnosis"} +
                       faulty("narrow", architecture));
    REQUIRE_FALSE(run.findings.empty());
    Words lines;
    for (const nlohmann::json& result : (*run.report)["results"]) {
      // A machine that sets OPENBLAS_CORETYPE adds this check for its own architecture alone.
      if (result["check"] == "blas/kernel/selected") continue;
      // A study leaves out a defect's further cases once they have cost enough, which is sooner under QEMU.
      const bool is_whole = !result.contains("reason");
      lines.push_back(result["check"].dump() + (is_whole ? result["calls"].dump() : ""));
      for (const nlohmann::json& finding : result["findings"])
        lines.push_back(finding["id"].dump() + (is_whole ? finding["count"].dump() : ""));
    }
    return lines;
  };
  const Words expected = outcome(native_architecture(), "1");
  for (const std::string& architecture : all_architectures()) CHECK(outcome(architecture, "3") == expected);
}

TEST_CASE("what version 0.1.0 saved keeps its meaning") {
  const std::string saved = source_path("tests/baselines/saved-by-0.1.0.json");
  const nlohmann::json old = nlohmann::json::parse(read_if_present(saved));
  Words checks;
  for (const nlohmann::json& result : old["results"]) {
    if (result["findings"].empty()) continue;
    const nlohmann::json& finding = result["findings"].at(0);
    const Found again = Reported(Words{"replay", finding["id"]} + faulty("tail")).finding(finding["kind"]);
    CHECK(again.call == finding["call"]);
    CHECK(again.summary == finding["summary"]);
    checks.push_back(result["check"]);
  }
  REQUIRE(checks.size() == 4);
  CHECK_THAT(numport({"report", saved}).out, Catch::Contains("C(7,1) is"));
  const Reported run(Words{"run", "--filter", join(checks, ","), "--baseline", saved, "--strict"} +
                     faulty("tail"));
  CHECK(run.code == 2);
  CHECK_THAT(run.out, Catch::Contains("does not say which cases failed"));
}

TEST_CASE("a sample of seeded faults is caught", "[slow]") {
  const Ran ran = shell("NUMPORT_BUILD=" + shell_word(BUILD_FOLDER) + " " +
                        shell_command({source_path("ci/seeded-faults"), "1", "10"}));
  INFO(ran.out << ran.err);
  CHECK(ran.code == 0);
  CHECK_THAT(ran.out, Catch::Contains("| all | 10 | 10 |"));
}

TEST_CASE("so is one in CBLAS and in LAPACK", "[slow]") {
  const std::string interface = GENERATE("cblas", "lapack");
  const Ran ran = shell("NUMPORT_BUILD=" + shell_word(BUILD_FOLDER) + " " +
                        shell_command({source_path("ci/seeded-faults"), "1", "3", interface}));
  INFO(ran.out << ran.err);
  CHECK(ran.code == 0);
  CHECK_THAT(ran.out, Catch::Contains("| all | 3 | 3 |"));
}

TEST_CASE("a failure is shrunk, and many are shown as one") {
  const Reported run(Words{"run", "--suite", "blas", "--routine", "dgemm"} + faulty("tail"));
  const nlohmann::json& finding = run.result("blas/exact/dgemm")["findings"].at(0);
  CHECK(finding["count"] > 20);
  CHECK_THAT(finding["call"], Catch::Contains("m=7, n=1, k=1, alpha=1"));
  CHECK_THAT(run.out, Catch::Contains("FAIL: 1 defect, 0 warnings"));
  CHECK(split(run.out, '\n').size() <= 14);
  CHECK(Reported(Words{"run", "--filter", "blas/exact/dgemm"} + faulty("crash")).finding("crash").id ==
        "blas/exact/dgemm:m=5,n=3");
}

}  // namespace numport::test
