// Takes lines of a log apart. A log can be very long, so nothing here copies text.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace numport::scanning {

using Text = std::string_view;

inline bool has(Text text, Text part) { return text.find(part) != Text::npos; }
inline bool begins(Text text, Text start) { return text.substr(0, start.size()) == start; }
inline bool ends(Text text, Text end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool has_any(Text text, std::initializer_list<Text> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](Text part) { return has(text, part); });
}

inline bool begins_with_any(Text text, std::initializer_list<Text> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](Text start) { return begins(text, start); });
}

inline Text trimmed(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Empty if the marker is not there.
inline Text after(Text text, Text marker) {
  const size_t at = text.find(marker);
  return at == Text::npos ? Text() : text.substr(at + marker.size());
}

inline Text after_last(Text text, Text marker) {
  const size_t at = text.rfind(marker);
  return at == Text::npos ? Text() : text.substr(at + marker.size());
}

// All of the text if the marker is not there.
inline Text before(Text text, Text marker) { return text.substr(0, text.find(marker)); }

inline Text first_word(Text text) { return before(trimmed(text), " "); }
inline Text after_first_word(Text text) { return trimmed(after(trimmed(text), " ")); }

inline bool consists_of(Text text, Text letters) {
  return !text.empty() && text.find_first_not_of(letters) == Text::npos;
}

// The number with which the text starts.
template <typename Number = int>
std::optional<Number> number_at(Text text, int base = 10) {
  text = trimmed(text);
  Number number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc()) return {};
  return number;
}

}  // namespace numport::scanning
