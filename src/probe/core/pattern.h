// Finds what failing cases have in common.
#pragma once

#include <string>
#include <vector>

#include "protocol/case_id.h"

namespace numport {

class Pattern {
 public:
  static constexpr size_t kSampleSize = 48;

  explicit Pattern(Parameters first_failure) : shared_(std::move(first_failure)) {}

  void add(const Parameters& failure);

  // The shared parameters that set the failures apart from `passing`, as "transa=N, beta=0.5".
  // Empty when there are too few failures to rule out chance.
  std::string describe(const std::vector<Parameters>& passing) const;

 private:
  Parameters shared_;
  int failures_ = 1;
};

}  // namespace numport
