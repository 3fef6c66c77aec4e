#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace numport {

// The cores that this process may use.
int available_cores();
std::vector<int> available_cpus();

// Calls work(0) .. work(count - 1), in order of starting, on up to `jobs` threads. Rethrows the
// first exception once the others have ended.
void run_parallel(size_t count, int jobs, const std::function<void(size_t)>& work);

}  // namespace numport
