#pragma once

#include "driver/model/comparison.h"
#include "driver/model/report.h"

namespace numport {

// A test suite for each target, and a test case for each check.
std::string to_junit(const Report& report);
// A test for each finding that either report has, and for each check that was lost.
std::string changes_junit(const Comparison& comparison, bool strict, bool allows_lost);

bool is_junit_report(const std::string& text);
// Adds this error to an earlier report, replacing any that a previous call added.
std::string unfinished_junit(const std::string& text, const std::string& error);

}  // namespace numport
