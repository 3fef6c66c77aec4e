// Repeats verified work on each CPU alone, then on all of them and on the GPUs.
#pragma once

#include <functional>

#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

// Returns the targets to soak: the libraries that were named or else one good BLAS, and the GPUs. If the
// run has nothing else to do, the report loses its other targets.
std::vector<size_t> choose_soak_targets(Report& report, const RunOptions& options, bool is_all);

// Each slice is a process of its own, so memory stays flat. `on_slice` is told the seconds done.
void run_soak(Report& report, const std::vector<size_t>& targets, const RunOptions& options,
              const std::function<void(double)>& on_slice);

}  // namespace numport
