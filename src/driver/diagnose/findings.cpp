#include "driver/diagnose/findings.h"

#include <csignal>
#include <map>

#include "driver/diagnose/symbols.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kOutputBytes = 600;

std::string signal_name(int number) {
  static const std::map<int, const char*> names = {
      {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"}, {SIGFPE, "SIGFPE"},
      {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}, {SIGSYS, "SIGSYS"}, {SIGKILL, "SIGKILL"},
      {SIGTERM, "SIGTERM"}, {SIGPIPE, "SIGPIPE"}, {SIGINT, "SIGINT"}, {SIGQUIT, "SIGQUIT"},
      {SIGALRM, "SIGALRM"}};
  const auto name = names.find(number);
  return name != names.end() ? name->second : "signal " + std::to_string(number);
}

// The function is the innermost one that is not the system's. Returns " in FUNCTION", or nothing.
std::string add_stack(Finding& finding, const std::vector<CodeAddress>& stack, const Target& target) {
  std::string place;
  for (const CodeAddress& address : stack) {
    const Frame frame = name_frame(address, target.platform.sysroot);
    finding.stack.push_back(frame.text);
    const bool system = address.module.empty() || contains(address.module, "/libc.so") ||
                        contains(address.module, "/libpthread") ||
                        contains(address.module, "numport-probe") || contains(address.module, "vdso");
    if (system || !finding.function.empty()) continue;
    finding.function = frame.function;
    if (place.empty() || !frame.function.empty())
      place = " in " + (frame.function.empty() ? frame.text : frame.function);
  }
  return place;
}

void describe_signal(Finding& finding, const Outcome& outcome, const std::string& place) {
  const GuardFault& guard = outcome.last.guard;
  finding.kind = outcome.signal == SIGILL ? Kind::illegal_instruction : Kind::crash;
  finding.signature = signal_name(outcome.signal);
  finding.summary = finding.signature + place;
  if (guard.side != GuardFault::none) {
    finding.kind = Kind::out_of_bounds;
    finding.signature += ":" + guard.operand.get();
    finding.summary += ", " + counted(guard.distance, "byte") +
                       (guard.side == GuardFault::after    ? " past "
                        : guard.side == GuardFault::before ? " before "
                                                           : " into ") +
                       guard.operand.get();
  } else if ((outcome.signal == SIGSEGV || outcome.signal == SIGBUS) && !finding.stack.empty()) {
    finding.summary += printed(", at address 0x%llx", static_cast<unsigned long long>(outcome.last.address));
  }
  if (outcome.signal == SIGKILL) finding.summary += ", as when memory runs out";
}

}  // namespace

Finding finding_from(const Failure& failure, const Target& target) {
  Finding finding;
  finding.kind = failure.kind;
  finding.severity = failure.severity;
  finding.signature = failure.signature;
  finding.summary = failure.summary + add_stack(finding, failure.stack, target);
  finding.case_id = failure.case_id;
  finding.call = failure.call;
  finding.pattern = failure.pattern;
  finding.count = failure.count;
  return finding;
}

Finding finding_from(const Outcome& outcome, const Target& target) {
  Finding finding;
  finding.severity = outcome.last.severity;
  finding.case_id = outcome.last.case_id;
  finding.call = outcome.last.call;
  finding.output =
      outcome.output.substr(outcome.output.size() - std::min(outcome.output.size(), kOutputBytes));
  const std::string place = add_stack(finding, outcome.last.stack, target);
  if (outcome.ending == Ending::flooded) {
    finding.kind = Kind::hang;
    finding.signature = "flood";
    finding.summary = "floods its output" + place + ", and was stopped";
    return finding;
  }
  if (outcome.ending == Ending::hung) {
    finding.kind = Kind::hang;
    finding.signature = "hang";
    finding.summary = "hangs" + place + (outcome.asleep ? ", with every thread asleep" : ", spinning");
  } else if (outcome.signal != 0) {
    describe_signal(finding, outcome, place);
  } else {
    finding.kind = Kind::crash;
    finding.signature = "exit";
    finding.summary = "ends the process with exit(" + std::to_string(outcome.exit_code) + ")";
  }
  const std::string said = last_line(outcome.output);
  if (!said.empty() && !starts_with(said, "qemu: ")) finding.summary += ", after printing \"" + said + "\"";
  return finding;
}

std::vector<Finding> findings_in(const Outcome& outcome, const Target& target) {
  std::vector<Finding> findings;
  for (const Event& event : outcome.events) {
    if (event.type == EventType::failure) findings.push_back(finding_from(event.failure, target));
  }
  if (outcome.is_fatal()) findings.push_back(finding_from(outcome, target));
  return findings;
}

void complete_finding(Finding& finding, const Result& result, const Target& target) {
  std::vector<std::string> words = {"numport", "replay", finding.case_id};
  for (const std::string& flag : target.flags()) words.push_back(flag);
  finding.replay = shell_command(words);

  // Most findings follow the code that routines share. Special data finds one habit in every
  // precision, and a missing instruction or argument check is the same story wherever it shows.
  std::string where = result.area;
  if (finding.kind == Kind::special_value)
    where = result.group() + ":" + (contains(where, "level 3") ? "level 3" : where);
  if (finding.kind == Kind::illegal_instruction || result.group() == "xerbla") where = finding.signature;
  finding.cause = std::string(name_of(finding.kind)) + ":" + where;
}

}  // namespace numport
