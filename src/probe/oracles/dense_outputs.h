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

// `operands` starts as a copy of the inputs, and gets the outputs, which last until free_temporaries().
oracle_case run_oracle(const call::Problem& problem, const std::unique_ptr<call::OperandMemory>* memory,
                       int64_t info, std::vector<oracle_operand>& operands);

}  // namespace oracles
}  // namespace numport
