// Checks of the library as a whole.
#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace blas {

std::unique_ptr<Suite> make_library_suite(Session& session);

}  // namespace blas
}  // namespace numport
