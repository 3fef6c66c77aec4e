#include "protocol/messages.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "protocol/text.h"

namespace numport {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SymbolStyle, prefix, suffix, underscore)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Abi, symbols, integer_bits, complex_by_argument, float_as_double,
                                   fortran_xerbla, cblas_xerbla)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Algorithm, routine, name, variable, value, environment, at_start,
                                   is_forced, is_segmented)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, pci_address, capability)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryFacts, provider, providers, blas_files, dispatcher, vendor_file,
                                   thread_setter, vendor, version, configuration, threading, kernel,
                                   most_threads, numbered_kernels, cpu_features, routines, missing, extras,
                                   abi, algorithms, devices, init_status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clash, library, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CudaSetup, driver, facts, libraries, preloads, clashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownLibrary, path, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type, by_value, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeAddress, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Condition, name, among, except, least, most, modulus, remainders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Defect, has_cases, is_intermittent, is_general, conditions, examples,
                                   cases, reference_cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, kind, severity, signature, summary, case_id, call, count, stack,
                                   ranks, host, is_death, run, defect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observation, check, key, failures, calls, ended_probe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlasSetup, library, lapack, limits_cpu, facts, symbol_styles,
                                   wanted_kernel, threads, counts_threads, preloads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobSetup, ranks, world_size, pair, has_launcher, rank_counts, cpus,
                                   scalapack, solve_bytes, io_folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GlooSetup, library, bridge)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Modules, caller, callee)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resumption, first_case, end_case, observations, avoid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramSetup, signatures, build_command)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, task, subject, level, seed, is_emulated, is_strict, environment,
                                   checks, case_id, resume, program, blas, mpi, gloo, cuda, modules, job)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, name, value, low, high, best, samples, threads, noise, cpus_got,
                                   cpus_allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fingerprint, call, digest, error, bytes, count, sample,
                                   varies_between_runs, varies_with_alignment)

namespace {

template <typename Totals, typename Visit>
void visit_fields(Totals& t, Visit visit) {
  visit(t.finished)(t.skip_reason)(t.calls)(t.left_out)(t.left_out_warnings)(t.is_cut_short)(t.always_dies);
  visit(t.sequence.digest)(t.sequence.recorded_until)(t.reference.digest)(t.reference.recorded_until);
  visit(t.threads)(t.seconds)(t.library_seconds)(t.curve)(t.figures)(t.fingerprints);
}

struct FieldWriter {
  nlohmann::json& array;

  template <typename T>
  FieldWriter& operator()(const T& field) {
    array.emplace_back(field);
    return *this;
  }
};

struct FieldReader {
  const nlohmann::json& array;
  size_t next;

  template <typename T>
  FieldReader& operator()(T& field) {
    array.at(next++).get_to(field);
    return *this;
  }
};

}  // namespace

// Every check sends its totals, and with names they would take longer to read than a short check takes to
// run.
void to_json(nlohmann::json& array, const CheckTotals& totals) {
  array = nlohmann::json::array();
  visit_fields(totals, FieldWriter{array});
}

void from_json(const nlohmann::json& array, CheckTotals& totals) {
  visit_fields(totals, FieldReader{array, 0});
}

namespace {

using nlohmann::json;

bool is_ascii(const std::string& text) {
  return std::all_of(text.begin(), text.end(), [](char letter) { return (letter & 0x80) == 0; });
}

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
  if (value.is_string() && !is_ascii(value.get_ref<std::string&>())) change(value.get_ref<std::string&>());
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

std::string CheckInfo::*const kTableFields[] = {
    &CheckInfo::id,          &CheckInfo::routine,   &CheckInfo::description,   &CheckInfo::area,
    &CheckInfo::area_family, &CheckInfo::precision, &CheckInfo::emulator_flaw, &CheckInfo::process};

// Every run starts with a list of thousands of checks. As JSON objects they would take most of a short run.
std::string to_table(const std::vector<CheckInfo>& checks) {
  std::string table;
  for (const CheckInfo& check : checks) {
    for (const auto field : kTableFields) table.append(check.*field).push_back('\t');
    table += static_cast<char>('0' + static_cast<int>(check.level));
    table += static_cast<char>('0' + static_cast<int>(check.for_each));
    table += check.calls_blas ? '1' : '0';
    table += check.is_most_used ? '1' : '0';
  }
  return table;
}

std::vector<CheckInfo> from_table(const std::string& table) {
  std::vector<CheckInfo> checks;
  size_t at = 0;
  const auto digit = [&](int last) -> int {
    const int value = table.at(at++) - '0';
    if (value < 0 || value > last) throw std::invalid_argument("the list of checks is garbled");
    return value;
  };
  while (at < table.size()) {
    CheckInfo check;
    for (const auto field : kTableFields) {
      const size_t end = table.find('\t', at);
      if (end == std::string::npos) throw std::invalid_argument("the list of checks is cut short");
      (check.*field).assign(table, at, end - at);
      at = end + 1;
    }
    check.level = static_cast<Level>(digit(static_cast<int>(Level::deep)));
    check.for_each = static_cast<ForEach>(digit(static_cast<int>(ForEach::pair)));
    check.calls_blas = digit(1) == 1;
    check.is_most_used = digit(1) == 1;
    checks.push_back(std::move(check));
  }
  return checks;
}

void check_failure(const Failure& failure) {
  const int kind = static_cast<int>(failure.kind);
  if (kind < 0 || kind > static_cast<int>(Kind::slow))
    throw std::invalid_argument("an event has a kind that does not exist");
}

template <typename T>
void read_if_present(const json& object, const char* key, T& value) {
  if (object.contains(key)) object[key].get_to(value);
}

}  // namespace

// Under QEMU, a thousand names in an array would slow the start of every probe.
std::string encode(const Request& request) {
  json object = request;
  object["blas"]["facts"]["routines"] = json::array();
  object["routines"] = join(request.blas.facts.routines, " ");
  return to_line(std::move(object));
}

Request decode_request(const std::string& line) {
  const json object = from_line(line);
  Request request = object.get<Request>();
  request.blas.facts.routines = split(object.at("routines").get<std::string>(), ' ');
  return request;
}

std::string encode(const Event& event) {
  json object = {{"type", event.type}, {"check", event.check}};
  if (!event.text.empty()) object["text"] = event.text;
  if (event.type == EventType::checks) object["checks"] = to_table(event.checks);
  if (event.type == EventType::signatures) object["signatures"] = event.signatures;
  if (event.type == EventType::facts) object["facts"] = event.facts;
  if (event.type == EventType::failure) object["failure"] = event.failure;
  if (event.type == EventType::observation) object["observation"] = event.observation;
  if (!event.example.empty()) object["example"] = event.example;
  if (event.type == EventType::totals) object["totals"] = event.totals;
  if (event.type == EventType::resume) object["next_case"] = event.next_case;
  return to_line(std::move(object));
}

Event decode_event(const std::string& line) {
  const json object = from_line(line);
  Event event(object.at("type").get<EventType>());
  read_if_present(object, "check", event.check);
  read_if_present(object, "text", event.text);
  if (object.contains("checks")) event.checks = from_table(object["checks"].get<std::string>());
  read_if_present(object, "signatures", event.signatures);
  read_if_present(object, "facts", event.facts);
  read_if_present(object, "failure", event.failure);
  read_if_present(object, "observation", event.observation);
  read_if_present(object, "example", event.example);
  read_if_present(object, "totals", event.totals);
  read_if_present(object, "next_case", event.next_case);
  check_failure(event.failure);
  for (const Failure& failure : event.observation.failures) check_failure(failure);
  return event;
}

}  // namespace numport
