// Prepares, makes and judges the calls of one case. A trial is used by one thread at a time. Reuse it, since
// it keeps its memory for the next case.
#pragma once

#include <memory>
#include <vector>

#include "probe/call/arguments.h"
#include "probe/call/judge.h"
#include "probe/call/library.h"
#include "probe/call/xerbla.h"
#include "probe/core/heap_watch.h"
#include "probe/oracles/evidence.h"

namespace numport {
namespace call {

constexpr const char* kHeapSignature = "write-after:heap";

class Trial {
 public:
  explicit Trial(Library& library) : library_(library) {}

  // `slack` moves operands that many bytes away from the guard that they would touch.
  void prepare(const Routine& routine, const Case& call, int64_t slack = 0);
  // For repeat(). Keeps the problem, and what has been verified of it, if it is the last one again.
  void prepare_to_repeat(const Routine& routine, const Case& call);
  // The same problem in memory of its own.
  void prepare_like(const Trial& other);
  // After the library has been loaded again.
  void forget_function() { routine_found_ = nullptr; }

  void call(Scratch scratch = Scratch::whatever, bool watch_flags = false);
  // Overwrites the outputs with poison as it reads them.
  std::vector<Failure> judge(bool explain);
  // In place of judge(), for a routine with an output oracle.
  oracles::Evidence find_evidence() const;

  // Calls and judges, any number of times after one prepare(). An output with the same bytes as
  // one that has passed is not judged again, so nearly all the time goes to the library.
  std::vector<Failure> repeat(bool explain);

  const Problem& first_problem() const { return *members_[0].problem; }
  // Of the first problem.
  OperandMemory& memory(int operand) { return *members_[0].memory[operand]; }
  Curve& errors() { return output_judge_.errors; }
  const CheckedCall& checked_call() const { return call_; }
  // Of the prepared call, without making it.
  int stack_arguments();

  bool counts_threads = false;  // those that touch the operands
  size_t threads_expected = 64;
  uint64_t threads_counted = 0;
  uint64_t calls = 0;
  uint64_t library_ticks =
      0;  // not of a call whose threads are counted, which spends its time in our handler

 private:
  struct Member {
    std::shared_ptr<Problem> problem;
    std::unique_ptr<OperandMemory> memory[Model::kMostOperands];
    std::vector<char> initial[Model::kMostOperands];
    std::vector<char> verified[Model::kMostOperands];
  };

  // Calls visit(member, operand) for each operand with memory of its own.
  template <typename Visit>
  void for_each_memory(Visit visit);
  void fill_memory(int64_t slack);
  void find_functions();
  void arm_operands();
  // `index` is into Routine::invocations. The first three return whether the case can go on.
  bool choose_workspace_lengths(size_t index);
  bool call_preliminary(size_t index, int64_t expected);  // an earlier call or a query
  bool check_info_and_workspaces(size_t index, int64_t expected);
  void pass_arguments(size_t index, Scratch scratch);
  void invoke();
  // Lowers the severities to what the case allows, and drops failures that are like an earlier one.
  std::vector<Failure> limited(std::vector<Failure> failures) const;

  Library& library_;
  const Routine* routine_ = nullptr;
  const Routine* routine_found_ = nullptr;
  std::vector<void*> functions_;  // by invocation
  Member members_[kMostMembers];
  int member_count_ = 0;
  ArgumentList::Member passed_[kMostMembers] = {};
  std::vector<std::unique_ptr<Workspace>> workspaces_;
  std::vector<Failure> call_failures_;  // of INFO and the workspaces, which the next call overwrites
  bool has_outputs_ = false;            // every call was made, and gave the INFO that it should
  int64_t info_ = 0;                    // of the latest call
  bool repeating_ = false;
  bool has_failed_ = false;  // in a repetition
  ArgumentList arguments_;
  CheckedCall call_;
  XerblaCall xerbla_ = XerblaCall();
  HeapOverrun heap_overrun_ = HeapOverrun();
  OutputJudge output_judge_;
};

}  // namespace call
}  // namespace numport
