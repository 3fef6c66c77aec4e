#include "probe/core/arena.h"

#include <catch2/catch.hpp>

#include "probe/core/crash_handler.h"

using namespace numport;

TEST_CASE("a guard tells reads from writes, and closes again") {
  install_crash_handlers();
  Arena arena;
  for (int round = 0; round < 2; ++round) {
    arena.reserve(64, false);
    volatile char* operand = arena.arm("x", arena.end() - 64, 64, false);
    operand[63] = 1;
    REQUIRE_FALSE(arena.trespassed());
    if (round == 0) operand[0] = operand[70];
    if (round == 1) operand[70] = 1;
    const Arena::Trespass& trespass = arena.trespass(GuardFault::after);
    CHECK(trespass.side == GuardFault::after);
    CHECK(trespass.write == (round == 1));
    CHECK(trespass.distance == 7);
  }
}

TEST_CASE("an input can be read but not written") {
  install_crash_handlers();
  Arena arena;
  arena.reserve(64, false);
  arena.begin()[5] = 42;
  volatile char* input = arena.arm("A", arena.begin(), 64, true);
  const char seen = input[5];
  CHECK(seen == 42);
  REQUIRE_FALSE(arena.trespassed());
  input[5] = 42;
  CHECK(arena.trespass(GuardFault::inside).write);
}
