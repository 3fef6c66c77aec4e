// Turns a case into the arguments of a Fortran or CBLAS call.
#pragma once

#include <string>
#include <vector>

#include "probe/arch/checked_call.h"
#include "probe/blas/problem.h"
#include "probe/blas/routine.h"
#include "protocol/messages.h"

namespace numport {
namespace blas {

// A batched call has groups of problems; any other has one problem.
constexpr int kMostGroups = 3;
constexpr int kLargestGroup = 2;
constexpr int kMostMembers = kMostGroups * kLargestGroup;

int member_count(const Routine& routine, const Case& call);
Case member_case(const Routine& routine, const Case& call, int member);

// Of a flag, a size or a stride: what is passed, illegal if the case says so.
int64_t integer_value(const Model& model, const Case& call, const Argument& argument);
uint64_t scalar_bits(const Problem& problem, const Argument& argument, int part);
bool is_passed_by_value(const Routine& routine, const Argument& argument);
// The CBLAS constant, such as "CblasNoTrans".
std::string flag_name(int64_t value);

enum class Return { nothing, index, real, complex, through_first_argument, through_last_argument };
Return return_of(const Model& model, const Abi& abi);

// "dgemm(transa=N, transb=T, m=2, ...)".
std::string call_text(const Routine& routine, const Case& call);

// Holds the arguments that are passed by reference.
class ArgumentList {
 public:
  struct Member {
    const Problem* problem;
    char* operands[Model::kMostOperands];
  };

  void pass(CheckedCall& call, const Abi& abi, const Member* members, int count);
  // The name of one that the library overwrote, or null.
  const char* overwritten(const Routine& routine) const;

 private:
  struct Cell {
    uint64_t words[kMostMembers];
  };
  static constexpr size_t kMostArguments = 16;

  Cell cells_[kMostArguments] = {};
  Cell copies_[kMostArguments] = {};
};

}  // namespace blas
}  // namespace numport
