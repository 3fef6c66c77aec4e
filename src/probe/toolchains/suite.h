#pragma once

#include "probe/core/check.h"

namespace numport {
namespace toolchains {

// A caller from one compiler, and a library from another.
std::unique_ptr<Suite> make_toolchains_suite(const Request& request);

}  // namespace toolchains
}  // namespace numport
