#include "probe/oracles/dense_outputs.h"

#include "probe/call/judge.h"
#include "probe/core/channel.h"
#include "probe/core/check.h"

namespace numport {
namespace oracles {

using namespace call;

namespace {

matrix read_output(oracle_case& judged, const Operand& shape, const OperandMemory& memory) {
  const matrix values = new_matrix(&judged, shape.rows(), shape.columns());
  shape.for_each_element([&](int64_t position, int64_t line) {
    const int64_t offset = offset_of(shape, position, line);
    (shape.row_major ? AT(values, line, position) : AT(values, position, line)) =
        number_of(shape.to_double(memory.bits_at(offset)),
                  shape.parts == 2 ? shape.to_double(memory.bits_at(offset + 1)) : 0);
  });
  return values;
}

void judge_unit_diagonal(const Operand& shape, const OperandMemory& memory, std::vector<Failure>& failures) {
  for (int64_t line = 0; line < shape.lines; ++line) {
    const int64_t offset = offset_of(shape, line, line);
    if (memory.bits_at(offset) != memory.placement().poison)
      return failures.push_back(
          stray_access(shape.name, true, GuardFault::inside, offset * shape.format.bytes));
  }
}

Failure failure_for(const oracle_case& judged, const Model& model) {
  if (judged.verdict == POOR_INFO)
    return failure_of(Kind::special_value, Severity::warn, "special-info", judged.message);
  // LAPACK bounds its errors by a modest function of the order, and does not say which.
  if (judged.verdict == INACCURATE)
    return failure_of(Kind::precision, Severity::warn, "value", judged.message);
  const bool is_warning = model.has_open_accuracy && judged.verdict != NOT_FINITE_RESULT;
  return failure_of(Kind::wrong_result, is_warning ? Severity::warn : Severity::fail, "value",
                    judged.message);
}

}  // namespace

oracle_case run_oracle(const Problem& problem, const std::unique_ptr<OperandMemory>* memory, int64_t info,
                       std::vector<oracle_operand>& operands) {
  oracle_case judged = problem.dense_inputs().case_over(operands);
  judged.info = info;
  for (int index = 0; index < problem.operand_count(); ++index) {
    if (operands[index].is_result == 0) continue;
    operands[index].after = read_output(judged, problem.operand(index), *memory[index]);
    heartbeat();
  }
  problem.model().oracle.judge.run(&judged);
  return judged;
}

void judge_outputs(const Problem& problem, const std::unique_ptr<OperandMemory>* memory, int64_t info,
                   Curve& errors, std::vector<Failure>& failures) {
  std::vector<oracle_operand> operands = problem.dense_inputs().operands;
  for (int index = 0; index < problem.operand_count(); ++index) {
    if (operands[index].is_result != 0 && problem.operand(index).unit_diagonal)
      judge_unit_diagonal(problem.operand(index), *memory[index], failures);
  }
  oracle_case judged = run_oracle(problem, memory, info, operands);
  free_temporaries(&judged);
  if (judged.verdict != ALL_RIGHT) return failures.push_back(failure_for(judged, problem.model()));
  int64_t order = 1;
  while (order < std::max(problem.call().m(), problem.call().n())) order *= 2;
  if (judged.worst > 0) raise_curve(errors, order, judged.worst);
}

}  // namespace oracles
}  // namespace numport
