#include "driver/report/progress.h"

#include <fmt/format.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "driver/support/print.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kEraseLine = "\r\033[K";
constexpr size_t kMostFailuresLogged = 20;

size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::~Progress() {
  if (terminal_ && done_ > 0) fputs(kEraseLine, stderr);
}

void Progress::begin(const Report& report) {
  total_ = std::count_if(report.results.begin(), report.results.end(),
                         [](const Result& result) { return !result.finished; });
  if (total_ == 0) return;
  const std::string subject = report.targets.size() == 1 && !report.targets[0].library.empty()
                                  ? report.targets[0].library
                                  : counted(report.targets.size(), "target");
  print(stderr, "numport: {} {} at level {} on {}\n", with_commas(total_), total_ == 1 ? "check" : "checks",
        name_of(report.level), printable(subject));
}

void Progress::advance(const Result& result) {
  ++done_;
  for (const Finding& finding : result.findings) {
    if (finding.is_accepted() || finding.severity != Severity::fail ||
        !failures_.insert(finding.cause).second)
      continue;
    if (terminal_ || failures_.size() > kMostFailuresLogged) continue;
    print(stderr, "numport: {}: {}: {}\n", result.check, name_of(finding.kind), printable(finding.summary));
  }
  const auto interval = std::chrono::milliseconds(terminal_ ? 100 : 10000);
  if (done_ > 1 && Clock::now() - last_shown_ < interval) return;
  last_shown_ = Clock::now();
  const std::string text =
      fmt::format("{:3}% {} of {} checks, {}; {}", done_ * 100 / total_, with_commas(done_),
                  with_commas(total_), counted(failures_.size(), "defect"), result.check);
  if (terminal_) {
    print(stderr, "{}{}", kEraseLine, text.substr(0, terminal_width() - 1));
  } else {
    print(stderr, "numport: {}\n", text);
  }
}

}  // namespace numport
