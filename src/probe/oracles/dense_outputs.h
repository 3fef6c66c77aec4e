// Gives an output oracle the outputs of a case, and turns its verdict into a failure.
#pragma once

#include <memory>
#include <vector>

#include "probe/call/operand_memory.h"
#include "protocol/messages.h"

namespace numport {
namespace oracles {

// `memory` has the operands, as the last call left them. `errors` gets the largest error of a right answer,
// as a share of its bound, by the order of the problem.
void judge_outputs(const call::Problem& problem, const std::unique_ptr<call::OperandMemory>* memory,
                   int64_t info, Curve& errors, std::vector<Failure>& failures);

// One real number of an output that shows by itself that the oracle rejects the outputs.
struct WrongNumber {
  int operand = -1;  // if there is none
  int64_t offset = 0;
  double expected = 0;
  double bound = 0;  // infinite if any finite number would do
};

WrongNumber find_wrong_number(const call::Problem& problem,
                              const std::unique_ptr<call::OperandMemory>* memory, int64_t info);

}  // namespace oracles
}  // namespace numport
