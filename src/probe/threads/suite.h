#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace threads {

std::unique_ptr<Suite> make_threads_suite(blas::Session& session);

}  // namespace threads
}  // namespace numport
