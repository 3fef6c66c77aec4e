#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace blas {

std::unique_ptr<Suite> make_blas_suite(Session& session);

}  // namespace blas
}  // namespace numport
