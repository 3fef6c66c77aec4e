// Marks the findings that the catalogue, the baseline and the waivers already have.
#pragma once

#include "driver/flags/arguments.h"
#include "driver/known/waivers.h"
#include "driver/report/baseline.h"

namespace numport {

class Review {
 public:
  // Reads the files that the flags name. Throws Error.
  explicit Review(const OutputOptions& output);

  void mark(Result& result, const Report& run) const;
  // Also notes the waivers that did nothing.
  void mark(Report& report) const;

 private:
  Baseline baseline_;
  Waivers waivers_;
};

}  // namespace numport
