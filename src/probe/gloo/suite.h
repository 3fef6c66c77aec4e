#pragma once

#include "probe/blas/library.h"
#include "probe/collectives/rank_suite.h"

namespace numport {
namespace gloo {

std::unique_ptr<collectives::RankSuite> make_gloo_suite(collectives::Job& job, blas::Library& blas);

}  // namespace gloo
}  // namespace numport
