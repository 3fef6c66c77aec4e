#include "probe/core/cores.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <string>

extern "C" long __sysconf(int name) noexcept;

namespace numport {
namespace {

int reported_cores = 0;

int read_affinity(pid_t thread, size_t bytes, cpu_set_t* cores) {
  memset(cores, 0, bytes);
  return syscall(SYS_sched_getaffinity, thread, bytes, cores) < 0 ? -1 : 0;
}

}  // namespace

void report_core_count(int cores) { reported_cores = cores; }

cpu_set_t true_affinity() {
  cpu_set_t cores;
  read_affinity(0, sizeof cores, &cores);
  return cores;
}

std::vector<int> true_cpus() {
  const cpu_set_t cores = true_affinity();
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cores)) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> one_cpu_per_core(const std::vector<int>& cpus) {
  std::set<std::string> cores;
  std::vector<int> chosen;
  for (const int cpu : cpus) {
    std::string siblings;
    std::ifstream("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/thread_siblings_list") >>
        siblings;
    if (siblings.empty() || cores.insert(siblings).second) chosen.push_back(cpu);
  }
  return chosen;
}

int true_core_count() {
  const cpu_set_t cores = true_affinity();
  return std::max(1, CPU_COUNT(&cores));
}

void pin_thread(int number) {
  const std::vector<int> cpus = true_cpus();
  if (cpus.empty()) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpus[static_cast<size_t>(number) % cpus.size()], &one);
  sched_setaffinity(0, sizeof one, &one);
}

}  // namespace numport

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" long sysconf(int name) noexcept {
  const int cores = numport::reported_cores;
  return cores > 0 && (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) ? cores
                                                                                     : __sysconf(name);
}

extern "C" int sched_getaffinity(pid_t thread, size_t bytes, cpu_set_t* cores) noexcept {
  const int result = numport::read_affinity(thread, bytes, cores);
  for (size_t core = 0; static_cast<int>(core) < numport::reported_cores; ++core)
    CPU_SET_S(core, bytes, cores);
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
