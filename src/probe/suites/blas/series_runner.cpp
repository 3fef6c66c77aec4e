#include "probe/suites/blas/series_runner.h"

#include "probe/call/judge.h"
#include "probe/call/xerbla.h"
#include "probe/core/channel.h"
#include "probe/core/heap_watch.h"

namespace numport {
namespace blas {

using namespace call;

namespace {

// Reading the clock would cost a tenth of the time, so most calls count as long as the last one timed.
constexpr int kTimedEvery = 11;

// Puts the initial values back, and returns whether what they replace is the answer.
template <typename Bits>
bool exchange(char* address, const int32_t* offsets, size_t count, const char* initial,
              const uint64_t* answer) {
  Bits* const numbers = reinterpret_cast<Bits*>(address);
  Bits difference = 0;
  for (size_t i = 0; i < count; ++i) {
    Bits& number = numbers[offsets[i]];
    const auto wanted = static_cast<Bits>(answer[i]);
    // Zeros of either sign are equal.
    if (__builtin_expect(number != wanted, 0)) difference |= static_cast<Bits>((number | wanted) << 1);
    number = reinterpret_cast<const Bits*>(initial)[offsets[i]];
  }
  return difference == 0;
}

}  // namespace

Cases::SeriesResult SeriesRunner::run(const Routine& routine, Series& series, const Cases::Filter& skips) {
  begin(routine, series);
  Record& progress = record();
  for (int number = 0;; ++number) {
    const uint64_t* answer = answers_.bits_for(series);
    begin_heap_watch();
    if (number < 2 || number % kTimedEvery == 0) {
      call_.invoke();
    } else {
      call_.invoke_again();
    }
    const bool overran = end_heap_watch().overrun_bytes > 0;
    const bool refused = take_xerbla_call().happened;
    library_ticks += call_.ticks_taken();
    ++progress.calls;
    heartbeat_unlocked();
    if (overran || refused || !is_right(answer)) return Cases::SeriesResult::needs_single_run;

    if (!series.step()) return Cases::SeriesResult::passed;
    ++progress.case_index;
    if (skips && skips(series.call.settings)) return Cases::SeriesResult::skipped;
    for (int a = 0; a < series.axis_count; ++a) follow(series.axes[a], series.call);
  }
}

std::vector<Failure> SeriesRunner::guard_failures() const {
  std::vector<Failure> failures;
  for (int operand = 0; operand < passed_count_; ++operand)
    judge_guards(problem_, operand, passed_[operand]->memory, failures);
  return failures;
}

void SeriesRunner::begin(const Routine& routine, const Series& series) {
  if (routine_ != &routine) function_ = library_.function_of(routine, routine.invocations.back());
  routine_ = &routine;
  problem_.prepare(routine, series.call);
  answers_.begin(problem_);

  int choices[Model::kMostOperands] = {};
  for (int a = 0; a < series.axis_count; ++a) {
    if (series.axes[a].type != Axis::scalar) choices[series.axes[a].operand] = series.axes[a].at;
  }
  ArgumentList::Member member = {&problem_, {}};
  passed_count_ = 0;
  for (int operand = 0; operand < problem_.operand_count(); ++operand) {
    if (problem_.operand(operand).role == Role::hidden) break;
    for (const std::unique_ptr<Copy>& copy : copies_[operand]) {
      if (copy) copy->filled = false;
    }
    passed_[passed_count_++] = &filled_copy(operand, choices[operand]);
    member.operands[operand] = passed_[operand]->address;
  }
  returns_value_ = problem_.model().operands.back().role == Role::returned;
  if (problem_.model().expect != nullptr)
    reduction_ = problem_.model().expect(problem_, passed_count_ - 1, 0, 0);
  call_.begin(function_);
  arguments_.pass(call_, library_.facts.abi, routine.invocations.back(), &member, 1, {});
}

SeriesRunner::Copy& SeriesRunner::filled_copy(int operand, int choice) {
  std::unique_ptr<Copy>& owner = copies_[operand][choice];
  if (!owner) owner.reset(new Copy);
  Copy& copy = *owner;
  const Operand& shape = problem_.operand(operand);
  copy.memory.fill(problem_, operand, 0);
  copy.filled = true;
  copy.address = copy.memory.arm();
  copy.stride = shape.stride;
  if (!shape.is_output()) return copy;
  copy.memory.save(copy.image);
  copy.initial = copy.image.data() + copy.memory.placement().lead_bytes;
  copy.offsets.resize(static_cast<size_t>(shape.stored_count() * shape.parts));
  int32_t* next = copy.offsets.data();
  const auto step = static_cast<int32_t>(shape.step() * shape.parts);
  for (int64_t line = 0; line < shape.lines; ++line) {
    auto offset = static_cast<int32_t>(offset_of(shape, shape.first(line), line));
    for (int64_t left = shape.end(line) - shape.first(line); left > 0; --left, offset += step) {
      *next++ = offset;
      if (shape.parts == 2) *next++ = offset + 1;
    }
  }
  return copy;
}

void SeriesRunner::follow(const Axis& axis, const Case& call) {
  if (axis.type == Axis::scalar)
    return arguments_.change_scalar(call_, *routine_, axis.argument, axis.choices[axis.at]);
  Copy* copy = copies_[axis.operand][axis.at].get();
  if (copy == nullptr || !copy->filled) {
    problem_.rearrange(axis.operand, call);
    copy = &filled_copy(axis.operand, axis.at);
  }
  passed_[axis.operand] = copy;
  arguments_.change(routine_->operand_arguments[axis.operand], reinterpret_cast<uintptr_t>(copy->address));
  if (axis.type == Axis::stride) arguments_.change(axis.argument, static_cast<uint64_t>(copy->stride));
}

// Leaves the outputs as they were before the call, if they are right.
bool SeriesRunner::is_right(const uint64_t* answer) {
  OperandMemory& last = passed_[passed_count_ - 1]->memory;
  if (returns_value_) keep_returned_value(call_, problem_, library_.facts.abi, last);
  bool right = arguments_.overwritten(*routine_) == nullptr;
  if (problem_.model().expect != nullptr)
    right &= reduction_.admits(problem_.model().operands.back().format.to_double(last.bits_at(0)));
  for (int operand = 0; operand < passed_count_; ++operand)
    right &= !passed_[operand]->memory.arena().has_guard_hit();
  for (const Equation& equation : problem_.model().equations) {
    const Copy& copy = *passed_[equation.output];
    const size_t count = copy.offsets.size();
    right &= problem_.operand(equation.output).format.bytes == 8
                 ? exchange<uint64_t>(copy.address, copy.offsets.data(), count, copy.initial, answer)
                 : exchange<uint32_t>(copy.address, copy.offsets.data(), count, copy.initial, answer);
    right &= copy.memory.matches(copy.image);
    answer += count;
  }
  return right;
}

}  // namespace blas
}  // namespace numport
