#include "probe/core/heap_watch.h"

#include <atomic>
#include <catch2/catch.hpp>
#include <cstring>
#include <thread>

#include "probe/core/allocator.h"

namespace numport {

TEST_CASE("a buffer that another thread has freed is not confused with the next one at its address") {
  const size_t excess = GENERATE(0, 8);
  const bool is_next_watched = excess > 0 || GENERATE(true, false);
  // The first round lets the allocator settle, so that the second reuses the address.
  void* first = nullptr;
  void* second = nullptr;
  HeapOverrun overrun = HeapOverrun();
  for (int round = 0; round < 2; ++round) {
    std::atomic<void*> to_free(nullptr);
    std::thread other([&] {
      while (to_free == nullptr) std::this_thread::yield();
      inspect_watched(to_free);
      __libc_free(to_free);
    });
    begin_heap_watch();
    to_free = first = allocate_watched(16);
    other.join();
    second = is_next_watched ? allocate_watched(200) : __libc_malloc((2 << 20) + 16);
    memset(second, 0, 200 + excess);
    inspect_watched(second);
    __libc_free(second);
    overrun = end_heap_watch();
  }
  REQUIRE(first == second);
  CHECK(overrun.overrun_bytes == excess);
}

}  // namespace numport
