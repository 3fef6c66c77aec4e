#pragma once

#include "probe/blas/library.h"
#include "probe/collectives/rank_suite.h"

namespace numport {
namespace mpi {

std::unique_ptr<collectives::RankSuite> make_mpi_suite(collectives::Job& job, blas::Library& blas);

}  // namespace mpi
}  // namespace numport
