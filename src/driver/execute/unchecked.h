// Finds what a BLAS exports and numport has no check for.
#pragma once

#include "driver/model/target.h"

namespace numport {

struct UncheckedRoutines {
  std::vector<std::string> of_cblas;
  std::vector<std::string> others;  // of Fortran and LAPACKE; most are LAPACK's auxiliary routines
};

UncheckedRoutines unchecked_routines(const Target& target);

}  // namespace numport
