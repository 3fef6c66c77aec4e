// The registers and memory of a thread that is stopped with ptrace, on this machine's architecture.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>

namespace numport {

// The instruction of a breakpoint.
const std::string& trap_bytes();

// Shorter than asked for, or empty, where the memory cannot be read.
std::string read_memory(pid_t thread, uint64_t address, size_t count);
// Writes even to code, of which the process then has a private copy.
void write_memory(pid_t thread, uint64_t address, const std::string& bytes);

// A thread that has run into a breakpoint at the start of a function.
class TrappedThread {
 public:
  explicit TrappedThread(pid_t thread);

  uint64_t trap_address() const;
  // Makes it go on from the breakpoint's address.
  void rewind();

  // The function's arguments, in their order.
  uint64_t next_word();
  double next_real(int bytes);

 private:
  pid_t thread_;
  std::array<uint64_t, 64> registers_ = {};
  size_t register_bytes_ = 0;
  size_t words_ = 0;
  size_t reals_ = 0;
};

}  // namespace numport
