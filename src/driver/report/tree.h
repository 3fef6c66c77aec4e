// Draws what an audit's files load.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Only the branches that lead to numerics or to a missing library, and the first few of those, unless
// `in_full`.
std::string stack_tree(const std::vector<AuditedFile>& files, bool in_full);

}  // namespace numport
