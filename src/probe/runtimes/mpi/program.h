// MPI's part of an emitted program. It uses <mpi.h> and variables, and none of the probe's code.
#pragma once

#include "probe/collectives/backend.h"

namespace numport {
namespace mpi {

collectives::ProgramPart part_for_call(const collectives::Call& call, const Algorithm* algorithm,
                                       const LibraryFacts& facts);
std::string text_of_earlier_calls(const collectives::Call& call,
                                  const std::vector<collectives::Call>& earlier);
// Its functions are only start() and finish().
collectives::ProgramPart part_for_scenario(const Algorithm* algorithm, const LibraryFacts& facts);
collectives::ProgramPart part_for_training(const LibraryFacts& facts);

}  // namespace mpi
}  // namespace numport
