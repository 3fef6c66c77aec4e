#include "driver/support/decoding.h"

#include <codecvt>
#include <locale>

#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

std::string from_utf16(const std::string& bytes, const std::string& path) {
  const bool little_endian = bytes[0] == '\xFF';
  std::u16string units;
  for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    units += static_cast<char16_t>(byte(little_endian) << 8 | byte(!little_endian));
  }
  // Given a string for errors, the converter returns that and does not throw.
  std::wstring_convert<std::codecvt_utf8_utf16<char16_t>, char16_t> converter("");
  std::string text = converter.to_bytes(units);
  if (converter.converted() != units.size() || bytes.size() % 2 != 0)
    throw Error(path + " starts like UTF-16 but is not, or is cut short; save it as UTF-8");
  return text;
}

}  // namespace

std::string decoded_text(std::string bytes, const std::string& path) {
  if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF")) bytes = from_utf16(bytes, path);
  if (starts_with(bytes, "\xEF\xBB\xBF")) bytes.erase(0, 3);
  // Parsers take a null for the end, and would pass over the rest.
  if (bytes.find('\0') != std::string::npos) {
    throw Error(path +
                " holds null bytes, so it is binary, UTF-32, or UTF-16 without a byte-order mark; save it as "
                "UTF-8");
  }
  return bytes;
}

}  // namespace numport
