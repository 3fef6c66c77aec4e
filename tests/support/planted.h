// Faults planted in the fixtures.
#pragma once

#include <set>

#include "support/cli.h"

namespace numport::test {

// All that the faulty BLAS exports, for --routine. It is no whole BLAS, so a run that asks for more is an
// error.
constexpr const char* kFaultyRoutines =
    "sgemm,dgemm,dgemv,dgbmv,dger,daxpy,dcopy,dswap,sdot,ddot,zdotu,snrm2,dnrm2";

struct Planted {
  const char* fault;
  const char* check;
  const char* kind;
  const char* severity;
  const char* summary;  // a part of it
};

// The check finds the fault, the finding replays, and its C program fails on the faulty library
// and passes on reference BLAS, or on OpenBLAS if it needs LAPACK or an accurate long sum.
void check_is_caught(const Planted& planted, const std::string& architecture);

// The program of a case is written under each set of flags. It fails under the first and passes under the
// second.
void check_program_tells(const std::string& id, const Words& with_fault, const Words& without);

std::set<std::string> groups_without_fault(const std::string& suite, const std::vector<Planted>& faults);

}  // namespace numport::test
