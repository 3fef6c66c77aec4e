// A slice of a soak that writes patterns to one CPU's share of the memory, and reads them back.
#pragma once

#include <memory>

#include "probe/core/check.h"

namespace numport {
namespace soak {

std::unique_ptr<Cases> memory_slice(const std::string& id, int cpu);

}  // namespace soak
}  // namespace numport
