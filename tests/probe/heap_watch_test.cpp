#include "probe/core/heap_watch.h"

#include <catch2/catch.hpp>
#include <cstring>

#include "probe/core/allocator.h"

namespace numport {

TEST_CASE("a buffer that another thread has freed is not confused with the next one at its address") {
  const size_t excess = GENERATE(0, 8);
  // The first round lets the allocator settle, so that the second reuses the address.
  void* first = nullptr;
  void* second = nullptr;
  HeapOverrun overrun = HeapOverrun();
  for (int round = 0; round < 2; ++round) {
    begin_heap_watch();
    first = allocate_watched(16);
    __libc_free(first);  // as another thread would, unseen by this one's watch
    second = allocate_watched(200);
    memset(second, 0, 200 + excess);
    inspect_watched(second);
    __libc_free(second);
    overrun = end_heap_watch();
  }
  REQUIRE(first == second);
  CHECK(overrun.overrun_bytes == excess);
}

}  // namespace numport
