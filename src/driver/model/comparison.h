// What has changed between two reports.
#pragma once

#include "driver/model/drift.h"

namespace numport {

struct Change {
  const Report* report;
  const Result* result;
  const Finding* finding;  // null for lost coverage
  std::string reason;      // why the coverage is lost, or why a finding is neither new nor fixed
};

struct Comparison {
  std::vector<Change> added;  // includes warnings that have become failures
  std::vector<Change> fixed;
  std::vector<Change> unchanged;
  std::vector<Change> not_seen;         // in the earlier report alone, with no proof of a fix
  std::vector<Change> undecided;        // in both reports, but one does not list the failing cases
  std::vector<Change> lost;             // checks that ran before, and now did not run or ran less
  std::vector<std::string> shortfalls;  // what the later run was asked for and did not do
  Drift drift;

  Verdict verdict(bool strict, bool allows_lost) const;
};

// Targets are matched by what they are and where they ran, not by path, version or the kernel that
// the CPU happened to get. The paths are for advice.
Comparison compare_reports(const Report& before, const Report& after, const std::string& path_before,
                           const std::string& path_after);

}  // namespace numport
