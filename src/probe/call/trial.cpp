#include "probe/call/trial.h"

#include "probe/call/severity.h"
#include "probe/core/channel.h"
#include "probe/core/check.h"
#include "probe/oracles/dense_outputs.h"
#include "protocol/text.h"

namespace numport {
namespace call {

template <typename Visit>
void Trial::for_each_memory(Visit visit) {
  for (int m = 0; m < member_count_; ++m) {
    const Problem& problem = *members_[m].problem;
    for (int index = 0; index < problem.operand_count(); ++index) {
      if (problem.operand(index).has_own_memory()) visit(members_[m], index);
    }
  }
}

void Trial::prepare(const Routine& routine, const Case& call, int64_t slack) {
  routine_ = &routine;
  member_count_ = member_count(routine, call);
  for (int m = 0; m < member_count_; ++m) {
    if (members_[m].problem.use_count() != 1) members_[m].problem = std::make_shared<Problem>();
    members_[m].problem->prepare(routine, member_case(routine, call, m), library_.facts.abi.integer_bits);
  }
  fill_memory(slack);
}

void Trial::prepare_to_repeat(const Routine& routine, const Case& call) {
  const auto same_slots = [&](size_t first, size_t end) {
    return std::equal(call.settings.data() + first, call.settings.data() + end,
                      first_problem().call().settings.data() + first);
  };
  const bool same = repeating_ && !has_failed_ && routine_ == &routine && same_slots(0, kFirstFreeSlot) &&
                    same_slots(kWorkspace, call.settings.size());
  if (!same) prepare(routine, call);
}

void Trial::prepare_like(const Trial& other) {
  routine_ = other.routine_;
  member_count_ = other.member_count_;
  for (int m = 0; m < member_count_; ++m) members_[m].problem = other.members_[m].problem;
  fill_memory(0);
}

void Trial::fill_memory(int64_t slack) {
  repeating_ = has_failed_ = false;
  while (workspaces_.size() < routine_->workspace_arguments.size()) workspaces_.emplace_back(new Workspace);
  for_each_memory([&](Member& member, int index) {
    if (!member.memory[index]) member.memory[index].reset(new OperandMemory);
    member.memory[index]->fill(*member.problem, index, slack);
  });
}

void Trial::find_functions() {
  if (routine_found_ == routine_) return;
  routine_found_ = nullptr;
  functions_.clear();
  for (const Invocation& invocation : routine_->invocations)
    functions_.push_back(library_.function_of(*routine_, invocation));
  routine_found_ = routine_;
}

void Trial::arm_operands() {
  for_each_memory([&](Member& member, int index) {
    passed_[&member - members_].problem = member.problem.get();
    passed_[&member - members_].operands[index] = member.memory[index]->arm();
  });
}

void Trial::pass_arguments(size_t index, Scratch scratch) {
  const Abi& abi = library_.facts.abi;
  for (const int position : routine_->workspace_arguments) {
    const Argument& argument = routine_->arguments[position];
    workspaces_[argument.workspace_index]->prepare(*routine_, argument, abi, first_problem().call());
  }
  call_.begin(routine_found_ == routine_ ? functions_[index] : nullptr, scratch);
  arguments_.pass(call_, abi, routine_->invocations[index], passed_, member_count_, workspaces_);
}

int Trial::stack_arguments() {
  arm_operands();
  pass_arguments(routine_->invocations.size() - 1, Scratch::whatever);
  return call_.stack_arguments();
}

void Trial::invoke() {
  take_xerbla_call();  // a call that crashed may have left one
  begin_heap_watch();
  call_.invoke();
  heap_overrun_ = end_heap_watch();
  xerbla_ = take_xerbla_call();
  ++calls;
  if (!counts_threads) library_ticks += call_.ticks_taken();
}

bool Trial::check_info_and_workspaces(size_t index, int64_t expected) {
  const Invocation& invocation = routine_->invocations[index];
  const Abi& abi = library_.facts.abi;
  bool is_right = true;
  info_ = 0;
  for (const int position : invocation.arguments) {
    const Argument& argument = routine_->arguments[position];
    if (argument.type == Argument::workspace) workspaces_[argument.workspace_index]->judge(call_failures_);
    if (argument.type != Argument::info) continue;
    info_ = routine_->lapacke ? call_.integer_result() : arguments_.take_info(position, abi);
    if (abi.integer_bits == 32) info_ = static_cast<int32_t>(info_);
    is_right = judge_info(first_problem(), invocation, info_, expected, call_failures_);
  }
  return is_right;
}

// When this returns false, what went wrong is still there for judge() to find.
bool Trial::call_preliminary(size_t index, int64_t expected) {
  pass_arguments(index, Scratch::whatever);
  invoke();
  return check_info_and_workspaces(index, expected) && info_ == 0 && !xerbla_.happened &&
         heap_overrun_.overrun_bytes == 0 && arguments_.overwritten(*routine_) == nullptr;
}

bool Trial::choose_workspace_lengths(size_t index) {
  if (routine_->workspace_arguments.empty()) return true;
  const Model& model = first_problem().model();
  const Case& call = first_problem().call();
  const Invocation& invocation = routine_->invocations[index];
  const bool queries = makes_query(call, invocation);
  for (size_t each = 0; each < model.workspace_lengths.size(); ++each)
    workspaces_[each]->length = model.workspace_lengths[each];
  for (const int position : invocation.arguments) {
    const Argument& argument = routine_->arguments[position];
    if (argument.type == Argument::workspace_length)
      workspaces_[argument.workspace_index]->length =
          queries ? kQueryLength : integer_value(model, call, argument);
  }
  if (!queries) return true;
  if (!call_preliminary(index, 0)) return false;
  for (const int position : invocation.arguments) {
    const Argument& argument = routine_->arguments[position];
    if (argument.type != Argument::workspace_length) continue;
    Workspace& workspace = *workspaces_[argument.workspace_index];
    const double answer = workspace.first_number();
    if (!(answer >= 0 && answer <= kLongestWorkspace)) {
      // A length that is only too long for the probe may be right.
      call_failures_.push_back(failure_of(
          Kind::api_error, answer >= 1 ? Severity::warn : Severity::fail, "query:" + argument.name,
          printed("a query of %s gives %s = %.17g", invocation.name.c_str(), argument.name.c_str(), answer)));
      return false;
    }
    workspace.length = static_cast<int64_t>(answer);
  }
  return true;
}

void Trial::call(Scratch scratch, bool watch_flags) {
  const Problem& problem = first_problem();
  find_functions();
  arm_operands();
  call_failures_.clear();
  has_outputs_ = false;
  const size_t own = routine_->invocations.size() - 1;
  for (size_t index = first_invocation(*routine_, problem.call()); index < own; ++index) {
    if (!choose_workspace_lengths(index) ||
        !call_preliminary(index, expected_info(problem, routine_->invocations[index])))
      return;
  }
  if (!choose_workspace_lengths(own)) return;

  pass_arguments(own, scratch);
  if (watch_flags) call_.watch_flags();
  if (counts_threads) {
    begin_step(kCountingStep);
    Arena::begin_thread_count(threads_expected);
    for_each_memory(
        [](Member& member, int index) { member.memory[index]->arena().protect_for_thread_count(); });
  }
  invoke();
  if (counts_threads) {
    for_each_memory([](Member& member, int index) { member.memory[index]->arena().reopen(); });
    threads_counted = Arena::counted_threads();
    begin_step("");
  }
  has_outputs_ = check_info_and_workspaces(own, expected_info(problem, routine_->invocations[own]));
  if (problem.model().operands.back().role == Role::returned)
    keep_returned_value(call_, problem, library_.facts.abi, *members_[0].memory[problem.operand_count() - 1]);
}

oracles::Evidence Trial::find_evidence() const {
  return has_outputs_ ? oracles::find_evidence(first_problem(), members_[0].memory, info_)
                      : oracles::Evidence();
}

std::vector<Failure> Trial::judge(bool explain) {
  std::vector<Failure> failures = call_failures_;
  judge_xerbla(first_problem(), xerbla_, failures);
  const bool has_oracle = first_problem().model().has_oracle();
  // LAPACK goes on after xerbla, and may then write outside its outputs.
  const bool judges_outputs = has_oracle || failures.empty();
  // cblas_xerbla need not return, so CBLAS promises nothing of what follows it.
  if (routine_->cblas && xerbla_.happened) return limited(failures);
  if (heap_overrun_.overrun_bytes > 0) {
    failures.push_back(failure_of(Kind::out_of_bounds, Severity::fail, kHeapSignature,
                                  std::string("writes ") + (heap_overrun_.runs_further ? "at least " : "") +
                                      counted(heap_overrun_.overrun_bytes, "byte") + " past a buffer of " +
                                      counted(heap_overrun_.buffer_bytes, "byte") + " that it allocated"));
  }
  if (const char* name = arguments_.overwritten(*routine_)) {
    failures.push_back(failure_of(Kind::out_of_bounds, Severity::fail, std::string("write-inside:") + name,
                                  printed("overwrites its argument %s", name)));
  }
  // This comes first, since judging an output consumes it.
  if (has_oracle && has_outputs_ && first_problem().call()[kBad] == 0)
    oracles::judge_outputs(first_problem(), members_[0].memory, info_, errors(), failures);
  for_each_memory([&](Member& member, int index) {
    const Problem& problem = *member.problem;
    OperandMemory& memory = *member.memory[index];
    judge_guards(problem, index, memory, failures);
    // A refused call leaves the input where its result would have gone.
    const int output = memory.placement().shared && problem.call()[kBad] == 0 ? index + 1 : index;
    if (memory.is_writable() && judges_outputs)
      output_judge_.judge(problem, output, memory, explain, failures);
  });
  return limited(failures);
}

std::vector<Failure> Trial::limited(std::vector<Failure> failures) const {
  const Problem& problem = first_problem();
  for (Failure& failure : failures) {
    failure.severity = std::min(
        failure.severity, max_severity(problem.model(), problem.call(), library_.facts.abi, failure.kind));
  }
  // Members of a batch, and the two outputs of a rotation, tend to fail alike.
  for (size_t i = failures.size(); i-- > 1;) {
    const auto alike = [&](const Failure& earlier) { return earlier.is_like(failures[i]); };
    const auto position = failures.begin() + static_cast<std::ptrdiff_t>(i);
    if (std::any_of(failures.begin(), position, alike)) failures.erase(position);
  }
  return failures;
}

std::vector<Failure> Trial::repeat(bool explain) {
  for_each_memory([&](Member& member, int index) {
    OperandMemory& memory = *member.memory[index];
    memory.arena().close_guards();
    if (!memory.is_writable()) return;
    if (repeating_) return memory.restore(member.initial[index]);
    memory.save(member.initial[index]);
    member.verified[index].clear();
  });
  repeating_ = true;
  call();
  heartbeat();

  bool matches_verified = call_failures_.empty() && !xerbla_.happened && heap_overrun_.overrun_bytes == 0 &&
                          arguments_.overwritten(*routine_) == nullptr;
  for_each_memory([&](Member& member, int index) {
    const OperandMemory& memory = *member.memory[index];
    matches_verified &=
        !memory.arena().has_guard_hit() && (!memory.is_writable() || memory.matches(member.verified[index]));
  });
  if (matches_verified) return {};
  for_each_memory([&](Member& member, int index) {
    if (member.memory[index]->is_writable()) member.memory[index]->save(member.verified[index]);
  });
  std::vector<Failure> failures = judge(explain);
  has_failed_ |= !failures.empty();
  if (!failures.empty()) for_each_memory([](Member& member, int index) { member.verified[index].clear(); });
  return failures;
}

}  // namespace call
}  // namespace numport
