#include "probe/call/emit/short_call.h"

#include <algorithm>

#include "probe/call/arguments.h"
#include "probe/call/emit/call_function.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

constexpr const char* kWorkspaceBytes = "1 << 22";  // more than any small case asks for

std::string info_check(const std::string& what, int64_t info) {
  if (info == kAnyInfo) return "  if (info == UNSET) return puts(\"INFO is not set\"), 1;\n";
  const std::string expected = info == kInfoForOracle ? "0 or more" : std::to_string(info);
  return "  if (info " + (info == kInfoForOracle ? "< 0" : "!= " + expected) + ") return printf(\"" + what +
         ": expected INFO " + expected + ", got %d\\n\", (int)info), 1;\n";
}

}  // namespace

std::vector<double> initial_numbers(const Problem& problem, int operand) {
  const Operand& shape = problem.operand(operand);
  Placement placement;
  placement.plan(problem, operand, 0);
  std::vector<double> numbers(std::max<int64_t>(1, placement.extent), shape.to_double(placement.poison));
  shape.for_each_element([&](int64_t position, int64_t line) {
    for (int part = 0; part < shape.parts; ++part)
      numbers[offset_of(shape, position, line) + part] =
          shape.to_double(initial_bits(problem, operand, position, line, part, placement.poison));
  });
  return numbers;
}

std::string ShortCall::write() {
  std::string data;
  for (int index = 0; index < problem_.operand_count(); ++index) {
    if (problem_.operand(index).has_own_memory()) data += define_operand(index);
  }
  std::string calls;
  for (size_t index = first_invocation(routine_, problem_.call()); index < routine_.invocations.size();
       ++index)
    calls += call_statements(routine_.invocations[index]);
  for (const auto& group : declarations_) data += c_list("  " + group.first + " ", group.second, ";\n");
  for (const std::string& name : guards_.read_only) data += "  mprotect(" + name + ", 65536, PROT_READ);\n";
  return data + calls;
}

std::string ShortCall::type_of(const Operand& shape) const {
  return shape.is_integer ? integer_type() : real_type(shape.format);
}

// Returns its line, unless it shares one with the scalars.
std::string ShortCall::define_operand(int index) {
  const Operand& shape = problem_.operand(index);
  const std::string type = type_of(shape);
  std::vector<std::string> numbers = c_shortest(initial_numbers(problem_, index), shape.format.bytes == 4);
  const bool is_brief = routine_.is(kLapack) && (shape.use == Use::out || numbers.size() == 1);
  if (is_brief && numbers.size() > 1) numbers = {printed("[0 ... %zu] = ", numbers.size() - 1) + numbers[0]};
  const bool is_guarded = guards_.place != Place::inside && shape.role != Role::returned;
  // The library may touch no part of an empty operand.
  const bool is_closed = is_guarded && shape.is_empty();
  const std::string opening = is_closed    ? printed("*%s = guarded(\"\", 0)", shape.name)
                              : is_guarded ? printed("*%s = GUARDED(%s, ", shape.name, type.c_str())
                                           : printed("%s[] = {", shape.name);
  const std::string closing = is_closed ? "" : is_guarded ? ")" : "}";
  if (is_closed) numbers.clear();
  if (!is_brief && !is_closed)
    return c_list((is_guarded ? "  " : "  _Alignas(64) ") + type + " " + opening, numbers, closing + ";\n");
  declare_once(type, opening + join(numbers, "") + closing);
  return "";
}

// 0 if the workspace needs no guard.
int64_t ShortCall::guarded_bytes(const Argument& workspace) const {
  if (!contains(guards_.workspaces, workspace.name)) return 0;
  int64_t length = problem_.model().workspace_lengths[workspace.workspace_index];
  for (const Argument& argument : routine_.arguments) {
    if (argument.type == Argument::workspace_length && argument.workspace_index == workspace.workspace_index)
      length = integer_value(problem_.model(), problem_.call(), argument);
  }
  return std::max<int64_t>(1, length) * workspace_parts(workspace) *
         workspace_number_bytes(routine_, workspace, abi_);
}

void ShortCall::pass(const std::string& type, const std::string& value) {
  types_.push_back(type);
  values_.push_back(value);
}

void ShortCall::declare_once(const std::string& type, const std::string& declarator) {
  if (!contains(declarations_[type], declarator)) declarations_[type].push_back(declarator);
}

void ShortCall::declare(const std::string& type, const Argument& argument,
                        const std::vector<std::string>& values) {
  const bool is_pair = values.size() > 1;
  const bool by_value = is_passed_by_value(routine_, argument);
  declare_once(type, argument.name + (is_pair ? "[] = {" + join(values, ", ") + "}" : " = " + values[0]));
  pass(by_value ? type : "void *", (by_value || is_pair ? "" : "&") + argument.name);
}

void ShortCall::add(const Argument& argument) {
  if (argument.type == Argument::workspace) {
    const std::string memory = printed("memset(malloc(%s), 0x%X, %s)", kWorkspaceBytes,
                                       workspace_dirt(problem_.call()), kWorkspaceBytes);
    const int64_t bytes = guarded_bytes(argument);
    declare_once(argument.integer ? integer_type() : real_type(routine_.format),
                 "*" + argument.name + " = " +
                     (bytes == 0 ? memory : "guarded(" + memory + ", " + std::to_string(bytes) + ")"));
    return pass("void *", argument.name);
  }
  if (argument.type == Argument::callback) return pass("void *", "is_positive");
  if (argument.type == Argument::info) {
    declare_once(integer_type(), "UNSET = " + std::to_string(kUnsetInfo));
    declare_once(integer_type(), "info = UNSET");
    if (!routine_.lapacke) pass("void *", "&info");
    return;
  }
  if (argument.type == Argument::operand) {
    const Operand& shape = problem_.operand(argument.operand_index);
    const bool by_value = is_passed_by_value(routine_, argument);
    return pass(by_value ? type_of(shape) : "void *", std::string(shape.name) + (by_value ? "[0]" : ""));
  }
  if (argument.type == Argument::scalar) {
    std::vector<double> parts = {routine_.format.to_double(scalar_bits(problem_, argument, 0))};
    if (!argument.real) parts.push_back(routine_.format.to_double(scalar_bits(problem_, argument, 1)));
    return declare(real_type(routine_.format), argument, c_shortest(parts, routine_.format.bytes == 4));
  }
  const int64_t value = integer_value(problem_.model(), problem_.call(), argument);
  if (argument.type != Argument::flag) return declare(integer_type(), argument, {std::to_string(value)});
  if (!is_constant(routine_, argument))
    return declare("char", argument, {printed("'%c'", static_cast<char>(value))});
  const std::string name = flag_name(routine_, value);
  // An illegal value has no name.
  if (name != std::to_string(value)) declare_once("const int", name + " = " + std::to_string(value));
  pass("int", name);
}

// `call` is the statement that makes the invocation.
std::string ShortCall::with_query(const Invocation& invocation, const std::string& call) const {
  if (!makes_query(problem_.call(), invocation)) return call;
  std::string asks;
  std::vector<std::string> answers;
  for (const int index : invocation.arguments) {
    const Argument& length = routine_.arguments[index];
    if (length.type != Argument::workspace_length) continue;
    const Argument& workspace = routine_.arguments[routine_.workspace_arguments[length.workspace_index]];
    asks += length.name + " = ";
    answers.push_back(length.name + " = " + workspace.name + "[0]");
  }
  return "  " + asks + "-1;\n" + call + info_check("the query", 0) + "  " + join(answers, ", ") + ";\n" +
         call;
}

std::string ShortCall::call_statements(const Invocation& invocation) {
  types_.clear();
  values_.clear();
  const Return returned = return_of(problem_.model(), abi_);
  const Operand& result = problem_.model().operands.back();
  const std::vector<int>& arguments = invocation.arguments;
  if (returned == Return::through_first_argument) pass("void *", result.name);
  for (const int index : arguments) add(routine_.arguments[index]);
  if (returned == Return::through_last_argument) pass("void *", result.name);
  for (const int index : arguments) {
    if (!routine_.is_c() && routine_.arguments[index].type == Argument::flag) pass("size_t", "1");
  }
  std::string type = "void";
  std::string assignment;
  if (returned == Return::complex) {
    type = type_of(result) + " _Complex";
    assignment = "*(" + type + " *)" + result.name + " = ";
  } else if (returned == Return::index || returned == Return::real) {
    type = returned == Return::index                  ? integer_type()
           : abi_.float_as_double && !routine_.is_c() ? "double"
                                                      : type_of(result);
    assignment = std::string(result.name) + "[0] = ";
  }
  const bool has_info = std::any_of(arguments.begin(), arguments.end(), [&](int index) {
    return routine_.arguments[index].type == Argument::info;
  });
  if (has_info && routine_.lapacke) {
    type = integer_type();
    assignment = "info = ";
  } else if (has_info) {
    assignment = "info = UNSET, ";
  }
  return c_list("  " + type + " (*" + invocation.name + ")(", types_,
                ") = dlsym(library, " + c_string(library_.symbol_of(routine_, invocation)) + ");\n") +
         with_query(invocation, c_list("  " + assignment + invocation.name + "(", values_, ");\n")) +
         (has_info ? info_check(invocation.name, expected_info(problem_, invocation)) : "");
}

}  // namespace call
}  // namespace numport
