#include "driver/diagnose/blame.h"

#include <catch2/catch.hpp>

namespace numport::test {
namespace {

std::vector<int> blamed_in_hang(const std::vector<std::string>& operations) {
  Outcome outcome;
  outcome.ending = Ending::hung;
  for (const std::string& operation : operations) outcome.ranks.emplace_back().operation = operation;
  return ranks_to_blame(outcome, Target());
}

}  // namespace

TEST_CASE("a hang is put on the ranks that the others have left behind") {
  CHECK(blamed_in_hang({"MPI_Barrier", "MPI_Gather", "MPI_Barrier"}) == std::vector<int>{1});
  CHECK(blamed_in_hang({"MPI_Barrier", "MPI_Gather"}) == std::vector<int>{1});
  CHECK(blamed_in_hang({"MPI_Gather", "", "MPI_Gather"}) == std::vector<int>{0, 2});
  CHECK(blamed_in_hang({"", ""}).empty());
}

}  // namespace numport::test
