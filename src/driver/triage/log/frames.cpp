#include "driver/triage/log/frames.h"

#include <fmt/format.h>

#include "driver/support/files.h"
#include "driver/support/symbol_names.h"
#include "driver/triage/log/scanning.h"

namespace numport {
namespace {

using namespace scanning;

constexpr Text kDigits = "0123456789";
constexpr Text kHexDigits = "0123456789abcdefABCDEF";

bool is_address(Text word) { return begins(word, "0x") && consists_of(word.substr(2), kHexDigits); }

// Without the list of arguments.
std::string function_named(Text name) {
  const std::string whole = demangled(trimmed(before(name, "+0x")));
  const size_t scope = whole.rfind("namespace)");
  const Text own = trimmed(Text(whole).substr(0, whole.find('(', scope == Text::npos ? 0 : scope)));
  return std::string(own == "??" || own == "???" || own == "<unknown function>" || own == "Unknown" ? ""
                                                                                                    : own);
}

StackFrame frame_of(Text module, Text function, Text source = {}) {
  StackFrame frame = {std::string(trimmed(module)), function_named(function), "",
                      std::string(trimmed(source))};
  const std::string file = fs::path(frame.module).filename();
  frame.text = frame.function.empty() ? (file.empty() ? "??" : file)
               : file.empty()         ? frame.function
                                      : frame.function + " (" + file + ")";
  return frame;
}

// gdb, gfortran and the sanitizers: "0x7f10 in f (n=1) at a.c:3", "f () from /lib.so", "0x7f10 in f
// (/lib.so+0x1)".
StackFrame debugger_frame(Text text) {
  if (is_address(first_word(text))) text = after_first_word(text);
  if (begins(text, "in ")) text.remove_prefix(3);
  Text module = has(text, ") from ") ? after_last(text, ") from ") : Text();
  if (ends(text, ")") && has(text, "(/") && has(after_last(text, "(/"), "+0x"))
    module = before(text.substr(text.rfind("(/") + 1), "+0x");
  if (module.empty() && has(text, ") at /") && has(after_last(text, ") at "), ".so"))
    module = after_last(text, ") at ");
  if (has(text, " (") || !has(text, " /"))
    return frame_of(module, before(text, " ("), module.empty() ? after_last(text, ") at ") : Text());
  return frame_of(module, before(text, " /"), text.substr(text.find(" /")));
}

// glibc's backtrace_symbols, and so Open MPI, MPICH and UCX: "/lib.so(f+0x5c)[0x7f10]".
std::optional<StackFrame> glibc_frame(Text text) {
  if (!ends(text, "]") || !is_address(before(after_last(text, "["), "]"))) return {};
  text = trimmed(text.substr(0, text.rfind('[')));
  if (consists_of(first_word(text), kDigits)) text = after_first_word(text);
  if (!has(text, "(") && has(text, " ")) return {};
  return frame_of(before(text, "("), before(before(after(text, "("), "+"), ")"));
}

// PyTorch: "c10::f(int) + 0x57 (0x7f10 in /lib.so)".
StackFrame torch_frame(Text text) {
  return frame_of(before(after_last(text, " in "), ")"), before(text, " + 0x"));
}

}  // namespace

std::optional<LoggedFrame> native_frame_in(Text line) {
  // lldb: "frame #0: 0x7f10 lib.so`f + 48".
  if (begins(line, "frame #") && has(line, "`"))
    return LoggedFrame{
        frame_of(after_last(before(line, "`"), " "), before(before(after(line, "`"), " + "), " at ")),
        number_at(line.substr(7)) == 0};
  if (begins(line, "frame #") && has(line, ": "))
    return LoggedFrame{torch_frame(after(line, ": ")), number_at(line.substr(7)) == 0};
  const Text first = first_word(line);
  const Text rest = after_first_word(line);
  if (begins(first, "#") && consists_of(first.substr(1), kDigits) &&
      (begins_with_any(rest, {"0x", "<signal"}) || has_any(rest, {") at ", ") from ", " ()"}) ||
       ends(rest, ")")))
    return LoggedFrame{debugger_frame(rest), first == "#0"};
  if (const std::optional<StackFrame> frame = glibc_frame(line)) return LoggedFrame{*frame, first == "0"};
  const Text second = first_word(rest);
  const Text third = after_first_word(rest);
  // gdb, where a thread has stopped.
  if (is_address(first) && second == "in") return LoggedFrame{debugger_frame(line), true};
  // UCX with debug information: "1 0x00a1 f()  a.c:3".
  if (consists_of(first, kDigits) && is_address(second) && has(third, "()"))
    return LoggedFrame{frame_of("", third, after(third, "()")), first == "0"};
  // macOS: "3 lib.dylib 0x7f10 f + 12".
  if (consists_of(first, kDigits) && is_address(first_word(third)) && has(third, " + "))
    return LoggedFrame{frame_of(second, before(after_first_word(third), " + ")), first == "0"};
  // Intel Fortran: "lib.so 00007F10AAAA0000 f Unknown Unknown".
  if (second.size() == 16 && begins(second, "0000") && consists_of(second, kHexDigits) && has(third, " "))
    return LoggedFrame{frame_of(first, first_word(third)), false};
  return {};
}

std::optional<std::string> python_frame_in(Text line) {
  const Text rest = after(line, "\", line ");
  const std::optional<int> number = number_at(rest);
  if (!begins(line, "File \"") || !number) return {};
  return fmt::format("{} ({}:{})", after(rest, " in "), before(line.substr(6), "\", line "), *number);
}

bool is_signal_frame(const StackFrame& frame) {
  return begins_with_any(
      frame.function,
      {"<signal handler", "__restore_rt", "__sigaction", "killpg", "_sigtramp", "__kernel_sigtramp",
       "__kernel_rt_sigreturn", "ucs_handle_error", "ucs_error_signal_handler", "opal_backtrace_print",
       "show_stackframe", "for__signal_handler", "faulthandler_fatal_error"});
}

}  // namespace numport
