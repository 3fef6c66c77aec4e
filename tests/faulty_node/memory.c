/* Memory with a stuck address line, by LD_PRELOAD: two pages of a large buffer are one and the same. */
#include <stdint.h>
#include <sys/mman.h>

#include "faulty_node/faulty.h"

enum { kLargeBytes = 32 << 20, kLineBytes = 1 << 20 };

/* The probe has a malloc of its own, which takes its memory from this. */
void* __libc_malloc(size_t bytes) { /* NOLINT(bugprone-reserved-identifier) */
  char* buffer = calloc(1, bytes);
  if (buffer == NULL || bytes < kLargeBytes || !is_planted_here("stuck-line")) return buffer;
  const size_t page = (size_t)getpagesize();
  char* first = buffer + page - (uintptr_t)buffer % page;
  if (mmap(first, page, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0) ==
          MAP_FAILED ||
      mremap(first, 0, page, MREMAP_MAYMOVE | MREMAP_FIXED, first + kLineBytes) == MAP_FAILED)
    abort();
  return buffer;
}
