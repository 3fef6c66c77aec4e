// A finding as Markdown, for a library's issue tracker.
#pragma once

#include "driver/model/report.h"

namespace numport {

// `program` is the C program of the finding's case, or empty.
std::string issue_text(const Report& report, const Result& result, const Finding& finding,
                       const std::string& program);
bool is_issue_text(const std::string& text);

}  // namespace numport
