#include "driver/launch/probe.h"

#include <sys/wait.h>

#include <chrono>

#include "driver/launch/channel.h"
#include "driver/launch/commands.h"
#include "driver/launch/library_files.h"
#include "driver/launch/load_log.h"
#include "driver/launch/shortage.h"
#include "driver/launch/watchdog.h"
#include "driver/launch/workers.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/secrets.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kLookMilliseconds = 100;
constexpr int kLookMillisecondsForKnownHang = 20;
constexpr int kLooksForInterrupt = 25;
constexpr double kAsleepSeconds = 2;
constexpr double kSpinningSeconds = 2;
constexpr int kMostExtensions = 60;    // a loop that never ends may keep changing its output
constexpr double kLoadingFactor = 10;  // a library may wait for a licence or a device
constexpr double kEmulationFactor = 4;
constexpr double kDeviceFactor = 4;         // others may be using the GPU
constexpr uint64_t kFloodBytes = 16 << 20;  // in one call

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Rank 0 knows the case, and the rank that died knows the fault.
LastState state_of(const Record& record, const Record& dead) {
  LastState state;
  state.step = record.step.get();
  state.in_case = record.in_case != 0;
  state.check_index = record.check_index;
  state.case_index = record.case_index;
  state.calls = record.calls;
  state.case_id = record.case_id.get();
  state.call = record.call.get();
  state.severity = record.severity == Severity::warn ? Severity::warn : Severity::fail;
  state.address = dead.address;
  state.peak_bytes = dead.peak_bytes;
  state.guard = dead.guard;
  state.in_child = record.child != 0;
  state.stack = dead.stack.addresses();
  return state;
}

Watchdog watchdog_for(const Target& target, Timeout timeout) {
  // The limit on spinning is halved because it must expire twice, with the outputs unchanged, to count as a
  // hang.
  if (timeout.seconds > 0) return {timeout.seconds, timeout.seconds / 2};
  const double slowness = target.platform.is_emulated() ? kEmulationFactor : 1;
  const double share = timeout.share * (target.subject == Subject::cuda ? kDeviceFactor : 1);
  return {kAsleepSeconds * share, kSpinningSeconds * slowness * share / 2};
}

// A scheduler signals every process of a job, and the probe may get its signal first.
bool is_part_of_interrupt(const Outcome& outcome) {
  const bool may_be = outcome.was_terminated() && outcome.signal != SIGKILL;
  for (int look = 0; may_be && look < kLooksForInterrupt && !is_interrupted(); ++look) usleep(10000);
  return is_interrupted();
}

Command watched(const Command& command, const Platform& platform, const std::string& folder) {
  return platform.load_log ? LoadLog::watching(command, folder) : command;
}

// These texts may quote the library's output.
void hide_secrets_in(Event& event) {
  if (event.type == EventType::error) event.text = public_message(event.text);
  if (event.type == EventType::failure) event.failure.summary = public_message(event.failure.summary);
  for (Failure& failure : event.observation.failures) failure.summary = public_message(failure.summary);
  if (event.type == EventType::facts) event.facts.configuration = public_message(event.facts.configuration);
}

class Supervisor {
 public:
  Supervisor(const Target& target, const Request& request, Timeout timeout)
      : is_of_blas_(target.subject == Subject::blas),
        has_ranks_(request.job.ranks > 0 && target.subject != Subject::cuda),
        platform_(target.platform),
        may_shorten_timeout_(timeout.seconds == 0),
        shortage_(folder_.path()),
        channel_(folder_.path(), request),
        process_(watched(probe_command(target, request, folder_.path()), platform_, folder_.path())),
        workers_(process_, channel_, request.job.ranks > 0,
                 is_started_by_slurm(target, request) ? folder_.path() : ""),
        watchdog_(watchdog_for(target, timeout)) {}

  Outcome supervise(const std::function<void(const Event&)>& on_event) {
    const Clock::time_point start = Clock::now();
    const auto collect_events = [&] {
      for (Event& event : channel_.new_events()) {
        if (outcome_.starved || is_refusal_for_shortage(event)) return;
        hide_secrets_in(event);
        if (on_event) on_event(event);
        // A sweep sends thousands of totals.
        if (!on_event || event.type != EventType::totals) outcome_.events.push_back(std::move(event));
      }
    };
    outcome_.ending = Ending::died;
    while (!process_.wait(expects_hang() ? kLookMillisecondsForKnownHang : kLookMilliseconds) &&
           workers_.first_dead() == nullptr && may_go_on())
      collect_events();
    outcome_.ranks = workers_.rank_states();
    if (outcome_.ending == Ending::hung || outcome_.ending == Ending::flooded) workers_.ask_where(outcome_);
    const Record* first_dead = workers_.first_dead();
    workers_.stop();
    remove_made_files(folder_.path());
    collect_events();
    conclude(first_dead);
    outcome_.seconds = seconds_since(start);
    if (platform_.load_log) platform_.load_log->collect(folder_.path(), platform_.sysroot);
    return std::move(outcome_);
  }

 private:
  bool is_refusal_for_shortage(const Event& event) {
    if (is_of_blas_ || event.type != EventType::failure || event.failure.kind != Kind::api_error)
      return false;
    const std::string shortage = shortage_.behind_refusal();
    if (!shortage.empty()) blame_shortage("a call failed " + shortage, event.failure.summary);
    return outcome_.starved;
  }

  void blame_shortage(const std::string& what, const std::string& said) {
    outcome_.ending = Ending::error;
    outcome_.starved = true;
    outcome_.error = what + ", so the library is not blamed" + (said.empty() ? "" : "; it says: " + said);
  }

  bool expects_hang() const {
    return may_shorten_timeout_ && channel_.record().ample_microseconds > 0 && !workers_.are_loading();
  }

  bool may_go_on() {
    const Record& record = channel_.record();
    const double elapsed = seconds_since(last_look_);
    last_look_ = Clock::now();
    if (is_interrupted()) {
      outcome_.ending = Ending::interrupted;
    } else if (workers_.heartbeat() != last_heartbeat_) {
      last_heartbeat_ = workers_.heartbeat();
      output_at_heartbeat_ = process_.output_bytes();
      watchdog_.note_progress();
      extensions_ = 0;
    } else if (process_.output_bytes() - output_at_heartbeat_ > kFloodBytes) {
      outcome_.ending = Ending::flooded;
    } else if (workers_.have_been_refused()) {
      // A rank has got an error, so the finding is certain. Do not wait for the ranks that are blocked on it.
      outcome_.ending = Ending::hung;
    } else {
      watchdog_.set_share(expects_hang() ? kShareForKnownHang : 1);
      const unsigned factor = std::max(1U, record.timeout_factor.load());
      // Every rank or thread spins through a hang, and only a study's worker ends itself. The limit is halved
      // because it must expire twice.
      const bool spins = has_ranks_ || (is_of_blas_ && record.worker == 0);
      watchdog_.set_cpu_limit(
          expects_hang() && spins ? static_cast<double>(record.ample_microseconds) * factor / 2e6 : 0);
      const Watchdog::State state = watchdog_.note_stall(
          workers_.are_loading() ? elapsed / kLoadingFactor : elapsed, workers_.activity(), factor);
      outcome_.asleep = state == Watchdog::State::asleep;
      if (outcome_.asleep || (state == Watchdog::State::spinning && !is_still_working()))
        outcome_.ending = Ending::hung;
      if (state == Watchdog::State::suspended)
        blame_shortage("the probe was suspended from outside and not resumed", "");
    }
    return outcome_.ending == Ending::died;
  }

  bool is_still_working() {
    const std::optional<uint64_t> before = fingerprint_;
    fingerprint_ = workers_.fingerprint();
    watchdog_.note_progress();
    const bool moved = fingerprint_ != before || workers_.heartbeat() != last_heartbeat_;
    ++extensions_;
    return extensions_ == 1 || (moved && extensions_ < kMostExtensions);
  }

  void conclude(const Record* first_dead) {
    const Record& record = channel_.record();
    const Record& dead = first_dead != nullptr ? *first_dead : record;
    const int status = dead.rank.wait_status;
    outcome_.last = state_of(record, dead);
    outcome_.signal = dead.signal != 0        ? dead.signal
                      : first_dead == nullptr ? process_.signal()
                      : WIFSIGNALED(status)   ? WTERMSIG(status)
                                              : 0;
    outcome_.exit_code = first_dead != nullptr ? WEXITSTATUS(status) : process_.exit_code();
    outcome_.output = workers_.output();
    outcome_.left_pid = process_.was_left() ? process_.pid() : 0;
    if (outcome_.starved) return;
    if (outcome_.find(EventType::done) != nullptr) outcome_.ending = Ending::done;
    if (const Event* error = outcome_.find(EventType::error)) {
      outcome_.ending = Ending::error;
      outcome_.error = error->text;
    }
    if (outcome_.is_fatal())
      rule_out_other_causes(record.started != 0, record.failed != 0 || dead.failed != 0);
  }

  // Turns a death into an interrupt or an error if the library did not cause it.
  void rule_out_other_causes(bool has_started, bool has_given_up) {
    const std::string said = last_line(outcome_.output);
    if (is_part_of_interrupt(outcome_)) {
      outcome_.ending = Ending::interrupted;
    } else if (const std::string shortage = has_given_up ? "" : shortage_.behind(outcome_);
               !shortage.empty()) {
      // For a job, do not quote the last line: it is usually the launcher's separator or exit notice.
      blame_shortage((outcome_.ending == Ending::died ? "the probe died " : "the probe stalled ") + shortage,
                     outcome_.ranks.empty() ? said : "");
    } else if (process_.has_lost_reaper() || has_given_up || !has_started) {
      outcome_.ending = Ending::error;
      outcome_.error = process_.has_lost_reaper() ? "the probe was killed from outside"
                       : has_given_up             ? said
                       : outcome_.ranks.empty()   ? "the probe did not start: " + said
                                                  : "no rank started";
    }
  }

  const bool is_of_blas_;
  const bool has_ranks_;  // and none of them waits for a GPU
  const Platform& platform_;
  const bool may_shorten_timeout_;  // the user has set no timeout
  ScratchFolder folder_;
  ShortageWatch shortage_;
  ProbeChannel channel_;
  Process process_;
  Workers workers_;
  Watchdog watchdog_;
  Outcome outcome_;
  Clock::time_point last_look_ = Clock::now();
  uint64_t last_heartbeat_ = 0;
  std::optional<uint64_t> fingerprint_;
  int extensions_ = 0;
  uint64_t output_at_heartbeat_ = 0;
};

}  // namespace

bool Outcome::was_terminated() const {
  return ending == Ending::died &&
         (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP);
}

const Event* Outcome::find(EventType type) const {
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if (event->type == type) return &*event;
  }
  return nullptr;
}

Outcome run_probe(const Target& target, Request request, Timeout timeout,
                  const std::function<void(const Event&)>& on_event) {
  // The user's timeout holds for every case.
  request.blas.limits_cpu &= timeout.seconds == 0;
  std::optional<ScratchFolder> io_folder;
  if (request.job.has_launcher) request.job.io_folder = io_folder.emplace(target.io_folder).path();
  if (!is_interrupted()) return Supervisor(target, request, timeout).supervise(on_event);
  Outcome outcome;
  outcome.ending = Ending::interrupted;
  return outcome;
}

Outcome run_probe_with_retry(const Target& target, const Request& request, Timeout timeout) {
  const Outcome outcome = run_probe(target, request, timeout);
  return outcome.was_terminated() ? run_probe(target, request, timeout) : outcome;
}

std::string last_line(const std::string& output) {
  const std::vector<std::string> lines = split(public_output(output), '\n');
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (line->find_first_not_of(" \t\r") != std::string::npos) return line->substr(0, 300);
  }
  return "";
}

}  // namespace numport
