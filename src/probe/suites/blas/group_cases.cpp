#include "probe/suites/blas/group_cases.h"

#include "probe/call/case_knobs.h"
#include "probe/call/emit/program.h"
#include "probe/call/emit/short_program.h"
#include "probe/core/channel.h"
#include "protocol/text.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

constexpr int kPlainTries = 3;
constexpr int64_t kWidestOverread = 1024;

// A routine's measure of work, in the units of Model::cost(). It does not depend on
// the machine, so that every architecture runs the same cases.
int64_t routine_budget(const Routine& routine) {
  const int64_t millions = routine.is(kLevel3)           ? 36
                           : routine.is(kLevel2)         ? 11
                           : routine.has(Argument::size) ? 5
                                                         : 1;
  return millions * 1000000;
}

class GroupCases : public RoutineCases {
 public:
  GroupCases(Session& session, SeriesRunner& series_runner, const Routine& routine, const Group& group,
             const std::string& id)
      : RoutineCases(session, routine, id),
        group_(group),
        series_runner_(series_runner),
        series_draw_(routine, group, check_seed_) {
    // The groups that have only a list have it because their cases are slow.
    if (group.shape == nullptr) study_divisor = 8;
    add_routine_knobs(routine, std::string(group.name) == "empty" ? 0 : 1, knobs);
    if (group.add_knobs != nullptr) group.add_knobs(routine, knobs);
    settings[kData] = static_cast<int64_t>(group.data);
  }

  std::string skip_reason() override {
    const Abi& abi = session_.library.facts.abi;
    const bool unreachable =
        std::string(group_.name) == "xerbla" && !(routine_.cblas ? abi.cblas_xerbla : abi.fortran_xerbla);
    const std::string lacking = RoutineCases::skip_reason();
    return lacking.empty() && unreachable ? "the library does not let a program replace xerbla" : lacking;
  }

  bool advance() override {
    // A level's cases follow all those of the level before.
    while (!advance_in_series() && !advance_at_random() && !advance_in_list() && !begin_series()) {
      if (level_ == session_.request.level) return false;
      level_ = static_cast<Level>(static_cast<int>(level_) + 1);
    }
    return true;
  }

  bool is_ordinary() const override { return group_.data == Data::plain && current()[kBad] == 0; }
  bool is_in_series() const override { return in_series_; }

  SeriesResult run_series(const Filter& skips) override {
    if (!in_series_) return SeriesResult::needs_single_run;

    const SeriesResult result = series_runner_.run(routine_, series_, skips);
    failed_in_series_ = result == SeriesResult::needs_single_run;
    library_ticks += series_runner_.library_ticks;
    series_runner_.library_ticks = 0;
    settings = series_.call.settings;
    return result;
  }

  std::vector<Failure> run(bool explain) override {
    session_.trial.errors().clear();
    std::vector<Failure> failures = attempt(current(), 0, explain);
    for (const auto& error : session_.trial.errors()) raise_curve(curve, error.first, error.second);
    for (Failure& failure : failures) {
      if (failure.kind == Kind::precision || failure.kind == Kind::special_value)
        retry_with_plain_data(failure, explain);
      if (explain && starts_with(failure.signature, "read-") && current().place() != Place::inside)
        measure_overread(failure);
    }
    if (failed_in_series_) explain_series_failure(failures);
    return failures;
  }

  std::string c_program() override {
    const std::string text = short_program(session_, routine_, current());
    return text.empty() ? program_for(session_, routine_, {current()}) : text;
  }

 private:
  void explain_series_failure(std::vector<Failure>& failures) {
    failed_in_series_ = false;
    if (failures.empty()) failures = series_runner_.guard_failures();
    if (failures.empty()) {
      failures.push_back(failure_of(Kind::wrong_result, crash_severity(), "intermittent",
                                    "goes wrong after other calls, and is right when it is called again"));
    }
  }

  bool advance_at_random() {
    static const int64_t twelfths[][3] = {{1, 3, 96}, {4, 14, 288}};  // the second for the most used
    static const uint64_t fewest[] = {12, 24, 48};
    const auto level = static_cast<int>(level_);
    const int64_t budget =
        routine_budget(routine_) / 1000 * group_.share * twelfths[routine_.is(kMostUsed) ? 1 : 0][level] / 12;
    // A group with a list needs fewer cases by chance.
    const uint64_t least = fewest[level] / (group_.case_list != nullptr && !routine_.is(kMostUsed) ? 3 : 1);
    if (group_.shape == nullptr || (spent_ >= budget && drawn_ >= least)) return false;
    Draw draw(routine_, check_seed_, drawn_++);
    draw.call.set_data(group_.data);
    draw.ordinary();
    group_.shape(draw);
    settings = draw.call.settings;
    model_.define(routine_, draw.call);
    spent_ += model_.cost() * member_count(routine_, draw.call);
    return true;
  }

  bool advance_in_list() {
    if (group_.case_list == nullptr || listed_ >= group_.case_list->length(routine_, level_)) return false;
    Draw draw(routine_, ~check_seed_, static_cast<uint64_t>(listed_++));
    draw.call.set_data(group_.data);
    draw.ordinary();
    group_.case_list->shape(draw);
    settings = draw.call.settings;
    return true;
  }

  bool advance_in_series() {
    if (!in_series_) return false;
    if (!series_.step()) return begin_series();
    settings = series_.call.settings;
    return true;
  }

  bool begin_series() {
    in_series_ = series_draw_.next(series_, level_);
    if (in_series_) settings = series_.call.settings;
    return in_series_;
  }

  std::vector<Failure> attempt(const Case& call, int64_t slack, bool explain) {
    Trial& trial = session_.trial;
    trial.prepare(routine_, call, slack);
    trial.call();
    collect(trial, *this);
    return trial.judge(explain);
  }

  // If the call is wrong with plain data too, the failure is a wrong result and not one of precision or
  // special values.
  void retry_with_plain_data(Failure& failure, bool explain) {
    Case plain = current();
    plain.set_data(Data::plain);
    plain[kLongSum] = 0;
    for (const int slot : {kAlpha, kBeta}) {
      if (std::abs(plain[slot]) > 16) plain.set_scalar(slot, Number{5, 0});
    }
    // Small integers may happen to hide a lost term.
    for (int tries = 0; tries < kPlainTries && failure.kind != Kind::wrong_result; ++tries) {
      for (const Failure& other : attempt(plain, 0, explain)) {
        // A NaN now is the special value again, left in a buffer of the library's.
        if (other.kind != Kind::wrong_result || contains(other.summary, " is NaN")) continue;
        failure.kind = other.kind;
        failure.severity = other.severity;
      }
      ++plain.settings[kSeed];
    }
  }

  // A fault shows only that a read crossed the guard. Moving the guard away shows how far it goes.
  void measure_overread(Failure& failure) {
    const auto still_reads = [&](int64_t slack) {
      const std::vector<Failure> failures = attempt(current(), slack, false);
      return std::any_of(failures.begin(), failures.end(),
                         [&](const Failure& other) { return other.is_like(failure); });
    };
    if (still_reads(kWidestOverread)) return;
    const int64_t unit = routine_.format.bytes;
    int64_t enough = kWidestOverread / unit;
    for (int64_t too_little = 0; enough - too_little > 1;) {
      const int64_t middle = (too_little + enough) / 2;
      (still_reads(middle * unit) ? too_little : enough) = middle;
    }
    const size_t place = failure.summary.find(' ', failure.summary.find(" byte") + 1);
    failure.summary = "reads " + counted(enough * unit, "byte") + failure.summary.substr(place);
  }

  const Group& group_;
  SeriesRunner& series_runner_;
  Level level_ = Level::quick;  // whose cases are being drawn
  int64_t spent_ = 0;           // by the cases drawn at random
  int64_t listed_ = 0;

  SeriesDraw series_draw_;
  Series series_ = Series();
  bool in_series_ = false;
  bool failed_in_series_ = false;  // the current case, which has not been run alone yet
};

}  // namespace

std::unique_ptr<Cases> group_cases(Session& session, SeriesRunner& series_runner, const Routine& routine,
                                   const Group& group, const std::string& check) {
  return std::unique_ptr<Cases>(new GroupCases(session, series_runner, routine, group, check));
}

}  // namespace blas
}  // namespace numport
