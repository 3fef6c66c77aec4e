// The probe exports sysconf and sched_getaffinity, so that a small machine can pose as a large one.
#pragma once

#include <sched.h>

#include <vector>

namespace numport {

// 0 restores the real count.
void report_core_count(int cores);

cpu_set_t true_affinity();
std::vector<int> true_cpus();
int true_core_count();
// Keeps the calling thread on one of its CPUs: the one with this number, counting round and round.
void pin_thread(int number);

// The first of each core's hardware threads.
std::vector<int> one_cpu_per_core(const std::vector<int>& cpus);

}  // namespace numport
