// Makes the program fail when the library frees a buffer that it has written outside of.
#include "stand_ins.h"

/* Puts a canary on each side of the buffers from malloc. valgrind shows the same without this. */
void *__libc_malloc(size_t), *__libc_realloc(void*, size_t), __libc_free(void*);
enum { FENCE = 256, SLOTS = 65521 };
static unsigned char* fenced[SLOTS];
static size_t fenced_size[SLOTS];

static size_t slot_of(const void* ptr) { return (uintptr_t)ptr % SLOTS; }

void* malloc(size_t size) {
  unsigned char* block = __libc_malloc(size + FENCE + FENCE);
  if (!block || !__sync_bool_compare_and_swap(&fenced[slot_of(block + FENCE)], 0, block + FENCE))
    return block;
  fenced_size[slot_of(block + FENCE)] = size;
  memset(block, 0xA5, FENCE);
  memset(block + FENCE + size, 0xA5, FENCE);
  return block + FENCE;
}

void free(void* ptr) {
  unsigned char* own = fenced[slot_of(ptr)];
  const size_t size = fenced_size[slot_of(ptr)];
  const int is_fenced = ptr && ptr == own;
  for (int i = 0; is_fenced && i < FENCE; i++) {
    if (own[-1 - i] != 0xA5 || own[size + i] != 0xA5)
      dprintf(1, "rank %d: the library wrote outside a buffer of %zu bytes\n", rank, size), _exit(1);
  }
  if (is_fenced) fenced[slot_of(ptr)] = 0;
  __libc_free(is_fenced ? own - FENCE : ptr);
}

void* realloc(void* ptr, size_t size) {
  if (!ptr || ptr != fenced[slot_of(ptr)]) return __libc_realloc(ptr, size);
  void* moved = malloc(size);
  if (moved)
    memcpy(moved, ptr, size < fenced_size[slot_of(ptr)] ? size : fenced_size[slot_of(ptr)]), free(ptr);
  return moved;
}
