#include "probe/call/emit/short_program.h"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "probe/call/arguments.h"
#include "probe/call/operand_memory.h"
#include "probe/core/c_text.h"
#include "probe/oracles/exact.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

constexpr std::ptrdiff_t kMostShortLines = 50;
constexpr int64_t kMostShortNumbers = 400;
constexpr size_t kShortLineWidth = 110;
constexpr const char* kWorkspaceBytes = "1 << 22";  // more than any small case asks for

// Starts a new line where the list would grow too wide.
std::string wrapped(std::string text, const std::vector<std::string>& items, const std::string& end) {
  for (size_t index = 0; index < items.size(); ++index) {
    const bool is_full = text.size() - (text.rfind('\n') + 1) + items[index].size() > kShortLineWidth;
    text += (index == 0 ? "" : is_full ? ",\n      " : ", ") + items[index];
  }
  return text + end;
}

// The fewest digits that give this number again.
std::string literal_of(double value, bool is_float) {
  for (int digits = 6; std::isfinite(value) && digits < 17; ++digits) {
    std::string text = printed("%.*g", digits, value);
    const double read = strtod(text.c_str(), nullptr);
    if (value != 0 && (is_float ? static_cast<float>(read) : read) == value) return text;
  }
  return value == 0 && std::signbit(value) ? "-0.0" : c_double(value);
}

class ShortWriter {
 public:
  ShortWriter(const Problem& problem, const Library& library)
      : problem_(problem), routine_(problem.model().routine()), library_(library), abi_(library.facts.abi) {}

  // The statements of main() that follow the loading. Empty if an output has no single right answer.
  std::string write(const oracles::WrongNumber& wrong) {
    std::string data;
    std::string checks;
    for (int index = 0; index < problem_.operand_count(); ++index) {
      const Operand& shape = problem_.operand(index);
      if (!shape.has_own_memory()) continue;
      const std::vector<double> numbers = initial_numbers(index);
      if (routine_.is(kLapack) && (shape.use == Use::out || numbers.size() == 1)) {
        const std::string all = numbers.size() > 1 ? printed("[0 ... %zu] = ", numbers.size() - 1) : "";
        declare_once(type_of(shape), printed("%s[] = {%s%s}", shape.name, all.c_str(),
                                             literal_of(numbers[0], shape.format.bytes == 4).c_str()));
        continue;
      }
      data += wrapped("  _Alignas(64) " + type_of(shape) + " " + shape.name + "[] = {",
                      literals(numbers, shape.format.bytes == 4), "};\n");
      if (shape.is_output() && !routine_.is(kLapack) && !add_check(index, numbers, checks)) return "";
    }
    std::string calls;
    for (size_t index = first_invocation(routine_, problem_.call()); index < routine_.invocations.size();
         ++index)
      calls += call_statements(routine_.invocations[index]);
    for (const auto& group : declarations_) data += wrapped("  " + group.first + " ", group.second, ";\n");
    if (routine_.is(kLapack)) return data + calls + number_check(wrong);
    return data + calls + "\n  int wrong = 0;\n" + checks + "  return wrong;\n";
  }

 private:
  std::string integer_type() const { return abi_.integer_bits == 64 ? "long" : "int"; }
  static std::string real_type(const Format& format) { return format.bytes == 8 ? "double" : "float"; }
  std::string type_of(const Operand& shape) const {
    return shape.is_integer ? integer_type() : real_type(shape.format);
  }

  static std::vector<std::string> literals(const std::vector<double>& numbers, bool is_float) {
    std::vector<std::string> texts;
    texts.reserve(numbers.size());
    for (const double number : numbers) texts.push_back(literal_of(number, is_float));
    return texts;
  }

  std::vector<double> initial_numbers(int index) const {
    const Operand& shape = problem_.operand(index);
    Placement placement;
    placement.plan(problem_, index, 0);
    std::vector<double> numbers(std::max<int64_t>(1, placement.extent), shape.to_double(placement.poison));
    shape.for_each_element([&](int64_t position, int64_t line) {
      for (int part = 0; part < shape.parts; ++part)
        numbers[offset_of(shape, position, line) + part] =
            shape.to_double(initial_bits(problem_, index, position, line, part, placement.poison));
    });
    return numbers;
  }

  // The gaps of an output must keep their `numbers`.
  bool add_check(int index, std::vector<double> numbers, std::string& checks) const {
    const Operand& shape = problem_.operand(index);
    std::vector<double> bounds(numbers.size());
    bool is_plain = true;
    bool wants_nan = false;
    bool takes_infinity = false;
    shape.for_each_element([&](int64_t position, int64_t line) {
      if (position == line && shape.unit_diagonal) return;
      oracles::Expected parts[2];
      oracles::ExactOracle(problem_, index).expect(position, line, parts);
      for (int part = 0; part < shape.parts; ++part) {
        const oracles::Expected& own = parts[part];
        const int64_t offset = offset_of(shape, position, line) + part;
        numbers[offset] = own.allows_number ? own.value : NAN;
        bounds[offset] = own.tolerance;
        is_plain &= own.allows_number
                        ? !own.allows_nan && !own.allows_infinity && own.alternative == own.value
                        : own.allows_nan;
        if (!own.allows_number) (own.allows_infinity ? takes_infinity : wants_nan) = true;
      }
    });
    const std::string name = shape.name;
    const std::string got = name + "[i]";
    const std::string right = name + "_expected[i]";
    const bool is_exact = std::all_of(bounds.begin(), bounds.end(), [](double bound) { return bound == 0; });
    const bool has_nan =
        std::any_of(numbers.begin(), numbers.end(), [](double number) { return std::isnan(number); });
    const std::string differs =
        got + " != " + right +
        (is_exact ? "" : " && !(fabs(" + got + " - " + right + ") <= " + name + "_bound[i])");
    const std::string is_number = takes_infinity ? "isfinite(" + got + ") != 0" : "!isnan(" + got + ")";
    checks += wrapped("  const double " + name + "_expected[] = {", literals(numbers, false), "};\n");
    if (!is_exact)
      checks += wrapped("  const double " + name + "_bound[] = {", literals(bounds, false), "};\n");
    checks += printed("  for (int i = 0; i < %zu; i++) {\n", numbers.size()) +
              "    const int bad = " + (has_nan ? "isnan(" + right + ") ? " + is_number + " : " : "") +
              differs + ";\n" + "    printf(\"" + name + "[%d]: expected %.17g, got %.17g%s\\n\", i, " +
              right + ", " + (shape.is_integer ? "(double)" : "") + got +
              ", bad ? \", wrong\" : \"\");\n    wrong |= bad;\n  }\n";
    return is_plain && !(wants_nan && takes_infinity);
  }

  std::string number_check(const oracles::WrongNumber& wrong) const {
    if (wrong.operand < 0) return "  return wrong;\n";
    const std::string got =
        printed("%s[%d]", problem_.operand(wrong.operand).name, static_cast<int>(wrong.offset));
    const std::string remark =
        "  /* Only this number is checked. numport replay judges all the outputs. */\n";
    if (std::isinf(wrong.bound))
      return remark + "  printf(\"" + got + ": expected a finite number, got %g\\n\", " + got +
             ");\n  return wrong || !isfinite(" + got + ");\n";
    return remark + "  const double expected = " + literal_of(wrong.expected, false) +
           ", bound = " + literal_of(wrong.bound, false) + ";\n" + "  printf(\"" + got +
           ": expected %.17g within %.2g, got %.17g\\n\", expected, bound, " + got + ");\n" +
           "  return wrong || !(fabs(" + got + " - expected) <= bound);\n";
  }

  void pass(const std::string& type, const std::string& value) {
    types_.push_back(type);
    values_.push_back(value);
  }

  void declare_once(const std::string& type, const std::string& declarator) {
    if (!contains(declarations_[type], declarator)) declarations_[type].push_back(declarator);
  }

  void declare(const std::string& type, const Argument& argument, const std::vector<std::string>& values) {
    const bool is_pair = values.size() > 1;
    const bool by_value = is_passed_by_value(routine_, argument);
    declare_once(type, argument.name + (is_pair ? "[] = {" + join(values, ", ") + "}" : " = " + values[0]));
    pass(by_value ? type : "void *", (by_value || is_pair ? "" : "&") + argument.name);
  }

  void add(const Argument& argument) {
    if (argument.type == Argument::workspace) {
      declare_once(argument.integer ? integer_type() : real_type(routine_.format),
                   printed("*%s = memset(malloc(%s), 0x%X, %s)", argument.name.c_str(), kWorkspaceBytes,
                           workspace_dirt(problem_.call()), kWorkspaceBytes));
      return pass("void *", argument.name);
    }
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
      return declare(real_type(routine_.format), argument, literals(parts, routine_.format.bytes == 4));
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

  static std::string info_check(const std::string& what, int64_t info) {
    if (info == kAnyInfo) return "  if (info == UNSET) return puts(\"INFO is not set\"), 1;\n";
    const std::string expected = info == kInfoForOracle ? "0 or more" : std::to_string(info);
    return "  printf(\"" + what + ": expected INFO " + expected + ", got %d\\n\", (int)info);\n  if (info " +
           (info == kInfoForOracle ? "< 0" : "!= " + expected) + ") return 1;\n";
  }

  // `call` is the statement that makes the invocation.
  std::string with_query(const Invocation& invocation, const std::string& call) const {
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

  std::string call_statements(const Invocation& invocation) {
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
    return wrapped("  " + type + " (*" + invocation.name + ")(", types_,
                   ") = dlsym(library, " + c_string(library_.symbol_of(routine_, invocation)) + ");\n") +
           with_query(invocation, wrapped("  " + assignment + invocation.name + "(", values_, ");\n")) +
           (has_info ? info_check(invocation.name, expected_info(problem_, invocation)) : "");
  }

  const Problem& problem_;
  const Routine& routine_;
  const Library& library_;
  const Abi& abi_;
  std::map<std::string, std::vector<std::string>> declarations_;  // by type
  std::vector<std::string> types_;
  std::vector<std::string> values_;
};

// A death at a guard page has its operand in its signature.
bool shows_without_guards(const Routine& routine, const std::string& signature) {
  if (signature == "value" || signature == "hang" ||
      (starts_with(signature, "SIG") && !contains(signature, ":")))
    return true;
  return routine.is(kLapack) &&
         (signature == "info" || starts_with(signature, "refused") || contains(signature, "xerbla"));
}

// A LAPACK that is opened after such a BLAS would call the BLAS's routines in place of its own.
bool has_two_lapacks(const Library& library) {
  if (library.lapack_path().empty()) return false;
  void* blas = dlopen(library.path().c_str(), RTLD_LAZY);
  return blas == nullptr || dlsym(blas, library.fortran_symbol("dgetrf").c_str()) != nullptr;
}

// The usual xerbla ends the program, and with status 0.
std::string xerbla_definition(const Library& library, const Case& call) {
  return "static int wrong;\nvoid " + library.fortran_symbol("xerbla") +
         "(const char *name, int *argument, int length) {\n" +
         "  printf(\"xerbla is told of argument %d of %.*s\\n\", *argument, length, name);\n" +
         (call[kBad] == 0 ? "  wrong = 1;\n" : "") + "}\n\n";
}

bool is_small_and_plain(const Routine& routine, const Case& call) {
  if (routine.is(kBatched | kStrided) || routine.has(Argument::callback) || call.place() != Place::inside ||
      call[kShift] != 0 || (call[kBad] != 0 && !routine.is(kLapack)))
    return false;
  // An earlier call may stop at the NaN or infinity.
  if (routine.invocations.size() > 1 && call.has_special_data()) return false;
  Model model;
  model.define(routine, call);
  return std::all_of(model.operands.begin(), model.operands.end(), [](const Operand& operand) {
    return operand.overlays < 0 && operand.format.bytes >= 4 && operand.extent() <= kMostShortNumbers;
  });
}

}  // namespace

std::string short_program(Session& session, const Routine& routine, const Case& call) {
  const std::vector<std::string>& signatures = session.request.program.signatures;
  const auto shows = [&](const std::string& each) { return shows_without_guards(routine, each); };
  if (!is_small_and_plain(routine, call) || !std::all_of(signatures.begin(), signatures.end(), shows))
    return "";
  const bool is_lapack = routine.is(kLapack);
  if (is_lapack && (signatures.empty() || has_two_lapacks(session.library))) return "";
  const bool opens_lapack = is_lapack && !session.library.lapack_path().empty();
  oracles::WrongNumber wrong;
  // Most of LAPACK's outputs have no single right answer, so only a call tells whether one number shows the
  // fault.
  if (is_lapack && std::count(signatures.begin(), signatures.end(), "value") > 0) {
    if (call.data() != Data::plain) return "";
    session.trial.prepare(routine, call);
    session.trial.call();
    wrong = session.trial.find_wrong_number();
    if (wrong.operand < 0) return "";
  }
  Problem problem;
  problem.prepare(routine, call, session.library.facts.abi.integer_bits);
  const std::string body = ShortWriter(problem, session.library).write(wrong);

  Environment environment;
  for (const auto& variable : session.request.environment) {
    if (!contains(thread_variables(), variable.first) || variable.second != "1") environment.insert(variable);
  }
  const std::string text =
      c_heading(call_text(routine, call), session.request, opens_lapack ? " LIBRARY LAPACK" : " LIBRARY") +
      "#include <dlfcn.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n" +
      (is_lapack ? "#include <string.h>\n\n" + xerbla_definition(session.library, call) : "\n") +
      "int main(int argc, char **argv) {\n" + c_setenv(environment) +
      "  void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;\n" +
      (opens_lapack ? "  if (library) library = dlopen(argc > 2 ? argv[2] : \"LAPACK\", RTLD_LAZY);\n" : "") +
      "  if (!library) return puts(argc > 1 ? dlerror() : \"give the library's path as the argument\"), "
      "2;\n\n" +
      body + "}\n";
  return body.empty() || std::count(text.begin(), text.end(), '\n') > kMostShortLines ? "" : text;
}

}  // namespace call
}  // namespace numport
