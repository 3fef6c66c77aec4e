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

// `operands` starts as a copy of the inputs. The outputs that it gets are gone on return.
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
  free_temporaries(&judged);
  return judged;
}

}  // namespace

WrongNumber find_wrong_number(const Problem& problem, const std::unique_ptr<OperandMemory>* memory,
                              int64_t info) {
  std::vector<oracle_operand> operands = problem.dense_inputs().operands;
  const oracle_case judged = run_oracle(problem, memory, info, operands);
  const known_answer& missed = judged.missed;
  const bool is_known = missed.operand != nullptr && judged.verdict >= INACCURATE;
  WrongNumber wrong;
  for (int index = 0; index < problem.operand_count(); ++index) {
    const Operand& shape = problem.operand(index);
    if (operands[index].is_result == 0 || (is_known && strcmp(shape.name, missed.operand) != 0)) continue;
    shape.for_each_element([&](int64_t position, int64_t line) {
      const bool is_missed = is_known && missed.row == (shape.row_major ? line : position) &&
                             missed.column == (shape.row_major ? position : line);
      if (!is_missed && (is_known || judged.verdict != NOT_FINITE_RESULT)) return;
      for (int part = 0; part < shape.parts && wrong.operand < 0; ++part) {
        const int64_t offset = offset_of(shape, position, line) + part;
        const double got = shape.to_double(memory[index]->bits_at(offset));
        const double expected = part == 0 ? re(missed.value) : im(missed.value);
        if (is_known ? std::fabs(got - expected) <= missed.bound : std::isfinite(got)) continue;
        wrong.operand = index;
        wrong.offset = offset;
        wrong.expected = expected;
        wrong.bound = is_known ? missed.bound : INFINITY;
      }
    });
  }
  return wrong;
}

void judge_outputs(const Problem& problem, const std::unique_ptr<OperandMemory>* memory, int64_t info,
                   Curve& errors, std::vector<Failure>& failures) {
  std::vector<oracle_operand> operands = problem.dense_inputs().operands;
  for (int index = 0; index < problem.operand_count(); ++index) {
    if (operands[index].is_result != 0 && problem.operand(index).unit_diagonal)
      judge_unit_diagonal(problem.operand(index), *memory[index], failures);
  }
  const oracle_case judged = run_oracle(problem, memory, info, operands);
  if (judged.verdict != ALL_RIGHT) return failures.push_back(failure_for(judged, problem.model()));
  int64_t order = 1;
  while (order < std::max(problem.call().m(), problem.call().n())) order *= 2;
  if (judged.worst > 0) raise_curve(errors, order, judged.worst);
}

}  // namespace oracles
}  // namespace numport
