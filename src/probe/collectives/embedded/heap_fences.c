// Makes the program fail when the library frees a buffer that it has written outside of.
#include "stand_ins.h"

/* Puts a canary on each side of the buffers from malloc. valgrind shows the same without this. */
void *__libc_malloc(size_t), *__libc_realloc(void*, size_t), __libc_free(void*);
enum { FENCE = 256, MOST_SHIFT = 112, SLOTS = 262139 };
static struct fenced {
  unsigned char *buffer, *block;
  size_t size;
} fenced[SLOTS];

static struct fenced* slot_of(const void* ptr) { return &fenced[(uintptr_t)ptr % SLOTS]; }

void* malloc(size_t size) {
  unsigned char* block = __libc_malloc(size + FENCE + FENCE + MOST_SHIFT);
  for (int shift = 0; block && shift <= MOST_SHIFT; shift += 16) {
    unsigned char* buffer = block + FENCE + shift;
    struct fenced* slot = slot_of(buffer);
    if (!__sync_bool_compare_and_swap(&slot->buffer, 0, buffer)) continue;
    slot->block = block, slot->size = size;
    memset(buffer - FENCE, 0xA5, FENCE);
    memset(buffer + size, 0xA5, FENCE);
    return buffer;
  }
  return block;
}

void free(void* ptr) {
  struct fenced* slot = slot_of(ptr);
  if (ptr && ptr == slot->buffer) {
    for (int i = 0; i < FENCE; i++) {
      if (slot->buffer[-1 - i] != 0xA5 || slot->buffer[slot->size + i] != 0xA5)
        dprintf(1, "rank %d: the library wrote outside a buffer of %zu bytes\n", rank, slot->size), _exit(1);
    }
    ptr = slot->block;
    __sync_lock_release(&slot->buffer);
  }
  __libc_free(ptr);
}

void* realloc(void* ptr, size_t size) {
  const struct fenced* slot = slot_of(ptr);
  if (!ptr || ptr != slot->buffer) return __libc_realloc(ptr, size);
  void* moved = malloc(size);
  if (moved) memcpy(moved, ptr, size < slot->size ? size : slot->size), free(ptr);
  return moved;
}
