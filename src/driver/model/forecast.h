// Estimates how much of a run's work is done. Checks differ a thousandfold in length, so counting them would
// not do.
#pragma once

#include <map>
#include <tuple>

#include "driver/model/report.h"

namespace numport {

// For a check of a group that has not been timed yet.
double guessed_seconds(const Policy& policy, const Target& target);

class Forecast {
 public:
  Forecast() = default;
  // The work is that of the results that are not finished.
  explicit Forecast(const Report& report);

  void finish(const Result& result);
  double share_done() const;

 private:
  struct Group {
    double guess = 0;
    double seconds = 0;  // of those that are done
    size_t done = 0;
    size_t left = 0;
  };
  using Key = std::tuple<size_t, std::string, std::string, bool>;
  static Key key_of(const Result& result);

  std::map<Key, Group> groups_;
};

}  // namespace numport
