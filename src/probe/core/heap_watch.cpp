#include "probe/core/heap_watch.h"

#include <malloc.h>

#include <atomic>
#include <cstring>

#include "probe/core/allocator.h"

namespace numport {
namespace {

constexpr size_t kSlackBytes = 2 << 20;  // never touched by a sound library, so it costs no memory
constexpr size_t kLargestWatched = 1 << 30;
constexpr size_t kCanaryBytes = 256;
constexpr unsigned char kCanary = 0xA5;
constexpr int kMostBuffers = 4;

constexpr int kSlots = 256;

// Shared, since any thread may free a buffer.
struct Slot {
  std::atomic<void*> buffer;
  std::atomic<size_t> bytes;

  bool release(void* own) { return buffer == own && buffer.compare_exchange_strong(own, nullptr); }
};

Slot slots[kSlots];
std::atomic<int> slots_ever_used;

struct Watch {
  bool active;
  int count;
  void* buffers[kMostBuffers];
  HeapOverrun overrun;
};

__thread Watch watch;

void enter(void* buffer, size_t bytes) {
  for (int i = 0; i < kSlots; ++i) {
    void* none = nullptr;
    if (!slots[i].buffer.compare_exchange_strong(none, buffer)) continue;
    slots[i].bytes = bytes;
    int used = slots_ever_used;
    while (used <= i && !slots_ever_used.compare_exchange_weak(used, i + 1)) continue;
    return;
  }
}

// Returns whether the buffer was being watched.
bool leave(void* buffer, size_t& bytes) {
  for (int i = 0; i < slots_ever_used; ++i) {
    bytes = slots[i].bytes;
    if (slots[i].release(buffer)) return true;
  }
  return false;
}

// Otherwise the slack makes glibc grow and trim the heap in every call. These are the limits that it
// reaches by itself once a program has freed a large buffer.
void keep_freed_slack() {
  static __thread bool done;
  if (done) return;
  done = true;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

}  // namespace

void* allocate_watched(size_t bytes) {
  if (!watch.active || watch.count == kMostBuffers || bytes > kLargestWatched) return __libc_malloc(bytes);
  keep_freed_slack();
  auto* buffer = static_cast<unsigned char*>(__libc_malloc(bytes + kSlackBytes));
  if (buffer == nullptr) return __libc_malloc(bytes);
  memset(buffer + bytes, kCanary, kCanaryBytes);
  enter(buffer, bytes);
  watch.buffers[watch.count++] = buffer;
  return buffer;
}

void inspect_watched(void* buffer) {
  size_t bytes = 0;
  if (buffer == nullptr || !leave(buffer, bytes)) return;
  const unsigned char* canary = static_cast<unsigned char*>(buffer) + bytes;
  size_t damaged = kCanaryBytes;
  while (damaged > 0 && canary[damaged - 1] == kCanary) --damaged;
  if (damaged > 0) watch.overrun = HeapOverrun{bytes, damaged, damaged == kCanaryBytes};
}

void begin_heap_watch() {
  watch.active = true;
  watch.overrun = HeapOverrun();
}

HeapOverrun end_heap_watch() {
  watch.active = false;
  size_t bytes = 0;
  while (watch.count > 0) leave(watch.buffers[--watch.count], bytes);
  return watch.overrun;
}

}  // namespace numport
