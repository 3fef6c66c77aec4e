#include "driver/cli/dated_runs.h"
#include "driver/cli/earlier_merge.h"
#include "driver/cli/merge_files.h"
#include "driver/cli/publish.h"
#include "driver/cli/review.h"
#include "driver/report/json.h"
#include "driver/report/trim.h"
#include "driver/support/error.h"
#include "driver/support/files.h"

namespace numport {

namespace {

// A folder stands for its JSON files.
std::vector<std::string> files_in(const std::vector<std::string>& names) {
  std::vector<std::string> files;
  for (const std::string& name : names) {
    const size_t before = files.size();
    for (const fs::path& entry : entries_of(name)) {
      if (entry.extension() == ".json") files.push_back(entry);
    }
    if (files.size() == before) files.push_back(name);
  }
  return files;
}

// Refuses to write the merge into an input folder, where the next merge would read its old findings again.
void check_is_outside(const std::vector<std::string>& names, const fs::path& json) {
  for (const std::string& name : json.extension() == ".json" ? names : std::vector<std::string>()) {
    std::error_code missing;
    if (fs::equivalent(name, fs::absolute(json).parent_path(), missing))
      throw Error(json.string() + " would be taken for one of the reports in " + name +
                  "; write it elsewhere");
  }
}

}  // namespace

int trim_command(const std::vector<std::string>& names) {
  std::vector<Report> reports;
  for (const std::string& file : files_in(names)) reports.push_back(read_report(file));
  return print_command(trimmed_baseline(reports));
}

int report_command(const std::vector<std::string>& names, bool strict, const OutputOptions& output) {
  const std::vector<std::string> files = files_in(names);
  check_outputs(files, output);
  check_is_outside(names, output.json);
  std::optional<Report> latest = latest_of_dated_runs(files);
  Report whole = latest ? std::move(*latest) : merge_files(files);
  check_loses_nothing(whole, files, output);
  whole.strict |= strict;
  // Cells that no shard has reported count as not run.
  for (Cell& cell : whole.cells) {
    if (cell.state == Cell::State::other_shard) cell.state = Cell::State::pending;
  }
  Review(output).mark(whole);
  return publish(whole, output, {output.verbose, false, false});
}

}  // namespace numport
