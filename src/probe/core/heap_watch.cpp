#include "probe/core/heap_watch.h"

#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "probe/core/allocator.h"

namespace numport {
namespace {

constexpr size_t kSlackBytes = 2 << 20;  // never touched by a sound library, so it costs no memory
constexpr size_t kLargestWatched = 1 << 30;
constexpr size_t kCanaryBytes = 256;
constexpr unsigned char kCanary = 0xA5;
constexpr int kMostBuffers = 4;

struct Watch {
  bool active;
  int count;
  unsigned char* buffers[kMostBuffers];
  size_t sizes[kMostBuffers];
  HeapOverrun overrun;
};

__thread Watch watch;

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
  // An entry for this address is of a buffer that another thread has freed.
  std::replace(watch.buffers, watch.buffers + watch.count, buffer, static_cast<unsigned char*>(nullptr));
  memset(buffer + bytes, kCanary, kCanaryBytes);
  watch.buffers[watch.count] = buffer;
  watch.sizes[watch.count++] = bytes;
  return buffer;
}

void inspect_watched(void* buffer) {
  for (int i = 0; i < watch.count; ++i) {
    if (buffer == nullptr || watch.buffers[i] != buffer) continue;
    watch.buffers[i] = nullptr;
    // Another thread may have freed it, and this be a later buffer at the same address.
    if (malloc_usable_size(buffer) < watch.sizes[i] + kSlackBytes) continue;
    const unsigned char* canary = static_cast<unsigned char*>(buffer) + watch.sizes[i];
    size_t damaged = kCanaryBytes;
    while (damaged > 0 && canary[damaged - 1] == kCanary) --damaged;
    if (damaged > 0) watch.overrun = HeapOverrun{watch.sizes[i], damaged, damaged == kCanaryBytes};
  }
}

void begin_heap_watch() {
  watch.active = true;
  watch.overrun = HeapOverrun();
}

HeapOverrun end_heap_watch() {
  watch.active = false;
  watch.count = 0;
  return watch.overrun;
}

}  // namespace numport
