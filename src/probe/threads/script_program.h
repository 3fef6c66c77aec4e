#pragma once

#include "probe/blas/emit/program.h"
#include "probe/threads/script.h"

namespace numport {
namespace threads {

// The script in C.
blas::Surroundings surroundings_of(const Script& script);

}  // namespace threads
}  // namespace numport
