// Catches a library that writes outside a buffer of its own, in the call that frees it. Otherwise the damage
// would show at some later call, or never. Unlike the heap watch, this follows a buffer from call to call
// and from thread to thread, and guards its start too.
#pragma once

#include <cstddef>
#include <vector>

#include "protocol/messages.h"

namespace numport {

constexpr const char* kFenceSignature = "write:heap";

// While one exists, what its thread gets from malloc has a canary on each side.
class HeapFences {
 public:
  explicit HeapFences(bool is_on);
  ~HeapFences();
  HeapFences(const HeapFences&) = delete;
  HeapFences& operator=(const HeapFences&) = delete;

 private:
  const bool was_on_;
};

// The first damage since the last call, if any.
std::vector<Failure> take_heap_damage();

// For the probe's malloc. It returns null if the buffer is to have no fences.
void* allocate_fenced(size_t bytes, void* caller);
// These return false for a buffer that has none.
bool find_fenced(void* buffer, size_t& bytes);
bool free_fenced(void* buffer);

}  // namespace numport
