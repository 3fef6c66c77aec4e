#include "driver/known/catalogue.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "driver/known/scope.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kNetlib = "reference";

// A release on which a defect's case was run.
struct Release {
  std::string version;
  bool is_affected;
};

struct KnownDefect {
  Upstream upstream;
  Severity severity = Severity::fail;
  std::vector<Scope> scopes;
  std::map<std::string, std::vector<Release>> releases;  // by library, the oldest first
};

bool is_older(const std::string& version, const std::string& other) {
  return strverscmp(version.c_str(), other.c_str()) < 0;
}

std::vector<Release> releases_in(const toml::table& table) {
  std::vector<Release> releases;
  for (const std::string& version : texts_in(table, "seen")) releases.push_back({version, true});
  for (const std::string& version : texts_in(table, "clean")) releases.push_back({version, false});
  std::sort(releases.begin(), releases.end(),
            [](const Release& a, const Release& b) { return is_older(a.version, b.version); });
  return releases;
}

KnownDefect defect_in(const toml::table& table, const toml::table& file) {
  KnownDefect defect;
  defect.upstream.id = text_in(table, "id");
  defect.upstream.title = text_in(table, "title");
  defect.upstream.url = text_in(table, "url");
  defect.upstream.workaround = text_in(table, "workaround");
  defect.severity = severity_named(text_in(table, "severity"));
  Scope shared;
  shared.read(table, {"id", "title", "url", "workaround", "severity", "libraries", "replay", "flags", "races",
                      "rare", "rule", "note", "shows"});
  if (const toml::array* rows = table["shows"].as_array()) {
    for (const toml::node& row : *rows) defect.scopes.emplace_back(shared).read(*row.as_table(), {});
  } else {
    defect.scopes = {shared};
  }
  if (const toml::table* libraries = file["releases"][defect.upstream.id].as_table()) {
    for (const auto& [library, lists] : *libraries)
      defect.releases[std::string(library.str())] = releases_in(*lists.as_table());
  }
  return defect;
}

// A file is parsed when a search first reaches it, which most searches never do.
const std::vector<KnownDefect>& defects_of(std::size_t file) {
  static const toml::table releases = toml::parse(kReleasesFile);
  static std::vector<std::vector<KnownDefect>> defects(kDefectFiles.size());
  static std::vector<std::once_flag> parsed(kDefectFiles.size());
  std::call_once(parsed[file], [file] {
    const toml::table table = toml::parse(kDefectFiles[file]);
    for (const toml::node& entry : *table["defect"].as_array())
      defects[file].push_back(defect_in(*entry.as_table(), releases));
  });
  return defects[file];
}

// A version counts as the last release up to it that was tried. netlib's libraries tell no version.
std::optional<Upstream> upstream_in(const KnownDefect& defect, const std::string& library,
                                    const std::string& version) {
  const auto found = defect.releases.find(library);
  if (found == defect.releases.end()) return std::nullopt;
  const std::vector<Release>& releases = found->second;
  const auto own = std::find_if(releases.rbegin(), releases.rend(), [&](const Release& release) {
    return version.empty() && library == kNetlib ? release.is_affected : !is_older(version, release.version);
  });
  if (own == releases.rend() || !own->is_affected) return std::nullopt;

  const auto is_clean = [](const Release& release) { return !release.is_affected; };
  const auto first = std::find_if(own, releases.rend(), is_clean).base();
  const auto fixed = std::find_if(first, releases.end(), is_clean);
  Upstream upstream = defect.upstream;
  upstream.affected =
      library + " " + first->version + (fixed - first > 1 ? " to " + (fixed - 1)->version : "");
  upstream.fixed_in = fixed == releases.end() ? "" : fixed->version;
  return upstream;
}

Upstream upstream_of(const Target& target, const Result& result, const Finding& finding) {
  // A separate LAPACK has no vendor of its own to ask, and nearly all are netlib's.
  const bool is_of_lapack = !target.lapack.empty() && target.facts.providers.count(result.routine) > 0;
  // One finding may hold the cases of several defects. It is named after that of its smallest case.
  std::vector<const Scope*> concerned;
  Upstream of_smallest;
  Defect smallest = finding.defect;
  smallest.examples.resize(std::min<size_t>(smallest.examples.size(), 1));
  for (Example& example : smallest.examples) {
    for (auto& [name, values] : example) values.resize(1);
  }
  for (std::size_t file = 0; file < kDefectFiles.size(); ++file) {
    for (const KnownDefect& defect : defects_of(file)) {
      std::optional<Upstream> upstream = upstream_in(defect, target.facts.vendor, target.facts.version);
      if (!upstream && is_of_lapack) upstream = upstream_in(defect, kNetlib, "");
      if (!upstream || finding.severity > defect.severity) continue;
      std::vector<const Scope*> scopes;
      for (const Scope& scope : defect.scopes) {
        if (scope.concerns(target, result, finding)) scopes.push_back(&scope);
      }
      if (covers(scopes, finding.defect)) return *upstream;
      concerned.insert(concerned.end(), scopes.begin(), scopes.end());
      if (of_smallest.id.empty() && covers(scopes, smallest)) of_smallest = *upstream;
    }
  }
  return covers(concerned, finding.defect) ? of_smallest : Upstream();
}

}  // namespace

void look_up_in_catalogue(Result& result, const Target& target) {
  if (result.findings.empty()) return;
  const Policy policy = result.policy();
  if (policy.schedule != Schedule::parallel ||
      (policy.subject != Subject::blas && policy.subject != Subject::mpi))
    return;
  for (Finding& finding : result.findings) {
    finding.upstream = upstream_of(target, result, finding);
    finding.is_uncatalogued = finding.upstream.id.empty();
  }
}

}  // namespace numport
