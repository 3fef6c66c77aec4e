// Guarded memory for one operand. A fault on a guard is noted and the page is opened, so that the
// call goes on and an overrun costs no process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "protocol/record.h"

namespace numport {

class Arena {
 public:
  struct GuardHit {
    GuardFault::Side side;
    bool write;
    uint64_t distance;
    uintptr_t pc;
  };

  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Makes at least `bytes` available between the guards; the contents are then undefined. Sparse
  // memory is all guard until open() is called, and has no read-only view.
  void reserve(size_t bytes, bool sparse);
  void open(char* from, size_t bytes);

  // After a call that touched them. reserve() does this too.
  void close_guards();

  char* begin() const { return writable_; }
  char* end() const { return writable_ + size_; }

  // Declares the operand for the next call, and returns the address to give to the library.
  char* arm(const char* name, char* operand, size_t bytes, bool read_only);

  // What the library touched since arm(), by side. `side` is none where it touched nothing.
  const GuardHit& guard_hit(GuardFault::Side side) const { return guard_hits_[side]; }
  bool has_guard_hit() const { return faults_ > 0; }

  // These count the threads that work on a call. The operands are protected, and a thread is counted when it
  // faults on a piece that no other thread has touched. Idle threads are not counted.
  static void begin_thread_count(size_t threads_expected);
  void protect_for_thread_count();
  void reopen();
  static uint64_t counted_threads();

  // A digest of every operand, for a signal handler. It changes while a slow call makes progress.
  static uint64_t fingerprint();

  // For the SIGSEGV handler. Fills `fault` if the address is some arena's, and returns whether the
  // faulting instruction may be tried again.
  static bool absorb_fault(uintptr_t address, uintptr_t pc, GuardFault& fault);

 private:
  // A bit for the guard, or the read-only view, that holds the address.
  unsigned part_at(uintptr_t address) const;
  void release();
  void close_windows();
  void protect_operand(int protection);
  bool count_faulting_thread(uintptr_t address);
  bool absorb(uintptr_t address, uintptr_t pc, GuardFault& fault);

  char* reservation_ = nullptr;  // guard, writable view, guard, read-only view, guard
  size_t reserved_ = 0;
  char* largest_ = nullptr;  // where the largest sparse reservation was
  size_t most_reserved_ = 0;
  char* writable_ = nullptr;
  char* readable_ = nullptr;
  size_t size_ = 0;
  bool sparse_ = false;
  std::atomic<bool> is_counting_threads_;
  std::vector<std::pair<char*, size_t>> windows_;

  const char* name_ = "";
  uintptr_t operand_begin_ = 0;
  uintptr_t operand_end_ = 0;
  std::atomic<int> faults_;
  std::atomic<unsigned> opened_parts_;  // by faults; closing a part costs a system call
  GuardHit guard_hits_[4];
  size_t slot_ = 0;
};

}  // namespace numport
