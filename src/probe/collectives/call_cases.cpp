#include "probe/collectives/call_cases.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "probe/collectives/call_knobs.h"
#include "probe/collectives/program.h"
#include "probe/collectives/short_program.h"
#include "probe/core/channel.h"
#include "probe/core/team.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {
namespace {

constexpr useconds_t kLateRankMicroseconds = 2000;
constexpr int64_t kElementsPerTimeout = 4 << 20;

// Returns the child's wait status.
int run_child(BetweenCalls between_calls, Exchange& exchange) {
  const InOperation operation(between_calls == BetweenCalls::fork ? "fork" : "system");
  if (between_calls == BetweenCalls::system) return system("exit 0");
  int status = -1;
  const pid_t child = fork();
  if (child == 0) {
    // Memory that a network card has registered may be missing from the child, or shared with it.
    memset(exchange.send.begin, 0, exchange.send.bytes);
    _exit(0);
  }
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) heartbeat();
  return status;
}

class CallCases : public RankCases {
 public:
  CallCases(Job& job, Backend& backend, const CallCheck& definition)
      : RankCases(job, definition.info.id), backend_(backend), definition_(definition) {
    settings = definition.call.settings;
    add_call_knobs(definition, knobs);
  }

  std::string skip_reason() override { return backend_.skip_reason(definition_.call); }

  bool advance() override {
    while (drawn_ < definition_.cases[static_cast<int>(job_.request.level)]) {
      const Call call = draw_call(drawn_++);
      settings = call.settings;
      if (invalid_reason(settings).empty()) return true;
    }
    return false;
  }

  std::string invalid_reason(const Settings& candidate) override {
    const Call call = call_with(candidate);
    const std::string general = why_invalid(call);
    return general.empty() ? backend_.invalid_reason(call) : general;
  }

  std::vector<Failure> run(bool explain) override {
    // A type that this library lacks leaves out the case, not the check.
    if (!backend_.skip_reason(call_with(settings)).empty()) return {};
    record().timeout_factor = static_cast<uint32_t>(
        settings[kCallers] + settings[kCount] * settings[kRanks] * settings[kRanks] / kElementsPerTimeout);
    std::vector<Failure> failures = RankCases::run(explain);
    // The signature names the operation, so that its defect is one finding across all collectives.
    const Call call = call_with(settings);
    for (Failure& failure : failures) {
      if (failure.signature == "value" && (definition_.has_fixed_operation || call[kExtreme] != 0)) {
        failure.signature += std::string(":") + operation(call.op()).name;
      } else {
        job_.suspect_check = check;
      }
    }
    return failures;
  }

  Severity crash_severity() override {
    return backend_.takes_another_setting(call_with(settings)) ? Severity::warn : Severity::fail;
  }

  int64_t cost() override {
    return settings[kRanks] * (500 + settings[kCount] * settings[kRanks] / 20) * settings[kCallers];
  }
  std::string call() override { return call_text(call_with(settings), definition_.between_calls); }

  std::string c_program() override {
    const Call current = call_with(settings);
    ProgramPart part = backend_.program_part(current);
    if (definition_.between_calls == BetweenCalls::none) {
      std::string text = short_program(job_.request, current, part);
      if (!text.empty()) return text;
    }
    if (current[kEarlier] > 0) part.functions += backend_.earlier_calls_text(current, calls_before(current));
    return call_program(job_.request, current, definition_.between_calls, part);
  }

 private:
  Call call_with(const Settings& candidate) const {
    Call call = definition_.call;
    call.settings = candidate;
    return call;
  }

  Call draw_call(int64_t number) const {
    Call call = definition_.call;
    int64_t turn = 0;
    call.settings[kRanks] = ranks_for(number, definition_.cases, turn);
    return drawn_from(call, job_.request.seed, number, turn);
  }

  Call drawn_from(Call call, uint64_t seed, int64_t number, int64_t turn) const {
    if (call.collective->has_root() || !call.collective->moves_data())
      call.settings[kRoot] = (turn + call.ranks() - 1) % call.ranks();
    Draw draw = {call, number, Random(scramble(seed, check) + static_cast<uint64_t>(number))};
    draw_ordinary(draw, definition_.types);
    if (definition_.has_fixed_operation) {
      for (const int slot : {kElement, kOp}) draw[slot] = definition_.call[slot];
    }
    if (definition_.shape) definition_.shape(draw);
    if (!definition_.has_segments) draw[kSegment] = 0;
    return call;
  }

  // They share the call's communicator, element and operation, and depend on nothing but its id.
  std::vector<Call> calls_before(const Call& call) const {
    std::vector<Call> calls;
    for (int64_t number = 0; number < call[kEarlier]; ++number) {
      Call other = definition_.call;
      other.settings[kRanks] = call.ranks();
      other = drawn_from(other, 0, number, number);
      for (const int slot : {kGrouping, kElement, kOp, kExtreme, kSegment}) other.settings[slot] = call[slot];
      if (call.collective->reduces()) other.settings[kSendLayout] = call[kSendLayout];
      calls.push_back(why_invalid(other).empty() && backend_.invalid_reason(other).empty() ? other : call);
    }
    return calls;
  }

  std::vector<Failure> perform() override {
    const Call call = call_with(settings);
    if (call[kEarlier] == 0) return perform_call(call);
    // A rank that has failed goes on, since the others do.
    std::vector<Failure> failures;
    for (const Call& other : calls_before(call)) {
      perform_call(other);
      const std::vector<Failure> own = perform_call(call);
      if (failures.empty()) failures = own;
      heartbeat();
    }
    return failures;
  }

  std::vector<Failure> perform_call(const Call& call) {
    const auto lanes = static_cast<int>(call[kCallers]);
    while (job_.exchanges.size() < static_cast<size_t>(lanes)) job_.exchanges.emplace_back(new Exchange);
    for (int lane = 0; lane < lanes; ++lane) {
      Call own = call;
      own.settings[kSeed] += lane;
      job_.exchanges[lane]->prepare(own, job_.group.rank(), definition_.between_calls != BetweenCalls::none);
    }
    backend_.prepare(call, job_.error_count);
    Exchange& exchange = *job_.exchanges[0];
    if (lanes > 1) return perform_in_threads(lanes);
    if (!call.collective->moves_data()) return perform_barrier(exchange);
    backend_.perform(exchange, 0);
    std::vector<Failure> failures = exchange.judge();
    if (definition_.between_calls == BetweenCalls::none) return failures;

    exchange.refill();
    const int status = run_child(definition_.between_calls, exchange);
    if (status != 0)
      failures.push_back(failure_of(Kind::crash, Severity::fail, "child",
                                    printed("a child process ends with status 0x%x", status)));
    backend_.perform(exchange, 0);
    for (const Failure& failure : exchange.judge()) failures.push_back(failure);
    return failures;
  }

  std::vector<Failure> perform_barrier(Exchange& exchange) {
    const Plan& plan = exchange.plan();
    if (plan.place.rank == plan.root) usleep(kLateRankMicroseconds);
    job_.group.note_arrival();
    backend_.perform(exchange, 0);
    for (const int member : plan.place.members) {
      if (job_.group.has_arrived(member)) continue;
      return {failure_of(Kind::wrong_result, Severity::fail, "early",
                         printed("leaves the barrier before rank %d has come to it", member))};
    }
    return {};
  }

  // A lane that has failed goes on, since its peers on the other ranks do.
  std::vector<Failure> perform_in_threads(int lanes) {
    std::mutex mutex;
    std::vector<Failure> failures;
    std::string error_text;
    run_team(lanes, 0, [&](int lane) {
      Exchange& exchange = *job_.exchanges[lane];
      try {
        for (int round = 0; round < kRoundsInThreads; ++round, heartbeat()) {
          backend_.perform(exchange, lane);
          const std::vector<Failure> own = exchange.judge();
          exchange.refill();
          const std::lock_guard<std::mutex> lock(mutex);
          if (failures.empty()) failures = own;
        }
      } catch (const LibraryError& error) {
        const std::lock_guard<std::mutex> lock(mutex);
        record().rank.refusal.set(error_text = error.what());
      }
    });
    if (!error_text.empty()) throw LibraryError(error_text);
    return failures;
  }

  Backend& backend_;
  const CallCheck definition_;
  int64_t drawn_ = 0;
};

}  // namespace

CallCheck::CallCheck(const std::string& id, const std::string& routine, const std::string& description,
                     const Collective& collective)
    : call{&collective, routine, "", Settings()} {
  info.id = id;
  info.routine = routine;
  info.description = description;
  info.area = routine;
  call.settings[kRanks] = call.settings[kCount] = call.settings[kCallers] = 1;
}

void CallCheck::set_cases(int64_t quick, int64_t standard, int64_t deep) {
  cases[0] = quick;
  cases[1] = standard;
  cases[2] = deep;
}

std::unique_ptr<Cases> open_call_check(Job& job, Backend& backend, const CallCheck& check) {
  return std::unique_ptr<Cases>(new CallCases(job, backend, check));
}

}  // namespace collectives
}  // namespace numport
