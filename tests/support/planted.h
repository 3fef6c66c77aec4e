// Faults planted in the faulty BLAS.
#pragma once

#include <set>

#include "support/cli.h"

namespace numport::test {

struct Planted {
  const char* fault;
  const char* check;
  const char* kind;
  const char* severity;
  const char* summary;  // a part of it
};

// The check finds the fault, the finding replays, and its C program fails on the faulty library
// and passes on reference BLAS, or on OpenBLAS if it needs LAPACK.
void check_is_caught(const Planted& planted, const std::string& architecture);

std::set<std::string> groups_without_fault(const std::string& suite, const std::vector<Planted>& faults);

}  // namespace numport::test
