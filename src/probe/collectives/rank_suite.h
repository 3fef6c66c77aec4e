// A suite whose checks run on several ranks.
#pragma once

#include "probe/collectives/rank_cases.h"

namespace numport {
namespace collectives {

class RankSuite : public Suite {
 public:
  // By every rank, before and after its work. `check` is the first that it will run, if any.
  virtual void start(const std::string& check) = 0;
  virtual void finish() = 0;
  // By rank 0, between the two.
  virtual LibraryFacts inspect() = 0;
};

}  // namespace collectives
}  // namespace numport
