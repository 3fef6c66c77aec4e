#pragma once

#include <stdexcept>

namespace numport {

// The run cannot do what was asked. The message is one line that names the cause; the exit code is 2.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An ELF file of a word size or an architecture that numport does not know.
struct ForeignFile : Error {
  using Error::Error;
};

}  // namespace numport
