// Checks what one call leaves in the caller's registers and stack, and that two compilers agree.

#include "probe/suite.h"
#include "probe/call/draw.h"
#include "probe/call/emit/shim.h"
#include "probe/call/ordinary_cases.h"
#include "probe/routines/lapack/families.h"
#include "probe/routines/routines.h"
#include "probe/suites/abi/openmp.h"
#include "probe/suites/abi/toolchains.h"
#include "protocol/text.h"

namespace numport {
namespace abi {
namespace {

using namespace call;

constexpr int64_t kQuickWalks = 4;

enum class Concern { registers, scratch };

struct Group {
  const char* prefix;
  const char* description;
  Concern concern;
};

const Group kConcerns[] = {
    {"abi/registers/", "callee-saved registers, the caller's stack and the floating-point control survive",
     Concern::registers},
    {"abi/scratch/", "the answer does not depend on what scratch registers held", Concern::scratch},
};

class CallCases : public OrdinaryCases {
 public:
  CallCases(Session& session, const Routine& routine, const std::string& id, Concern concern)
      : OrdinaryCases(session, routine, id), concern_(concern) {}

  bool advance() override {
    const bool walks = concern_ == Concern::registers && !routine_.is(kLapack);
    const int64_t quick_steps = routine_.cblas ? 0 : kQuickWalks * walk_length(routine_) / 2;
    return (walks && walked_ < quick_steps && advance_in_walk()) || OrdinaryCases::advance() ||
           (walks && session_.request.level != Level::quick && advance_in_walk());
  }

  std::vector<Failure> run(bool explain) override {
    Trial& trial = session_.trial;
    trial.prepare(routine_, current());
    trial.call(concern_ == Concern::scratch ? Scratch::nans : Scratch::whatever);
    std::vector<Failure> failures = concern_ == Concern::scratch ? scratch_failures(trial, explain)
                                                                 : register_failures(trial.checked_call());
    collect(trial, *this);
    return failures;
  }

  std::string c_program() override {
    session_.trial.prepare(routine_, current());
    return program_for(session_, routine_, {current()},
                       shim_harness(session_.trial.stack_arguments(),
                                    concern_ == Concern::scratch ? Scratch::nans : Scratch::whatever, false));
  }

 private:
  // Each tail of a kernel has registers of its own. A second pass gives each turn the opposite flags.
  bool advance_in_walk() {
    if (walked_ == kTurns * walk_length(routine_) * (routine_.has(Argument::flag) ? 2 : 1)) return false;
    Draw draw(routine_, ~check_seed_, static_cast<uint64_t>(walked_++));
    const WalkStep at = walk_step(routine_, draw.number, kQuickWalks);
    const int64_t turn = at.walk % kTurns;
    draw.ordinary();
    draw.walk_sizes(at.step);
    draw.take_turn(turn, at.step);
    if (at.walk >= kTurns) draw.flags_in_turn(turn ^ 1, at.step);
    settings = draw.call.settings;
    return true;
  }

  static std::vector<Failure> register_failures(const CheckedCall& call) {
    std::vector<Failure> failures;
    const std::vector<std::string> registers = call.changed_registers();
    const std::vector<int> words = call.changed_stack_words();
    if (!registers.empty()) {
      failures.push_back(failure_of(Kind::register_clobber, Severity::fail, "registers",
                                    "changes the callee-saved " + join(registers, " ")));
    }
    if (!words.empty()) {
      failures.push_back(failure_of(Kind::out_of_bounds, Severity::fail, "write-after:stack",
                                    "writes to the caller's stack, " +
                                        counted(8ULL * words.back() + 8, "byte") + " past the arguments"));
    }
    if (call.changed_float_control() != 0) {
      failures.push_back(failure_of(Kind::state_leak, Severity::fail, "float-control",
                                    printed("changes the bits 0x%llx of the floating-point control",
                                            static_cast<unsigned long long>(call.changed_float_control()))));
    }
    const std::vector<std::string> modes = call.modes_left_on();
    if (!modes.empty()) {
      failures.push_back(
          failure_of(Kind::state_leak, Severity::fail, "modes", "leaves " + join(modes, " and ") + " on"));
    }
    return failures;
  }

  // A call that is wrong with clean registers too belongs to the blas suite.
  std::vector<Failure> scratch_failures(Trial& trial, bool explain) {
    const auto wrong_value = [&](std::string& summary) {
      for (const Failure& failure : trial.judge(explain)) {
        if (failure.signature == "value") summary = failure.summary;
      }
      return !summary.empty();
    };
    std::string poisoned;
    std::string clean;
    if (!wrong_value(poisoned)) return {};
    trial.prepare(routine_, current());
    trial.call(Scratch::zeros);
    if (wrong_value(clean)) return {};
    return {failure_of(Kind::wrong_result, Severity::fail, "scratch",
                       "reads a register that it never set: with NaN in the scratch registers, " + poisoned)};
  }

  const Concern concern_;
  int64_t walked_ = 0;
};

class AbiSuite : public Suite {
 public:
  explicit AbiSuite(Session& session) : session_(session) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    const auto add = [&](const Routine& routine) {
      for (const Group& group : kConcerns)
        list.push_back(routine_check(group.prefix, routine, group.description, Level::quick));
    };
    for (const Routine& routine : routines::all()) add(routine);
    // The rest of LAPACK is compiled Fortran over these and the BLAS.
    for (const std::string& name : lapack::routine_names(kThreaded)) {
      if (!starts_with(name, kLapackePrefix)) add(*lapack::find_routine(name));
    }
    add_toolchain_checks(list);
    add_openmp_checks(list);
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    for (const Group& group : kConcerns) {
      if (!starts_with(check, group.prefix)) continue;
      const Routine* routine = routines::named_after(group.prefix, check);
      if (routine == nullptr) routine = lapack::find_routine(check.substr(strlen(group.prefix)));
      if (routine != nullptr)
        return std::unique_ptr<Cases>(new CallCases(session_, *routine, check, group.concern));
    }
    std::unique_ptr<Cases> of_openmp = open_openmp_check(session_.request, check);
    return of_openmp ? std::move(of_openmp) : open_toolchain_check(session_.request, check);
  }

 private:
  Session& session_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new AbiSuite(context.blas));
}

}  // namespace abi
}  // namespace numport
