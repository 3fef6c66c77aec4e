#include <unistd.h>

#include <chrono>

#include "driver/audit/audit.h"
#include "driver/cli/publish.h"
#include "driver/cli/review.h"
#include "driver/support/error.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

constexpr size_t kMostPathsInReplay = 8;  // a shell's pattern may have given thousands

}  // namespace

int audit_command(AuditOptions options, bool strict, const OutputOptions& output) {
  const auto start = std::chrono::steady_clock::now();
  if (options.paths.empty() == (options.pid == 0))
    throw Error("audit takes programs, libraries or folders, or else --pid N");
  for (const std::string& path : options.paths) {
    if (path.empty()) throw Error("audit was given an empty path; is a shell variable unset?");
  }
  if (!options.sysroot.empty() && !fs::is_directory(options.sysroot))
    throw Error("--sysroot " + options.sysroot + " is not a folder");
  if (!options.sysroot.empty()) options.sysroot = fs::canonical(options.sysroot);
  if (options.sysroot == "/") options.sysroot.clear();
  check_outputs(options.paths, output);
  const Review review(output);
  const auto options_for = [asked = options](const Finding& finding) {
    AuditOptions own = asked;
    if (asked.paths.size() > kMostPathsInReplay && !finding.files.empty()) own.paths = finding.files;
    return own;
  };
  // Assume this machine's page size only if it is large: other machines that run the files may have larger
  // pages.
  const auto own_page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  if (options.page_bytes == 0 && options.sysroot.empty() && own_page > 4096) options.page_bytes = own_page;

  Report report = options.pid != 0 ? audit(Inventory(files_of_process(options.pid)),
                                           "process " + std::to_string(options.pid), options_for)
                                   : audit(Inventory(options), short_list(options.paths, 2), options_for);
  report.strict = strict;
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  review.mark(report);
  return publish(report, output, {output.verbose, false, false});
}

}  // namespace numport
