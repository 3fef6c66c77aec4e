#include <catch2/catch.hpp>

#include "driver/known/conditions.h"
#include "driver/support/error.h"

namespace numport {

TEST_CASE("conditions read back from the words in which a report shows them") {
  const std::string text = GENERATE("n >= 32; incx = 1", "trans = N, T or C", "alpha != 0", "incx <= -1",
                                    "n % 8 = 3 or 5", "n % 4 != 0", "alpha is a fraction or imaginary",
                                    "type is not byte or char", "alpha is beyond 1");
  CHECK(text_of(parse_conditions(text)) == text);
}

TEST_CASE("conditions may be typed loosely") {
  CHECK(text_of(parse_conditions("  only when n>31 and\tincx==1;\r\n m < 8 ; ")) ==
        "n >= 32; incx = 1; m <= 7");
}

TEST_CASE("what is no condition is refused") {
  const std::string text = GENERATE("n", "= 3", "n =", "n >= many", "n % 0 = 0", "n % 4 = 4", "n % 4 >= 2",
                                    "1 < n < 5", "n => 3", "n >= 3, m = 2", "m = 2, n = 3");
  CHECK_THROWS_AS(parse_conditions(text), Error);
}

}  // namespace numport
