#include "driver/report/issue.h"

#include "driver/report/markdown.h"
#include "driver/report/wording.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kIssueMark = "<!-- An issue written by numport -->\n";

std::string fenced(const std::string& language, const std::string& text) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return "\n" + fence + language + "\n" + printable_lines(text) + "\n" + fence + "\n";
}

// The report goes to strangers, who have no use for the tester's folders.
std::string without_folders(std::string text, const Target& target) {
  const fs::path folders[] = {fs::path(target.library).parent_path(),
                              fs::path(target.lapack).parent_path(),
                              fs::path(target.facts.provider).parent_path(),
                              fs::path(target.mpi.launcher).parent_path(),
                              target.mpi.headers,
                              target.mpi.selector,
                              target.platform.sysroot};
  for (const fs::path& folder : folders) {
    if (folder.has_root_directory() && folder.has_relative_path()) text = replaced(text, folder, "/path/to");
  }
  return text;
}

}  // namespace

std::string issue_text(const Report& report, const Result& result, const Finding& finding,
                       const std::string& program) {
  const Target& target = report.targets[result.target];
  std::vector<Detail> all = {{"library", {target.label()}},
                             {"config", {target.facts.configuration}},
                             {"built", {target.builders()}},
                             {"found", {finding.summary}}};
  for (const Detail& detail : details(finding)) {
    if (detail.name != "waived") all.push_back(detail);
  }
  const std::string title = name_of(finding.kind) +
                            (" in " + (result.routine.empty() ? result.check : result.routine)) +
                            (finding.pattern.empty() ? "" : " when " + finding.pattern);
  std::string text = "# " + markdown_escaped(title) + "\n\n" + details_block(all);
  if (!program.empty()) text += "\nThis program, `bug.c`, shows it without numport:\n" + fenced("c", program);
  return without_folders(text, target) + "\nFound by numport " + markdown_escaped(report.version) + ".\n" +
         kIssueMark;
}

bool is_issue_text(const std::string& text) { return starts_with(text, "# ") && contains(text, kIssueMark); }

}  // namespace numport
