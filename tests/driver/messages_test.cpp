#include "protocol/messages.h"

#include <catch2/catch.hpp>

namespace numport {

TEST_CASE("a list of checks reads back, and is refused if it is garbled or cut short") {
  Event event(EventType::checks);
  event.checks.resize(1);
  event.checks[0].id = "blas/exact/dgemm";
  event.checks[0].process = "last";
  event.checks[0].level = Level::deep;
  const std::string line = encode(event);
  const CheckInfo read = decode_event(line).checks.at(0);
  CHECK(read.id == "blas/exact/dgemm");
  CHECK(read.process == "last");
  CHECK(read.level == Level::deep);

  const size_t end = line.find("last");
  for (const char* ending : {"last", "last\\t", "last\\t2", "last\\t90", "last\\t29"})
    CHECK_THROWS(decode_event(std::string(line).replace(end, line.find('"', end) - end, ending)));
}

}  // namespace numport
