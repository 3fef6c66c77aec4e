#include "probe/suites/lapack/group_cases.h"

#include "probe/call/case_knobs.h"
#include "probe/call/emit/program.h"
#include "probe/call/emit/short_program.h"
#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "probe/routines/lapack/description.h"
#include "probe/routines/lapack/families.h"
#include "protocol/text.h"

namespace numport {
namespace lapack {

using namespace call;

namespace {

// In the order of the oracles' enums.
const char* const kMatrixNames[] = {"random", "constant", "low-rank", "clustered",
                                    "graded", "sparse",   "singular", "indefinite"};
const char* const kScaledNames[] = {"all", "column", "matrix", "right-side"};
const char* const kScaledTexts[] = {"the input", "one column", "the matrix", "the right side"};

constexpr int64_t kMostUsedWeight = 2;
constexpr int64_t kLapackeDivisor = 2;
// A fault in LAPACK shows in each precision, interface and group, and in every driver above it.
constexpr int64_t kStudyDivisor = 100;
constexpr int64_t kSpecialStudyDivisor = 160;
constexpr int64_t kMicrosecondsPerTimeout = 20000;

// On Inf or NaN, a loop that counts its turns may take all of them.
constexpr int64_t kSpecialSlowness = 4;
constexpr int64_t kLeastCpuLimit = 2000;
constexpr int64_t kCpuLimitPerCost = 10;
constexpr int64_t kEmulatedSlowness = 40;
constexpr int64_t kReplayPatience = 300;  // MKL takes 0.2 s to give up on some 2 x 2 matrices

void add_set_knob(Knobs& knobs, const char* name, int slot, const char* const* names, unsigned set) {
  std::vector<std::string> words;
  std::vector<int64_t> values;
  for (int bit = 0; set >> bit != 0; ++bit) {
    if ((set >> bit & 1) == 0) continue;
    words.emplace_back(names[bit]);
    values.push_back(bit);
  }
  knobs.add_choice(name, slot, words, values);
}

int64_t value_of(Data data) { return static_cast<int64_t>(data); }

}  // namespace

GroupCases::GroupCases(Session& session, const Routine& routine, const Group& group, const std::string& id)
    : RoutineCases(session, routine, id), group_(group) {
  study_divisor = (group.knobs & kSpecialKnobs) != 0 ? kSpecialStudyDivisor : kStudyDivisor;
  add_routine_knobs(routine, 0, knobs);
  add_data_knobs();
}

void GroupCases::add_data_knobs() {
  const InputRange inputs = inputs_of(routine_);
  const auto has = [&](GroupKnobs wanted) { return (group_.knobs & wanted) != 0; };
  if (has(kMemoryKnobs)) {
    add_place_knob(routine_, knobs);
    knobs.add_choice("unset", kData, {"large", "nan"}, {value_of(Data::plain), value_of(Data::unread)});
  }
  if (has(kMatrixKnob)) add_set_knob(knobs, "matrix", kMatrix, kMatrixNames, inputs.matrices);
  if (has(kScaleKnobs)) {
    knobs.add_exponent("scale", kScale, routine_.format.min_exponent, routine_.format.max_exponent);
    add_set_knob(knobs, "scaled", kScaled, kScaledNames, inputs.scaled);
  }
  if (has(kSpecialKnobs)) {
    knobs.add_choice("value", kData, {"nan", "inf"}, {value_of(Data::nan), value_of(Data::infinity)});
    add_target_knob(routine_, knobs);
    knobs.add_choice("spots", kSpots, {"one", "mirrored", "column", "all"});
    add_spot_knobs(knobs);
  }
  if (has(kIllegalKnob)) add_bad_knob(routine_, knobs);
}

std::string GroupCases::skip_reason() {
  const std::string reason = RoutineCases::skip_reason();
  // Its own xerbla might end the process, as it may.
  const bool needs_xerbla = (group_.knobs & kIllegalKnob) != 0 && !session_.library.facts.abi.fortran_xerbla;
  return reason.empty() && needs_xerbla ? "the library's errors do not reach the probe's xerbla" : reason;
}

bool GroupCases::advance() {
  const auto level = static_cast<int>(session_.request.level);
  const int64_t budget = group_.microseconds[level] * (routine_.is(kMostUsed) ? kMostUsedWeight : 1) /
                         (routine_.lapacke ? kLapackeDivisor : 1);
  if (cases_ >= group_.least_cases[level] && spent_ >= budget) return false;
  do {
    Draw draw(routine_, check_seed_, drawn_++);
    group_.draw(draw);
    settings = draw.call.settings;
  } while (!invalid_reason(settings).empty());
  ++cases_;
  spent_ += cost();
  return true;
}

std::string GroupCases::invalid_reason(const Settings& candidate) {
  const Case the_case = {candidate};
  model_.define(routine_, the_case);
  const std::string reason = why_invalid(model_, the_case);
  return reason.empty() ? why_unfit(group_, model_, the_case) : reason;
}

int64_t GroupCases::cost() {
  return RoutineCases::cost() * (current().has_special_data() ? kSpecialSlowness : 1);
}

int64_t GroupCases::cpu_limit() {
  if (!current().has_special_data() || !session_.request.blas.limits_cpu || is_slow_on_nan(routine_))
    return 0;
  return (kLeastCpuLimit + kCpuLimitPerCost * cost()) *
         (session_.request.is_emulated ? kEmulatedSlowness : 1);
}

// Dozens of checks may hang, and the driver would wait seconds for each. A call on finite data comes first,
// so that the library has loaded what it needs, and an emulator has translated it.
void GroupCases::call_with_cpu_limit(bool is_patient) {
  Trial& trial = session_.trial;
  Case finite = current();
  finite.set_data(Data::plain);
  trial.prepare(routine_, finite);
  trial.call();
  trial.prepare(routine_, current());
  limit_cpu(cpu_limit() * (is_patient ? kReplayPatience : 1));
  trial.call();
  limit_cpu(0);
}

std::vector<Failure> GroupCases::run(bool explain) {
  Trial& trial = session_.trial;
  record().timeout_factor = static_cast<uint32_t>(1 + cost() / kMicrosecondsPerTimeout);
  if (cpu_limit() > 0) {
    call_with_cpu_limit(explain);
  } else {
    trial.prepare(routine_, current());
    trial.call();
  }
  trial.errors().clear();
  std::vector<Failure> failures = trial.judge(explain);
  for (const auto& point : trial.errors()) raise_curve(curve, point.first, point.second);
  collect(trial, *this);
  return failures;
}

std::string GroupCases::call() {
  const Case the_case = current();
  std::string text = RoutineCases::call();
  if (the_case[kMatrix] != RANDOM)
    text += printed(" on a matrix that is %s", kMatrixNames[the_case[kMatrix]]);
  if (the_case[kScale] != 0)
    text +=
        printed(" with %s times 2^%d", kScaledTexts[the_case[kScaled]], static_cast<int>(the_case[kScale]));
  if (!the_case.has_special_data()) return text;
  return text + (the_case.data() == Data::nan ? " with NaN in " : " with Inf in ") +
         routine_.arguments[the_case[kTarget]].name;
}

std::string GroupCases::c_program() {
  const std::string text = short_program(session_, routine_, current());
  return text.empty() ? program_for(session_, routine_, {current()}) : text;
}

}  // namespace lapack
}  // namespace numport
