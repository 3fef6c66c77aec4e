#include "driver/launch/probe.h"

#include <unistd.h>

#include <chrono>

#include "driver/launch/channel.h"
#include "driver/launch/interrogate.h"
#include "driver/launch/watchdog.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kLookMilliseconds = 100;
constexpr double kAsleepSeconds = 2;
constexpr double kSpinningSeconds = 2;
constexpr int kMostReprieves = 60;     // a loop that never ends may keep changing its output
constexpr double kLoadingFactor = 10;  // a library may wait for a licence or a device
constexpr double kEmulationFactor = 4;
constexpr uint64_t kFloodBytes = 16 << 20;  // in one call

const std::vector<std::string> kThreadVariables = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                                   "GOTO_NUM_THREADS", "BLIS_NUM_THREADS", "MKL_NUM_THREADS"};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// What the guest's loader reads must not reach the emulator's own.
bool is_for_loader(const std::string& variable) { return starts_with(variable, "LD_"); }

Environment loader_variables(const Target& target) {
  Environment variables;
  for (const auto& variable : target.environment) {
    if (is_for_loader(variable.first)) variables.insert(variable);
  }
  if (target.library_path.empty()) return variables;
  const bool own = target.platform.is_emulated() || variables.count("LD_LIBRARY_PATH") > 0;
  const std::string before = own ? variables["LD_LIBRARY_PATH"] : environment_value("LD_LIBRARY_PATH");
  variables["LD_LIBRARY_PATH"] = before.empty() ? target.library_path : before + ":" + target.library_path;
  return variables;
}

Command probe_command(const Target& target, const Request& request, const std::string& folder) {
  Command command;
  command.words = emulator_words(target);
  command.words.insert(command.words.end(), {target.platform.probe, folder});
  command.set = request.environment;
  if (!target.platform.is_emulated()) command.set.merge(loader_variables(target));
  command.unset = kThreadVariables;
  return command;
}

LastState state_of(const Record& record) {
  LastState state;
  state.step = record.step.get();
  state.in_case = record.in_case != 0;
  state.check_index = record.check_index;
  state.case_index = record.case_index;
  state.calls = record.calls;
  state.case_id = record.case_id.get();
  state.call = record.call.get();
  state.variant = record.variant.get();
  state.severity = record.severity == Severity::warn ? Severity::warn : Severity::fail;
  state.address = record.address;
  state.guard = record.guard;
  state.in_child = record.child != 0;
  state.stack = record.stack.addresses();
  return state;
}

Watchdog watchdog_for(const Target& target, Timeout timeout) {
  // Spinning is judged twice, and is a hang only if the outputs are the same both times.
  if (timeout.seconds > 0) return {timeout.seconds, timeout.seconds / 2};
  const double slowness = target.platform.is_emulated() ? kEmulationFactor : 1;
  return {kAsleepSeconds * timeout.share, kSpinningSeconds * slowness * timeout.share / 2};
}

class Supervisor {
 public:
  Supervisor(const Target& target, const Request& request, Timeout timeout)
      : channel_(folder_.path(), request),
        process_(probe_command(target, request, folder_.path())),
        watchdog_(watchdog_for(target, timeout)) {}

  Outcome supervise(const std::function<void(const Event&)>& on_event) {
    const Clock::time_point start = Clock::now();
    const auto collect_events = [&] {
      for (Event& event : channel_.new_events()) {
        if (on_event) on_event(event);
        outcome_.events.push_back(std::move(event));
      }
    };
    outcome_.ending = Ending::died;
    while (!process_.wait(kLookMilliseconds) && may_go_on()) collect_events();
    if (outcome_.ending == Ending::hung || outcome_.ending == Ending::flooded) {
      outcome_.stuck = ask_where_threads_are(process_, working_pid(), channel_.record());
    }
    process_.stop();
    collect_events();
    conclude();
    outcome_.seconds = seconds_since(start);
    return std::move(outcome_);
  }

 private:
  bool may_go_on() {
    const Record& record = channel_.record();
    const double elapsed = seconds_since(last_look_);
    last_look_ = Clock::now();
    if (is_interrupted()) {
      outcome_.ending = Ending::interrupted;
    } else if (record.heartbeat != last_heartbeat_) {
      last_heartbeat_ = record.heartbeat;
      output_at_heartbeat_ = process_.output_bytes();
      watchdog_.note_progress();
      reprieves_ = 0;
    } else if (process_.output_bytes() - output_at_heartbeat_ > kFloodBytes) {
      outcome_.ending = Ending::flooded;
    } else {
      const Activity activity =
          read_activity(working_pid() == process_.pid() ? std::vector{process_.pid()}
                                                        : std::vector{process_.pid(), working_pid()});
      const Watchdog::Opinion opinion =
          watchdog_.note_stall(record.step.get() == kLoadStep ? elapsed / kLoadingFactor : elapsed, activity,
                               std::max(1U, record.patience.load()));
      outcome_.asleep = opinion == Watchdog::Opinion::asleep;
      if (outcome_.asleep || (opinion == Watchdog::Opinion::spinning && !earns_reprieve()))
        outcome_.ending = Ending::hung;
    }
    return outcome_.ending == Ending::died;
  }

  bool earns_reprieve() {
    const std::optional<uint64_t> before = fingerprint_;
    fingerprint_ = ask_for_fingerprint(process_, working_pid(), channel_.record());
    watchdog_.note_progress();
    const bool moved = fingerprint_ != before || channel_.record().heartbeat != last_heartbeat_;
    return ++reprieves_ == 1 || (moved && reprieves_ < kMostReprieves);
  }

  // The record is in the library's reach, so a child that it names must prove to be ours.
  pid_t working_pid() const {
    const pid_t child = channel_.record().child;
    return child > 0 && getpgid(child) == process_.pid() ? child : process_.pid();
  }

  void conclude() {
    const Record& record = channel_.record();
    outcome_.last = state_of(record);
    outcome_.signal = record.signal != 0 ? record.signal : process_.signal();
    outcome_.exit_code = process_.exit_code();
    outcome_.output = process_.output_tail();
    if (outcome_.find(EventType::done) != nullptr) outcome_.ending = Ending::done;
    if (const Event* error = outcome_.find(EventType::error)) {
      outcome_.ending = Ending::error;
      outcome_.error = error->text;
    }
    if (outcome_.is_fatal() && (record.started == 0 || record.failed != 0)) {
      outcome_.ending = Ending::error;
      outcome_.error =
          std::string(record.started == 0 ? "the probe did not start: " : "") + last_line(outcome_.output);
    }
  }

  ScratchFolder folder_;
  ProbeChannel channel_;
  Process process_;
  Watchdog watchdog_;
  Outcome outcome_;
  Clock::time_point last_look_ = Clock::now();
  uint64_t last_heartbeat_ = 0;
  std::optional<uint64_t> fingerprint_;
  int reprieves_ = 0;
  uint64_t output_at_heartbeat_ = 0;
};

}  // namespace

const Event* Outcome::find(EventType type) const {
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if (event->type == type) return &*event;
  }
  return nullptr;
}

Request request_for(Task task, const Target& target, const std::string& suite) {
  Request request;
  request.task = task;
  request.library = target.library;
  request.facts = target.facts;
  request.threads = target.threads;
  request.wanted_kernel = target.wanted_kernel;
  for (const Environment* variables : {&target.environment, &target.inherited}) {
    for (const auto& variable : *variables) {
      if (!is_for_loader(variable.first)) request.environment.insert(variable);
    }
  }
  // Threads have a suite of their own. Elsewhere they would only slow the jobs beside them.
  const bool user_chose =
      std::any_of(kThreadVariables.begin(), kThreadVariables.end(),
                  [&](const std::string& name) { return target.environment.count(name) > 0; });
  if (suite == "threads" || (user_chose && target.threads == 0)) return request;
  for (const std::string& name : kThreadVariables) {
    const bool read_by_vendor = name == "OMP_NUM_THREADS" || target.facts.vendor == "unknown" ||
                                starts_with(lower_case(name), lower_case(target.facts.vendor));
    if (read_by_vendor) request.environment.emplace(name, std::to_string(std::max(1, target.threads)));
  }
  return request;
}

Request case_request(Task task, const Target& target, const std::string& case_id) {
  Request request = request_for(task, target, case_id.substr(0, case_id.find('/')));
  request.case_id = case_id;
  return request;
}

std::vector<std::string> emulator_words(const Target& target) {
  const Platform& platform = target.platform;
  if (!platform.is_emulated()) return {};
  std::vector<std::string> words = {platform.emulator, "-cpu", platform.cpu};
  if (!platform.sysroot.empty()) words.insert(words.end(), {"-L", platform.sysroot});
  if (!environment_value("LD_PRELOAD").empty()) words.insert(words.end(), {"-U", "LD_PRELOAD"});
  for (const auto& [name, value] : loader_variables(target))
    words.insert(words.end(), {"-E", std::string(name).append("=").append(value)});
  return words;
}

Outcome run_probe(const Target& target, const Request& request, Timeout timeout,
                  const std::function<void(const Event&)>& on_event) {
  if (!is_interrupted()) return Supervisor(target, request, timeout).supervise(on_event);
  Outcome outcome;
  outcome.ending = Ending::interrupted;
  return outcome;
}

std::string last_line(const std::string& output) {
  const std::vector<std::string> lines = split(output, '\n');
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (line->find_first_not_of(" \t\r") != std::string::npos) return line->substr(0, 300);
  }
  return "";
}

}  // namespace numport
