// Turns a case into the arguments of a Fortran, CBLAS or LAPACKE call.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "probe/call/info.h"
#include "probe/call/operand_memory.h"
#include "probe/call/routine.h"
#include "probe/call/workspace.h"
#include "probe/core/checked_call.h"
#include "protocol/messages.h"

namespace numport {
namespace call {

// A batched call has groups of problems; any other has one problem.
constexpr int kMostGroups = 3;
constexpr int kLargestGroup = 2;
constexpr int kMostMembers = kMostGroups * kLargestGroup;

int member_count(const Routine& routine, const Case& call);
Case member_case(const Routine& routine, const Case& call, int member);

// A case with an illegal argument makes only the routine's own call, which must change nothing.
inline size_t first_invocation(const Routine& routine, const Case& call) {
  return call[kBad] != 0 ? routine.invocations.size() - 1 : 0;
}
// Whether a workspace query comes before this call.
inline bool makes_query(const Case& call, const Invocation& invocation) {
  return invocation.has_query && call[kWorkspace] != 0 && call[kBad] == 0;
}

// Of a flag, a size, a stride or a workspace's least length: what is passed, illegal if the case says so.
int64_t integer_value(const Model& model, const Case& call, const Argument& argument);
uint64_t scalar_bits(const Problem& problem, const Argument& argument, int part);
bool is_passed_by_value(const Routine& routine, const Argument& argument);
// Whether a flag is passed as a constant of the C interface, and not as a letter.
inline bool is_constant(const Routine& routine, const Argument& flag) {
  return routine.cblas || (routine.lapacke && flag.slot == kLayout);
}
// Such as "CblasNoTrans".
std::string flag_name(const Routine& routine, int64_t value);

enum class Return { nothing, index, real, complex, through_first_argument, through_last_argument };
Return return_of(const Model& model, const Abi& abi);
bool returned_in_registers(const CheckedCall& call, const Problem& problem, const Abi& abi,
                           std::complex<double>& value);
// Stores a value that came back in registers, so that it is judged like any other output.
void keep_returned_value(const CheckedCall& call, const Problem& problem, const Abi& abi,
                         OperandMemory& memory);

// "dgemm(transa=N, transb=T, m=2, ...)".
std::string call_text(const Routine& routine, const Case& call);

// Holds the arguments that are passed by reference.
class ArgumentList {
 public:
  struct Member {
    const Problem* problem;
    char* operands[Model::kMostOperands];
  };

  // `workspaces` is indexed by Argument::workspace_index.
  void pass(CheckedCall& call, const Abi& abi, const Invocation& invocation, const Member* members, int count,
            const std::vector<std::unique_ptr<Workspace>>& workspaces);
  // After the call: what it has left in its INFO argument, which is kUnsetInfo if it has left that alone.
  int64_t take_info(int argument, const Abi& abi);
  // After pass(), these give one argument another value for the next call. Not for a batch.
  void change(int argument, uint64_t word) {
    *homes_[argument] = cells_[argument * kNarrowCell] = copies_[argument * kNarrowCell] = word;
  }
  void change_scalar(const CheckedCall& call, const Routine& routine, int argument, Number value);
  // The name of one that the library overwrote, or null.
  const char* overwritten(const Routine& routine) const;

 private:
  // Each argument has a cell of this many words, or of one for each member of a batch.
  static constexpr size_t kNarrowCell = 2;

  static size_t cell_words(const Routine& routine) {
    return routine.is(kBatched) ? kMostMembers : kNarrowCell;
  }

  uint64_t cells_[kMostArguments * kMostMembers] = {};
  uint64_t copies_[kMostArguments * kMostMembers] = {};
  uint64_t* homes_[kMostArguments] = {};  // the cell, or the word that is passed by value
};

}  // namespace call
}  // namespace numport
