#include "driver/cli/publish.h"

#include <unistd.h>

#include "driver/report/html/page.h"
#include "driver/report/html/record.h"
#include "driver/report/json.h"
#include "driver/report/junit.h"
#include "driver/report/markdown.h"
#include "driver/support/error.h"
#include "driver/support/files.h"

namespace numport {

bool is_terminal(int file) { return isatty(file) != 0 && environment_value("TERM") != "dumb"; }

// Writes every report even if one fails, and does so before the summary, which a pager may block.
int publish(const Report& report, const OutputOptions& output, SummaryStyle style) {
  std::string first_error;
  for (const auto& [path, form, render] :
       {std::tuple(output.json, Form::json, &to_json), std::tuple(output.junit, Form::junit, &to_junit),
        std::tuple(output.html, Form::html, &to_html), std::tuple(output.record, Form::record, &to_record),
        std::tuple(output.markdown, Form::markdown, &to_markdown)}) {
    try {
      if (!path.empty()) write_output(output, form, render(report));
    } catch (const Error& error) {
      if (first_error.empty()) first_error = error.what();
    }
  }
  style.colour = is_terminal(fileno(stream_for_people(output))) && environment_value("NO_COLOR").empty();
  fputs(summary_text(report, style).c_str(), stream_for_people(output));
  fflush(stdout);
  if (!first_error.empty()) throw Error(first_error);
  return static_cast<int>(report.verdict());
}

}  // namespace numport
