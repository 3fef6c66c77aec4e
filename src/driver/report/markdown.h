// A summary for a CI job's page.
#pragma once

#include "driver/model/report.h"

namespace numport {

std::string to_markdown(const Report& report);

}  // namespace numport
