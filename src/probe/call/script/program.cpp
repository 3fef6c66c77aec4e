#include "probe/call/script/program.h"

#include "probe/call/script/embedded/pin.c.inc"
#include "probe/call/script/support.h"
#include "probe/core/c_text.h"
#include "probe/runtimes/openmp/runtime.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

// A program shows one case, so it can try for a race for longer than the probe does.
constexpr int64_t kMoreTries = 20;

class Translator {
 public:
  // Returns the name of a function that runs the steps.
  std::string block(const Steps& steps) {
    std::string body;
    for (const Step& step : steps) {
      if (step.op != Op::count_threads) body += "  " + statement(step) + "\n";
    }
    std::string name = "block" + std::to_string(++blocks_);
    definitions += "\nstatic void " + name + "(int member) {\n" +
                   (contains(body, "member") ? "" : "  (void)member;\n") + body + "}\n";
    return name;
  }

  std::string definitions;

 private:
  std::string statement(const Step& step) {
    static const char* const regions[] = {"EVERY_THREAD", "SINGLE", "TASKS"};
    const std::string a = std::to_string(step.a);
    const std::string function = c_string(step.function);
    switch (step.op) {
      case Op::load: return "load();";
      case Op::unload: return "dlclose(library), library = 0, usleep(50000);";
      case Op::set_threads:
      case Op::shut_down:
        return "if (dlsym(library, " + function + ")) ((void (*)(long))find(" + function + "))(" + a + ");";
      case Op::count_threads:
      case Op::call:
        return std::string(step.b >= kLeastContendedCalls ? "pin(member), " : "") + "call_often(member + " +
               a + ", " + std::to_string(step.b > kMostUntimedCalls ? kMoreTries * step.b : step.b) + ");";
      case Op::factor: return "factor(" + function + ", " + a + ");";
      case Op::team: return "team(" + a + ", " + std::to_string(step.b) + ", " + block(step.body) + ");";
      case Op::concurrently: {
        const std::string background = block(step.background);
        return "concurrently(" + background + ", " + block(step.body) + ");";
      }
      case Op::fork: return "in_child(" + block(step.body) + ");";
      case Op::exit: return "finished = 1, exit(wrong);";
      case Op::omp_call: return "((void (*)(int))openmp(" + function + "))(" + a + ");";
      case Op::omp_region: return "omp_region(" + a + ", " + regions[step.b] + ", " + block(step.body) + ");";
      case Op::mark_state: return "read_state(&mark);";
      case Op::compare_state: return "compare_state();";
    }
    return "";
  }

  int blocks_ = 0;
};

}  // namespace

Harness harness_for(const Script& script) {
  Translator translator;
  const std::string start = translator.block(script.steps);
  Harness harness;
  harness.what = script.description;
  harness.uses_lapack = uses(script.steps, Op::factor);
  harness.environment = script.environment;
  harness.declarations = support_for(script) +
                         (contains(translator.definitions, "pin(") ? embedded::pin_c : "") +
                         translator.definitions;
  harness.body = "  " + start + "(0);\n";
  if (!uses(script.steps, Op::call)) harness.body += "  (void)place, (void)run;\n";
  if (!script.llvm_openmp) return harness;
  harness.body.insert(
      0, printed("  if (!dlopen(\"%s\", RTLD_LAZY | RTLD_GLOBAL)) dlopen(\"%s\", RTLD_LAZY | RTLD_GLOBAL);\n",
                 openmp::kLlvmOpenMpNames[0], openmp::kLlvmOpenMpNames[1]));
  return harness;
}

}  // namespace call
}  // namespace numport
