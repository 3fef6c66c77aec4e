#include "probe/blas/emit/program.h"

#include "probe/blas/emit/call_function.h"
#include "probe/blas/emit/runtime.h"
#include "probe/blas/emit/tables.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace blas {
namespace {

constexpr int64_t kMostLiterals = 1500;

bool is_generated(const Problem& problem) {
  int64_t numbers = 0;
  for (const Operand& operand : problem.model().operands)
    numbers += operand.lines * operand.length * operand.parts;
  return numbers > kMostLiterals && problem.data() == Data::plain && !problem.model().unusual;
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
  const std::string outputs = read_only ? "0, 0" : tables.outputs(placement.shared ? index + 1 : index);
  return printed("    {\"%s\", %d, %lld, %lld, %lld, %d, %d, %d, %s, TABLE(%s), %s, %s},\n", shape.name,
                 shape.format.bytes, static_cast<long long>(placement.extent),
                 static_cast<long long>(placement.lead_bytes), static_cast<long long>(placement.trail_bytes),
                 problem.call().place() == Place::at_end, read_only, placement.shared,
                 c_double(shape.format.to_double(placement.poison)).c_str(), windows_name.c_str(),
                 inputs.c_str(), outputs.c_str());
}

std::string problem_function(const std::vector<Problem>& problems, int operands_each) {
  const bool generated = std::any_of(problems.begin(), problems.end(), is_generated);
  std::string definitions = generated ? GeneratedTables::kSupport : "";
  std::string operands;
  for (size_t member = 0; member < problems.size(); ++member) {
    const std::string tag = problems.size() > 1 ? std::to_string(member) : "";
    const std::unique_ptr<Tables> tables(generated ? new GeneratedTables(problems[member], tag)
                                                   : new LiteralTables(problems[member], tag));
    for (int index = 0; index < operands_each; ++index)
      operands += operand_text(problems[member], index, tag, *tables);
    definitions += "\n" + tables->definitions;
  }
  // A planted or written-out answer holds for one seed only.
  const bool varies =
      generated && problems[0].model().expect == nullptr && problems[0].model().plants.empty();
  return definitions + "\nstatic struct problem *make_problem(int variant) {\n" +
         (varies ? "  seed_offset = variant;\n" : "  (void)variant;\n") +
         "  const struct problem problem = {{\n" + operands +
         "  }};\n  return memcpy(malloc(sizeof problem), &problem, sizeof problem);\n}\n";
}

std::string error_handlers(const Library& library, const Routine& routine, const Case& call) {
  const int64_t expected = call[kBad] != 0 && routine.cblas ? -1 : call[kBad];
  return "\n#define ILLEGAL_ARGUMENT " + std::to_string(expected) +
         " /* 0: none; -1: any, as CBLAS leaves the numbering open */\n" + "void " +
         library.c_symbol("cblas_xerbla") + "(int argument) { complaint = argument ? argument : -1; }\n" +
         "void " + library.fortran_symbol("xerbla") + "(const char *name, const int *argument) {\n" +
         "  (void)name;\n  complaint = *argument ? *argument : -1;\n}\n";
}

}  // namespace

std::string program_for(Session& session, const Routine& routine, const Case& call,
                        const Surroundings& surroundings) {
  std::vector<Problem> problems(static_cast<size_t>(member_count(routine, call)));
  for (size_t member = 0; member < problems.size(); ++member) {
    problems[member].prepare(routine, member_case(routine, call, static_cast<int>(member)));
  }
  const std::vector<Operand>& operands = problems[0].model().operands;
  const auto operands_each =
      static_cast<int>(std::count_if(operands.begin(), operands.end(), [](const Operand& operand) {
        return operand.role != Role::hidden && operand.overlays < 0;
      }));
  Environment environment = surroundings.environment;
  environment.insert(session.request.environment.begin(), session.request.environment.end());

  return c_heading(call_text(routine, call) + "\n" + surroundings.what, session.request) + kProgramTypes +
         "\n#define SYMBOL " + c_string(session.library.symbol_of(routine)) + "\n#define OPERANDS " +
         std::to_string(problems.size() * operands_each) +
         "\nstruct problem { struct operand operands[OPERANDS]; };\nstruct memory { char *at[OPERANDS]; "
         "};\n\n" +
         call_function(problems, session.library.facts.abi, operands_each) +
         problem_function(problems, operands_each) + error_handlers(session.library, routine, call) +
         kProgramFunctions + (contains(session.request.signatures, kHeapSignature) ? kProgramHeapWatch : "") +
         surroundings.declarations +
         "\nint main(int argc, char **argv) {\n  int wrong = 0;\n  setvbuf(stdout, 0, _IOLBF, 0);\n  "
         "library_path = argc > 1 ? argv[1] : " +
         c_string(session.library.path()) + ";\n" + c_setenv(environment) + surroundings.body +
         "  puts(wrong ? \"wrong\" : \"right\");\n  return wrong;\n}\n";
}

}  // namespace blas
}  // namespace numport
