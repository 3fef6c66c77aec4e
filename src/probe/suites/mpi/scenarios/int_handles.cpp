// The scenarios, for the MPICH family.
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <map>
#include <system_error>

#include "probe/suites/mpi/scenarios/runtime.h"

namespace numport {
namespace mpi {
namespace scenarios {
namespace int_handles {

using AnyHandle = int32_t;

struct MPI_Status {
  int count[2];
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
};

#include "probe/suites/mpi/scenarios/compiled.h"

}  // namespace int_handles
}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
