// libFuzzer targets for the parsers. Each may refuse its input with the error that its callers expect.
// Anything else, and any broken round trip, is a defect.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "driver/audit/roles.h"
#include "driver/audit/system.h"
#include "driver/cluster/hostfile.h"
#include "driver/cluster/relay.h"
#include "driver/flags/values.h"
#include "driver/matrix/cells.h"
#include "driver/model/cluster_merge.h"
#include "driver/model/comparison.h"
#include "driver/model/merge.h"
#include "driver/model/node_comparison.h"
#include "driver/plan/floors.h"
#include "driver/report/baseline.h"
#include "driver/report/changes.h"
#include "driver/report/html/page.h"
#include "driver/report/json.h"
#include "driver/report/junit.h"
#include "driver/report/markdown.h"
#include "driver/report/summary.h"
#include "driver/support/decoding.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "driver/support/hostlist.h"
#include "driver/support/quoting.h"
#include "driver/triage/failure.h"
#include "driver/triage/log/reader.h"
#include "driver/triage/mechanisms.h"
#include "probe/core/knobs.h"
#include "protocol/text.h"

namespace numport {
namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  fprintf(stderr, "it is not true that %s\n", claim);
  abort();
}

const std::string& folder() {
  static const ScratchFolder scratch;
  return scratch.path();
}

std::string saved(const std::string& bytes, const std::string& name = "input") {
  const fs::path path = fs::path(folder()) / name;
  fs::create_directories(path.parent_path());
  write_scratch_file(path, bytes);
  return path;
}

void fuzz_case_id(const std::string& id) {
  Knobs knobs;
  knobs.add_letter("transa", 0, "NTC");
  knobs.add_choice("guard", 1, {"after", "before"});
  knobs.add_size("m", 2, 0, 100000);
  knobs.add_integer("incx", 3, INT32_MIN, INT32_MAX, 1);
  knobs.add_constant("seed", 4, 0, INT64_MAX, 1);
  knobs.add_scalar("alpha", 5, true);
  knobs.add_scalar("beta", 7, false);
  Settings settings = {};
  try {
    const Parameters parameters = parameters_of(id);
    require(parameters_of(case_id(check_of(id), parameters)) == parameters, "an id reads back");
    knobs.parse(parameters, settings);
  } catch (const std::invalid_argument&) {
    return;
  }
  std::vector<Settings> cases = knobs.simpler(settings);
  cases.push_back(settings);
  for (const Settings& own : cases) {
    Settings again = {};
    knobs.parse(parameters_of(case_id("a/b/c", knobs.essentials(own))), again);
    require(again == own, "a case's id gives that case");
  }
}

void fuzz_event(const std::string& line) {
  Event event;
  try {
    event = decode_event(line);
  } catch (const std::exception&) {
    return;
  }
  require(encode(decode_event(encode(event))) == encode(event), "an event reads back");
  // The driver looks these up in tables.
  require(kind_named(name_of(event.failure.kind)) == event.failure.kind, "a kind has a name");
  for (const CheckInfo& check : event.checks)
    require(level_named(name_of(check.level)) == check.level, "a level has a name");
}

void fuzz_text(const std::string& bytes) {
  require(printable(printable(bytes)) == printable(bytes), "printable text stays as it is");
  require(printable(shell_word(bytes)) == shell_word(bytes), "a shell's word is printable");
  Event event(EventType::error);
  event.text = bytes;
  require(decode_event(encode(event)).text == bytes, "any bytes cross the protocol");
  require(decoded_text(bytes, "input").find('\0') == std::string::npos, "text holds no null");
}

void fuzz_report(const std::string& text) {
  Report report = parse_report(text, "input");
  for (const auto render : {to_junit, to_html, to_markdown}) render(report);
  summary_text(report, {true, false, false});
  changes_text(compare_reports(report, report, "old", "new"), report.verdict(), true);
  const Baseline baseline(report);
  for (Result& result : report.results) baseline.mark_known(result, report);
  try {
    require(parse_report(to_json(report), "output").verdict() == report.verdict(),
            "saving keeps the verdict");
  } catch (const Error& error) {
    require(false, printed("a saved report can be read: %s", error.what()).c_str());
  }
  if (report.nodes.empty()) return void(to_json(merged({report, report})));
  ClusterMerger merger;
  merger.add(report);
  to_json(judge_cluster(std::move(merger.whole)));
}

void fuzz_matrix(const std::string& text) { plan_cells(read_matrix(saved(text)), {}); }

void check_folding(const std::vector<std::string>& hosts) {
  const std::vector<std::string> again = expand_hostlist(fold_hostlist(hosts));
  require(again.size() == hosts.size() &&
              std::set(again.begin(), again.end()) == std::set(hosts.begin(), hosts.end()),
          "a folded list has the same hosts");
}

void fuzz_hostlist(const std::string& text) { check_folding(expand_hostlist(text)); }

void fuzz_hostfile(const std::string& text) { check_folding(read_hostfile(saved(text))); }

void fuzz_floors(const std::string& text) {
  Floors floors;
  read_floors(saved(text), floors);
  for (const auto& floor : floors) require(floor.second > 0, "a floor is positive");
  Floors again;
  for (const std::string& word : floor_settings(floors)) add_floor(word, again);
  require(again.size() == floors.size(), "a node gets every floor");
}

void fuzz_duration(const std::string& text) {
  require(duration_in("--soak", text) > 0, "a duration is positive");
}

void fuzz_relay(const std::string& output) { RelayReader().take(output); }

void fuzz_elf(const std::string& bytes) {
  const std::string path = saved(bytes);
  ElfFile(path).defined_symbols();
  role_of(Object(path)).text();
}

void fuzz_loader_cache(const std::string& bytes) {
  saved(bytes, "etc/ld.so.cache");
  System(host_architecture(), folder()).cached("libc.so.6");
}

void fuzz_log(const std::string& bytes) {
  LogReader whole;
  LogReader in_pieces;
  whole.take(bytes);
  for (size_t at = 0; at < bytes.size(); at += 7) in_pieces.take(std::string_view(bytes).substr(at, 7));
  const JobLog log = whole.finish();
  require(log.telling_line() == in_pieces.finish().telling_line(), "a log reads the same in pieces");
  const Trace trace = trace_of_log(log, folder());
  const Stack stack = stack_of_failure(trace, nullptr);
  if (trace.has_failed()) finding_of(trace, stack, nullptr, TriageSource::log, 0);
  mechanisms_for(trace, stack, nullptr);
}

using Fuzz = void (*)(const std::string&);

const std::map<std::string, Fuzz> kTargets = {
    {"case-id", fuzz_case_id},
    {"event", fuzz_event},
    {"text", fuzz_text},
    {"report", fuzz_report},
    {"matrix", fuzz_matrix},
    {"elf", fuzz_elf},
    {"loader-cache", fuzz_loader_cache},
    {"hostlist", fuzz_hostlist},
    {"hostfile", fuzz_hostfile},
    {"floors", fuzz_floors},
    {"duration", fuzz_duration},
    {"relay", fuzz_relay},
    {"log", fuzz_log},
};

Fuzz chosen = nullptr;

}  // namespace
}  // namespace numport

// FUZZ_TARGET chooses one. Without it, they are listed.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  for (const auto& [name, target] : numport::kTargets) {
    if (name == numport::environment_value("FUZZ_TARGET")) numport::chosen = target;
  }
  if (numport::chosen != nullptr) return 0;
  for (const auto& entry : numport::kTargets) puts(entry.first.c_str());
  exit(numport::environment_value("FUZZ_TARGET").empty() ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    numport::chosen({reinterpret_cast<const char*>(data), size});
  } catch (const numport::Error&) {
    // A refusal that names its cause.
  }
  return 0;
}
