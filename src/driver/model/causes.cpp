#include "driver/model/causes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

// A Fortran call with plain data and a short id is the easiest to read.
auto rank(const Result& result, const Finding& finding) {
  const bool plain = result.group() == (finding.kind == Kind::out_of_bounds ? "guard" : "exact");
  return std::tuple(finding.severity != Severity::fail, !plain, result.group() == "extremes",
                    starts_with(result.routine, "cblas_"), finding.case_id.size());
}

}  // namespace

std::string Cause::title(size_t most_routines) const {
  return std::string(name_of(example->kind)) + " in " + short_list(routines, most_routines);
}

std::vector<Cause> causes_of(const Report& report, bool known) {
  std::vector<Cause> causes;
  std::map<std::string, size_t> indexes;
  for (const Result& result : report.results) {
    const Target& target = report.targets[result.target];
    for (const Finding& finding : result.findings) {
      if (finding.known != known) continue;
      const std::string scope = target.cell >= 0 ? name_of(finding.severity)
                                                 : target.facts.vendor + " " + target.platform.architecture;
      const auto [entry, is_new] = indexes.emplace(scope + "\n" + finding.cause, causes.size());
      if (is_new) causes.push_back({&result, &finding, {}, {}, {}, {}});
      Cause& cause = causes[entry->second];
      if (rank(result, finding) < rank(*cause.result, *cause.example)) {
        cause.result = &result;
        cause.example = &finding;
      }
      // A scenario's name says more than its routine's.
      const bool scenario =
          result.routine.empty() || (result.suite() != "blas" && !contains(result.check, result.routine));
      const std::string routine =
          !finding.files.empty() ? fs::path(finding.files[0]).filename().string()
          : scenario             ? result.check
                                 : result.routine + result.check.substr(without_suffix(result.check).size());
      if (!contains(cause.routines, routine)) cause.routines.push_back(routine);
      if (std::count(cause.targets.begin(), cause.targets.end(), result.target) == 0)
        cause.targets.push_back(result.target);
      cause.members.emplace_back(&result, &finding);
      cause.nodes.add(result.nodes);
      cause.cases += finding.count;
    }
  }
  for (Cause& cause : causes) {
    std::stable_partition(cause.routines.begin(), cause.routines.end(),
                          [](const std::string& r) { return !starts_with(r, "cblas_"); });
  }
  std::stable_sort(causes.begin(), causes.end(), [](const Cause& a, const Cause& b) {
    return std::tuple(a.example->severity != Severity::fail, a.example->kind == Kind::special_value) <
           std::tuple(b.example->severity != Severity::fail, b.example->kind == Kind::special_value);
  });
  return causes;
}

}  // namespace numport
