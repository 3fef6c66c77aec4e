#include "driver/cli/outputs.h"
#include "driver/report/changes.h"
#include "driver/report/json.h"
#include "driver/report/junit.h"
#include "driver/support/files.h"

namespace numport {

int compare_command(const CompareOptions& compare, bool strict, const OutputOptions& output) {
  check_outputs({compare.before, compare.after}, output);
  Report before = read_report(compare.before);
  const Report after = read_report(compare.after);
  if (before.is_cluster() && !after.is_cluster() && after.nodes.size() == 1)
    before = part_for_node(before, after.nodes[0].name);
  const Comparison comparison = compare_reports(before, after, compare.before, compare.after);
  const Verdict verdict = comparison.verdict(strict, compare.allows_lost);
  fputs(changes_text(comparison, verdict, output.verbose).c_str(), stream_for_people(output));
  fflush(stdout);
  write_output(output, Form::json, changes_json(comparison, verdict));
  write_output(output, Form::markdown, changes_markdown(comparison, verdict));
  write_output(output, Form::junit, changes_junit(comparison, strict, compare.allows_lost));
  return static_cast<int>(verdict);
}

}  // namespace numport
