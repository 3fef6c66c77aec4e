// An operand as the library sees it: between guards, with poison in every gap.
#pragma once

#include <memory>
#include <vector>

#include "probe/call/problem.h"
#include "probe/core/arena.h"

namespace numport {
namespace call {

// Of poison, on each side of an operand that does not touch a guard.
constexpr int64_t kMarginBytes = 128;

// How an operand's memory is set up. Offsets count real numbers from the address that is passed.
struct Placement {
  struct Window {
    int64_t first;
    int64_t end;
  };

  // `slack` is a number of bytes to leave between the operand and the guard that it would touch.
  void plan(const Problem& problem, int operand, int64_t slack);

  int64_t extent = 0;
  int64_t lead_bytes = 0;  // from the lower guard, unless the operand ends at the upper one
  int64_t trail_bytes = 0;
  bool sparse = false;
  bool shared = false;  // an output takes the memory over, so its gaps hold anything
  uint64_t poison = 0;
  std::vector<Window> windows;  // what is poisoned, and afterwards searched for stray writes
};

// The offset of an element's first number.
inline int64_t offset_of(const Operand& shape, int64_t position, int64_t line) {
  return (shape.origin(line) + position * shape.step()) * shape.parts;
}

// The bits that the library is given for a stored number.
uint64_t initial_bits(const Problem& problem, int operand, int64_t position, int64_t line, int part,
                      uint64_t poison);

class OperandMemory {
 public:
  void fill(const Problem& problem, int operand, int64_t slack);
  // The address for the library. An input is read-only there.
  char* arm();
  void set_first(int part, uint64_t bits);
  // Of a number of 4 or 8 bytes.
  uint64_t bits_at(int64_t offset) const {
    if (number_bytes_ == 8) return *reinterpret_cast<const uint64_t*>(address(offset));
    return *reinterpret_cast<const uint32_t*>(address(offset));
  }

  // Copies an output's elements, laid out like Problem::numbers(), and leaves poison in their place.
  void take(const Operand& shape, ScratchArray<uint64_t>& got);
  // After take(): the offset of a number that is no longer poison.
  bool find_stray_write(int64_t& offset) const;

  // Whether an input, with its gaps, is as fill() left it. Not for sparse operands.
  bool holds_initial_values(const Problem& problem, int operand) const;

  // For repeating a call. Not for sparse operands.
  void save(std::vector<char>& image) const;
  void restore(const std::vector<char>& image);
  bool matches(const std::vector<char>& image) const;

  bool is_writable() const { return writable_; }
  const Placement& placement() const { return placement_; }
  Arena& arena() { return arena_; }
  const Arena& arena() const { return arena_; }

 private:
  char* address(int64_t offset) const { return base_ + offset * number_bytes_; }
  void store_values(const Problem& problem, int operand);
  void put(int64_t offset, uint64_t bits);

  Arena arena_;
  Placement placement_;
  const char* name_ = "";
  char* base_ = nullptr;
  int number_bytes_ = 8;
  bool writable_ = false;
  mutable std::unique_ptr<OperandMemory> fresh_;  // kept, since an arena is slow to map
};

}  // namespace call
}  // namespace numport
