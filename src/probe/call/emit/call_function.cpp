#include "probe/call/emit/call_function.h"

#include <map>

#include "probe/call/arguments.h"
#include "probe/call/emit/embedded/info.c.inc"
#include "probe/call/emit/embedded/oracle.c.inc"
#include "probe/call/emit/embedded/workspace.c.inc"
#include "probe/call/emit/tables.h"
#include "probe/core/c_text.h"
#include "probe/oracles/embedded/outputs.h.inc"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

// Writes the body of a function that makes one call. If the routine has them, `lengths` holds the lengths of
// the workspaces, and `wanted_info` the right INFO.
class CallWriter {
 public:
  CallWriter(const std::vector<Problem>& problems, const Abi& abi, int operands_each)
      : problems_(problems),
        routine_(problems[0].model().routine()),
        abi_(abi),
        operands_each_(operands_each) {}

  // `function` is a C expression for the address to call.
  std::string write(const Invocation& invocation, const std::string& function) {
    const Problem& first = problems_[0];
    const Return returned = return_of(first.model(), abi_);
    const std::string result = address(0, first.operand_count() - 1);
    if (returned == Return::through_first_argument) pass("void *", result);
    for (const int index : invocation.arguments) add_once(index, invocation.name);
    if (returned == Return::through_last_argument) pass("void *", result);
    if (routine_.is(kBatched)) {
      const int64_t groups = first.call()[kGroups];
      declare(integer_type(), "group_count", {std::to_string(groups)}, routine_.cblas);
      declare(integer_type(), "group_size",
              std::vector<std::string>(groups, std::to_string(first.call()[kGroupSize])), false);
    }
    for (const int index : invocation.arguments) {
      if (!routine_.is_c() && routine_.arguments[index].type == Argument::flag) pass("size_t", "1");
    }

    std::string stored = real_type(first.model().operands.back().format);
    if (returned == Return::complex) stored += " complex";
    std::string type = returned == Return::index ? integer_type() : stored;
    if (returned == Return::real && abi_.float_as_double && !routine_.is_c()) type = "double";
    const bool in_registers =
        returned == Return::index || returned == Return::real || returned == Return::complex;
    const std::string changed = changed_.empty() ? "0" : join(changed_, " || ");
    const bool returns_info = routine_.lapacke && routine_.has(Argument::info);
    return statements_ + "  " +
           (in_registers   ? type
            : returns_info ? integer_type()
                           : "void") +
           " (*" + invocation.name + ")(" + join(types_, ", ") + ") = " + function + ";\n  " +
           (in_registers   ? "*(" + stored + " *)" + result + " = "
            : returns_info ? "info = "
                           : "") +
           invocation.name + "(" + join(values_, ", ") + ");\n" +
           (checks_.empty() ? "  return " + changed + ";\n"
                            : "  int errors = " + changed + ";\n" + checks_ + "  return errors;\n");
  }

 private:
  std::string integer_type() const { return abi_.integer_bits == 64 ? "int64_t" : "int"; }

  std::string address(size_t member, int operand) const {
    return "at[" + std::to_string(static_cast<int>(member) * operands_each_ + operand) + "]";
  }

  void pass(const std::string& type, const std::string& value) {
    types_.push_back(type);
    values_.push_back(value);
  }

  void declare(const std::string& type, const std::string& name, const std::vector<std::string>& values,
               bool by_value) {
    const bool array = values.size() > 1;
    statements_ +=
        "  " + type + " " + name + (array ? "[] = {" + join(values, ", ") + "}" : " = " + values[0]) + ";\n";
    pass(by_value ? type : type + " *", by_value || array ? name : "&" + name);
    if (!by_value && !array && values[0] != "NAN") changed_.push_back(name + " != " + values[0]);
  }

  // A call may take one argument in several places.
  void add_once(int index, const std::string& function) {
    const auto earlier = positions_.find(index);
    if (earlier != positions_.end())
      return pass(std::string(types_[earlier->second]), std::string(values_[earlier->second]));
    positions_[index] = types_.size();
    const Argument& argument = routine_.arguments[index];
    const std::string length = "lengths[" + std::to_string(argument.workspace_index) + "]";
    switch (argument.type) {
      case Argument::workspace: return add_workspace(argument, length);
      case Argument::workspace_length: return declare(integer_type(), argument.name, {length}, false);
      case Argument::info: return add_info(function);
      case Argument::callback:
        return pass("void *", std::string("is_positive_") + real_type(routine_.format));
      default: return add(argument);
    }
  }

  void add_workspace(const Argument& argument, const std::string& length) {
    const Place place = problems_[0].call().place();
    const auto margin = [&](Place without) { return static_cast<int>(place == without ? 0 : kMarginBytes); };
    statements_ += printed("  struct workspace %s = open_workspace(\"%s\", %s, %d, %d, %d, %d, %d);\n",
                           argument.name.c_str(), argument.name.c_str(), length.c_str(),
                           workspace_parts(argument), workspace_number_bytes(routine_, argument, abi_),
                           argument.integer, margin(Place::at_start), margin(Place::at_end));
    pass("void *", argument.name + ".at");
    checks_ += "  errors |= close_workspace(" + argument.name + ", &" + length + ");\n";
  }

  void add_info(const std::string& function) {
    // Not on the stack, where a shim would take the routine's write for damage.
    statements_ += "  static __thread " + integer_type() + " info;\n  info = UNSET_INFO;\n";
    if (!routine_.lapacke) pass(integer_type() + " *", "&info");
    checks_ += "  errors |= is_info_wrong(" + c_string(function) + ", info, wanted_info);\n";
  }

  void add(const Argument& argument) {
    const bool by_value = is_passed_by_value(routine_, argument);
    const bool operand = argument.type == Argument::operand;
    const std::string real = operand && argument.integer ? integer_type() : real_type(routine_.format);
    if (operand && !routine_.is(kBatched)) {
      statements_ += "  void *" + argument.name + " = " + address(0, argument.operand_index) + ";\n";
      return by_value ? pass(real, "*(" + real + " *)" + argument.name) : pass("void *", argument.name);
    }
    std::vector<std::string> values;
    const auto step = static_cast<size_t>(operand ? 1 : problems_[0].call()[kGroupSize]);
    for (size_t member = 0; member < (by_value ? 1 : problems_.size()); member += step)
      append(values, member, argument);
    const char* flag_type = is_constant(routine_, argument) ? "int" : "char";
    const bool flag = argument.type == Argument::flag;
    declare(operand                             ? "void *"
            : argument.type == Argument::scalar ? real
            : flag                              ? flag_type
                                                : integer_type(),
            argument.name, values, by_value);
  }

  void append(std::vector<std::string>& values, size_t member, const Argument& argument) const {
    const Problem& problem = problems_[member];
    if (argument.type == Argument::operand) return values.push_back(address(member, argument.operand_index));
    if (argument.type == Argument::scalar) {
      for (int part = 0; part < (argument.real ? 1 : 2); ++part) {
        const uint64_t bits = scalar_bits(problem, argument, part);
        values.push_back(routine_.format.bytes == 2 ? std::to_string(bits)
                                                    : c_double(routine_.format.to_double(bits)));
      }
      return;
    }
    const int64_t value = integer_value(problem.model(), problem.call(), argument);
    if (argument.type != Argument::flag) return values.push_back(std::to_string(value));
    values.push_back(is_constant(routine_, argument)
                         ? std::to_string(value) + " /* " + flag_name(routine_, value) + " */"
                         : printed("'%c'", static_cast<char>(value)));
  }

  const std::vector<Problem>& problems_;
  const Routine& routine_;
  const Abi& abi_;
  const int operands_each_;
  std::string statements_;
  std::vector<std::string> types_;
  std::vector<std::string> values_;
  std::vector<std::string> changed_;
  std::string checks_;               // statements after the call
  std::map<int, size_t> positions_;  // in `types_`, by argument
};

// Statements that call `function`, which wraps one invocation, after a query if the case makes one.
std::string invocation_statements(const Problem& problem, const Invocation& invocation,
                                  const std::string& function) {
  const int64_t info = expected_info(problem, invocation);
  const Model& model = problem.model();
  const bool queries = makes_query(problem.call(), invocation);
  std::vector<int64_t> lengths = model.workspace_lengths;
  for (const int index : invocation.arguments) {
    const Argument& argument = model.routine().arguments[index];
    if (argument.type == Argument::workspace_length)
      lengths[argument.workspace_index] =
          queries ? kQueryLength : integer_value(model, problem.call(), argument);
  }
  std::string statements;
  for (size_t index = 0; index < lengths.size(); ++index)
    statements += printed("  lengths[%zu] = %lld;\n", index, static_cast<long long>(lengths[index]));
  if (queries) statements += "  if (" + function + "(at, lengths, 0)) return 1; /* the query */\n";
  const std::string wanted = info == kAnyInfo         ? "ANY_INFO"
                             : info == kInfoForOracle ? "NO_REFUSAL"
                                                      : std::to_string(info);
  statements += "  if (" + function + "(at, lengths, " + wanted + ")) return 1;\n";
  const bool is_own = &invocation == &model.routine().invocations.back();
  return statements + (info == kAnyInfo && !is_own ? "  if (last_info != 0) return 0;\n" : "");
}

// Whether any call that the case makes has such an argument.
bool passes(const Problem& problem, Argument::Type type) {
  const Routine& routine = problem.model().routine();
  for (size_t index = first_invocation(routine, problem.call()); index < routine.invocations.size();
       ++index) {
    for (const int position : routine.invocations[index].arguments) {
      if (routine.arguments[position].type == type) return true;
    }
  }
  return false;
}

}  // namespace

std::string call_function(const std::vector<Problem>& problems, const Library& library, int operands_each,
                          const std::string& tag) {
  const Problem& problem = problems[0];
  const Routine& routine = problem.model().routine();
  const bool judges = problem.model().has_oracle() && problem.call()[kBad] == 0;
  const auto body = [&](const Invocation& invocation) {
    // A shim takes the place of `routine`, and watches only the routine's own call.
    const bool is_own = &invocation == &routine.invocations.back();
    return CallWriter(problems, library.facts.abi, operands_each)
        .write(invocation,
               is_own ? "routine" : "find_lapack(" + c_string(library.symbol_of(routine, invocation)) + ")");
  };
  const std::string opening = "\nstatic int call" + tag + "(char **at) {\n";
  if (routine.invocations.size() == 1 && call_support(problem).empty())
    return opening + body(routine.invocations[0]) + "}\n";

  std::string definitions = problem.model().has_oracle() ? oracle_setup(problem, tag) : "";
  std::string statements =
      printed("  long lengths[%zu] = {0};\n", std::max<size_t>(1, routine.workspace_arguments.size()));
  if (judges) {
    statements += "  struct oracle_operand operands[OPERANDS];\n  struct oracle_case c = new_case(&setup" +
                  tag + ", operands);\n  read_inputs(&setup" + tag + ", at, &c);\n";
  }
  for (size_t index = first_invocation(routine, problem.call()); index < routine.invocations.size();
       ++index) {
    const Invocation& invocation = routine.invocations[index];
    const std::string name = printed("step%s_%zu_%s", tag.c_str(), index + 1, invocation.name.c_str());
    definitions += "\nstatic int " + name +
                   "(char **at, long *lengths, long wanted_info) {\n  (void)lengths, (void)wanted_info;\n" +
                   body(invocation) + "}\n";
    statements += invocation_statements(problem, invocation, name);
  }
  const std::string verdict =
      judges ? printed("oracle_rejects(%s, &setup%s, at, &c)", problem.model().oracle.judge.name, tag.c_str())
             : "0";
  return definitions + opening + statements + "  return " + verdict + ";\n}\n";
}

std::vector<std::string> call_support(const Problem& problem) {
  std::vector<std::string> texts;
  const bool has_oracle = problem.model().has_oracle();
  if (has_oracle || passes(problem, Argument::info)) texts.emplace_back(embedded::info_c);
  if (passes(problem, Argument::workspace))
    texts.push_back(printed("\n#define DIRT 0x%X\n", workspace_dirt(problem.call())) + embedded::workspace_c);
  if (has_oracle) texts.insert(texts.end(), {embedded::outputs_h, embedded::oracle_c});
  return texts;
}

}  // namespace call
}  // namespace numport
