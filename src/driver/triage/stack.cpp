#include "driver/triage/stack.h"

#include <fnmatch.h>

#include <algorithm>

#include "driver/diagnose/blame.h"
#include "driver/diagnose/symbols.h"
#include "driver/discover/folders.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool has_name(const std::string& function, std::initializer_list<const char*> patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const char* pattern) { return fnmatch(pattern, function.c_str(), 0) == 0; });
}

Part part_by_file(const std::string& module) {
  if (matches(module, {"libopenblas*", "libscipy_openblas*", "libblas*", "libcblas*", "liblapack*",
                       "libblis*", "libmkl_*", "libflexiblas*", "libessl*", "libnvpl_*", "lib[st]atlas*"}))
    return Part::blas;
  if (matches(module, {"libmpi.*", "libmpi_*", "libmpich*", "libmpifort*", "mca_*", "libmca_*", "libopen-*",
                       "libpmix*", "libuc[cmpst]*", "libfabric*", "libpsm*", "libhcoll*"}))
    return Part::mpi;
  if (matches(module, {"libcuda.*"})) return Part::cuda_driver;
  if (matches(module, {"libcudart*", "libcublas*", "libcudnn*", "libcusolver*", "libcufft*", "libnccl*"}))
    return Part::cuda_library;
  return matches(module, {"libgloo*"}) ? Part::gloo : Part::none;
}

// With debug information, gdb names a frame's source file and not its library.
Part part_by_function(const std::string& function) {
  if (has_name(function, {"blas_*", "exec_blas*", "exec_threads", "gotoblas_*", "inner_*thread", "cblas_*",
                          "bli_*", "mkl_*", "[sdcz]*_kernel*", "[sdcz]ge[mt][mvr]*", "ge[mr]*_kernel*",
                          "gemm_driver", "[sdcz]*_[io][nt]copy*"}))
    return Part::blas;
  return has_name(function, {"ompi_*", "opal_*", "mca_*", "PMPI_*", "MPI_*", "MPI[DRCU]*_*", "uc[pt]_*"})
             ? Part::mpi
             : Part::none;
}

std::string place_in_job(const Stack& stack) {
  const std::string call = mpi_call_in(stack);
  const std::string place = call.empty() ? named_culprit(stack).place() : call;
  const auto own = std::find_if(stack.begin(), stack.end(), [](const StackFrame& frame) {
    return !is_system(frame) && !is_platforms(frame, nullptr);
  });
  return (place.empty() ? "a runtime" : place) +
         (own == stack.end() || own->source.empty() ? "" : " at " + own->source);
}

}  // namespace

bool is_system(const StackFrame& frame) {
  if (!frame.module.empty())
    return is_system_frame({"/" + frame.module, 0}) ||
           matches(frame.module, {"libsystem_*", "libc++*", "libomp*"});
  return frame.function.empty() ||
         has_name(frame.function, {"__*",        "raise",   "abort",   "pthread_*",    "_int_*",  "malloc*",
                                   "free",       "cfree",   "futex_*", "sched_yield",  "syscall", "poll",
                                   "epoll_wait", "mem???",  "strlen",  "start_thread", "clone*",  "gomp_*",
                                   "GOMP_*",     "do_wait", "do_spin", "std::*"});
}

Part part_of(const StackFrame& frame, const Inventory* inventory) {
  if (frame.module.empty()) return part_by_function(frame.function);
  if (inventory != nullptr) {
    for (const Object* object : inventory->objects()) {
      const Part part = inventory->role(object).part;
      if (object->path != frame.module || part == Part::none) continue;
      // A framework may contain a BLAS, as PyTorch does. C++ functions in it are the framework's own.
      return part == Part::blas && contains(frame.function, "::") ? Part::none : part;
    }
  }
  return starts_with(frame.function, "mkl_") ? Part::blas : part_by_file(frame.module);
}

bool is_platforms(const StackFrame& frame, const Inventory* inventory) {
  const Part part = part_of(frame, inventory);
  return part != Part::none && part != Part::openmp;
}

StackFrame faulting_frame(const Stack& stack) {
  const auto frame = std::find_if_not(stack.begin(), stack.end(), is_system);
  return frame == stack.end() ? StackFrame() : *frame;
}

StackFrame named_culprit(const Stack& stack) {
  StackFrame first = faulting_frame(stack);
  for (const StackFrame& frame : stack) {
    if (is_system(frame)) continue;
    if (frame.module != first.module) break;
    if (!frame.function.empty()) return frame;
  }
  return first;
}

std::string mpi_call_in(const Stack& stack) {
  const auto frame = std::find_if(stack.rbegin(), stack.rend(), [](const StackFrame& own) {
    return starts_with(own.function, "MPI_") || starts_with(own.function, "PMPI_");
  });
  return frame == stack.rend() ? "" : frame->function.substr(frame->function[0] == 'P' ? 1 : 0);
}

const ThreadStack* telling_thread(const std::vector<ThreadStack>& threads, const Inventory* inventory) {
  const auto interest = [&](const ThreadStack& thread) {
    const Stack& stack = thread.frames;
    const auto is_programs = [&](const StackFrame& frame) {
      return !is_system(frame) && !is_platforms(frame, inventory);
    };
    const auto joins = [](const StackFrame& frame) { return contains(frame.function, "join"); };
    if (!mpi_call_in(stack).empty()) return 4;
    if (std::none_of(stack.begin(), stack.end(), is_programs)) return 0;
    return is_platforms(faulting_frame(stack), inventory)   ? 3
           : std::any_of(stack.begin(), stack.end(), joins) ? 1
                                                            : 2;
  };
  const auto best = std::max_element(threads.begin(), threads.end(),
                                     [&](const auto& a, const auto& b) { return interest(a) < interest(b); });
  return best == threads.end() ? nullptr : &*best;
}

std::vector<std::string> places_of(const std::vector<ThreadStack>& threads, const Inventory* inventory) {
  std::map<int, std::vector<ThreadStack>> by_rank;
  for (const ThreadStack& thread : threads) by_rank[thread.rank].push_back(thread);
  std::vector<std::string> lines;
  if (by_rank.size() > 1) {
    std::map<std::string, std::vector<int>> ranks;
    for (const auto& [rank, own] : by_rank)
      ranks[place_in_job(telling_thread(own, inventory)->frames)].push_back(rank);
    std::map<std::vector<int>, std::string> in_order;
    for (const auto& [place, own] : ranks) in_order[own] = place;
    for (const auto& [own, place] : in_order) lines.push_back(ranks_text(own) + " in " + place);
    return lines;
  }
  std::map<std::string, size_t> counts;
  for (const ThreadStack& thread : threads) ++counts[named_culprit(thread.frames).place()];
  for (const auto& [place, count] : counts)
    lines.push_back(counted(count, "thread") + " in " + (place.empty() ? "a runtime" : place));
  return lines;
}

}  // namespace numport
