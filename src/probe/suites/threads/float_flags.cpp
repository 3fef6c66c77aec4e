#include "probe/suites/threads/float_flags.h"

#include <cfenv>

#include "probe/call/emit/shim.h"
#include "probe/call/ordinary_cases.h"
#include "probe/core/c_text.h"
#include "probe/core/yield_timer.h"
#include "probe/routines/routines.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {

using namespace call;

namespace {

constexpr const char* kFlagsPrefix = "threads/callers/flags-";

constexpr const char* kThreadedFlagsPrefix = "threads/flags/";

enum FlagSlot { kFlagThreads = kFirstFreeSlot, kScratch };

constexpr int64_t kMostFlagThreads = 8;

std::vector<Failure> flag_failures(const CheckedCall& call) {
  std::vector<Failure> failures;
  for (const int flag : {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW}) {
    const std::string name = flag == FE_INVALID     ? "invalid"
                             : flag == FE_DIVBYZERO ? "divide-by-zero"
                                                    : "overflow";
    if ((call.raised_flags() & flag) != 0)
      failures.push_back(
          failure_of(Kind::state_leak, Severity::warn, name, "raises the " + name + " flag on benign data"));
  }
  return failures;
}

class FlagCases : public OrdinaryCases {
 public:
  FlagCases(Session& session, const Routine& routine, const std::string& id)
      : OrdinaryCases(session, routine, id) {
    knobs.add_choice("scratch", kScratch, {"any", "huge"});
  }

  bool advance() override {
    if (!OrdinaryCases::advance()) return false;
    settings[kScratch] = static_cast<int64_t>(drawn_ / 2 % 2);
    return true;
  }

  std::vector<Failure> run(bool) override {
    Trial& trial = session_.trial;
    trial.prepare(routine_, current());
    trial.call(scratch(), true);
    collect(trial, *this);
    return flag_failures(trial.checked_call());
  }

  std::string c_program() override { return program_for(session_, routine_, {current()}, harness()); }

 protected:
  Harness harness() {
    session_.trial.prepare(routine_, current());
    return shim_harness(session_.trial.stack_arguments(), scratch(), true);
  }

 private:
  Scratch scratch() const { return settings[kScratch] != 0 ? Scratch::huge : Scratch::whatever; }
};

// The calling thread divides the work, often in floating point, and then does a part of it.
class ThreadedFlagCases : public FlagCases {
 public:
  ThreadedFlagCases(Session& session, const Routine& routine, const std::string& id)
      : FlagCases(session, routine, id) {
    knobs.add_integer("threads", kFlagThreads, 1, kMostFlagThreads, 1);
  }

  std::string skip_reason() override {
    const std::string reason = session_.library.why_threads_are_fixed();
    return reason.empty() ? FlagCases::skip_reason() : reason;
  }

  bool advance() override {
    const uint64_t cases =
        (routine_.is(kLevel3) ? 21ULL : 7ULL) * (session_.request.level == Level::deep ? 4 : 1);
    if (drawn_ >= cases) return false;
    Draw draw(routine_, check_seed_, drawn_++);
    draw.ordinary();
    ragged_sizes(draw);
    for (const int slot : routine_.sides) {
      if (routine_.is(kLevel3) && draw.number % 4 != 0) draw.call[slot] = draw.random.between(8, 90);
    }
    draw.call[kFlagThreads] = 2 + draw.number % (kMostFlagThreads - 1);
    draw.call[kScratch] = draw.random.between(0, 1);
    settings = draw.call.settings;
    return true;
  }

  bool is_one_call() const override { return false; }

  std::vector<Failure> run(bool explain) override {
    const YieldingTeam team(session_.needs_yielding());
    session_.library.set_threads(settings[kFlagThreads]);
    return FlagCases::run(explain);
  }

  std::string call() override {
    return FlagCases::call() + " with " + counted(settings[kFlagThreads], "thread");
  }

  std::string c_program() override {
    Harness threaded = harness();
    const std::string setter = "dlsym(library, " + c_string(session_.library.facts.thread_setter) + ")";
    threaded.body.insert(0, "  load();\n  if (" + setter + ") ((void (*)(long))" + setter + ")(" +
                                std::to_string(settings[kFlagThreads]) + ");\n");
    return program_for(session_, routine_, {current()}, threaded);
  }
};

bool has_threaded_flag_check(const Routine& routine) {
  return !routine.cblas && routine.has(Argument::size) && !routine.is(kNeverEmpty);
}

}  // namespace

void add_flag_checks(std::vector<CheckInfo>& checks) {
  for (const Routine& routine : routines::all()) {
    checks.push_back(routine_check(kFlagsPrefix, routine,
                                   "benign data raises no invalid, divide-by-zero or overflow flag",
                                   Level::quick));
    checks.back().process = "plain-flags";  // a script would leave its threads and variables
    if (!has_threaded_flag_check(routine)) continue;
    checks.push_back(routine_check(kThreadedFlagsPrefix, routine, "nor does it with threads, at larger sizes",
                                   Level::standard));
    checks.back().process = "flags";
  }
}

std::unique_ptr<Cases> open_flag_check(Session& session, const std::string& check) {
  const Routine* routine = routines::named_after(kThreadedFlagsPrefix, check);
  if (routine != nullptr && has_threaded_flag_check(*routine))
    return std::unique_ptr<Cases>(new ThreadedFlagCases(session, *routine, check));
  routine = routines::named_after(kFlagsPrefix, check);
  return std::unique_ptr<Cases>(routine != nullptr ? new FlagCases(session, *routine, check) : nullptr);
}

}  // namespace threads
}  // namespace numport
