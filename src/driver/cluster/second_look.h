// Which nodes to time again, and what to keep of two timings.
#pragma once

#include "driver/model/cluster_merge.h"

namespace numport {

// The nodes that were noisy, or slower than their peers. `parts` are by node, and not yet in `trial`.
std::vector<size_t> doubtful_among(const std::map<size_t, Report>& parts, ClusterMerger trial);

// Noise and bad luck only ever slow a node, so each check keeps its better measurement. A wrong answer stays.
void take_better(Report& earlier, const Report& later);

}  // namespace numport
