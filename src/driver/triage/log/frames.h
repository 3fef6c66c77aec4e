// Recognizes the frames of stacks, in the forms in which debuggers and runtimes print them.
#pragma once

#include <optional>
#include <string_view>

#include "driver/triage/stack.h"

namespace numport {

struct LoggedFrame {
  StackFrame frame;
  bool is_first = false;  // it is numbered 0
};

// Each takes a line without the labels that a launcher puts before it.
std::optional<LoggedFrame> native_frame_in(std::string_view line);
// "step (train.py:81)".
std::optional<std::string> python_frame_in(std::string_view line);

// Whether the frame belongs to the handling of a signal, so that the fault is further out.
bool is_signal_frame(const StackFrame& frame);

}  // namespace numport
