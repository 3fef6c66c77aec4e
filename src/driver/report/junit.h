#pragma once

#include "driver/model/report.h"

namespace numport {

// A test suite for each target, and a test case for each check.
std::string to_junit(const Report& report);

}  // namespace numport
