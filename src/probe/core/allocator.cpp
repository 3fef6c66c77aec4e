// The probe exports these in place of the C library's, for the heap watch and the heap fences.
#include "probe/core/allocator.h"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "probe/core/heap_fences.h"
#include "probe/core/heap_watch.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" void* malloc(size_t bytes) noexcept {
  void* buffer = numport::allocate_fenced(bytes, __builtin_return_address(0));
  return buffer != nullptr ? buffer : numport::allocate_watched(bytes);
}

extern "C" void free(void* buffer) noexcept {
  if (numport::free_fenced(buffer)) return;
  numport::inspect_watched(buffer);
  __libc_free(buffer);
}

extern "C" void* realloc(void* buffer, size_t bytes) noexcept {
  size_t old_bytes = 0;
  if (!numport::find_fenced(buffer, old_bytes)) {
    numport::inspect_watched(buffer);
    return __libc_realloc(buffer, bytes);
  }
  void* moved = bytes == 0 ? nullptr : __libc_malloc(bytes);
  if (moved != nullptr) memcpy(moved, buffer, std::min(bytes, old_bytes));
  if (moved != nullptr || bytes == 0) numport::free_fenced(buffer);
  return moved;
}

extern "C" size_t malloc_usable_size(void* buffer) noexcept {
  static const auto next = reinterpret_cast<size_t (*)(void*)>(dlsym(RTLD_NEXT, "malloc_usable_size"));
  size_t bytes = 0;
  return numport::find_fenced(buffer, bytes) ? bytes : next(buffer);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
