#include "driver/triage/stopped_thread.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <vector>

#include "driver/support/descriptor.h"
#include "driver/triage/core_memory.h"

namespace numport {
namespace {

// The indexes are those of the kernel's set of general registers.
struct Convention {
  std::string trap;
  uint64_t past_trap;  // how far the program counter is beyond it
  size_t counter;
  size_t stack_pointer;
  std::vector<size_t> arguments;
  uint64_t first_on_stack;
  size_t first_real;  // offsets in the set of floating-point registers
  size_t real_stride;
  bool reals_take_words;  // and are held as doubles
};

const Convention& convention() {
  static const std::map<std::string, Convention> all = {
      {"x86_64", {"\xCC", 1, 16, 19, {14, 13, 12, 11, 9, 8}, 8, 160, 16, false}},
      {"aarch64", {std::string("\x00\x00\x20\xD4", 4), 0, 32, 31, {0, 1, 2, 3, 4, 5, 6, 7}, 0, 0, 16, false}},
      {"ppc64le", {std::string("\x08\x00\xE0\x7F", 4), 0, 32, 1, {3, 4, 5, 6, 7, 8, 9, 10}, 96, 8, 8, true}}};
  return all.at(NUMPORT_ARCHITECTURE);
}

Descriptor memory_of(pid_t thread) {
  return Descriptor(open(("/proc/" + std::to_string(thread) + "/mem").c_str(), O_RDWR | O_CLOEXEC));
}

}  // namespace

const std::string& trap_bytes() { return convention().trap; }

std::string read_memory(pid_t thread, uint64_t address, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(
      0, pread(memory_of(thread).number(), bytes.data(), count, static_cast<off_t>(address))));
  return bytes;
}

// A write fails only if the process has ended, or is not ours to change. Either way it has no breakpoint.
void write_memory(pid_t thread, uint64_t address, const std::string& bytes) {
  [[maybe_unused]] const ssize_t written =
      pwrite(memory_of(thread).number(), bytes.data(), bytes.size(), static_cast<off_t>(address));
}

TrappedThread::TrappedThread(pid_t thread) : thread_(thread) {
  iovec set = {registers_.data(), sizeof registers_};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &set) == 0) register_bytes_ = set.iov_len;
}

uint64_t TrappedThread::trap_address() const {
  return registers_[convention().counter] - convention().past_trap;
}

void TrappedThread::rewind() {
  if (convention().past_trap == 0) return;
  std::array<uint64_t, 64> changed = registers_;
  changed[convention().counter] = trap_address();
  iovec set = {changed.data(), register_bytes_};
  ptrace(PTRACE_SETREGSET, thread_, NT_PRSTATUS, &set);
}

uint64_t TrappedThread::next_word() {
  const Convention& own = convention();
  const size_t index = words_++;
  if (index < own.arguments.size()) return registers_[own.arguments[index]];
  const uint64_t address =
      registers_[own.stack_pointer] + own.first_on_stack + 8 * (index - own.arguments.size());
  return number_in_bytes(read_memory(thread_, address, 8), 0);
}

double TrappedThread::next_real(int bytes) {
  const Convention& own = convention();
  std::array<char, 1024> registers = {};
  iovec set = {registers.data(), registers.size()};
  ptrace(PTRACE_GETREGSET, thread_, NT_PRFPREG, &set);
  words_ += own.reals_take_words ? 1 : 0;
  const char* bits = &registers.at(own.first_real + own.real_stride * reals_++);
  double wide = 0;
  float narrow = 0;
  memcpy(&wide, bits, sizeof wide);
  memcpy(&narrow, bits, sizeof narrow);
  return bytes == sizeof wide || own.reals_take_words ? wide : narrow;
}

}  // namespace numport
