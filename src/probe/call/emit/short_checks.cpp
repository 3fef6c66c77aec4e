#include "probe/call/emit/short_checks.h"

#include <algorithm>
#include <cmath>

#include "probe/call/emit/short_call.h"
#include "probe/core/c_text.h"
#include "probe/oracles/exact.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

// What each number in an output's memory must be.
struct Answers {
  std::vector<double> values;
  std::vector<double> bounds;
  std::vector<double> may_be_nan;
  bool wants_nan = false;
  bool takes_infinity = false;  // in place of a NaN
  bool is_plain = true;
};

Answers answers_for(const Problem& problem, int index) {
  const Operand& shape = problem.operand(index);
  const bool is_refused = problem.call()[kBad] != 0;
  Answers answers;
  answers.values = initial_numbers(problem, shape.overlays < 0 ? index : shape.overlays);
  // Gaps keep their numbers, unless they held an input.
  answers.bounds.assign(answers.values.size(), shape.overlays < 0 || is_refused ? 0 : INFINITY);
  answers.may_be_nan.resize(answers.values.size());
  if (is_refused) return answers;
  const oracles::ExactOracle oracle(problem, index);
  shape.for_each_element([&](int64_t position, int64_t line) {
    if (position == line && shape.unit_diagonal) return;
    oracles::Expected parts[2];
    oracle.expect(position, line, parts);
    for (int part = 0; part < shape.parts; ++part) {
      const oracles::Expected& own = parts[part];
      const int64_t offset = offset_of(shape, position, line) + part;
      answers.values[offset] = own.allows_number ? own.value : NAN;
      answers.bounds[offset] = own.tolerance;
      answers.may_be_nan[offset] = own.allows_number && own.allows_nan ? 1 : 0;
      answers.is_plain &= own.allows_number
                              ? own.alternative == own.value && (own.allows_nan || !own.allows_infinity)
                              : own.allows_nan;
      const bool is_anything = own.allows_number && std::isinf(own.tolerance);
      if (own.allows_nan && !is_anything)
        (own.allows_infinity ? answers.takes_infinity : answers.wants_nan) = true;
    }
  });
  answers.is_plain &= !(answers.wants_nan && answers.takes_infinity);
  return answers;
}

bool has_nonzero(const std::vector<double>& numbers) {
  return std::any_of(numbers.begin(), numbers.end(), [](double number) { return number != 0; });
}

std::string comparison(const std::string& name, bool is_integer, const Answers& answers) {
  std::string tables;
  const auto table = [&](const std::string& suffix, const std::vector<double>& numbers) {
    tables += c_list("  const double " + name + suffix + "[] = {", c_shortest(numbers), "};\n");
    return name + suffix + "[i]";
  };
  const std::string got = name + "[i]";
  const std::string right = table("_expected", answers.values);
  std::string bad = got + " != " + right;
  if (has_nonzero(answers.bounds))
    bad += " && !(fabs(" + got + " - " + right + ") <= " + table("_bound", answers.bounds) + ")";
  const std::string is_number = answers.takes_infinity ? "isfinite(" + got + ") != 0" : "!isnan(" + got + ")";
  if (has_nonzero(answers.may_be_nan))
    bad += " && (" + is_number + " || !" + table("_may_be_nan", answers.may_be_nan) + ")";
  if (std::any_of(answers.values.begin(), answers.values.end(),
                  [](double number) { return std::isnan(number); }))
    bad = "isnan(" + right + ") ? " + is_number + " : " + bad;
  return tables + printed("  for (int i = 0; i < %zu; i++) {\n", answers.values.size()) +
         "    const int bad = " + bad + ";\n" + "    printf(\"" + name +
         "[%d]: expected %.17g, got %.17g%s\\n\", i, " + right + ", " + (is_integer ? "(double)" : "") + got +
         ", bad ? \", wrong\" : \"\");\n    wrong |= bad;\n  }\n";
}

std::string element_macro(const Operand& shape) {
  const std::string stride = std::to_string(shape.stride);
  const std::string offset = shape.storage == Storage::vector ? "i"
                             : shape.row_major                ? "(i) * " + stride + " + (j)"
                                                              : "(i) + (j) * " + stride;
  const std::string name = shape.name;
  const std::string element = shape.parts == 2
                                  ? printed("(double complex)((%s complex *)%s)",
                                            shape.format.bytes == 8 ? "double" : "float", shape.name)
                                  : (shape.is_integer ? "" : "(double)") + name;
  return "#define " + name + "(i, j) (" + element + "[" + offset + "])\n";
}

std::string identity_check(const Problem& problem, const oracles::Evidence& identity) {
  std::string text;
  bool is_complex = false;
  for (const int index : identity.operands) {
    const std::string macro = element_macro(problem.operand(index));
    if (!contains(text, macro)) text += macro;
    is_complex |= problem.operand(index).parts == 2;
  }
  const std::string type = is_complex ? "double complex" : "double";
  std::vector<std::string> given;
  for (const std::vector<std::complex<double>>& row : identity.given) {
    for (const std::complex<double>& number : row)
      given.push_back((&number == &row.front() ? "{" : "") + c_shortest(number.real()) +
                      (number.imag() == 0 ? "" : " + " + c_shortest(number.imag()) + " * I") +
                      (&number == &row.back() ? "}" : ""));
  }
  if (!given.empty())
    text += c_list("  const " + type + printed(" given[][%zu] = {", identity.given[0].size()), given, "};\n");
  const std::string size = is_complex ? "cabs(error)" : "fabs(error)";
  return text +
         printed("  for (int rows = %d, columns = %d, terms = %d, i = 0; i < rows; i++)\n",
                 static_cast<int>(identity.rows), static_cast<int>(identity.columns),
                 static_cast<int>(identity.terms)) +
         "    for (int j = 0; j < columns; j++) {\n" +
         (identity.setup.empty() ? "" : "      " + identity.setup + "\n") + "      " + type + " error = -(" +
         identity.total + ");\n" + "      for (int k = 0; k < terms; k++) error += " +
         (is_complex ? identity.term : replaced(identity.term, "conj", "")) + ";\n" +
         printed("      printf(\"(%s)(%%d,%%d): expected at most %.2g, got %%.2g\\n\", i, j, %s);\n",
                 identity.name.c_str(), identity.bound, size.c_str()) +
         printed("      wrong |= !(%s <= %s);\n    }\n", size.c_str(), c_shortest(identity.bound).c_str());
}

}  // namespace

bool write_output_checks(const Problem& problem, std::string& statements) {
  for (int index = 0; index < problem.operand_count(); ++index) {
    const Operand& shape = problem.operand(index);
    if (!shape.is_output() || shape.is_empty()) continue;
    const Answers answers = answers_for(problem, index);
    if (!answers.is_plain) return false;
    statements += comparison(problem.operand(shape.overlays < 0 ? index : shape.overlays).name,
                             shape.is_integer, answers);
  }
  return true;
}

std::string evidence_check(const Problem& problem, const oracles::Evidence& evidence) {
  if (evidence.form == oracles::Evidence::none) return "";
  if (evidence.form == oracles::Evidence::identity) return identity_check(problem, evidence);
  const std::string got =
      printed("%s[%d]", problem.operand(evidence.operands[0]).name, static_cast<int>(evidence.offset));
  if (evidence.form == oracles::Evidence::not_finite)
    return "  printf(\"" + got + ": expected a finite number, got %g\\n\", " + got +
           ");\n  wrong |= !isfinite(" + got + ");\n";
  return "  const double expected = " + c_shortest(evidence.expected) +
         ", bound = " + c_shortest(evidence.bound) + ";\n" + "  printf(\"" + got +
         ": expected %.17g within %.2g, got %.17g\\n\", expected, bound, " + got + ");\n" +
         "  wrong |= !(fabs(" + got + " - expected) <= bound);\n";
}

}  // namespace call
}  // namespace numport
