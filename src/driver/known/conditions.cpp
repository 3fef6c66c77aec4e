#include "driver/known/conditions.h"

#include <algorithm>

#include "driver/flags/values.h"
#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int64_t kLargestModulus = 1 << 16;

// Trims the text, and leaves one space between its words.
std::string tidied(const std::string& text) { return join(split(text, ' '), " "); }

std::vector<std::string> alternatives_in(const std::string& text) {
  std::vector<std::string> words;
  for (const std::string& word : split(replaced(text, " or ", ","), ',')) {
    if (!tidied(word).empty()) words.push_back(tidied(word));
  }
  return words;
}

void add_remainders(const std::string& modulus, const std::vector<std::string>& values, bool is_equal,
                    Condition& condition) {
  condition.modulus = number_in<int64_t>("%", modulus, 2, kLargestModulus);
  for (const std::string& value : values) number_in<int64_t>("a remainder", value, 0, condition.modulus - 1);
  for (int64_t remainder = 0; remainder < condition.modulus; ++remainder) {
    if (contains(values, std::to_string(remainder)) == is_equal) condition.remainders.push_back(remainder);
  }
}

Condition parse_condition(const std::string& text) {
  // An operator comes before those that are a part of it.
  for (const std::string sign : {">=", "<=", "!=", "==", ">", "<", "=", " is not ", " is "}) {
    const size_t at = text.find(sign);
    if (at == std::string::npos) continue;
    const std::vector<std::string> left = split(text.substr(0, at), '%');
    const std::string right = tidied(text.substr(at + sign.size()));
    const std::vector<std::string> values = alternatives_in(right);
    const bool is_bound = sign[0] == '>' || sign[0] == '<';
    if (left.empty() || left.size() > (is_bound ? 1U : 2U) || values.empty()) break;

    Condition condition;
    condition.name = tidied(left[0]);
    if (condition.name.empty() || (condition.name + right).find_first_of("<>=") != std::string::npos) break;
    const bool is_equal = sign != "!=" && sign != " is not ";
    if (is_bound) {
      const auto bound = number_in<int64_t>(sign.c_str(), right, INT64_MIN + 1, INT64_MAX - 1);
      if (sign[0] == '>') condition.least = sign == ">" ? bound + 1 : bound;
      if (sign[0] == '<') condition.most = sign == "<" ? bound - 1 : bound;
    } else if (left.size() == 2) {
      add_remainders(tidied(left[1]), values, is_equal, condition);
    } else {
      (is_equal ? condition.among : condition.except) = values;
    }
    return condition;
  }
  throw Error("'" + text +
              "' is no condition; write them as a report does, such as 'n >= 32; trans = T or C'");
}

}  // namespace

Conditions parse_conditions(const std::string& text) {
  std::string rest = tidied(replaced(replaced(text, "\t", " "), "\r", ""));
  // People copy the whole line from a report.
  for (const std::string lead : {"only ", "when "}) {
    if (starts_with(rest, lead)) rest.erase(0, lead.size());
  }
  Conditions conditions;
  for (const std::string& part : split(replaced(replaced(rest, "\n", ";"), " and ", ";"), ';')) {
    if (!tidied(part).empty()) conditions.push_back(parse_condition(tidied(part)));
  }
  return conditions;
}

}  // namespace numport
