#include "driver/support/quoting.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "driver/support/secrets.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The length of the printable character at `at`, or 0.
size_t character_length(const std::string& text, size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const size_t length = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 0;
  if (length == 0 || at + length > text.size()) return 0;
  unsigned point = lead & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[at + i] & 0xC0) != 0x80) return 0;
    point = point << 6 | (text[at + i] & 0x3F);
  }
  const unsigned least[] = {0, 0, 0xA0, 0x800, 0x10000};  // below: overlong, or a C1 control
  const bool reorders = (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  const bool no_character =
      (point >= 0xD800 && point <= 0xDFFF) || point == 0xFFFE || point == 0xFFFF || point > 0x10FFFF;
  return point < least[length] || reorders || no_character ? 0 : length;
}

size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string printable(const std::string& text) {
  std::string safe;
  for (size_t at = 0; at < text.size();) {
    const size_t length = character_length(text, at);
    safe +=
        length > 0 ? text.substr(at, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
    at += std::max<size_t>(length, 1);
  }
  return safe;
}

std::string printable_lines(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

std::string shell_word(const std::string& word) {
  const char* const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  const bool needs_escapes = printable(word) != word;
  std::string quoted;
  for (const char letter : word) {
    if (letter == '\'' || (needs_escapes && letter == '\\')) {
      quoted += needs_escapes ? std::string{'\\', letter} : "'\\''";
    } else {
      quoted += letter;
    }
  }
  return (needs_escapes ? "$'" : "'") + printable(quoted) + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::transform(words.begin(), words.end(), quoted.begin(), shell_word);
  return join(quoted, " ");
}

std::vector<std::string> words_of_command(const std::string& command) {
  std::vector<std::string> words(1);
  char quote = 0;  // ' or $, while one is open
  for (size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\'') {
      quote = quote == 0 ? '\'' : '\0';
    } else if (quote == 0 && command.compare(at, 2, "$'") == 0) {
      quote = command[at++];
    } else if (quote == 0 && letter == ' ') {
      words.emplace_back();
    } else if (quote == '$' && command.compare(at, 2, "\\x") == 0) {
      words.back() += static_cast<char>(strtol(command.substr(at + 2, 2).c_str(), nullptr, 16));
      at += 3;
    } else {
      words.back() += letter == '\\' && quote != '\'' && at + 1 < command.size() ? command[++at] : letter;
    }
  }
  return words;
}

std::string shell_reference(const std::string& name) { return "\"${" + name + ":?}\""; }

std::string condensed(std::string output) {
  const size_t most_bytes = 700;
  output = public_output(output);
  std::replace_if(
      output.begin(), output.end(), [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  std::vector<std::string> words = split(output, ' ');
  const auto is_rule = [](const std::string& word) {
    return word.size() > 2 && word.find_first_not_of("-=*") == std::string::npos;
  };
  words.erase(std::remove_if(words.begin(), words.end(), is_rule), words.end());
  const std::string text = join(words, " ");
  return text.size() > most_bytes ? text.substr(0, most_bytes) + "..." : text;
}

std::string with_commas(unsigned long long number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string short_list(const std::vector<std::string>& words, size_t most) {
  if (words.size() <= most + 1) return join(words, ", ");
  return join({words.begin(), words.begin() + static_cast<std::ptrdiff_t>(most)}, ", ") + " and " +
         std::to_string(words.size() - most) + " more";
}

std::string suggestion(const std::string& word, const std::vector<std::string>& known) {
  std::string best;
  size_t best_distance = 3;
  for (const std::string& candidate : known) {
    const size_t distance = edit_distance(lower_case(word), lower_case(candidate));
    if (distance >= best_distance) continue;
    best = candidate;
    best_distance = distance;
  }
  return best.empty() ? "" : "; did you mean '" + best + "'?";
}

}  // namespace numport
