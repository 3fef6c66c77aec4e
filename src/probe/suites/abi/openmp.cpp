#include "probe/suites/abi/openmp.h"

#include "probe/core/c_text.h"
#include "probe/core/channel.h"
#include "probe/core/random.h"
#include "probe/runtimes/openmp/libraries.h"
#include "probe/suites/abi/modules/embedded/openmp.h.inc"
#include "protocol/text.h"

namespace numport {
namespace abi {
namespace {

const char* const kConstructs[] = {"reductions", "atomics", "locks",        "schedules",
                                   "tasks",      "untied",  "threadprivate"};
const char* const kRuntimes[] = {"libgomp", "libomp"};

std::string openmp_check(const char* runtime, const char* construct) {
  return printed("abi/openmp/%s-%s", runtime, construct);
}

class ConstructCases : public Cases {
 public:
  ConstructCases(const Request& request, const char* runtime, const char* construct)
      : request_(request), is_llvm_(runtime == kRuntimes[1]), construct_(construct) {
    check = openmp_check(runtime, construct);
    knobs.add_integer("threads", kTeam, 1, 64, 1);
    knobs.add_size("n", kLength, 1, 100000);
  }

  std::string skip_reason() override {
    begin_step(kLoadStep);
    const bool has_runtime = is_llvm_ ? openmp::load_llvm_openmp()
                                      : dlopen(openmp::kGnuOpenMp, RTLD_LAZY | RTLD_GLOBAL) != nullptr;
    void* module = has_runtime ? dlopen(request_.modules.callee.c_str(), RTLD_LAZY) : nullptr;
    begin_step("");
    if (!has_runtime) return is_llvm_ ? "LLVM's libomp is not installed" : "libgomp is not installed";
    if (module == nullptr) return std::string("the module cannot be loaded: ") + dlerror();
    test_ = reinterpret_cast<Test>(dlsym(module, ("callee_openmp_" + construct_).c_str()));
    return test_ == nullptr ? "the module has no OpenMP code" : "";
  }

  bool advance() override {
    static const uint64_t cases[] = {6, 24, 96};
    if (drawn_ == cases[static_cast<int>(request_.level)]) return false;
    Random random(scramble(request_.seed, check) + drawn_);
    settings[kTeam] = 2 + static_cast<int64_t>(drawn_ % 7);
    settings[kLength] = drawn_++ % 3 == 2 ? random.between(1, 9) : random.between(100, 500);
    return true;
  }

  std::string invalid_reason(const Settings&) override { return ""; }
  Severity crash_severity() override { return Severity::fail; }

  std::vector<Failure> run(bool) override {
    const std::string lacking = test_ == nullptr ? skip_reason() : "";
    if (test_ == nullptr) throw std::runtime_error(lacking);
    // On a busy machine each hand-over between threads may wait for a time slice.
    record().timeout_factor = 5;
    const char* wrong = test_(static_cast<int>(settings[kTeam]), settings[kLength]);
    ++record().calls;
    if (wrong == nullptr) return {};
    return {failure_of(Kind::wrong_result, Severity::fail, "value", wrong)};
  }

  std::string call() override {
    return "OpenMP's " + construct_ + " with " + counted(settings[kTeam], "thread") + " and " +
           counted(settings[kLength], "iteration");
  }

  std::string c_program() override {
    return c_heading(call() + (is_llvm_ ? "\nRun it with LLVM's libomp in LD_PRELOAD." : ""), request_) +
           "#define _GNU_SOURCE\n#include <stdio.h>\n" + embedded::openmp_h +
           printed(
               "\nint main(void) {\n  const char *wrong = NULL;\n  for (int i = 0; i < 100 && !wrong; i++) "
               "wrong = test_%s(%d, %d);\n"
               "  puts(wrong ? wrong : \"right\");\n  return wrong != NULL;\n}\n",
               construct_.c_str(), static_cast<int>(settings[kTeam]), static_cast<int>(settings[kLength]));
  }

 private:
  enum OpenMpSlot { kTeam, kLength };
  using Test = const char* (*)(int threads, long n);

  const Request& request_;
  const bool is_llvm_;
  const std::string construct_;
  Test test_ = nullptr;
  uint64_t drawn_ = 0;
};

}  // namespace

void add_openmp_checks(std::vector<CheckInfo>& checks) {
  for (const char* runtime : kRuntimes) {
    for (const char* construct : kConstructs) {
      checks.emplace_back();
      checks.back().id = openmp_check(runtime, construct);
      // Few programs have untied tasks.
      if (std::string(construct) == "untied") checks.back().level = Level::deep;
      checks.back().area = checks.back().process = runtime;
      checks.back().description =
          printed("exact answers from OpenMP's %s, as each toolchain compiles them", construct);
    }
  }
}

std::unique_ptr<Cases> open_openmp_check(const Request& request, const std::string& check) {
  for (const char* runtime : kRuntimes) {
    for (const char* construct : kConstructs) {
      if (check == openmp_check(runtime, construct))
        return std::unique_ptr<Cases>(new ConstructCases(request, runtime, construct));
    }
  }
  return nullptr;
}

}  // namespace abi
}  // namespace numport
