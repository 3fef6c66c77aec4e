#include "protocol/case_id.h"

#include <stdexcept>

#include "protocol/text.h"

namespace numport {

std::string case_id(const std::string& check, const Parameters& parameters) {
  std::vector<std::string> pairs;
  for (const auto& parameter : parameters) pairs.push_back(parameter.first + "=" + parameter.second);
  return pairs.empty() ? check : check + ":" + join(pairs, ",");
}

std::string check_of(const std::string& id) { return id.substr(0, id.find(':')); }

std::string without_suffix(const std::string& check) { return check.substr(0, check.find('.')); }

std::string suffix_of(const std::string& check) {
  return contains(check, ".") ? check.substr(check.find('.') + 1) : "";
}

Parameters parameters_of(const std::string& id) {
  const size_t colon = id.find(':');
  if (colon == std::string::npos) return {};
  Parameters parameters;
  for (const std::string& pair : split(id.substr(colon + 1), ',')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) throw std::invalid_argument("'" + pair + "' is not name=value");
    parameters.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return parameters;
}

}  // namespace numport
