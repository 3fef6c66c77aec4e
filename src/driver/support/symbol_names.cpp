#include "driver/support/symbol_names.h"

#include <cxxabi.h>

#include <cstdlib>

namespace numport {

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  char* text =
      symbol.substr(0, 2) == "_Z" ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr;
  if (text != nullptr) name = text;
  free(text);
  return name;
}

}  // namespace numport
