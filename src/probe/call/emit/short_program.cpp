#include "probe/call/emit/short_program.h"

#include <dlfcn.h>

#include <algorithm>

#include "probe/call/emit/call_function.h"
#include "probe/call/emit/short_call.h"
#include "probe/call/emit/short_checks.h"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

constexpr int64_t kMostShortNumbers = 400;
constexpr int64_t kMostGuardedLength = 4096;  // of a workspace, so that it fits what guarded() opens

bool is_small_and_plain(const Routine& routine, const Case& call) {
  if (routine.is(kBatched | kStrided) || call[kShift] != 0) return false;
  // An earlier call may stop at the NaN or infinity.
  if (routine.invocations.size() > 1 && call.has_special_data()) return false;
  Model model;
  model.define(routine, call);
  return std::all_of(model.operands.begin(), model.operands.end(), [](const Operand& operand) {
    return operand.format.bytes >= 4 && operand.extent() <= kMostShortNumbers;
  });
}

// A LAPACK that is opened after such a BLAS would call the BLAS's routines in place of its own.
bool has_two_lapacks(const Library& library) {
  if (library.lapack_path().empty()) return false;
  void* blas = dlopen(library.path().c_str(), RTLD_LAZY);
  return blas == nullptr || dlsym(blas, library.fortran_symbol("dgetrf").c_str()) != nullptr;
}

bool is_about_arguments(const std::string& signature) {
  return signature == "info" || signature == "not-rejected" || signature == "wrong-argument" ||
         starts_with(signature, "refused") || contains(signature, "xerbla");
}

// A death at a guard page has its operand in its signature.
bool shows_without_guards(const std::string& signature) {
  return signature == "value" || signature == "hang" ||
         (starts_with(signature, "SIG") && !contains(signature, ":")) || is_about_arguments(signature);
}

// Adds what turns a stray access, with a signature such as "read-after:x", into a crash. Returns whether
// anything does.
bool add_guard(const Problem& problem, const std::string& signature, Guards& guards) {
  if (!starts_with(signature, "read-") && !starts_with(signature, "write-")) return false;
  const std::string name = signature.substr(signature.find(':') + 1);
  const bool is_inside = contains(signature, "-inside:");
  guards.place = contains(signature, "-after:") ? Place::at_end : Place::at_start;
  for (int index = 0; index < problem.operand_count(); ++index) {
    const Operand& shape = problem.operand(index);
    if (shape.name != name) continue;
    Placement placement;
    placement.plan(problem, index, 0);
    if (is_inside) guards.read_only.push_back(name);
    return !is_inside || (!shape.is_output() && !placement.shared);
  }
  const Routine& routine = problem.model().routine();
  for (const int index : routine.workspace_arguments) {
    const Argument& workspace = routine.arguments[index];
    if (workspace.name != name) continue;
    guards.workspaces.push_back(name);
    return routine.invocations.size() == 1 && problem.call()[kWorkspace] == 0 &&
           problem.model().workspace_lengths[workspace.workspace_index] <= kMostGuardedLength;
  }
  return false;
}

// A kernel's path may depend on the alignment, which the move to a guard changes.
bool still_fails(Session& session, const Routine& routine, const Case& call, const std::string& signature) {
  session.trial.prepare(routine, call);
  session.trial.call();
  const std::vector<Failure> failures = session.trial.judge(false);
  return std::any_of(failures.begin(), failures.end(),
                     [&](const Failure& failure) { return failure.signature == signature; });
}

// Returns whether a short program can show the failures.
bool choose_guards(Session& session, const Problem& problem, Guards& guards) {
  const std::vector<std::string>& signatures = session.request.program.signatures;
  guards.place = problem.call().place();
  const auto stray = std::find_if_not(signatures.begin(), signatures.end(), shows_without_guards);
  if (stray == signatures.end()) return true;
  // One crash hides any other, so one is enough.
  if (!add_guard(problem, *stray, guards)) return false;
  Case moved = problem.call();
  moved.settings[kPlace] = static_cast<int64_t>(guards.place);
  return guards.place == problem.call().place() ||
         still_fails(session, problem.model().routine(), moved, *stray);
}

std::string guard_definitions(Place place) {
  if (place == Place::inside) return "";
  return printed(
      "static void *guarded(const void *data, size_t bytes) { /* a copy that %s a closed page */\n"
      "  char *open = (char *)mmap(0, 1 << 22, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 21);\n"
      "  return mprotect(open, 65536, PROT_READ | PROT_WRITE), memcpy(open%s, data, bytes);\n}\n"
      "#define GUARDED(type, ...) guarded((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))\n",
      place == Place::at_end ? "ends at" : "follows", place == Place::at_end ? " + 65536 - bytes" : "");
}

// The usual xerbla ends the program, and with status 0.
std::string xerbla_definitions(const Library& library, const Routine& routine) {
  return "static int told;\nvoid " + library.fortran_symbol("xerbla") +
         "(const char *name, int *argument, int length) {\n" +
         "  told = *argument ? *argument : -1, printf(\"xerbla is told of argument %d of %.*s\\n\", "
         "*argument, length, name);\n}\n" +
         (routine.cblas ? "void " + library.c_symbol("cblas_xerbla") +
                              "(int argument) { told = argument ? argument : -1; }\n"
                        : "");
}

// CBLAS leaves the numbering of the arguments open.
std::string xerbla_check(const Routine& routine, const Case& call) {
  if (call[kBad] == 0) return "  int wrong = told != 0;\n";
  if (!must_reach_xerbla(routine, call)) return "  int wrong = 0;\n";
  const std::string expected = routine.cblas ? "an argument" : "argument " + std::to_string(call[kBad]);
  return "  printf(\"expected xerbla to be told of " + expected +
         ", got %d\\n\", told);\n  int wrong = told " +
         (routine.cblas ? "== 0" : "!= " + std::to_string(call[kBad])) + ";\n";
}

// Most of LAPACK's outputs have no single right answer, so only a call tells what would show the fault.
bool write_lapack_check(Session& session, const Problem& problem, std::string& statements) {
  const std::vector<std::string>& signatures = session.request.program.signatures;
  // A guard shows a stray access, whatever that does to the values.
  if (!contains(signatures, std::string("value")) ||
      !std::all_of(signatures.begin(), signatures.end(), shows_without_guards))
    return !signatures.empty();
  if (problem.data() != Data::plain) return false;
  session.trial.prepare(problem.model().routine(), problem.call());
  session.trial.call();
  statements = evidence_check(problem, session.trial.find_evidence());
  return !statements.empty();
}

std::string loading(const Request& request, bool opens_lapack) {
  Environment environment;
  for (const auto& variable : request.environment) {
    if (!contains(thread_variables(), variable.first) || variable.second != "1") environment.insert(variable);
  }
  return replaced(c_setenv(environment), ";\n  ", "; ") +
         "  void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;\n" +
         (opens_lapack ? "  if (library) library = dlopen(argc > 2 ? argv[2] : \"LAPACK\", RTLD_LAZY);\n"
                       : "") +
         "  if (!library) return puts(argc > 1 ? dlerror() : \"give the library's path as the argument\"), "
         "2;\n";
}

}  // namespace

std::string short_program(Session& session, const Routine& routine, const Case& call) {
  const bool is_lapack = routine.is(kLapack);
  if (!is_small_and_plain(routine, call) || (is_lapack && has_two_lapacks(session.library))) return "";
  Problem problem;
  problem.prepare(routine, call, session.library.facts.abi.integer_bits);
  Guards guards;
  if (!choose_guards(session, problem, guards)) return "";
  // cblas_xerbla need not return, so CBLAS promises nothing of the outputs after it.
  const bool has_outputs = !routine.cblas || call[kBad] == 0;
  std::string checks;
  if (has_outputs &&
      !(is_lapack ? write_lapack_check(session, problem, checks) : write_output_checks(problem, checks)))
    return "";

  const std::vector<std::string>& signatures = session.request.program.signatures;
  const bool has_xerbla =
      is_lapack || call[kBad] != 0 || std::any_of(signatures.begin(), signatures.end(), is_about_arguments);
  const bool opens_lapack = is_lapack && !session.library.lapack_path().empty();
  const std::string code =
      (has_xerbla ? xerbla_definitions(session.library, routine) : "") + guard_definitions(guards.place) +
      (routine.has(Argument::callback)
           ? printed("static long is_positive(const %s *x) { return *x > 0; }\n", real_type(routine.format))
           : "") +
      "\nint main(int argc, char **argv) {\n" + loading(session.request, opens_lapack) +
      ShortCall(problem, session.library, guards).write() +
      (has_xerbla ? xerbla_check(routine, call) : "  int wrong = 0;\n") + checks + "  return wrong;\n}\n";
  return if_short(
      c_heading(call_text(routine, call), session.request, opens_lapack ? " LIBRARY LAPACK" : " LIBRARY") +
      c_includes_for(code) + code);
}

}  // namespace call
}  // namespace numport
