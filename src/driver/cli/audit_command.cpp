#include <unistd.h>

#include <chrono>

#include "driver/audit/audit.h"
#include "driver/cli/publish.h"
#include "driver/support/error.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

std::string replay_of(const AuditOptions& options) {
  std::vector<std::string> words = {"numport", "audit"};
  // A shell's pattern may have given thousands.
  for (size_t index = 0; index < options.paths.size() && options.paths.size() <= 8; ++index)
    words.push_back(fs::absolute(options.paths[index]));
  if (options.pid != 0) words.insert(words.end(), {"--pid", std::to_string(options.pid)});
  if (!options.sysroot.empty()) words.insert(words.end(), {"--sysroot", options.sysroot});
  if (!options.cuda_driver.empty())
    words.insert(words.end(), {"--cuda-driver", fs::absolute(options.cuda_driver)});
  if (options.page_bytes != 0) words.insert(words.end(), {"--page-size", std::to_string(options.page_bytes)});
  for (const auto& [name, value] : options.environment)
    words.insert(words.end(), {"--env", std::string(name).append("=").append(value)});
  return shell_command(words);
}

}  // namespace

int audit_command(AuditOptions options, bool strict, const OutputOptions& output) {
  const auto start = std::chrono::steady_clock::now();
  if (options.paths.empty() == (options.pid == 0))
    throw Error("audit takes programs, libraries or folders, or else --pid N");
  if (!options.sysroot.empty() && !fs::is_directory(options.sysroot))
    throw Error("--sysroot " + options.sysroot + " is not a folder");
  if (!options.sysroot.empty()) options.sysroot = fs::canonical(options.sysroot);
  if (options.sysroot == "/") options.sysroot.clear();
  check_outputs(options.paths, output);
  const Baseline baseline = read_baseline(output);
  const std::string replay = replay_of(options);
  // Small pages here say nothing of the other machines that will run the files.
  const auto own_page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  if (options.page_bytes == 0 && options.sysroot.empty() && own_page > 4096) options.page_bytes = own_page;

  Report report = options.pid != 0 ? audit(Survey(files_of_process(options.pid)),
                                           "process " + std::to_string(options.pid), replay)
                                   : audit(Survey(options), short_list(options.paths, 2), replay);
  for (Result& result : report.results) {
    for (Finding& finding : result.findings) {
      if (options.paths.size() > 8) finding.replay += " " + shell_command(finding.files);
    }
  }
  report.strict = strict;
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  mark_known(report, baseline);
  return publish(report, output, {output.verbose, false, false});
}

}  // namespace numport
