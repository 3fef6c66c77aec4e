#include "protocol/messages.h"

#include <nlohmann/json.hpp>

namespace numport {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SymbolStyle, prefix, suffix, underscore)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Abi, symbols, integer_bits, complex_by_argument, float_as_double,
                                   fortran_xerbla, cblas_xerbla)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Algorithm, routine, name, variable, value, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, pci_address, capability)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryFacts, provider, vendor, version, configuration, threading, kernel,
                                   most_threads, numbered_kernels, cpu_features, routines, extras, abi,
                                   algorithms, devices, init_status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clash, library, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CudaSetup, driver, facts, libraries, preloads, clashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownLibrary, path, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckInfo, id, routine, description, area, emulator_flaw, level, process,
                                   for_each)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeAddress, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, kind, severity, signature, summary, case_id, call, pattern, count,
                                   stack, ranks, host)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, task, subject, library, symbol_styles, facts, mpi, cuda, gloo,
                                   gloo_bridge, caller, callee, ranks, world_size, has_launcher, rank_counts,
                                   cpus, wanted_kernel, level, seed, threads, counts_threads, checks,
                                   first_case, case_id, avoid, environment, signatures, build_command)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, name, value, low, high, best, samples, threads, noise, cpus_got,
                                   cpus_allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckTotals, finished, skip_reason, calls, avoided, threads, seconds,
                                   library_seconds, curve, figures)

namespace {

using nlohmann::json;

// Paths and library strings are bytes, and JSON takes only UTF-8, so a byte above 127 travels as
// the code point of the same number.
void widen_bytes(std::string& text) {
  std::string wide;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80) wide += static_cast<char>(0xC0 | byte >> 6);
    wide += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte);
  }
  text = wide;
}

void narrow_bytes(std::string& text) {
  std::string narrow;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<unsigned char>(text[i]);
    narrow += static_cast<char>(lead >= 0x80 ? lead << 6 | (text[++i] & 0x3F) : lead);
  }
  text = narrow;
}

void change_strings(json& value, void (*change)(std::string&)) {
  if (value.is_string()) change(value.get_ref<std::string&>());
  if (!value.is_structured()) return;
  for (json& child : value) change_strings(child, change);
  if (!value.contains("environment")) return;
  json variables = json::object();
  for (const auto& variable : value["environment"].items()) {
    std::string name = variable.key();
    change(name);
    variables[name] = variable.value();
  }
  value["environment"] = variables;
}

std::string to_line(json value) {
  change_strings(value, widen_bytes);
  return value.dump() + "\n";
}

json from_line(const std::string& line) {
  json value = json::parse(line);
  change_strings(value, narrow_bytes);
  return value;
}

template <typename T>
void read_if_present(const json& object, const char* key, T& value) {
  if (object.contains(key)) object[key].get_to(value);
}

}  // namespace

std::string encode(const Request& request) { return to_line(request); }

Request decode_request(const std::string& line) { return from_line(line).get<Request>(); }

std::string encode(const Event& event) {
  json object = {{"type", event.type}, {"check", event.check}};
  if (!event.text.empty()) object["text"] = event.text;
  if (event.type == EventType::checks) object["checks"] = event.checks;
  if (event.type == EventType::facts) object["facts"] = event.facts;
  if (event.type == EventType::failure) object["failure"] = event.failure;
  if (event.type == EventType::totals) object["totals"] = event.totals;
  if (event.type == EventType::resume) object["next_case"] = event.next_case;
  return to_line(std::move(object));
}

Event decode_event(const std::string& line) {
  const json object = from_line(line);
  Event event(object.at("type").get<EventType>());
  read_if_present(object, "check", event.check);
  read_if_present(object, "text", event.text);
  read_if_present(object, "checks", event.checks);
  read_if_present(object, "facts", event.facts);
  read_if_present(object, "failure", event.failure);
  read_if_present(object, "totals", event.totals);
  read_if_present(object, "next_case", event.next_case);
  const auto is_past = [](int value, int last) { return value < 0 || value > last; };
  bool is_garbled = is_past(static_cast<int>(event.failure.kind), static_cast<int>(Kind::slow));
  for (const CheckInfo& check : event.checks)
    is_garbled |= is_past(static_cast<int>(check.level), static_cast<int>(Level::deep));
  if (is_garbled) throw std::invalid_argument("an event has a kind or a level that does not exist");
  return event;
}

}  // namespace numport
