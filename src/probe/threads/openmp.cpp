#include "probe/threads/openmp.h"

#include <dlfcn.h>

namespace numport {
namespace threads {
namespace {

using Work = std::function<void(int)>;

struct Task {
  const Work* work;
  int number;
};

void run_task(void* data) {
  const Task& task = *static_cast<Task*>(data);
  (*task.work)(task.number);
}

void run_member(void* data) { (*static_cast<std::function<void()>*>(data))(); }

}  // namespace

void* find_in_openmp(blas::Library& library, const char* function) {
  void* global = dlsym(RTLD_DEFAULT, function);
  return global != nullptr || !library.is_loaded() ? global : library.find(function);
}

OpenMp::OpenMp(blas::Library& library) : library_(library) {
  if (find_in_openmp(library, "GOMP_parallel_start") != nullptr) return;
  if (dlopen(kGnuOpenMp, RTLD_LAZY | RTLD_GLOBAL) == nullptr) throw blas::LoadError(dlerror());
}

template <typename Function>
Function* OpenMp::entry(const char* name) const {
  void* address = find_in_openmp(library_, name);
  if (address == nullptr) throw blas::LoadError(std::string("the OpenMP runtime lacks ") + name);
  return reinterpret_cast<Function*>(address);
}

void OpenMp::call(const std::string& function, int argument) const {
  entry<void(int)>(function.c_str())(argument);
}

void OpenMp::region(unsigned members, Region kind, const Work& work) const {
  using Body = void (*)(void*);
  const auto thread_number = entry<int()>("omp_get_thread_num");
  const auto is_first = entry<bool()>("GOMP_single_start");
  const auto add_task = entry<void(Body, void*, void*, long, long, bool, unsigned, void*, int)>("GOMP_task");
  std::function<void()> member = [&] {
    if (kind == Region::every_thread) return work(thread_number());
    if (!is_first()) return;
    if (kind == Region::single) return work(0);
    for (Task task = {&work, 0}; task.number < static_cast<int>(2 * members); ++task.number) {
      add_task(run_task, &task, nullptr, sizeof task, alignof(Task), true, 0, nullptr, 0);
    }
  };
  entry<void(Body, void*, unsigned)>("GOMP_parallel_start")(run_member, &member, members);
  member();
  entry<void()>("GOMP_parallel_end")();
}

}  // namespace threads
}  // namespace numport
