#include <catch2/catch.hpp>

#include "probe/core/random.h"
#include "probe/core/runner.h"
#include "probe/routines/routines.h"
#include "probe/suite.h"
#include "probe/suites/blas/groups.h"
#include "protocol/text.h"

using namespace numport;
using namespace numport::blas;
using namespace numport::call;

namespace {

std::vector<std::string> ids_of(const std::string& check, Level level, uint64_t seed) {
  Request request;
  request.level = level;
  request.seed = seed;
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  const std::unique_ptr<Cases> cases = suites.at("blas")->open(check);
  std::vector<std::string> ids;
  while (cases->advance()) ids.push_back(case_id(check, cases->knobs.essentials(cases->settings)));
  return ids;
}

}  // namespace

TEST_CASE("every drawn case is valid, and its id leads back to it") {
  Request request;
  request.blas.facts.abi.integer_bits = 64;  // some vast cases need them
  request.level = Level::quick;
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  Suite* const suite = suites.at("blas").get();
  for (const CheckInfo& check : suite->checks()) {
    const std::unique_ptr<Cases> cases = suite->open(check.id);
    for (int count = 0; count < 6 && cases->advance(); ++count) {
      const Settings drawn = cases->settings;
      const std::string id = case_id(check.id, cases->knobs.essentials(drawn));
      const std::string reason = cases->invalid_reason(drawn);
      if (reason.empty()) select_case(*cases, id);
      if (!reason.empty() || cases->settings != drawn) FAIL(id << " " << reason);
    }
  }
  CHECK(suite->open("blas/exact/no_such_routine") == nullptr);
}

TEST_CASE("each level starts with the cases of the one before, and a seed draws others") {
  const std::vector<std::string> quick = ids_of("blas/exact/ctrsm", Level::quick, 1);
  const std::vector<std::string> standard = ids_of("blas/exact/ctrsm", Level::standard, 1);
  REQUIRE(quick.size() < standard.size());
  CHECK(std::equal(quick.begin(), quick.end(), standard.begin()));
  CHECK(ids_of("blas/exact/ctrsm", Level::quick, 2) != quick);
}

// This runs on every architecture and compiler, against the same constants.
TEST_CASE("cases are the same everywhere") {
  uint64_t digest = 0;
  for (const char* check :
       {"blas/exact/cblas_zgemm", "blas/blocks/strsv", "blas/inf/chpr2", "blas/guard/idamax"}) {
    for (const std::string& id : ids_of(check, Level::quick, 1)) digest = scramble(digest, id);
  }
  CHECK(digest == 0xe6b3bd196919590cULL);
}

TEST_CASE("so are the case lists, series and walks of standard") {
  Request request;
  request.seed = 5;
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  uint64_t digest = 0;
  const auto add = [&](Suite& suite, const char* check) {
    for (const std::unique_ptr<Cases> cases = suite.open(check); cases->advance();) {
      uint64_t sum = 0;
      for (int slot = 0; slot < kFirstFreeSlot; ++slot)
        sum = sum * 31 + static_cast<uint64_t>(cases->settings.data()[slot]);
      digest = scramble(digest + sum);
    }
  };
  for (const char* check :
       {"blas/exact/cblas_zher2", "blas/guard/strsm", "blas/blocks/cgbmv", "blas/mantissa/idamax",
        "blas/rounding/dsyrk", "blas/align/ctpmv", "blas/negative-inc/scopy"})
    add(*suites.at("blas"), check);
  add(*suites.at("abi"), "abi/registers/chemm");
  CHECK(digest == 0xde25ffe74926cea3ULL);
}

// The constant comes from version 0.1.0, whose replay ids are saved in reports.
TEST_CASE("a case gives the library the same bytes as it always has") {
  Request request;
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  Suite* const suite = suites.at("blas").get();
  Problem problem;
  OperandMemory memory;
  std::vector<char> image;
  uint64_t digest = 0;
  for (const std::string name :
       {"sgemm", "cblas_zher2k", "ctrsm", "cblas_dsymm", "sbgemm", "zhbmv", "cblas_sgbmv", "dtbsv",
        "cblas_chpr", "zimatcopy", "drot", "icamax", "sdsdot"}) {
    for (const Group& group : groups()) {
      const std::string check = std::string("blas/").append(group.name).append("/").append(name);
      const bool is_newer =
          contains(std::vector<std::string>{"pure", "two-inf", "nan-inf"}, std::string(group.name)) ||
          check == "blas/xerbla/zimatcopy";
      const std::unique_ptr<Cases> cases =
          group.level == Level::quick && !is_newer ? suite->open(check) : nullptr;
      for (int count = 0; cases && count < 4 && cases->advance(); ++count) {
        digest = scramble(digest, case_id(check, cases->knobs.essentials(cases->settings)));
        problem.prepare(*routines::find(name), Case{cases->settings});
        for (int operand = 0; operand < problem.operand_count(); ++operand) {
          if (problem.operand(operand).role == Role::hidden) continue;
          memory.fill(problem, operand, 0);
          memory.save(image);
          for (size_t at = 0; at + 8 <= image.size(); at += 8) {
            uint64_t word;
            memcpy(&word, &image[at], sizeof word);
            digest = scramble(digest + word);
          }
        }
      }
    }
  }
  CHECK(digest == 0x447768d6b77ef3acULL);
}

TEST_CASE("a saved id keeps its data") {
  Request request;
  SuiteContext context(request);
  const std::string id = "blas/exact/ztrsm:m=3,n=2,alpha=0.5-1i,seed=77";
  const Suites suites = make_suites(context);
  const std::unique_ptr<Cases> cases = suites.at("blas")->open(check_of(id));
  select_case(*cases, id);
  Problem problem;
  problem.prepare(*routines::find("ztrsm"), Case{cases->settings});
  CHECK(std::vector<int64_t>(problem.numbers(1), problem.numbers(1) + 6) ==
        std::vector<int64_t>({67, -118, 64, -41, -4, -8}));
}
