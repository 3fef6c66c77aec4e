// Names addresses in the libraries that a probe loaded.
#pragma once

#include <string>

#include "protocol/messages.h"

namespace numport {

struct Frame {
  std::string function;  // empty in stripped code
  std::string text;      // "dgemv_n+0x1c (libopenblas.so.0)"
};

Frame name_frame(const CodeAddress& address, const std::string& sysroot);

}  // namespace numport
