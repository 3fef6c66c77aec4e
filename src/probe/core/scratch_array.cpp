#include "probe/core/scratch_array.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace numport {
namespace {

constexpr size_t kSmallest = 32 << 10;
constexpr size_t kLargestInSmallPages = 256 << 10;
constexpr size_t kHugePage = 2 << 20;

}  // namespace

void ScratchBytes::grow(size_t bytes) {
  release();
  const bool is_large = bytes > kLargestInSmallPages;
  const size_t capacity = is_large            ? (bytes + bytes / 4) / kHugePage * kHugePage + 2 * kHugePage
                          : bytes > kSmallest ? kLargestInSmallPages
                                              : kSmallest;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_large ? kHugePage : sizeof(void*), capacity) != 0) throw std::bad_alloc();
  if (is_large) madvise(memory, capacity, MADV_HUGEPAGE);
  data_ = memory;
  capacity_ = capacity;
}

void ScratchBytes::release() {
  free(data_);
  data_ = nullptr;
  capacity_ = 0;
}

}  // namespace numport
