// Catches a library that writes past a buffer of its own. The probe exports malloc, and during a
// call gives the first few requests a canary and plenty of slack, so that an overrun is seen at
// once and cannot damage the probe's heap.
#pragma once

#include <cstddef>

namespace numport {

struct HeapOverrun {
  size_t buffer_bytes;
  size_t overrun_bytes;  // 0 if there was none
  bool runs_further;     // it passed the whole canary
};

// Both apply to the calling thread only.
void begin_heap_watch();
HeapOverrun end_heap_watch();

// For the probe's malloc and free.
void* allocate_watched(size_t bytes);
void inspect_watched(void* buffer);

}  // namespace numport
