#include "probe/call/emit/short_program.h"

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
  std::string write() {
    std::string data;
    std::string checks;
    for (int index = 0; index < problem_.operand_count(); ++index) {
      const Operand& shape = problem_.operand(index);
      if (!shape.has_own_memory()) continue;
      const std::vector<double> numbers = initial_numbers(index);
      data += wrapped("  _Alignas(64) " + type_of(shape) + " " + shape.name + "[] = {",
                      literals(numbers, shape.format.bytes == 4), "};\n");
      if (shape.is_output() && !add_check(index, numbers, checks)) return "";
    }
    const std::string call = call_statements();
    for (const auto& group : declarations_) data += wrapped("  " + group.first + " ", group.second, ";\n");
    return data + call + "\n  int wrong = 0;\n" + checks + "  return wrong;\n";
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

  void pass(const std::string& type, const std::string& value) {
    types_.push_back(type);
    values_.push_back(value);
  }

  void declare(const std::string& type, const Argument& argument, const std::vector<std::string>& values) {
    const bool is_pair = values.size() > 1;
    const bool by_value = is_passed_by_value(routine_, argument);
    declarations_[type].push_back(argument.name +
                                  (is_pair ? "[] = {" + join(values, ", ") + "}" : " = " + values[0]));
    pass(by_value ? type : "void *", (by_value || is_pair ? "" : "&") + argument.name);
  }

  void add(const Argument& argument) {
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
    declarations_["const int"].push_back(flag_name(routine_, value) + " = " + std::to_string(value));
    std::vector<std::string>& constants = declarations_["const int"];
    if (std::count(constants.begin(), constants.end(), constants.back()) > 1) constants.pop_back();
    pass("int", flag_name(routine_, value));
  }

  std::string call_statements() {
    const Return returned = return_of(problem_.model(), abi_);
    const Operand& result = problem_.model().operands.back();
    const std::vector<int>& arguments = routine_.invocations[0].arguments;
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
    return wrapped("  " + type + " (*" + routine_.name + ")(", types_,
                   ") = dlsym(library, " + c_string(library_.symbol_of(routine_)) + ");\n") +
           wrapped("  " + assignment + routine_.name + "(", values_, ");\n");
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
bool shows_without_guards(const std::string& signature) {
  return signature == "value" || signature == "hang" ||
         (starts_with(signature, "SIG") && !contains(signature, ":"));
}

bool is_small_and_plain(const Routine& routine, const Case& call) {
  if (routine.is(kLapack | kBatched | kStrided) || call.place() != Place::inside || call[kShift] != 0 ||
      call[kBad] != 0)
    return false;
  Model model;
  model.define(routine, call);
  return std::all_of(model.operands.begin(), model.operands.end(), [](const Operand& operand) {
    return operand.overlays < 0 && operand.format.bytes >= 4 && operand.extent() <= kMostShortNumbers;
  });
}

}  // namespace

std::string short_program(const Session& session, const Routine& routine, const Case& call) {
  const std::vector<std::string>& signatures = session.request.program.signatures;
  if (!is_small_and_plain(routine, call) ||
      !std::all_of(signatures.begin(), signatures.end(), shows_without_guards))
    return "";
  Problem problem;
  problem.prepare(routine, call, session.library.facts.abi.integer_bits);
  const std::string body = ShortWriter(problem, session.library).write();

  Environment environment;
  for (const auto& variable : session.request.environment) {
    if (!contains(thread_variables(), variable.first) || variable.second != "1") environment.insert(variable);
  }
  const std::string text =
      c_heading(call_text(routine, call), session.request, " LIBRARY") +
      "#include <dlfcn.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n\n"
      "int main(int argc, char **argv) {\n" +
      c_setenv(environment) +
      "  void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;\n"
      "  if (!library) return puts(argc > 1 ? dlerror() : \"give the library's path as the argument\"), "
      "2;\n\n" +
      body + "}\n";
  return body.empty() || std::count(text.begin(), text.end(), '\n') > kMostShortLines ? "" : text;
}

}  // namespace call
}  // namespace numport
