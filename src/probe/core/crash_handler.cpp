#include "probe/core/crash_handler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "probe/arch/machine.h"
#include "probe/core/arena.h"
#include "probe/core/channel.h"

namespace numport {
namespace {

const int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, kCpuLimitSignal};

struct ModuleSearch {
  uintptr_t address;
  StackRecord::Frame* frame;
  bool in_probe;
};

int match_module(dl_phdr_info* module, size_t, void* state) {
  ModuleSearch& search = *static_cast<ModuleSearch*>(state);
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    const auto& segment = module->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD ||
        search.address - module->dlpi_addr - segment.p_vaddr >= segment.p_memsz) {
      continue;
    }
    search.in_probe = module->dlpi_name[0] == '\0';
    search.frame->module.set(search.in_probe ? "numport-probe" : module->dlpi_name);
    search.frame->offset = search.address - module->dlpi_addr;
    return 1;
  }
  return 0;
}

// Returns false for the probe's own code.
bool locate(uintptr_t address, StackRecord::Frame& frame) {
  frame.module.set("");
  frame.offset = address;
  ModuleSearch search = {address, &frame, false};
  dl_iterate_phdr(match_module, &search);
  return !search.in_probe;
}

// The faulting frame is published first, since walking a damaged stack can end the process.
void record_stack(const void* context, StackRecord& stack, bool is_bad_jump = false) {
  locate(arch::program_counter(context), stack.frames[0]);
  stack.depth = 1;
  uintptr_t callers[StackRecord::kMostFrames - 1];
  // The unwinder would read the code at the bad address, and crash.
  if (is_bad_jump) callers[0] = arch::return_address(context);
  const size_t count = is_bad_jump ? 1 : arch::callers(context, callers, StackRecord::kMostFrames - 1);
  // One byte back is inside the call, even where that is a function's last instruction.
  for (size_t i = 0; i < count && locate(callers[i] - 1, stack.frames[stack.depth]); ++i) ++stack.depth;
}

void record_peak_bytes(int last_error) {
  char status[2048] = "";
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const char* line = read(file, status, sizeof status - 1) > 0 ? strstr(status, "VmPeak:") : nullptr;
  close(file);
  const uint64_t peak = line != nullptr ? strtoull(strchr(line, ':') + 1, nullptr, 10) << 10 : 0;
  if (last_error == ENOMEM) record().peak_bytes = UINT64_MAX;
  uint64_t unknown = 0;
  record().peak_bytes.compare_exchange_strong(unknown, peak);
}

__thread sigjmp_buf* landing_place;

// A fault in the probe or in the C library suggests a damaged heap, or leaves one of their locks held.
bool can_survive(int signal, const void* context) {
  if (landing_place == nullptr ||
      (signal != SIGSEGV && signal != SIGBUS && signal != SIGILL && signal != SIGFPE))
    return false;
  StackRecord::Frame frame;
  return locate(arch::program_counter(context), frame) && strstr(frame.module.bytes, "/libc.so") == nullptr;
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  const int last_error = errno;
  const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  GuardFault guard = GuardFault();
  if (number == SIGSEGV && Arena::absorb_fault(address, arch::program_counter(context), guard)) return;

  static std::atomic<bool> dying(false);
  while (dying.exchange(true)) pause();
  record().signal = number;
  record().address = address;
  record().guard = guard;
  const bool survives = can_survive(number, context);
  if (survives) {
    limit_cpu(0);  // or it could expire here, and turn the crash into a hang
  } else {
    record_peak_bytes(last_error);
  }
  record_stack(context, record().stack, number == SIGSEGV && address == arch::program_counter(context));
  if (survives) {
    dying = false;
    siglongjmp(*landing_place, 1);
  }
  // Exiting leaves no core file, and no message from the emulator.
  _exit(128 + number);
}

// The thread never returns: the driver is about to kill the process.
void on_stack_request(int, siginfo_t*, void* context) {
  record_peak_bytes(errno);
  const uint32_t slot = record().stuck_claimed++;
  if (slot < Record::kMostStuckThreads) record_stack(context, record().stuck[slot]);
  ++record().stuck_written;
  for (;;) pause();
}

void on_progress_request(int, siginfo_t*, void*) {
  record().fingerprint = Arena::fingerprint();
  ++record().fingerprints_taken;
}

void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action;
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(number, &action, nullptr);
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, number);
  pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
}

}  // namespace

void install_crash_handlers() {
  static char handler_stack[256 << 10];
  stack_t stack = stack_t();
  stack.ss_sp = handler_stack;
  stack.ss_size = sizeof handler_stack;
  stack_t current;
  if (sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0)
    sigaltstack(&stack, nullptr);

  for (const int number : kFatalSignals) handle(number, on_fatal_signal);
  handle(kBacktraceSignal, on_stack_request);
  handle(kFingerprintSignal, on_progress_request);
}

void survive_crashes(sigjmp_buf* landing) { landing_place = landing; }

void limit_cpu(int64_t microseconds) {
  itimerval timer = itimerval();
  timer.it_value.tv_sec = microseconds / 1000000;
  timer.it_value.tv_usec = microseconds % 1000000;
  setitimer(ITIMER_PROF, &timer, nullptr);
}

CodeAddress locate_code(uintptr_t address) {
  StackRecord stack;
  stack.depth = 1;
  locate(address, stack.frames[0]);
  return stack.addresses().front();
}

}  // namespace numport
