// A summary for a CI job's page.
#pragma once

#include "driver/report/wording.h"

namespace numport {

std::string markdown_escaped(const std::string& text);
// An indented code block, which needs no escaping.
std::string details_block(const std::vector<Detail>& all);
std::string markdown_title(Verdict verdict);

std::string to_markdown(const Report& report);

bool is_markdown_report(const std::string& text);
// Adds this error to an earlier summary, replacing any that a previous call added.
std::string unfinished_markdown(const std::string& text, const std::string& error);

}  // namespace numport
