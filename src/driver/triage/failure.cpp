#include "driver/triage/failure.h"

#include <fmt/format.h>

#include <csignal>

#include "driver/support/secrets.h"
#include "protocol/record.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostFilesOfLog = 32;

std::string hang_text(const Trace& trace, TriageSource source, double timeout) {
  if (trace.end == Trace::End::stopped)
    return source == TriageSource::log ? "its backtrace ends" : "it was stopped";
  return (source == TriageSource::process ? fmt::format("it made no progress in {:g} s", trace.seconds)
          : timeout > 0                   ? fmt::format("it had not ended after {:g} s", timeout)
                                          : "it was deadlocked") +
         (trace.is_working                  ? ", and was still working"
          : trace.end == Trace::End::asleep ? ", and was asleep"
                                            : ", and was busy");
}

}  // namespace

Trace trace_of_log(JobLog log, const std::string& sysroot) {
  Trace trace;
  const bool has_error = !log.exception.empty() || !log.messages.empty();
  if (log.line != 0)
    trace.end = log.signal != 0 && (log.signal != SIGKILL || log.exception.empty()) ? Trace::End::crashed
                : has_error                                                         ? Trace::End::exited
                                                                                    : Trace::End::stopped;
  trace.code = trace.end == Trace::End::crashed ? log.signal : 0;
  trace.address = log.address;
  trace.is_protected = log.is_protected;
  trace.rank = log.rank;
  trace.threads = log.threads;
  trace.files.sysroot = sysroot;
  for (ThreadStack& thread : trace.threads) {
    for (StackFrame& frame : thread.frames) {
      std::error_code error;
      const std::string path = fs::canonical(sysroot + frame.module, error);
      const bool is_here = starts_with(frame.module, "/") && !error && fs::is_regular_file(path, error);
      trace.lacks_files |= !is_here && !is_system(frame);
      if (!is_here) continue;
      frame.module = path;
      if (!is_system(frame) && !contains(trace.files.libraries, path) &&
          trace.files.libraries.size() < kMostFilesOfLog)
        trace.files.libraries.push_back(path);
    }
  }
  trace.log = std::move(log);
  return trace;
}

std::string way_of_failing(const Trace& trace) {
  if (trace.is_hang()) return "a hang";
  return trace.end == Trace::End::exited ? "exit status " + std::to_string(trace.code)
                                         : signal_name(trace.code);
}

Stack stack_of_failure(const Trace& trace, const Inventory* inventory) {
  if (trace.threads.empty()) return {};
  return trace.end == Trace::End::crashed ? trace.threads[0].frames
                                          : telling_thread(trace.threads, inventory)->frames;
}

Finding finding_of(const Trace& trace, const Stack& stack, const Inventory* inventory, TriageSource source,
                   double timeout) {
  Finding finding;
  const StackFrame culprit = named_culprit(stack);
  const std::string place = (culprit.text.empty() ? "" : " in " + culprit.place()) +
                            (culprit.source.empty() ? "" : " at " + culprit.source);
  finding.function = culprit.function;
  for (const StackFrame& frame : stack)
    finding.stack.push_back(frame.text + (frame.source.empty() ? "" : " at " + frame.source));
  finding.output = public_output(trace.log.telling_line());
  finding.kind = trace.is_hang()                                            ? Kind::hang
                 : trace.code == SIGILL && trace.end == Trace::End::crashed ? Kind::illegal_instruction
                                                                            : Kind::crash;
  if (trace.is_hang() || trace.threads.size() > 1) finding.stuck = places_of(trace.threads, inventory);
  if (trace.is_hang()) {
    const bool is_job = !trace.threads.empty() && trace.threads.front().rank != trace.threads.back().rank;
    finding.signature = "hang";
    finding.summary = hang_text(trace, source, timeout) + (is_job ? ": " + join(finding.stuck, ", ") : place);
  } else if (trace.end == Trace::End::exited) {
    finding.signature = "exit";
    finding.summary =
        trace.code == 0 ? "it ends with an error" : "it exits with status " + std::to_string(trace.code);
  } else {
    finding.signature = signal_name(trace.code);
    const bool has_address = (trace.code == SIGSEGV || trace.code == SIGBUS) && trace.address;
    finding.summary =
        finding.signature + place + (has_address ? fmt::format(", at address 0x{:x}", *trace.address) : "");
  }
  const int rank = trace.rank >= 0 ? trace.rank : trace.log.rank;
  if (rank >= 0 && !trace.is_hang()) finding.ranks = {rank};
  if (!trace.is_hang()) finding.host = trace.log.host;
  const std::string who =
      (finding.ranks.empty() ? "" : fmt::format("rank {}", rank)) +
      (finding.host.empty() ? "" : (finding.ranks.empty() ? "on " : " on ") + finding.host);
  if (!who.empty()) finding.summary = who + ": " + finding.summary;
  finding.cause = finding.signature;
  return finding;
}

}  // namespace numport
