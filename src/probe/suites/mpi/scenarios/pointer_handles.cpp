// The scenarios, for Open MPI and the standard ABI.
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <map>
#include <system_error>

#include "probe/suites/mpi/scenarios/runtime.h"

namespace numport {
namespace mpi {
namespace scenarios {
namespace pointer_handles {

using AnyHandle = int64_t;

struct MPI_Status {
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
  int64_t internal[2];
};

#include "probe/suites/mpi/scenarios/compiled.h"

}  // namespace pointer_handles
}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
