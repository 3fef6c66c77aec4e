#include "driver/model/merge.h"

#include <algorithm>
#include <map>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

void append(Report& whole, const Report& part) {
  const size_t offset = whole.targets.size();
  for (const Target& target : part.targets)
    whole.targets.emplace_back(target).cell = part.cells.empty() ? -1 : static_cast<int>(whole.cells.size());
  for (const Result& result : part.results) whole.results.emplace_back(result).target += offset;
  whole.cells.insert(whole.cells.end(), part.cells.begin(), part.cells.end());
}

// Ranks how complete a cell's report is; higher is more complete.
int progress_of(const Report& part) {
  const Cell& cell = part.cells[0];
  if (cell.state == Cell::State::other_shard) return 0;
  if (cell.state == Cell::State::pending) return part.results.empty() ? 1 : 2;
  const auto is_broken = [](const Result& result) { return result.broken; };
  return cell.errors.empty() && std::none_of(part.results.begin(), part.results.end(), is_broken) ? 4 : 3;
}

// The result in `part` for the same check and library, which is added if it is missing.
Result& counterpart_in(Report& part, const Result& result, const Target& target) {
  const auto own = std::find_if(part.targets.begin(), part.targets.end(), [&](const Target& other) {
    return other.library == target.library && other.label() == target.label();
  });
  const size_t place = own - part.targets.begin();
  if (own == part.targets.end()) part.targets.push_back(target);
  for (Result& other : part.results) {
    if (other.target == place && other.check == result.check) return other;
  }
  Result& added = part.results.emplace_back(result);
  added.target = place;
  added.findings.clear();
  return added;
}

bool has_finding(const Report& part, const std::string& check, const Finding& finding) {
  const auto is_same = [&](const Finding& own) {
    return own.is_like(finding) && own.case_id == finding.case_id && own.count >= finding.count &&
           own.extent() == finding.extent() && (finding.is_accepted() || !own.is_accepted());
  };
  return std::any_of(part.results.begin(), part.results.end(), [&](const Result& own) {
    return own.check == check && std::any_of(own.findings.begin(), own.findings.end(), is_same);
  });
}

// Adds the findings that only `other` has, and returns whether there were any. A run without a finding does
// not prove a fix: it may be a race, or depend on the machine.
bool take_missing_findings(Report& part, const Report& other) {
  bool any = false;
  for (const Result& result : other.results) {
    for (const Finding& finding : result.findings) {
      if (has_finding(part, result.check, finding)) continue;
      counterpart_in(part, result, other.targets[result.target]).findings.push_back(finding);
      any = true;
    }
  }
  // The cell now mixes several runs, so --resume must not keep it.
  if (any) part.cells[0].inputs.clear();
  return any;
}

// Two runs of a cell with the same inputs are identical runs.
void note_changed_bits(Report& part, const Report& other) {
  if (part.cells[0].inputs.empty() || part.cells[0].inputs != other.cells[0].inputs) return;
  for (const Result& result : other.results) {
    for (const Fingerprint& fingerprint : result.fingerprints)
      add_fingerprint(counterpart_in(part, result, other.targets[result.target]).fingerprints, fingerprint);
  }
}

}  // namespace

void add_new(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  for (const std::string& line : more) {
    if (!contains(lines, line)) lines.push_back(line);
  }
}

void add_heading(Report& whole, const Report& part) {
  if (part.started.empty() && part.results.empty()) return;  // a cell that has not run
  const bool first = whole.version.empty();
  if (first || part.started < whole.started) whole.started = part.started;
  if (first || part.level < whole.level) whole.level = part.level;
  if (first) whole.version = part.version;
  if (first) whole.seed = part.seed;
  whole.strict |= part.strict;
  whole.seconds += part.seconds;
  add_new(whole.notes, part.notes);
}

std::vector<Report> split_by_cell(const Report& report) {
  std::vector<Report> parts(report.cells.size() + 1);
  for (size_t index = 0; index < report.cells.size(); ++index) {
    add_heading(parts[index], report);
    parts[index].seconds = 0;
    parts[index].cells = {report.cells[index]};
  }
  const auto part_of = [&](const Target& target) -> Report& {
    return target.cell < 0 ? parts.back() : parts[target.cell];
  };
  std::vector<size_t> places;
  for (const Target& target : report.targets) {
    places.push_back(part_of(target).targets.size());
    part_of(target).targets.emplace_back(target).cell = target.cell < 0 ? -1 : 0;
  }
  for (const Result& result : report.results)
    part_of(report.targets[result.target]).results.emplace_back(result).target = places[result.target];
  return parts;
}

Report merged(const std::vector<Report>& reports) {
  Report whole;
  std::vector<Report> parts;
  std::map<std::string, size_t> places;
  for (const Report& report : reports) {
    add_heading(whole, report);
    add_new(whole.errors, report.errors);
    const auto offset = static_cast<int>(whole.files.size());
    for (const AuditedFile& file : report.files) {
      for (auto& need : whole.files.emplace_back(file).needs) need.second += need.second < 0 ? 0 : offset;
    }
    // In a matrix, the pending cells already show what an interrupt left undone.
    whole.interrupted |= report.interrupted && report.cells.empty();
    for (Report& part : split_by_cell(report)) {
      const size_t place = part.cells.empty()
                               ? parts.size()
                               : places.emplace(part.cells[0].name(), parts.size()).first->second;
      if (place == parts.size()) {
        parts.push_back(std::move(part));
      } else if (parts[place].cells[0].settings != part.cells[0].settings) {
        throw Error("the reports are of different matrices: they do not run the same in " +
                    part.cells[0].name());
      } else {
        if (progress_of(part) >= progress_of(parts[place])) std::swap(parts[place], part);
        note_changed_bits(parts[place], part);
        if (take_missing_findings(parts[place], part))
          add_new(whole.notes,
                  {part.cells[0].name() + " has run more than once, and has the findings of each run; " +
                   "leave out a report that is outdated"});
      }
    }
  }
  for (const Report& part : parts) append(whole, part);
  return whole;
}

}  // namespace numport
