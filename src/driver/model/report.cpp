#include "driver/model/report.h"

#include <algorithm>

#include "protocol/text.h"

namespace numport {

bool Finding::lacks_cases(const Result& result) const {
  return !defect.has_cases && result.policy().has_many_cases;
}

std::string Finding::extent() const {
  if (defect.is_intermittent) return "intermittent";
  uint64_t digest = count;
  for (const CaseNumbers* numbers : {&defect.cases, &defect.reference_cases}) {
    for (const uint64_t number : *numbers) digest = digest * 1000003 + number;
  }
  return defect.has_cases ? pattern + " " + std::to_string(digest) : "";
}

std::string fortran_name_of(const std::string& routine) {
  return starts_with(routine, "cblas_") || starts_with(routine, "LAPACKE_")
             ? routine.substr(routine.find('_') + 1)
             : routine;
}

bool is_concurrent(const Target& target, const Result& result) {
  return target.threads > 1 || result.policy().is_concurrent;
}

void Result::add(const CheckTotals& totals) {
  calls += totals.calls;
  seconds += totals.seconds;
  library_seconds += totals.library_seconds;
  threads = std::max(threads, totals.threads);
  for (const auto& [x, y] : totals.curve) raise_curve(curve, x, y);
  figures = totals.figures;
  for (const Fingerprint& fingerprint : totals.fingerprints) add_fingerprint(fingerprints, fingerprint);
  sequence = totals.sequence;
  reason = totals.skip_reason;
  skipped = !reason.empty();
}

Status Result::status() const {
  bool warns = false;
  for (const Finding& finding : findings) {
    if (!finding.is_accepted() && finding.severity == Severity::fail) return Status::fail;
    warns |= !finding.is_accepted();
  }
  if (broken) return Status::error;
  if (!findings.empty()) return warns ? Status::warn : Status::known;
  return skipped ? Status::skip : Status::pass;
}

std::string Result::group() const {
  const std::vector<std::string> parts = split(check, '/');
  return parts.size() > 1 ? parts[1] : "";
}

void Result::make_inconclusive(Inconclusive why, const std::string& explanation) {
  skipped = true;
  inconclusive = why;
  reason = kInconclusive + explanation;
}

bool Report::is_cluster() const { return !targets.empty() && targets.back().subject == Subject::cluster; }

bool Report::has_checked() const {
  const auto is_incidental = [](const Result& result) { return result.policy().is_incidental; };
  const bool only_incidental = std::all_of(results.begin(), results.end(), is_incidental);
  return std::any_of(results.begin(), results.end(), [&](const Result& result) {
    // A sweep that never threaded is a skip, but its calls were still verified.
    return (result.status() != Status::skip || result.calls > 0) && result.check != kLoadCheck &&
           (only_incidental || !is_incidental(result));
  });
}

Level Report::level_of(const Result& result) const {
  const int64_t top = static_cast<int>(level);
  return static_cast<Level>(std::clamp<int64_t>(top - result.levels_planned + result.levels_run, 0, top));
}

std::optional<double> Report::coverage() const {
  double planned = 0;
  double run = 0;
  for (const Result& result : results) {
    planned += result.levels_planned;
    run += result.levels_run;
  }
  return planned > 0 ? std::optional(run / planned) : std::nullopt;
}

bool Report::skip_unfinished(const std::string& reason) {
  bool any = false;
  for (Result& result : results) {
    if (result.finished) continue;
    any = result.skipped = true;
    result.reason = reason;
  }
  return any;
}

std::string Cell::name() const {
  std::vector<std::string> pairs;
  pairs.reserve(axes.size());
  for (const auto& [axis, value] : axes) pairs.push_back(std::string(axis).append("=").append(value));
  return join(pairs, ", ");
}

std::vector<std::string> Report::work_undone() const {
  std::vector<std::string> lines = errors;
  for (const Cell& cell : cells) {
    if (cell.state == Cell::State::pending) lines.push_back(cell.name() + ": it has not run");
    for (const std::string& error : cell.errors) lines.push_back(cell.name() + ": " + error);
  }
  std::map<std::string, NodeSet> by_error;
  for (size_t index = 0; is_cluster() && index < nodes.size(); ++index) {
    if (nodes[index].state == Node::State::pending) by_error["not all of the checks have run"].add(index);
    for (const std::string& error : nodes[index].errors) by_error[error].add(index);
  }
  for (const auto& [error, set] : by_error) lines.push_back(hostlist_of(set, nodes) + ": " + error);
  return lines;
}

std::vector<std::string> Report::shortfalls() const {
  std::vector<std::string> lines = work_undone();
  for (const Result& result : results) {
    for (const Finding& finding : result.findings) {
      if (!finding.undecided.empty() && !finding.waived && (strict || finding.severity == Severity::fail) &&
          !contains(lines, finding.undecided))
        lines.push_back(finding.undecided);
    }
  }
  return lines;
}

Verdict Report::verdict() const {
  bool complete = !interrupted && shortfalls().empty();
  for (const Result& result : results) {
    for (const Finding& finding : result.findings) {
      if (counts_against(finding)) return Verdict::fail;
    }
    complete &= !result.broken;
  }
  return complete && has_checked() ? Verdict::pass : Verdict::error;
}

const char* name_of(Status status) {
  static const char* const names[] = {"pass", "fail", "warn", "known", "skip", "error"};
  return names[static_cast<int>(status)];
}

const char* name_of(Verdict verdict) {
  static const char* const names[] = {"pass", "fail", "error"};
  return names[static_cast<int>(verdict)];
}

}  // namespace numport
