#include "driver/triage/unwind.h"

#include <elfutils/libdwfl.h>

#include "driver/diagnose/symbols.h"
#include "driver/support/files.h"

// Keeps libdw from loading its debuginfod client. The driver is linked with dlopen wrapped, so that it loads
// no library.
extern "C" void* __wrap_dlopen(const char*, int) { return nullptr; }

namespace numport {
namespace {

constexpr size_t kMostUnwoundFrames = 48;

struct Unwinding {
  bool skips_handler;
  int frames_left;  // a damaged stack may go round in a circle
  Stack stack;
};

std::string source_of(Dwfl_Module* module, Dwarf_Addr address) {
  int number = 0;
  Dwfl_Line* line = dwfl_module_getsrc(module, address);
  const char* file =
      line == nullptr ? nullptr : dwfl_lineinfo(line, nullptr, &number, nullptr, nullptr, nullptr);
  return file == nullptr ? "" : fs::path(file).filename().string() + ":" + std::to_string(number);
}

int add_frame(Dwfl_Frame* frame, void* argument) {
  auto& unwinding = *static_cast<Unwinding*>(argument);
  Dwarf_Addr address = 0;
  bool is_exact = false;
  if (!dwfl_frame_pc(frame, &address, &is_exact)) return DWARF_CB_ABORT;
  if (is_exact && unwinding.skips_handler) unwinding.stack.clear();
  // One byte back from a return address is inside the call.
  address -= is_exact ? 0 : 1;
  Dwfl_Module* module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(frame)), address);
  Dwarf_Addr bias = 0;
  const bool is_in_file = module != nullptr && dwfl_module_getelf(module, &bias) != nullptr;
  const char* path =
      is_in_file ? dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr)
                 : "";
  const Frame named = name_frame({path, address - bias}, "");
  unwinding.stack.push_back({path, named.function, named.text, is_in_file ? source_of(module, address) : ""});
  return unwinding.stack.size() < kMostUnwoundFrames && --unwinding.frames_left > 0 ? DWARF_CB_OK
                                                                                    : DWARF_CB_ABORT;
}

// libdw's default search for debug files may contact a server.
int find_no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                       char**) {
  return -1;
}

const Dwfl_Callbacks kCallbacks = {dwfl_linux_proc_find_elf, find_no_debug_file, nullptr, nullptr};

}  // namespace

Unwinder::Unwinder() : session_(dwfl_begin(&kCallbacks), dwfl_end) {
  if (!session_) throw std::bad_alloc();
}

// If any step fails, as for a process that has just ended, its stacks are empty.
Unwinder::Unwinder(pid_t process) : Unwinder() {
  if (dwfl_linux_proc_report(session(), process) == 0 && dwfl_report_end(session(), nullptr, nullptr) == 0)
    dwfl_linux_proc_attach(session(), process, true);
}

Stack Unwinder::stack_of(pid_t thread, bool skips_handler) const {
  Unwinding unwinding = {skips_handler, 4 * kMostUnwoundFrames, {}};
  dwfl_getthread_frames(session(), thread, add_frame, &unwinding);
  return unwinding.stack;
}

}  // namespace numport
