#include "probe/call/emit/tables.h"
#include "probe/core/c_text.h"
#include "probe/oracles/exact.h"
#include "protocol/text.h"

namespace numport {
namespace call {

using namespace oracles;

namespace {

std::string text(int64_t value) { return std::to_string(value); }

std::string number_text(Number value, int scale) {
  const std::string real = c_double(scaled(value.re, scale));
  return value.im == 0 ? real : "(" + real + " + " + c_double(scaled(value.im, scale)) + " * I)";
}

}  // namespace

std::string offset_text(const Operand& shape) {
  switch (shape.storage) {
    case Storage::vector: return text(shape.origin(0)) + " + p * " + text(shape.stride);
    case Storage::full: return "l * " + text(shape.stride) + " + p";
    case Storage::band: return "l * " + text(shape.stride) + " + " + text(shape.before) + " + p - l";
    case Storage::diagonals: return "(" + text(shape.before) + " + p - l) * " + text(shape.stride) + " + l";
    case Storage::packed:
      return shape.after == 0 ? "l * (l + 1) / 2 + p"
                              : "l * " + text(shape.length) + " - l * (l + 1) / 2 + p";
  }
  return "";
}

GeneratedTables::GeneratedTables(const Problem& problem, std::string tag)
    : LiteralTables(problem, std::move(tag)) {
  // A right-hand side is defined by the operands around it.
  const int made = problem.model().solved_matrix >= 0 ? problem.model().right_hand_side.output : -1;
  for (int operand = 0; operand < problem.operand_count(); ++operand) {
    if (operand != made) define_elements(operand);
  }
  if (made < 0) return;
  definitions += "static inline double complex " + name_of(made) + "_at(long p, long l) {\n" +
                 sum_statements(problem.model().right_hand_side) + "}\n\n";
}

void GeneratedTables::define_elements(int operand) {
  const Operand& shape = problem_.operand(operand);
  const std::string name = name_of(operand) + "_at";
  const std::string key = printed("key(%lld, %d)", static_cast<long long>(problem_.call()[kSeed]), operand);
  std::string body;
  for (const FixedElement& element : problem_.model().fixed_elements) {
    if (element.operand == operand)
      body.insert(
          0, "  if (p == " + text(element.position) + ") return " + number_text(element.value, 0) + ";\n");
  }
  if (shape.mirror != Mirror::none) {
    body += std::string("  if (p ") + (shape.after == 0 ? ">" : "<") + " l) return " +
            (shape.mirror == Mirror::hermitian ? "~" : "") + name + "(l, p);\n";
  }
  if (shape.before < shape.lines || shape.after < shape.length) {
    body += "  if (p < l - " + text(shape.before) + " || p > l + " + text(shape.after) + ") return 0;\n";
  }
  if (shape.unit_diagonal) {
    body += "  if (p == l) return 1;\n";
  } else if (operand == problem_.model().solved_matrix) {
    body +=
        "  const double complex diagonal[] = {1, -1, 2, -2, I, -2 * I, 1 + I, -1 + I};\n"
        "  if (p == l) return diagonal[scramble(~" +
        key + " + p) % " + text(4LL * shape.parts) + "];\n";
  }
  body += printed("  const double complex value = draw(%s, %s, l, %d, %d, %d)%s;\n  return %s;\n",
                  key.c_str(), shape.stride == 0 ? "0 * p" : "p", shape.bits, shape.parts,
                  static_cast<int>(problem_.call()[kZeros]),
                  shape.scale == 0 ? "" : printed(" * 0x1p%d", shape.scale).c_str(),
                  shape.mirror == Mirror::hermitian ? "p == l ? creal(value) : value" : "value");
  definitions += "static inline double complex " + name + "(long p, long l) {\n" + body + "}\n\n";
}

std::string GeneratedTables::element(View view, const char* row, const char* column) const {
  const bool swapped = view.transposed != problem_.operand(view.operand).row_major;
  const bool conjugated = view.conjugated && problem_.operand(view.operand).parts == 2;
  return printed("%s%s_at(%s, %s)", conjugated ? "~" : "", name_of(view.operand).c_str(),
                 swapped ? column : row, swapped ? row : column);
}

std::string GeneratedTables::sum_statements(const Equation& equation) const {
  const bool row_major = problem_.operand(equation.output).row_major;
  const char* row = row_major ? "l" : "p";
  const char* column = row_major ? "p" : "l";
  std::string statements = "  double complex sum = 0;\n";
  for (const Term& term : equation) {
    const std::string add = "sum += " + number_text(term.coefficient, kCoefficientScale) + " * ";
    statements += term.is_product()
                      ? "  for (long k = 0; k < " + text(problem_.model().depth(term)) + "; k++) " + add +
                            element(term.left, row, "k") + " * " + element(term.right, "k", column) + ";\n"
                      : "  " + add + element(term.left, row, column) + ";\n";
  }
  return statements + "  return sum;\n";
}

std::string GeneratedTables::define_table(const char* type, int operand, const std::string& value,
                                          const std::string& rest) {
  const Operand& shape = problem_.operand(operand);
  int64_t count = 0;
  for (int64_t line = 0; line < shape.lines; ++line) {
    count += std::max<int64_t>(0, shape.end(line) - shape.first(line) - (shape.unit_diagonal ? 1 : 0)) *
             shape.parts;
  }
  const std::string name = name_of(operand) + "_" + type + "s";
  definitions += printed(
      "static struct %s *%s(void) {\n  struct %s *table = malloc(%lld * sizeof *table + 1), *next = table;\n",
      type, name.c_str(), type, static_cast<long long>(count));
  definitions += "  for (long l = 0; l < " + text(shape.lines) + "; l++)\n    for (long p = l > " +
                 text(shape.before) + " ? l - " + text(shape.before) + " : 0; p < " + text(shape.length) +
                 " && p <= l + " + text(shape.after) + "; p++) {\n" +
                 (shape.unit_diagonal ? "      if (p == l) continue;\n" : "") +
                 "      const double complex value = " + value + "(p, l);\n      const long index = (" +
                 offset_text(shape) + ") * " + text(shape.parts) + ";\n";
  for (int part = 0; part < shape.parts; ++part) {
    definitions += printed("      *next++ = (struct %s){index%s, %s value%s};\n", type,
                           part == 0 ? "" : " + 1", part == 0 ? "__real__" : "__imag__", rest.c_str());
  }
  definitions += "    }\n  return table;\n}\n\n";
  return name + "(), " + text(count);
}

std::string GeneratedTables::inputs(int operand, uint64_t) {
  return define_table("input", operand, name_of(operand) + "_at", "");
}

std::string GeneratedTables::outputs(int operand) {
  const Equation* equation = equation_for(problem_.model(), operand);
  if (equation == nullptr && problem_.model().expect != nullptr) return LiteralTables::outputs(operand);
  // The output oracle judges these values, so the table only says where they are.
  if (equation == nullptr)
    return define_table("output", operand, name_of(operand) + "_at", ", INFINITY, NAN_OK | INF_OK, 0");
  Expected first[2];
  if (!problem_.operand(operand).is_empty()) ExactOracle(problem_, operand).expect(0, 0, first);
  const std::string wanted = name_of(operand) + "_wanted";
  definitions +=
      "static double complex " + wanted + "(long p, long l) {\n" + sum_statements(*equation) + "}\n\n";
  return define_table("output", operand, wanted, ", " + c_double(first[0].tolerance) + ", 0, 0");
}

}  // namespace call
}  // namespace numport
