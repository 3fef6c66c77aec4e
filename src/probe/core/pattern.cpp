#include "probe/core/pattern.h"

#include <algorithm>
#include <cmath>

#include "protocol/text.h"

namespace numport {
namespace {

using Parameter = Parameters::value_type;

bool has(const Parameters& parameters, const Parameter& wanted) {
  return std::find(parameters.begin(), parameters.end(), wanted) != parameters.end();
}

}  // namespace

void Pattern::add(const Parameters& failure) {
  ++failures_;
  const auto differs = [&](const Parameter& parameter) { return !has(failure, parameter); };
  shared_.erase(std::remove_if(shared_.begin(), shared_.end(), differs), shared_.end());
}

std::string Pattern::describe(const std::vector<Parameters>& passing) const {
  const double by_chance = 1e-4;
  std::vector<std::string> telling;
  for (const Parameter& parameter : shared_) {
    double sharing = 1;
    for (const Parameters& other : passing) sharing += has(other, parameter) ? 1 : 0;
    if (std::pow(sharing / static_cast<double>(passing.size() + 1), failures_ - 1) < by_chance) {
      telling.push_back(parameter.first + "=" + parameter.second);
    }
  }
  return join(telling, ", ");
}

}  // namespace numport
