#include "probe/call/emit/program.h"

#include "probe/call/embedded/half.h.inc"
#include "probe/call/embedded/linked.c.inc"
#include "probe/call/emit/call_function.h"
#include "probe/call/emit/embedded/generator.c.inc"
#include "probe/call/emit/embedded/heap_watch.c.inc"
#include "probe/call/emit/embedded/runtime.c.inc"
#include "probe/call/emit/embedded/types.c.inc"
#include "probe/call/emit/tables.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

constexpr int64_t kMostLiterals = 1500;

bool is_generated(const Problem& problem) {
  int64_t numbers = 0;
  for (const Operand& operand : problem.model().operands)
    numbers += operand.use == Use::out ? 0 : operand.lines * operand.length * operand.parts;
  return numbers > kMostLiterals &&
         (problem.model().has_oracle() ||
          ((problem.data() == Data::plain || problem.call()[kLongSum] != 0) &&
           !problem.model().is_undefined && !problem.model().has_sparse_operand()));
}

// The initialiser of a struct operand.
std::string operand_text(const Problem& problem, int index, const std::string& tag, Tables& tables) {
  const Operand& shape = problem.operand(index);
  Placement placement;
  placement.plan(problem, index, 0);
  std::vector<std::string> windows;
  windows.reserve(placement.windows.size());
  for (const Placement::Window& window : placement.windows) {
    windows.push_back("{" + std::to_string(window.first) + ", " + std::to_string(window.end) + "}");
  }
  const std::string windows_name = shape.name + tag + "_windows";
  tables.definitions +=
      "static const struct window " + windows_name + "[] = {" + join(windows, ", ") + "};\n";
  const bool read_only = !shape.is_output() && !placement.shared;
  const std::string inputs = tables.inputs(index, placement.poison);
  const std::string outputs =
      read_only ? "0, 0" : tables.outputs(placement.shared && problem.call()[kBad] == 0 ? index + 1 : index);
  return printed("    {\"%s\", %d, %d, %d, %lld, %lld, %lld, %d, %d, %d, %s, TABLE(%s), %s, %s},\n",
                 shape.name, shape.format.bytes, shape.is_integer, shape.format.is_half(),
                 static_cast<long long>(placement.extent), static_cast<long long>(placement.lead_bytes),
                 static_cast<long long>(placement.trail_bytes), problem.call().place() == Place::at_end,
                 read_only, placement.shared, c_double(shape.to_double(placement.poison)).c_str(),
                 windows_name.c_str(), inputs.c_str(), outputs.c_str());
}

std::vector<Problem> problems_of(const Routine& routine, const Case& call, const Abi& abi) {
  std::vector<Problem> problems(static_cast<size_t>(member_count(routine, call)));
  for (size_t member = 0; member < problems.size(); ++member) {
    problems[member].prepare(routine, member_case(routine, call, static_cast<int>(member)), abi.integer_bits);
  }
  return problems;
}

Tables* new_tables(const Problem& problem, const std::string& tag, bool generated) {
  if (problem.model().has_oracle()) return new OracleTables(problem, tag, generated);
  return generated ? new GeneratedTables(problem, tag) : new LiteralTables(problem, tag);
}

// Defines the functions call<tag> and make_problem<tag>.
std::string problem_functions(const std::vector<Problem>& problems, const Library& library, int operands_each,
                              const std::string& tag) {
  const bool generated = std::any_of(problems.begin(), problems.end(), is_generated);
  std::string definitions = call_function(problems, library, operands_each, tag);
  std::string operands;
  for (size_t member = 0; member < problems.size(); ++member) {
    const std::string own = tag + (problems.size() > 1 ? "_" + std::to_string(member) : "");
    const std::unique_ptr<Tables> tables(new_tables(problems[member], own, generated));
    for (int index = 0; index < operands_each; ++index)
      operands += operand_text(problems[member], index, own, *tables);
    definitions += "\n" + tables->definitions;
  }
  return definitions + "\nstatic const struct problem *make_problem" + tag +
         "(void) {\n  const struct problem problem = {call" + tag + ", {\n" + operands +
         "  }};\n  return memcpy(malloc(sizeof problem), &problem, sizeof problem);\n}\n";
}

std::string error_handlers(const Library& library, const Routine& routine, const Case& call) {
  if (call[kBad] != 0 && !must_reach_xerbla(routine, call))
    return "\n#define ILLEGAL_ARGUMENT 0\nvoid " + library.fortran_symbol("xerbla") + "(void) {}\n";
  const int64_t expected = call[kBad] != 0 && routine.cblas ? -1 : call[kBad];
  return "\n#define ILLEGAL_ARGUMENT " + std::to_string(expected) +
         " /* 0: none; -1: any, as CBLAS leaves the numbering open */\n" + "void " +
         library.c_symbol("cblas_xerbla") +
         "(int argument) { xerbla_argument = argument ? argument : -1; }\n" + "void " +
         library.fortran_symbol("xerbla") + "(const char *name, const int *argument) {\n" +
         "  (void)name;\n  xerbla_argument = *argument ? *argument : -1;\n}\n";
}

}  // namespace

std::string lapack_loader(const Library& library) {
  if (library.lapack_path().empty()) return "";
  return "\n#define LAPACK_PATH " + c_string(library.lapack_path()) + "\n" + embedded::linked_c;
}

std::string program_for(Session& session, const Routine& routine, const std::vector<Case>& calls,
                        const Harness& harness) {
  std::vector<std::string> support;
  std::string functions;
  std::string making;
  size_t operand_count = 0;
  for (size_t index = 0; index < calls.size(); ++index) {
    const std::vector<Problem> problems = problems_of(routine, calls[index], session.library.facts.abi);
    const std::vector<Operand>& operands = problems[0].model().operands;
    const auto operands_each = static_cast<int>(std::count_if(
        operands.begin(), operands.end(), [](const Operand& operand) { return operand.has_own_memory(); }));
    const std::string tag = calls.size() > 1 ? std::to_string(index) : "";
    operand_count = problems.size() * operands_each;
    if (index == 0) support = call_support(problems[0]);
    if (index == 0 && problems[0].model().has_oracle())
      support.push_back(oracle_source(problems[0], is_generated(problems[0])));
    functions += problem_functions(problems, session.library, operands_each, tag);
    making += printed("  problems[%zu] = make_problem%s();\n", index, tag.c_str());
  }
  Environment environment = harness.environment;
  environment.insert(session.request.environment.begin(), session.request.environment.end());

  return c_heading(call_text(routine, calls[0]) + "\n" + harness.what, session.request) +
         "\n#define SYMBOL " + c_string(session.library.symbol_of(routine)) +
         printed("\n#define PROBLEMS %zu\n#define OPERANDS %zu\n", calls.size(), operand_count) +
         embedded::types_c + embedded::half_h +
         (routine.is(kLapack) || harness.uses_lapack ? lapack_loader(session.library) : "") +
         (contains(functions, "draw(") ? embedded::generator_c : "") + join(support, "") + functions +
         error_handlers(session.library, routine, calls[0]) + embedded::runtime_c +
         (contains(session.request.program.signatures, kHeapSignature) ? embedded::heap_watch_c : "") +
         harness.declarations +
         "\nint main(int argc, char **argv) {\n  setvbuf(stdout, 0, _IOLBF, 0);\n  "
         "atexit(on_exit_by_library);\n"
         "  library_path = argc > 1 ? argv[1] : " +
         c_string(session.library.path()) + ";\n" + c_setenv(environment) + making + harness.body +
         "  puts(wrong ? \"wrong\" : \"right\");\n  finished = 1;\n  return wrong;\n}\n";
}

}  // namespace call
}  // namespace numport
