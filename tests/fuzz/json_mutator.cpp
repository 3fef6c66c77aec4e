// Changing bytes seldom gets past a JSON parser, so most changes to JSON are made to its values.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "probe/core/random.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

using nlohmann::json;

constexpr size_t kLargestJson = 1 << 16;  // deeper nesting would overflow the stack here

size_t below(size_t limit, numport::Random& random) { return random.next() % limit; }

void change(json& value, numport::Random& random) {
  static const json odd = json::parse(
      R"([null, true, false, 0, 1, 2, -1, -2, 0.5, 1e308, -1e308, 1e-320, 2147483647, 4294967296,
          18446744073709551615, "", "/", "fail", "skip", "error", [], {}, [0], [""], [[0, 0]], [["", 0]]])");
  if (value.is_structured() && !value.empty() && below(12, random) != 0) {
    const auto child = std::next(value.begin(), static_cast<ptrdiff_t>(below(value.size(), random)));
    const size_t choice = below(12, random);
    if (choice == 0) return void(value.erase(child));
    if (choice == 1 && value.is_array()) return value.push_back(json(*child));
    return change(*child, random);
  }
  if (!value.is_string() || below(3, random) == 0) return void(value = odd[below(odd.size(), random)]);
  auto& text = value.get_ref<std::string&>();
  const size_t size = text.size();
  text.resize(size + 16);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  numport::Random random(seed);
  const bool may_be_json = size > 0 && size < kLargestJson && data[0] == '{' && below(8, random) != 0;
  json whole = may_be_json ? json::parse(data, data + size, nullptr, false) : json();
  if (!whole.is_object()) return LLVMFuzzerMutate(data, size, most);
  change(whole, random);
  const std::string text = whole.dump(-1, ' ', false, json::error_handler_t::replace);
  if (text.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
