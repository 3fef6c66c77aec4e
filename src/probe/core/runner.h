// Runs the cases of one check and reports on them.
#pragma once

#include <string>

#include "probe/core/check.h"
#include "probe/core/random.h"
#include "probe/core/tick_clock.h"

namespace numport {

// Returns whether the check cannot run on this library, and then reports why.
bool reported_as_skipped(Cases& cases);

// Runs the cases from `first_case` to before `end_case`, up to the first that fails; the rest are for a
// study. Returns false if it needs a new process to go on.
bool sweep(Cases& cases, uint64_t first_case, uint64_t end_case);

// Makes the case with this id the current one. Throws std::invalid_argument.
void select_case(Cases& cases, const std::string& id);

// Runs the current case.
void replay(Cases& cases);

// Notes in the record that the current case is about to run.
void begin_case(Cases& cases);
// Gives a failure the id and the call of the current case.
void name_case(Cases& cases, Failure& failure);
void report(const Cases& cases, const Failure& failure);

// Times a check, and reports its totals.
class Stopwatch {
 public:
  Stopwatch();
  // Adds the calls that the record has counted.
  void report(const Cases& cases, CheckTotals totals) const;

 private:
  TickClock clock_;
};

uint64_t digest_of(uint64_t digest, const Settings& settings);

// A hash of a sequence of cases. It leaves out the cases of a series, which the earlier ones determine and
// which run too fast to hash.
class CaseDigest {
 public:
  void add(const Cases& cases) {
    if (!cases.is_in_series()) digest_ = digest_of(digest_, cases.settings);
  }
  std::string text(uint64_t length) const;

 private:
  uint64_t digest_ = 0;
};

// Reports the id and the parameters of the case with this number, without running it.
void name_numbered(Cases& cases, uint64_t number);

}  // namespace numport
