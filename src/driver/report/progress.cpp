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

// An earlier estimate would mostly measure the start.
constexpr double kSecondsBeforeEstimate = 20;

std::string time_left(double elapsed, double share) {
  if (elapsed < kSecondsBeforeEstimate || share <= 0) return "";
  const double left = elapsed / share - elapsed;
  return left < 90 ? fmt::format(", about {:.0f} s left", left)
                   : fmt::format(", about {:.0f} min left", left / 60);
}

size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::~Progress() {
  if (terminal_ && !done_.empty()) fputs(kEraseLine, stderr);
}

void Progress::begin(const Report& report) {
  total_ = std::count_if(report.results.begin(), report.results.end(),
                         [](const Result& result) { return !result.finished; });
  if (total_ == 0) return;
  forecast_ = Forecast(report);
  const std::string subject = report.targets.size() == 1 && !report.targets[0].library.empty()
                                  ? report.targets[0].library
                                  : counted(report.targets.size(), "target");
  print(stderr, "numport: {} {} at level {} on {}\n", with_commas(total_), total_ == 1 ? "check" : "checks",
        name_of(report.level), printable(subject));
}

void Progress::advance(const Result& result) {
  if (done_.insert(&result).second) forecast_.finish(result);
  for (const Finding& finding : result.findings) {
    if (finding.is_accepted() || finding.severity != Severity::fail ||
        !failures_.insert(finding.cause).second)
      continue;
    if (terminal_ || failures_.size() > kMostFailuresLogged) continue;
    print(stderr, "numport: {}: {}: {}\n", result.check, name_of(finding.kind), printable(finding.summary));
  }
  const auto interval = std::chrono::milliseconds(terminal_ ? 100 : 10000);
  if (done_.size() > 1 && Clock::now() - last_shown_ < interval) return;
  last_shown_ = Clock::now();
  const double elapsed = std::chrono::duration<double>(last_shown_ - start_).count();
  const double share =
      budget_seconds_ > 0 ? std::min(1.0, elapsed / budget_seconds_) : forecast_.share_done();
  const std::string text = fmt::format(
      "{:3}% {} of {} checks, {}{}; {}", static_cast<int>(share * 100), with_commas(done_.size()),
      with_commas(total_), counted(failures_.size(), "defect"), time_left(elapsed, share), result.check);
  if (terminal_) {
    print(stderr, "{}{}", kEraseLine, text.substr(0, terminal_width() - 1));
  } else {
    print(stderr, "numport: {}\n", text);
  }
}

}  // namespace numport
