#include "driver/triage/sampling.h"

#include <algorithm>
#include <tuple>

#include "driver/launch/process_table.h"
#include "driver/triage/deadlock.h"
#include "driver/triage/python_frames.h"
#include "driver/triage/ranks.h"
#include "driver/triage/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kSamples = 10;
constexpr size_t kMostThreadsOfProcess = 512;
// Deep stacks are cut short, at a caller that depends on where in its wait the thread is.
constexpr std::ptrdiff_t kCallersCompared = 16;
// So few may be a page fault, or a stack that could not be unwound.
constexpr size_t kMostStraySigns = 2;

struct WatchedThread {
  pid_t id = 0;
  ThreadUse use;
  bool is_busy = false;
  bool has_woken = false;
  size_t times_in_io = 0;
  Waiting waiting = Waiting::for_input_or_time;
  std::vector<Stack> samples;
};

struct WatchedProcess {
  pid_t id;
  ProcessFiles files;
  JobPlace place;
  std::vector<WatchedThread> threads;
};

// The calls that lead into a wait, or nothing if the thread computes. MPI and CUDA wait by spinning, at ever
// changing places within themselves.
std::string path_to_wait(const Stack& stack, bool is_busy) {
  const auto waits = [](const StackFrame& frame) {
    const Part part = part_of(frame, nullptr);
    return part != Part::none && part != Part::blas;
  };
  auto caller = std::find_if(stack.rbegin(), stack.rend(), waits).base();
  if (caller == stack.begin()) {
    caller = std::find_if_not(stack.begin(), stack.end(), is_system);
    const bool spins = std::any_of(stack.begin(), caller, [](const StackFrame& frame) {
      return contains(frame.function, "yield") || contains(frame.function, "spin") ||
             contains(fs::path(frame.module).filename(), "omp");
    });
    if (is_busy && !spins) return "";
  }
  std::string path = "wait " + mpi_call_in(stack);
  const auto last = caller + std::min(kCallersCompared, stack.end() - caller);
  for (; caller != last; ++caller) path += " " + caller->text;
  return path;
}

std::map<std::string, size_t> samples_by_wait(const WatchedThread& thread) {
  std::map<std::string, size_t> counts;
  for (const Stack& stack : thread.samples) ++counts[path_to_wait(stack, thread.is_busy)];
  return counts;
}

// A loop that yields is sometimes caught outside the call.
bool is_steady(const WatchedThread& thread) {
  std::map<std::string, size_t> counts = samples_by_wait(thread);
  const size_t outside = counts[""];
  counts.erase("");
  return counts.size() == 1 && outside * 5 <= thread.samples.size();
}

// How often the thread was seen waiting for a disk, or away from its usual wait.
size_t signs_of_work(const WatchedThread& thread) {
  const bool is_active = thread.is_busy || (thread.has_woken && thread.samples.size() > 1);
  if (!is_active || is_steady(thread)) return thread.times_in_io;
  size_t in_usual_wait = 0;
  for (const auto& [path, count] : samples_by_wait(thread))
    in_usual_wait = std::max(in_usual_wait, path.empty() ? 0 : count);
  return thread.times_in_io + std::max<size_t>(1, thread.samples.size() - in_usual_wait);
}

size_t signs_of_work(const std::vector<WatchedProcess>& processes) {
  size_t most = 0;
  for (const WatchedProcess& process : processes) {
    for (const WatchedThread& thread : process.threads) most = std::max(most, signs_of_work(thread));
  }
  return most;
}

// Stopping a thread wakes it, so its use of the CPU is measured before any is stopped.
void measure(std::vector<WatchedProcess>& processes, double seconds, const ThreadControl& control) {
  control.wait(seconds);
  for (WatchedProcess& process : processes) {
    for (WatchedThread& thread : process.threads) {
      const ThreadUse before = std::exchange(thread.use, use_of(thread.id));
      thread.is_busy = thread.use.cpu_seconds - before.cpu_seconds > seconds / 20 ||
                       (thread.use.is_runnable && before.is_runnable);
      thread.has_woken = thread.use.sleeps != before.sleeps;
      thread.waiting = waiting_of(thread.id);
    }
  }
}

void take_samples(std::vector<WatchedProcess>& processes, double seconds, const ThreadControl& control) {
  std::vector<Unwinder> unwinders;
  unwinders.reserve(processes.size());
  for (const WatchedProcess& process : processes) unwinders.emplace_back(process.id);
  for (int sample = 0; sample < kSamples; ++sample) {
    bool has_active = false;
    for (size_t index = 0; index < processes.size(); ++index) {
      for (WatchedThread& thread : processes[index].threads) {
        thread.times_in_io += use_of(thread.id).is_in_io ? 1 : 0;
        has_active |= thread.is_busy || thread.has_woken || thread.times_in_io > 0;
        if (sample > 0 && !thread.is_busy && !thread.has_woken) continue;
        control.while_stopped(thread.id,
                              [&] { thread.samples.push_back(unwinders[index].stack_of(thread.id)); });
      }
    }
    if (!has_active) return;
    control.wait(seconds / kSamples);
  }
}

std::vector<WatchedProcess> watch(const std::vector<pid_t>& ids, double seconds,
                                  const ThreadControl& control) {
  std::vector<WatchedProcess> processes;
  for (const pid_t id : ids) {
    WatchedProcess process = {id, files_if_alive(id), {}, {}};
    process.place = place_in(process.files.variables);
    for (const pid_t thread : threads_of(id)) {
      if (process.threads.size() == kMostThreadsOfProcess) break;
      process.threads.emplace_back().id = thread;
      process.threads.back().use = use_of(thread);
    }
    if (!process.files.program.empty() && !process.threads.empty()) processes.push_back(std::move(process));
  }
  measure(processes, seconds / 3, control);
  take_samples(processes, 2 * seconds / 3, control);
  return processes;
}

std::vector<ThreadStack> stacks_of(const WatchedProcess& process) {
  std::vector<ThreadStack> stacks;
  for (const WatchedThread& thread : process.threads) {
    if (!thread.samples.empty())
      stacks.push_back({thread.samples.back(), process.id, process.place.rank, is_steady(thread)});
  }
  return stacks;
}

// Shells and launchers only wait for others, so the choice goes by the kind of wait, and then by the number
// of libraries loaded.
auto interest_of(const WatchedProcess& process) {
  const std::vector<ThreadStack> stacks = stacks_of(process);
  const ThreadStack* telling = telling_thread(stacks, nullptr);
  const bool is_in_platform = telling != nullptr && is_platforms(faulting_frame(telling->frames), nullptr);
  const WatchedThread& main = process.threads[0];
  return std::tuple(process.place.rank >= 0, is_in_platform,
                    main.is_busy ? Waiting::not_at_all : main.waiting, process.files.libraries.size());
}

}  // namespace

void describe_process(pid_t thread, Trace& trace) {
  const auto process = static_cast<pid_t>(status_field(thread, "Tgid", 10));
  trace.files = files_if_alive(thread);
  trace.rank = place_in(trace.files.variables).rank;
  trace.thread_count = threads_of(process).size();
  trace.is_forked_child = is_forked_copy(process);
  const std::vector<pid_t> family = family_of(process);
  trace.has_forked |= std::any_of(family.begin() + 1, family.end(), is_forked_copy);
}

void sample_processes(const std::vector<pid_t>& ids, double seconds, const ThreadControl& control,
                      Trace& trace) {
  std::vector<WatchedProcess> processes = watch(ids, seconds, control);
  const size_t signs = signs_of_work(processes);
  if (signs > 0 && signs <= kMostStraySigns) processes = watch(ids, seconds, control);

  trace.is_working = signs_of_work(processes) > 0;
  trace.end = Trace::End::asleep;
  std::map<int, const WatchedProcess*> by_rank;
  for (const WatchedProcess& process : processes) {
    for (const WatchedThread& thread : process.threads) {
      if (thread.is_busy || thread.times_in_io > 0) trace.end = Trace::End::busy;
    }
    const WatchedProcess*& best = by_rank[process.place.rank];
    if (best == nullptr || interest_of(*best) <= interest_of(process)) best = &process;
  }
  if (by_rank.size() > 1) by_rank.erase(-1);
  const WatchedProcess* chosen = nullptr;
  for (const auto& [rank, process] : by_rank) {
    for (ThreadStack& stack : stacks_of(*process)) trace.threads.push_back(std::move(stack));
    if (chosen == nullptr || interest_of(*chosen) < interest_of(*process)) chosen = process;
  }
  if (chosen == nullptr) return;
  describe_process(chosen->id, trace);
  trace.ranks_in_job = chosen->place.ranks;
  // Every thread counts, since the main one may just be joining a thread in a timed sleep.
  trace.is_stuck =
      trace.end == Trace::End::asleep &&
      std::all_of(chosen->threads.begin(), chosen->threads.end(), [](const WatchedThread& thread) {
        return thread.waiting == Waiting::for_ever && !thread.has_woken;
      });
  trace.python = python_frames_of(chosen->id, trace.files);
}

}  // namespace numport
