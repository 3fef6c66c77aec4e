// Turns what a call left in memory into failures, with the severity that they have in a call that the
// standard defines.
#pragma once

#include <vector>

#include "probe/call/operand_memory.h"
#include "probe/oracles/projection.h"
#include "protocol/messages.h"

namespace numport {
namespace call {

// A write fails, and a read is a warning. `bytes` is the distance from the operand, or the offset within it.
Failure stray_access(const char* name, bool write, GuardFault::Side side, int64_t bytes);

// "C(2,1)", counted from 1.
std::string element_name(const Operand& shape, int64_t position, int64_t line);

// Adds a failure for each guard of `memory` that the library touched.
void judge_guards(const Problem& problem, int operand, const OperandMemory& memory,
                  std::vector<Failure>& failures);

class OutputJudge {
 public:
  // Consumes the output in `memory`. `explain` counts the wrong elements, however many there are.
  void judge(const Problem& problem, int output, OperandMemory& memory, bool explain,
             std::vector<Failure>& failures);

  // The largest rounding error, as a share of its bound, by the length of the sum.
  Curve errors;

 private:
  void judge_values(const Problem& problem, int output, bool explain, std::vector<Failure>& failures);
  bool is_unchanged(const Problem& problem, int output) const;

  oracles::Projection projection_;
  ScratchArray<uint64_t> got_;
  std::vector<int64_t> all_lines_;
};

}  // namespace call
}  // namespace numport
