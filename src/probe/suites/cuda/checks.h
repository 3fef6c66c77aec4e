// The checks of the cuda suite. Each function is in the file of its group.
#pragma once

#include "probe/runtimes/cuda/check.h"

namespace numport {
namespace cuda {

void add_load_orders(std::vector<Check>& checks);
void add_device_checks(std::vector<Check>& checks);
void add_cublas_checks(std::vector<Check>& checks);
void add_health_checks(std::vector<Check>& checks);
void add_peer_checks(std::vector<Check>& checks);
void add_thread_checks(std::vector<Check>& checks);
void add_nccl_checks(std::vector<Check>& checks);

}  // namespace cuda
}  // namespace numport
