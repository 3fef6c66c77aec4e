#include "probe/call/emit/tables.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace call {

std::string oracle_source(const Problem& problem, bool is_generated) {
  const oracles::OutputOracle& oracle = problem.model().oracle;
  std::vector<std::string> wanted;
  if (problem.call()[kBad] == 0) wanted.emplace_back(oracle.judge.name);
  if (is_generated) wanted.emplace_back(oracle.make.name);
  if (is_generated && oracle.spoil.run != nullptr) wanted.emplace_back(oracle.spoil.name);
  return "\n" + c_definitions_for(join(wanted, " "), oracle.source);
}

std::string oracle_setup(const Problem& problem, const std::string& tag) {
  const oracles::DenseInputs& inputs = problem.dense_inputs();
  std::string functions;
  std::string rows;
  for (int index = 0; index < problem.operand_count(); ++index) {
    const Operand& shape = problem.operand(index);
    const oracle_operand& dense = inputs.operands[index];
    const std::string name = shape.name + tag + "_index";
    functions +=
        printed("static long %s(long p, long l) { return p < l - %lld || p > l + %lld ? -1 : %s; }\n",
                name.c_str(), static_cast<long long>(shape.before), static_cast<long long>(shape.after),
                offset_text(shape).c_str());
    rows += printed("  {\"%s\", %d, %d, %d, %d, %d, %d, %lld, %lld, %ld, %ld, %s},\n", shape.name,
                    shape.format.bytes, shape.is_integer, shape.parts, shape.row_major, shape.use != Use::out,
                    dense.is_result, static_cast<long long>(shape.lines),
                    static_cast<long long>(shape.length), dense.below, dense.above, name.c_str());
  }
  std::vector<std::string> settings;
  settings.reserve(inputs.settings.size());
  for (const oracle_setting& each : inputs.settings)
    settings.push_back(printed("{\"%s\", %ld}", each.name, each.value));
  return "\n" + functions + "static const struct oracle_setting settings" + tag + "[] = {" +
         join(settings, ", ") + "};\nstatic const struct oracle_setup setup" + tag + " = {{\n" + rows +
         printed("}, TABLE(settings%s), %d, 0x1p%d};\n", tag.c_str(), inputs.format.digits,
                 inputs.format.min_exponent);
}

OracleTables::OracleTables(const Problem& problem, std::string tag, bool is_generated)
    : LiteralTables(problem, std::move(tag)), is_generated_(is_generated) {
  if (!is_generated) return;
  const oracles::OutputOracle& oracle = problem.model().oracle;
  definitions += printed(
      "static struct matrix made%s(int n) {\n  static struct oracle_operand operands[OPERANDS];\n"
      "  if (!operands[0].name) {\n    struct oracle_case c = new_case(&setup%s, operands);\n    %s(&c);\n",
      tag_.c_str(), tag_.c_str(), oracle.make.name);
  if (oracle.spoil.run != nullptr) definitions += printed("    %s(&c);\n", oracle.spoil.name);
  definitions += "  }\n  return operands[n].before;\n}\n";
}

std::string OracleTables::table(const std::string& function, int operand, const std::string& values) const {
  const Operand& shape = problem_.operand(operand);
  const long long count = (shape.stored_count() - (shape.unit_diagonal ? shape.lines : 0)) * shape.parts;
  return printed("%s(&setup%s.storage[%d], %s%d, %lld), %lld", function.c_str(), tag_.c_str(), operand,
                 values.c_str(), shape.unit_diagonal, count, count);
}

std::string OracleTables::inputs(int operand, uint64_t poison) {
  if (problem_.operand(operand).use == Use::out) return "0, 0";
  if (!is_generated_) return LiteralTables::inputs(operand, poison);
  return table("input_table", operand, printed("made%s(%d), ", tag_.c_str(), operand));
}

std::string OracleTables::outputs(int operand) { return table("output_table", operand, ""); }

}  // namespace call
}  // namespace numport
