// The JSON report, as docs/report.schema.json describes it.
#pragma once

#include "driver/model/report.h"

namespace numport {

std::string to_json(const Report& report);

// Fields may be missing or unknown, so that trimmed and newer reports open. Throws Error.
Report read_report(const std::string& path);
// `path` is for the messages.
Report parse_report(const std::string& text, const std::string& path);

}  // namespace numport
