// The lapack suite, and LAPACK in the other suites.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

const std::vector<Planted> kLapackFaults = {
    {"upper-case", "lapack/options/dpotrf", "api-error", "fail",
     "refuses a legal call with INFO = -1, for its uplo"},
    {"extra-pivot", "lapack/options/dgetrf", "out-of-bounds", "fail", "past IPIV"},
    {"ignores-layout", "lapack/options/LAPACKE_dpotrf", "wrong-result", "fail", ""},
    {"past-work", "lapack/guard/dgeqrf", "out-of-bounds", "warn", "past work"},
    {"second-block", "lapack/bits/dgetrf", "wrong-result", "fail", "P L U differs from A in column 17"},
    {"second-block", "lapack/blocks/dgetrf", "wrong-result", "fail", "P L U differs from A in column 17"},
    {"one-remainder", "lapack/sizes/dgetrf", "wrong-result", "fail", "P L U differs from A in column 21"},
    {"quiet-singular", "lapack/structured/dgetrf", "wrong-result", "fail", "INFO is 0, not 1"},
    {"plain-squares", "lapack/scaled/dlange", "wrong-result", "fail", "the norm"},
    {"overflows", "lapack/overflow/dgeqrf", "wrong-result", "warn", "NaN or infinite"},
    {"never-converges", "lapack/special/dgeqrf", "hang", "fail", "hangs in dgeqrf_"},
    {"shifted-info", "lapack/illegal/dgetrf", "api-error", "warn", "INFO = -3, not -4"},
    {"short-query", "lapack/query/dgeqrf", "api-error", "fail",
     "which the routine then refuses with INFO = -7"},
    {"with-threads", "threads/sweep/dgetrf", "wrong-result", "fail", "P L U differs from A"},
    {"large-frame", "threads/stack/dgetrf-1024k", "crash", "fail", "SIGSEGV"},
    {"rounding", "abi/registers/dgetrf", "state-leak", "fail", "floating-point control"},
};

std::string debian_openblas(const std::string& architecture = native_architecture()) {
  return debian_library("openblas-pthread/libopenblas.so.0", architecture);
}

Words faulty_lapack(const std::string& fault, const std::string& architecture) {
  return {"--blas",   debian_openblas(architecture),
          "--lapack", fixture("libfaulty-lapack.so", architecture),
          "--env",    "FAULT=" + fault};
}

Words reference_lapack_over(const std::string& blas) {
  return {"--blas", blas, "--lapack", debian_library("lapack/liblapack.so.3")};
}

void check_lapack_fault(const Planted& planted, const std::string& architecture) {
  CAPTURE(planted.fault, architecture);
  const Words selection = {"run",
                           "--filter",
                           planted.check,
                           "--level",
                           contains(planted.check, "/overflow/") ? "deep" : "standard",
                           "--no-diagnosis"};
  const Reported run(selection + faulty_lapack(planted.fault, architecture));
  const Found found = run.finding(planted.kind);
  CHECK(found.severity == planted.severity);
  CHECK_THAT(found.summary, Catch::Contains(planted.summary));
  // A program that hangs shows that by the test's own timeout.
  if (architecture == native_architecture() || found.kind != "hang")
    check_program_tells(found.id, faulty_lapack(planted.fault, architecture),
                        faulty_lapack("none", architecture));
}

}  // namespace

TEST_CASE("every lapack group has a planted fault") {
  std::set<std::string> missed = groups_without_fault("lapack", kLapackFaults);
  CHECK(missed.empty());
}

TEST_CASE("each planted LAPACK fault is caught, replays, and shows in its C program", "[slow]") {
  for (const Planted& planted : kLapackFaults) check_lapack_fault(planted, native_architecture());
}

TEST_CASE("LAPACK faults are caught on the emulated architectures", "[slow]") {
  for (const std::string& architecture : all_architectures()) {
    for (const Planted& planted : kLapackFaults) {
      const bool is_tried = contains({"ignores-layout", "short-query", "never-converges"}, planted.fault);
      if (is_tried && architecture != native_architecture()) check_lapack_fault(planted, architecture);
    }
  }
}

TEST_CASE("a library without LAPACK skips that suite, and says how to name one") {
  const Reported run(kQuick + Words{"--blas", debian_library("blis-pthread/libblis.so.4"), "--routine",
                                    "ddot,dgetrf", "--suite", "blas,lapack"});
  CHECK(run.code == 0);
  CHECK(run.result("lapack/options/dgetrf")["status"] == "skip");
  CHECK_THAT(run.result("lapack/options/dgetrf")["reason"].get<std::string>(), Catch::Contains("--lapack"));
  CHECK(numport(kQuick + Words{"--blas", debian_library("blis-pthread/libblis.so.4"), "--suite", "lapack"})
            .code == 2);
}

TEST_CASE("a separate LAPACK is the one that is tested, even over a BLAS that has its own") {
  const Words selection = {"--filter", "lapack/special/dpotrf", "--strict"};
  const Reported own(kQuick + selection + Words{"--blas", debian_openblas()});
  CHECK(own.finding("special-value").severity == "warn");
  const Reported separate(kQuick + selection + reference_lapack_over(debian_openblas()));
  CHECK(separate.code == 0);
  CHECK((*separate.report)["targets"][0]["providers"]["dpotrf"] == debian_library("lapack/liblapack.so.3"));
}

TEST_CASE("a separate LAPACK that cannot run over the BLAS is refused, with the cause") {
  const auto [blas, lapack, message] = GENERATE(table<std::string, std::string, std::string>({
      {debian_library("blas/libblas.so.3"), debian_openblas(), "has a BLAS of its own"},
      {debian_openblas(), debian_library("blis-pthread/libblis.so.4"), "exports no LAPACK routine"},
      {debian_openblas(), debian_openblas("aarch64"), "is for aarch64"},
      {debian_openblas(), "/no/such/liblapack.so", "/no/such/liblapack.so"},
      {debian_openblas(), "/usr/lib", "is a folder"},
  }));
  const Ran ran = numport(kQuick + Words{"--blas", blas, "--lapack", lapack, "--routine", "dgetrf"});
  CHECK(ran.code == 2);
  CHECK_THAT(ran.err, Catch::Contains(message));
}

TEST_CASE("LAPACK failures that follow from the BLAS are one cause with its defect, and others are not") {
  const Words flags =
      reference_lapack_over(fixture("libfaulty-blas-below.so")) +
      Words{"--env", "FAULT=wrong-product", "--env", "REAL_BLAS=" + debian_library("blas/libblas.so.3")};
  const Reported run(kQuick + flags +
                     Words{"--filter", "blas/exact/dgemm,lapack/blocks/dgetrf,lapack/options/dsbevd"});
  const nlohmann::json& product = run.result("blas/exact/dgemm")["findings"][0];
  const nlohmann::json& factors = run.result("lapack/blocks/dgetrf")["findings"][0];
  CHECK(factors["follows"] == product["id"]);
  CHECK(factors["cause"] == product["cause"]);
  CHECK_THAT(run.out, Catch::Contains("wrong-result in dgemm, dgetrf"));
  const nlohmann::json& own = run.result("lapack/options/dsbevd")["findings"];
  REQUIRE_FALSE(own.empty());
  for (const nlohmann::json& finding : own) CHECK_FALSE(finding.contains("follows"));
}

TEST_CASE("a matrix takes a separate LAPACK as an axis") {
  const ScratchFolder folder;
  write_file(folder.path() + "/matrix.toml",
             "level = 'quick'\nfilter = ['lapack/options/dgetrf']\n[axes]\nlibrary = ['" + debian_openblas() +
                 "']\nlapack = ['" + debian_library("lapack/liblapack.so.3") + "', '" +
                 fixture("libfaulty-lapack.so") + "']\nenvironment = [{FAULT = 'extra-pivot'}]\n");
  const Reported run({"matrix", folder.path() + "/matrix.toml"});
  CHECK(run.code == 1);
  REQUIRE(run.findings.size() == 1);
  CHECK_THAT(run.findings[0].replay, Catch::Contains("--lapack " + fixture("libfaulty-lapack.so")));
}

TEST_CASE("Debian's LAPACKs have only their known defects", "[slow]") {
  const auto [architecture, flags] = GENERATE(table<std::string, Words>({
      // LAPACKE's stemr fails in other ways from run to run when n is 0, so no baseline can hold it.
      {"x86_64",
       {"--blas", debian_openblas(), "--lapack", "liblapacke.so.3", "--env", "OPENBLAS_CORETYPE=Haswell",
        "--exclude", "lapack/*/LAPACKE_?stemr"}},
      {"aarch64",
       {"--blas", debian_openblas("aarch64"), "--routine", "dgetrf,dpotrf,dgeqrf,dgesvd,dsyevd,zgeev"}},
      {"ppc64le",
       {"--blas", debian_openblas("ppc64le"), "--routine", "dgetrf,dpotrf,dgeqrf,dgesvd,dsyevd,zgeev"}},
  }));
  const Reported run(
      kQuick + flags +
      Words{"--suite", "lapack", "--no-diagnosis", "--baseline", source_path("tests/baselines/lapack.json")});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(run.result("lapack/blocks/dsyevd")["status"] == "pass");
}

TEST_CASE("each way in which LAPACKE's stemr fails is in the catalogue") {
  const Reported run(kQuick + Words{"--blas", debian_openblas(), "--lapack", "liblapacke.so.3", "--filter",
                                    "lapack/*/LAPACKE_?stemr", "--no-diagnosis", "--waive", "known"});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK_THAT(run.out, Catch::Contains("WAIVED"));
}

}  // namespace numport::test
