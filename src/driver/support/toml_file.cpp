#include "driver/support/toml_file.h"

#include <algorithm>

#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"

namespace numport {
namespace {

constexpr size_t kLargestFile = 1 << 20;
// The parser limits the nesting of values itself, but recurses for each dot in a key.
constexpr std::ptrdiff_t kMostDots = 4096;

}  // namespace

toml::table read_toml_file(const std::string& path, const std::string& what) {
  const std::string text = read_text_file(path, kLargestFile);
  if (std::count(text.begin(), text.end(), '.') > kMostDots)
    throw Error(path + " has more than " + with_commas(kMostDots) +
                " dots, which is the limit on the nesting of " + what);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(path + ":" + std::to_string(error.source().begin.line) + ": " +
                std::string(error.description()));
  }
}

}  // namespace numport
