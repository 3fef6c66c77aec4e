// The commands that read saved reports.
#include "driver/cli/publish.h"
#include "driver/model/merge.h"
#include "driver/report/changes.h"
#include "driver/report/json.h"
#include "driver/support/files.h"

namespace numport {

int report_command(const std::vector<std::string>& files, bool strict, const OutputOptions& output) {
  check_outputs(files, output);
  std::vector<Report> reports;
  reports.reserve(files.size());
  for (const std::string& file : files) reports.push_back(read_report(file));
  Report whole = merged(reports);
  whole.strict |= strict;
  // No shard is left to run these.
  for (Cell& cell : whole.cells) {
    if (cell.state == Cell::State::other_shard) cell.state = Cell::State::pending;
  }
  if (!output.baseline.empty()) mark_known(whole, read_baseline(output));
  return publish(whole, output, {output.verbose, false, false});
}

int compare_command(const CompareOptions& compare, bool strict, const OutputOptions& output) {
  check_outputs({compare.before, compare.after}, output);
  const Report before = read_report(compare.before);
  const Report after = read_report(compare.after);
  const Comparison comparison = compare_reports(before, after);
  const Verdict verdict = comparison.verdict(strict, compare.allows_lost);
  fputs(changes_text(comparison, verdict, output.verbose).c_str(), stream_for_people(output));
  fflush(stdout);
  if (!output.json.empty()) write_file(output.json, changes_json(comparison, verdict));
  return static_cast<int>(verdict);
}

}  // namespace numport
