// Chooses checks. A filter selects cases and never changes them.
#pragma once

#include <vector>

#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

// Whether one of the globs matches, or there is none.
bool matches_any(const std::vector<std::string>& patterns, const std::string& text);

// Throws Error for a filter, a routine or an exclusion that matches nothing.
std::vector<CheckInfo> select_checks(const std::vector<CheckInfo>& all, const Selection& selection);

// The suites that hold all that is selected; none if it may be any.
std::vector<std::string> suites_in(const Selection& selection);
// Whether each pattern matches one of the checks.
bool is_matched_by(const std::vector<CheckInfo>& checks, const Selection& selection);

bool selects_nothing(const Selection& selection);
// These take checks, suites or filters.
bool is_timed(const std::string& id);
bool has_timed(const std::vector<std::string>& ids);
bool names_perf(const RunOptions& options);
// The selected checks, without those that must be asked for explicitly, such as timing, which needs an idle
// machine. Throws Error.
std::vector<CheckInfo> checks_to_run(const std::vector<CheckInfo>& all, const RunOptions& options);

// A run that names libraries tests only those, unless it asks for more by name.
Subjects wanted_subjects(const std::vector<CheckInfo>& checks, const RunOptions& options);
Subjects named_subjects(const TargetOptions& options);

// Checks that one probe process runs, if all goes well.
struct Batch {
  size_t target;
  std::vector<size_t> results;  // indexes into Report::results
  std::string process;          // checks of other batches with the same could run in this one
};

// Adds a result to `report` for each check of each of its targets.
std::vector<Batch> plan_batches(Report& report, std::vector<CheckInfo> checks, const RunOptions& options);

}  // namespace numport
