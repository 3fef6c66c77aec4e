// JSON that keeps the order of keys, and refuses to turn a number into an integer that cannot hold it.
#pragma once

#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace numport {

template <typename T, typename = void>
struct CheckedSerializer : nlohmann::adl_serializer<T> {};

template <typename T>
struct CheckedSerializer<T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>>
    : nlohmann::adl_serializer<T> {
  // Tools that know only doubles may have saved 5 as 5.0. Throws std::invalid_argument.
  template <typename Json>
  static void from_json(const Json& json, T& value) {
    using Limits = std::numeric_limits<T>;
    const double real = json.template get<double>();
    const bool fits = json.is_number_unsigned()
                          ? json.template get_ref<const uint64_t&>() <= static_cast<uint64_t>(Limits::max())
                          : real == std::floor(real) && real >= static_cast<double>(Limits::min()) &&
                                real < std::ldexp(1.0, Limits::digits);
    if (!fits) throw std::invalid_argument("the number " + json.dump() + " does not fit its field");
    nlohmann::from_json(json, value);
  }
};

using CheckedJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                         uint64_t, double, std::allocator, CheckedSerializer>;

}  // namespace numport
