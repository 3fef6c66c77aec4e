#include "driver/support/hostlist.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kDigits = "0123456789";
constexpr size_t kMostDigits = 18;
constexpr size_t kLongestName = 255;

std::string quoted(const std::string& text) {
  return "'" + (text.size() > 60 ? text.substr(0, 60) + "..." : text) + "'";
}

void check_count(size_t count) {
  if (count > kMostHosts)
    throw Error("the list has more than the limit of " + with_commas(kMostHosts) + " hosts");
}

std::string padded(uint64_t number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

Names numbers_in(const std::string& ranges) {
  Names numbers;
  for (const std::string& range : split(ranges, ',')) {
    const size_t dash = range.find('-');
    const std::string first = range.substr(0, dash);
    const std::string last = dash == std::string::npos ? first : range.substr(dash + 1);
    for (const std::string& end : {first, last}) {
      if (end.empty() || end.size() > kMostDigits || end.find_first_not_of(kDigits) != std::string::npos)
        throw Error(quoted(range) + " is not a number or a range of numbers");
    }
    if (std::stoull(last) < std::stoull(first)) throw Error("the range " + range + " runs backward");
    check_count(numbers.size() + std::stoull(last) - std::stoull(first) + 1);
    for (uint64_t number = std::stoull(first), end = std::stoull(last); number <= end; ++number)
      numbers.push_back(padded(number, first.size()));
  }
  if (numbers.empty()) throw Error("a pair of brackets is empty");
  return numbers;
}

Names names_in(const std::string& pattern) {
  Names names = {""};
  for (size_t at = 0; at < pattern.size();) {
    const size_t open = std::min(pattern.find('[', at), pattern.size());
    const size_t close = open == pattern.size() ? open : pattern.find(']', open);
    if (close == std::string::npos) throw Error(quoted(pattern) + " lacks a ']'");
    if (names[0].size() + open - at > kLongestName) check_host_name(names[0] + pattern.substr(at, open - at));
    const Names numbers = open == close ? Names{""} : numbers_in(pattern.substr(open + 1, close - open - 1));
    check_count(names.size() * numbers.size());
    Names longer;
    for (const std::string& name : names) {
      for (const std::string& number : numbers)
        longer.push_back(std::string(name).append(pattern, at, open - at).append(number));
    }
    names = std::move(longer);
    at = close + 1;
  }
  return names;
}

}  // namespace

void check_host_name(const std::string& name) {
  const auto is_plain = [](char letter) {
    return isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  if (name.size() > kLongestName)
    throw Error(quoted(name) + " is longer than the limit of 255 bytes for a host's name");
  if (name.empty() || !is_plain(name[0]) || !std::all_of(name.begin(), name.end(), [&](char letter) {
        return is_plain(letter) || letter == '-' || letter == '.';
      }))
    throw Error(quoted(name) + " is not a host's name");
}

std::vector<std::string> expand_hostlist(const std::string& text) {
  Names names;
  std::unordered_set<std::string> seen;
  size_t mentions = 0;
  bool in_brackets = false;
  for (size_t start = 0, at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : ' ';
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (at < text.size() &&
        (in_brackets || (letter != ',' && isspace(static_cast<unsigned char>(letter)) == 0)))
      continue;
    for (const std::string& name : at == start ? Names() : names_in(text.substr(start, at - start))) {
      check_host_name(name);
      check_count(++mentions);
      if (seen.insert(name).second) names.push_back(name);
    }
    start = at + 1;
  }
  return names;
}

std::string fold_hostlist(const std::vector<std::string>& names) {
  std::vector<std::tuple<std::string, size_t, uint64_t>> parts;  // stem, width, number
  parts.reserve(names.size());
  for (const std::string& name : names) {
    size_t stem = name.find_last_not_of(kDigits) + 1;
    if (name.size() - stem > kMostDigits) stem = name.size();
    parts.emplace_back(name.substr(0, stem), name.size() - stem, strtoull(name.c_str() + stem, nullptr, 10));
  }
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());

  Names pieces;
  for (size_t at = 0; at < parts.size();) {
    const std::string& stem = std::get<0>(parts[at]);
    const size_t first = at;
    Names ranges;
    while (at < parts.size() && std::get<0>(parts[at]) == stem && std::get<1>(parts[at]) > 0) {
      const size_t width = std::get<1>(parts[at]);
      const uint64_t low = std::get<2>(parts[at]);
      uint64_t high = low;
      for (++at; at < parts.size() && parts[at] == std::tuple(stem, padded(high + 1, width).size(), high + 1);
           ++at)
        ++high;
      ranges.push_back(padded(low, width) + (high > low ? "-" + padded(high, width) : ""));
    }
    pieces.push_back(stem + (at - first > 1 ? "[" + join(ranges, ",") + "]" : join(ranges, "")));
    at += at == first ? 1 : 0;
  }
  return join(pieces, ",");
}

}  // namespace numport
