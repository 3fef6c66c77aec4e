// The simplest fact that shows a reader why an output oracle rejects the outputs.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "probe/call/operand_memory.h"

namespace numport {
namespace oracles {

struct Evidence {
  // From the one that says most of the outputs.
  enum Form { none, identity, number, not_finite };

  Form form = none;
  std::vector<int> operands;
  double bound = 0;

  // Of a number: a real one, or a part of a complex one.
  int64_t offset = 0;
  double expected = 0;

  // Of an identity: a broken_identity, with the operands' names in its texts.
  std::string name, term, total, setup;
  int64_t rows = 0, columns = 0, terms = 0;
  std::vector<std::vector<std::complex<double>>> given;  // by row
};

// `memory` has the operands, as the last call left them.
Evidence find_evidence(const call::Problem& problem, const std::unique_ptr<call::OperandMemory>* memory,
                       int64_t info);

}  // namespace oracles
}  // namespace numport
