#include "driver/known/catalogue.h"

#include <catch2/catch.hpp>

using namespace numport;

namespace {

// The id under which a failure of a check is known, with these failing cases.
std::string known_as(const std::string& vendor, const std::string& version, const std::string& check,
                     Finding finding, const std::vector<Example>& examples) {
  Target target;
  target.facts.vendor = vendor;
  target.facts.version = version;
  target.platform.architecture = "x86_64";
  Result result;
  result.check = check;
  result.routine = check.substr(check.rfind('/') + 1);
  finding.defect.has_cases = true;
  finding.defect.examples = examples;
  result.findings = {finding};
  look_up_in_catalogue(result, target);
  return result.findings[0].upstream.id;
}

}  // namespace

TEST_CASE("a finding that joins two known defects is known, unless a case lies outside both") {
  Finding wrong;
  wrong.kind = Kind::wrong_result;
  const auto write_with = [&](const std::vector<Example>& examples) {
    return known_as("MPICH", "4.0.2", "mpi/io/MPI_File_write", wrong, examples);
  };
  const Example nested = {{"derived", {"both"}}, {"depth", {"2", "3"}}, {"corner", {"none"}}};
  const Example backwards = {{"derived", {"both"}}, {"depth", {"1"}}, {"corner", {"backwards"}}};
  const Example plain = {{"derived", {"both"}}, {"depth", {"1"}}, {"corner", {"none"}}};
  CHECK(write_with({nested, backwards}) == "romio-nested-offsets");
  CHECK(write_with({backwards, nested}) == "romio-negative-origin");
  CHECK(write_with({nested, backwards, plain}).empty());
}

TEST_CASE("an over-read is known only in the function and under the conditions of its defect") {
  Finding read;
  read.kind = Kind::out_of_bounds;
  read.severity = Severity::warn;
  read.signature = "read-after:x";
  const auto dot_with = [&](const std::string& incx) {
    return known_as("OpenBLAS", "0.3.21", "blas/guard/cdotu", read, {{{"incx", {incx}}, {"incy", {"1"}}}});
  };
  CHECK(dot_with("2") == "openblas-complex-dot-overread");
  CHECK(dot_with("1").empty());

  read.signature = "read-after:A";
  read.function = "zgemv_n_HASWELL";
  CHECK(known_as("OpenBLAS", "0.3.21", "lapack/guard/zgels", read, {}) == "openblas-complex-overread");
  read.function = "zgels_";
  CHECK(known_as("OpenBLAS", "0.3.21", "lapack/guard/zgels", read, {}).empty());
}
