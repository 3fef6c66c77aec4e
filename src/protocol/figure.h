// What the perf suite measures.
#pragma once

#include <string>
#include <vector>

namespace numport {

struct Figure {
  std::string name;
  double value = 0;  // the median of the samples
  double low = 0;    // their quartiles
  double high = 0;
  double best = 0;
  int samples = 0;
  int threads = 1;               // threads or ranks
  std::string noise;             // why the figure is unreliable; empty if it is reliable
  bool straddles_floor = false;  // `noise` is set because samples fall on both sides of the floor
  bool has_drifted = false;      // `noise` is set because peers were as slow when retimed
  double cpus_got = 0;           // CPU seconds per second that busy threads got; 0 if not measured
  int cpus_allowed = 0;          // CPUs that the library's threads may run on; 0 if not read
};

struct Quantity {
  const char* name;
  const char* unit;
  bool is_delay;      // less is better
  double odd_factor;  // a node this many times worse than its peers is an outlier; 0: never compared
  double most_spread;
  bool is_of_links;  // measured between nodes

  bool is_worse(double value, double other) const { return is_delay ? value > other : value < other; }
};

const std::vector<Quantity>& quantities();
// An unknown name, as from a later release, gets a quantity with no unit.
const Quantity& quantity_of(const std::string& name);

// Whether the figure is the peak of a single instruction set, or one size of a sweep.
bool is_detail(const Figure& figure);

// Summarizes samples. The figure is marked noisy if they spread more than its quantity allows.
Figure figure_of(const std::string& name, std::vector<double> samples);
// "41.2 GFLOP/s".
std::string amount_text(const std::string& name, double value);

}  // namespace numport
