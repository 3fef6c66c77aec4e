// A cluster's acceptance record: one page to print, sign and hand to a vendor.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Throws Error unless the report is a cluster's.
std::string to_record(const Report& report);

}  // namespace numport
