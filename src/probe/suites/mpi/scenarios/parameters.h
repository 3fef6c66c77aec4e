// The parameters of one scenario: its knobs, and how its cases are drawn.
#pragma once

#include "probe/core/random.h"
#include "probe/suites/mpi/scenarios/runtime.h"

namespace numport {
namespace mpi {
namespace scenarios {

struct Definition;

class ParameterList {
 public:
  // Takes Scenario::parameters.
  explicit ParameterList(const std::string& text);

  // Also sets the values that are fixed.
  void add_knobs(Knobs& knobs, Settings& settings) const;
  // The numbers of ranks that the scenario is confined to; empty for any.
  const std::vector<int>& rank_counts() const { return rank_counts_; }
  // How many cases there are, if all parameters are choices and the ranks are confined; otherwise 0.
  int64_t combinations() const;
  // Keeps the number of ranks in `settings`, unless that is confined.
  void draw(int64_t number, Random random, Settings& settings) const;

 private:
  struct Used {
    const Definition* definition;
    std::vector<int64_t> values;  // of a choice
    int64_t most;                 // of a number
  };

  std::vector<Used> used_;
  std::vector<int> rank_counts_;
};

parameters parameters_in(const Settings& settings);
std::string c_initialiser(const Settings& settings);

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
