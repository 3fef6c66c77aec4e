// The loops that find a core's peak rate of double-precision arithmetic.
#pragma once

#include <cstdint>

namespace numport {
namespace arch {

struct PeakLoop {
  const char* name;
  const char* feature;  // empty for the baseline
  // Adds 1 * 1 to every accumulator, `rounds` times, and stores them all. Their total is the number of
  // multiply-adds that were really done, whatever the vector length.
  void (*run)(uint64_t rounds, double* sums, const double* ones);
};

constexpr int kMostPeakSums = 24 * 32;  // SVE's longest vectors
constexpr int kPeakOnes = 8;

// Ends with one that has no name.
extern "C" const PeakLoop numport_peak_loops[];

}  // namespace arch
}  // namespace numport
