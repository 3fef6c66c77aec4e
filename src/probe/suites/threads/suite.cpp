// Checks a library with threads, its own and those of the program that calls it.
#include "probe/suite.h"
#include "probe/call/case_knobs.h"
#include "probe/call/script/program.h"
#include "probe/call/script/runner.h"
#include "probe/call/vast_cases.h"
#include "probe/core/channel.h"
#include "probe/core/cores.h"
#include "probe/core/tick_clock.h"
#include "probe/routines/routines.h"
#include "probe/suites/threads/float_flags.h"
#include "probe/suites/threads/limits.h"
#include "probe/suites/threads/scenario.h"
#include "protocol/text.h"

namespace numport {
namespace threads {

using namespace call;

namespace {

constexpr const char* kVastPrefix = "threads/sweep/vast-";
constexpr int kVastThreads = 128;

constexpr int64_t kMostThreads = 2048;
constexpr int64_t kGuessedMostThreads = 64;
constexpr int64_t kWorkPerTimeout = 30000000;  // in the units of Model::cost()

constexpr int64_t kLapackStudyDivisor = 3;  // one fault shows in every routine above it
constexpr int64_t kMicrosecondsPerProcess = 30000;
constexpr int64_t kMicrosecondsPerThread = 2000;
constexpr int kEnoughPromptFailures = 3;

// Tracks whether earlier scripts have left this process fit for the next one.
class ProcessHistory {
 public:
  bool can_perform(const Script& script, const Library& library) const {
    // Another kind of check may have loaded the library, without the script's variables, and started its
    // pool.
    if (!used_) return !library.is_loaded();
    return reusable_ && script.reuses_process && setting_of(script) == setting_;
  }

  void note(const Script& script) {
    used_ = true;
    reusable_ = script.reuses_process;
    setting_ = setting_of(script);
  }

 private:
  static Environment setting_of(const Script& script) {
    Environment setting = script.environment;
    setting[""] = std::to_string(script.cores) + (script.llvm_openmp ? " llvm" : "");
    return setting;
  }

  bool used_ = false;
  bool reusable_ = false;
  Environment setting_;
};

class ScenarioCases : public RoutineCases {
 public:
  ScenarioCases(Session& session, const Scenario& scenario, ProcessHistory& history)
      : RoutineCases(session, *scenario.routine, scenario.id), scenario_(scenario), history_(history) {
    if (routine_.is(kLapack)) study_divisor = kLapackStudyDivisor;
    add_routine_knobs(routine_, 1, knobs);
    add_place_knob(routine_, knobs);
    knobs.add_integer("threads", kThreads, 1, kMostThreads, 1);
    knobs.add_choice("via", kVia,
                     {"usual", "setter", "omp_set_num_threads", "OMP_NUM_THREADS", "own-variable"});
    if (has(kLaterThreads)) knobs.add_integer("then", kLaterThreads, 1, kMostThreads, 1);
    if (has(kCallers)) knobs.add_integer("callers", kCallers, 1, 1000, 1);
    if (has(kStack)) knobs.add_constant("stack", kStack, 64, kLargestStackKib, kLargestStackKib);
    if (has(kRepeats)) knobs.add_constant("repeats", kRepeats, 1, 100000, 1);
  }

  std::string skip_reason() override {
    const LibraryFacts& facts = session_.library.facts;
    const auto lacks = [&](Need need, const char* extra) {
      return (scenario_.needs & need) != 0 && !contains(facts.extras, extra);
    };
    if ((scenario_.needs & kThreadedLibrary) != 0 && facts.threading == "serial") return kIsSerial;
    if ((scenario_.needs & kFactorisations) != 0 &&
        !(contains(facts.routines, "dgetrf") && contains(facts.routines, "dpotrf")))
      return "the library does not export dgetrf and dpotrf";
    if (lacks(kShutdown, kHasShutdown)) return "the library has no call that shuts it down";
    if (lacks(kOpenMp, kHasGnuOpenMp)) return "libgomp is not installed";
    if (lacks(kLlvmOpenMp, kHasLlvmOpenMp)) return "LLVM's libomp is not installed";
    return RoutineCases::skip_reason();
  }

  bool advance() override {
    if (static_cast<int64_t>(drawn_) >= scenario_.cases[static_cast<int>(session_.request.level)])
      return false;
    const int compiled = session_.library.facts.most_threads;
    Draw draw(routine_, check_seed_, drawn_++);
    draw.ordinary();
    scenario_.shape(draw, Machine{true_core_count(), compiled > 0 ? compiled : kGuessedMostThreads});
    if (session_.request.blas.threads > 0) draw.call[kThreads] = session_.request.blas.threads;
    if (draw.call[kRepeats] == 0) draw.call[kRepeats] = 1;
    settings = drawn_settings_ = draw.call.settings;
    return true;
  }

  bool needs_new_process() const override { return !history_.can_perform(script(), session_.library); }

  std::vector<Failure> run(bool explain) override {
    Script current_script = script_for(case_to_run());
    // Counting is slow, and only the largest count is reported.
    current_script.counts_threads = most_threads < 2 || settings[kThreads] > most_asked_;
    most_asked_ = std::max(most_asked_, settings[kThreads]);
    history_.note(current_script);
    // Threads that outnumber the cores wait for each other a time slice at a time.
    model_.define(routine_, current());
    const int64_t oversubscription =
        std::max(settings[kThreads], settings[kLaterThreads]) / true_core_count() + settings[kCallers] / 8;
    record().timeout_factor =
        static_cast<uint32_t>(1 + model_.cost() / kWorkPerTimeout + oversubscription / 4);
    const TickClock clock;
    const ScriptResult result = run_script(current_script, session_, routine_, explain);
    // The smaller products that shrinking tries are not for the curve.
    if (check == kScalingCheck && result.failures.empty() && settings == drawn_settings_) {
      const auto operations = static_cast<double>(2 * settings[kM] * settings[kN] * settings[kK]);
      raise_curve(curve, settings[kThreads], operations / clock.seconds_in(result.fastest_ticks) / 1e9);
    }
    if (!result.failures.empty()) {
      ++prompt_failures_;
      has_failed_late_ |= static_cast<int64_t>(result.calls) > 2 * callers();
    }
    record().calls += result.calls;
    library_ticks += result.library_ticks;
    most_threads = std::max(most_threads, result.threads);
    return result.failures;
  }

  bool is_one_call() const override { return false; }
  // Each case may take a process of its own, and each thread a time slice.
  int64_t cost() override {
    return kMicrosecondsPerProcess + cost_of_threads() +
           RoutineCases::cost() * (1 + callers() * settings[kRepeats] / 8);
  }
  int64_t cost_of_step() override { return cost_of_threads() + RoutineCases::cost() * callers(); }
  Severity crash_severity() override {
    return script().warn_only != WarnOnly::nothing ? Severity::warn : RoutineCases::crash_severity();
  }
  std::string call() override { return RoutineCases::call() + " " + script().description; }

  std::string c_program() override {
    const Script current_script = script();
    return program_for(session_, routine_, current_script.problems, harness_for(current_script));
  }

 private:
  bool has(Slot slot) const { return std::count(scenario_.slots.begin(), scenario_.slots.end(), slot) > 0; }

  int64_t callers() const { return std::max<int64_t>(1, settings[kCallers]); }
  int64_t cost_of_threads() const {
    return kMicrosecondsPerThread * (callers() + settings[kThreads] + settings[kLaterThreads]);
  }

  // A defect that shows in each first call is no race, so the experiments that narrow it need few calls.
  Case case_to_run() const {
    Case the_case = current();
    if (prompt_failures_ >= kEnoughPromptFailures && !has_failed_late_ && settings != drawn_settings_)
      the_case[kRepeats] = std::min(the_case[kRepeats], kMostUntimedCalls);
    return the_case;
  }

  Script script() const { return script_for(current()); }
  Script script_for(const Case& the_case) const {
    ScriptBuilder builder(session_.library, the_case);
    scenario_.write(builder);
    return builder.script;
  }

  const Scenario& scenario_;
  ProcessHistory& history_;
  Settings drawn_settings_ = Settings();
  int64_t most_asked_ = 0;  // threads
  int prompt_failures_ = 0;
  bool has_failed_late_ = false;
};

class ThreadsSuite : public Suite {
 public:
  explicit ThreadsSuite(Session& session) : session_(session) {}

  std::vector<CheckInfo> checks() const override {
    std::vector<CheckInfo> list;
    add_flag_checks(list);
    for (const Scenario& scenario : scenarios()) {
      list.push_back(routine_check("", *scenario.routine, scenario.description, scenario.level));
      list.back().id = scenario.id;
      if ((scenario.needs & kRealFork) != 0)
        list.back().emulator_flaw = "QEMU itself fails when the child of a busy process starts threads";
    }
    for (const Routine& routine : routines::all()) {
      if (!has_vast_cases(routine, kVastThreads)) continue;
      list.push_back(vast_check(kVastPrefix, routine, "128 threads, with large sizes"));
      list.back().process = "vast";
    }
    add_limit_checks(list);
    return list;
  }

  std::unique_ptr<Cases> open(const std::string& check) override {
    for (const Scenario& scenario : scenarios()) {
      if (scenario.id == check)
        return std::unique_ptr<Cases>(new ScenarioCases(session_, scenario, history_));
    }
    const Routine* routine = routines::named_after(kVastPrefix, check);
    if (routine != nullptr && has_vast_cases(*routine, kVastThreads))
      return vast_cases(session_, *routine, check, kVastThreads);
    std::unique_ptr<Cases> limited = open_limit_check(session_, check);
    return limited ? std::move(limited) : open_flag_check(session_, check);
  }

 private:
  Session& session_;
  ProcessHistory history_;
};

}  // namespace

std::unique_ptr<Suite> make_suite(SuiteContext& context) {
  return std::unique_ptr<Suite>(new ThreadsSuite(context.blas));
}

}  // namespace threads
}  // namespace numport
