#include "probe/oracles/evidence.h"

#include "probe/oracles/dense_outputs.h"
#include "protocol/text.h"

namespace numport {
namespace oracles {
namespace {

using namespace call;

// An identity counts only if its matrices are outputs as they are stored.
Evidence identity_of(const Problem& problem, const oracle_case& judged) {
  const broken_identity& broken = judged.broken;
  if (broken.name == nullptr) return {};
  Evidence found;
  found.form = Evidence::identity;
  found.name = broken.name;
  found.term = broken.term;
  found.total = broken.total;
  found.setup = broken.setup;
  for (const matrix& output : broken.outputs) {
    if (output.at == nullptr) break;
    int index = 0;
    while (index < problem.operand_count() &&
           (judged.operands[index].is_result == 0 || judged.operands[index].after.at != output.at))
      ++index;
    if (index == problem.operand_count()) return {};
    const Operand& shape = problem.operand(index);
    if (shape.storage != Storage::full && shape.storage != Storage::vector) return {};
    found.operands.push_back(index);
    for (std::string* text : {&found.name, &found.term, &found.total, &found.setup})
      *text = replaced(*text, "$" + std::to_string(found.operands.size()), shape.name);
  }
  found.rows = broken.rows;
  found.columns = broken.columns;
  found.terms = broken.terms;
  found.bound = broken.bound;
  found.given.resize(static_cast<size_t>(broken.given.rows));
  for (long i = 0; i < broken.given.rows; ++i) {
    for (long j = 0; j < broken.given.columns; ++j)
      found.given[i].emplace_back(re(AT(broken.given, i, j)), im(AT(broken.given, i, j)));
  }
  return found;
}

// The first real number of an output for which is_wrong(row, column, part, value) holds.
template <typename IsWrong>
Evidence first_number(const Problem& problem, const oracle_case& judged, int index, IsWrong is_wrong) {
  Evidence found;
  if (judged.operands[index].is_result == 0) return found;
  const Operand& shape = problem.operand(index);
  shape.for_each_element([&](int64_t position, int64_t line) {
    const int64_t row = shape.row_major ? line : position;
    const int64_t column = shape.row_major ? position : line;
    const dcomplex value = AT(judged.operands[index].after, row, column);
    for (int part = 0; part < shape.parts && found.operands.empty(); ++part) {
      if (!is_wrong(row, column, part, part == 0 ? re(value) : im(value))) continue;
      found.operands = {index};
      found.offset = offset_of(shape, position, line) + part;
    }
  });
  return found;
}

Evidence missed_answer(const Problem& problem, const oracle_case& judged) {
  const known_answer& missed = judged.missed;
  const double parts[] = {re(missed.value), im(missed.value)};
  for (int index = 0; index < problem.operand_count() && missed.operand != nullptr; ++index) {
    if (strcmp(problem.operand(index).name, missed.operand) != 0) continue;
    Evidence found =
        first_number(problem, judged, index, [&](int64_t row, int64_t column, int part, double got) {
          return row == missed.row && column == missed.column &&
                 !(std::fabs(got - parts[part]) <= missed.bound);
        });
    if (found.operands.empty()) continue;
    found.form = Evidence::number;
    found.expected = parts[found.offset % problem.operand(index).parts];
    found.bound = missed.bound;
    return found;
  }
  return {};
}

Evidence number_that_is_not_finite(const Problem& problem, const oracle_case& judged) {
  for (int index = 0; index < problem.operand_count() && judged.verdict == NOT_FINITE_RESULT; ++index) {
    Evidence found = first_number(problem, judged, index,
                                  [](int64_t, int64_t, int, double got) { return !std::isfinite(got); });
    found.form = Evidence::not_finite;
    if (!found.operands.empty()) return found;
  }
  return {};
}

}  // namespace

Evidence find_evidence(const Problem& problem, const std::unique_ptr<OperandMemory>* memory, int64_t info) {
  std::vector<oracle_operand> operands = problem.dense_inputs().operands;
  oracle_case judged = run_oracle(problem, memory, info, operands);
  Evidence found;
  for (const auto search : {identity_of, missed_answer, number_that_is_not_finite}) {
    if (found.form == Evidence::none && judged.verdict >= INACCURATE) found = search(problem, judged);
  }
  free_temporaries(&judged);
  return found;
}

}  // namespace oracles
}  // namespace numport
