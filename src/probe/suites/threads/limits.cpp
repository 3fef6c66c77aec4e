#include "probe/suites/threads/limits.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <system_error>

#include "probe/core/c_text.h"
#include "probe/core/channel.h"
#include "probe/core/cores.h"
#include "probe/routines/routines.h"
#include "probe/suites/threads/embedded/limits.h"
#include "probe/suites/threads/embedded/limits.h.inc"
#include "protocol/text.h"

namespace numport {
namespace threads {
namespace {

constexpr const char* kLimitsPrefix = "threads/limits/";
constexpr int kGaveUp = 0;  // in place of a number of threads

struct Limit {
  const char* name;
  const char* description;
  limit kind;
};

const Limit kLimits[] = {
    {"address-space", "under ulimit -v, a product is right or ends with an error", ADDRESS_SPACE},
    {"data", "likewise under ulimit -d", DATA_SEGMENT},
    {"no-threads", "likewise where no thread can be started", NO_THREADS},
    {"one-cpu", "two threads on one CPU give the right product", ONE_CPU},
    {"binding", "OMP_PROC_BIND and OMP_PLACES leave the library more than one thread", NO_LIMIT},
};

// Libraries take from 32 to 256 MiB for each thread.
const int64_t kMibInTurn[] = {200, 100, 400, 50, 800};
const char* const kBindings[][2] = {
    {"OMP_PROC_BIND", "true"}, {"OMP_PLACES", "cores"}, {"OMP_PLACES", "sockets"}};

class LimitCases : public Cases {
 public:
  LimitCases(call::Session& session, const Limit& limit) : session_(session), limit_(limit) {
    check = std::string(kLimitsPrefix) + limit.name;
    study_divisor = 8;  // a hang takes seconds, and there is little to learn from more of them
    if (limits_memory()) knobs.add_constant("mib", kMib, 1, 1 << 20, kMibInTurn[0]);
    if (limit.kind == NO_LIMIT) knobs.add_choice("binding", kBinding, {"proc-bind", "cores", "sockets"});
  }

  std::string skip_reason() override {
    std::string lacking = session_.library.why_unavailable(*routines::find("dgemm"));
    if (!lacking.empty() || limit_.kind != NO_LIMIT) return lacking;
    return session_.library.facts.threading == "serial" ? call::kIsSerial
           : true_core_count() < 2                      ? "there is only one CPU"
                                                        : "";
  }

  bool advance() override {
    const int64_t sizes = session_.request.level == Level::deep ? 5 : 3;
    if (drawn_ == (limits_memory() ? sizes : limit_.kind == NO_LIMIT ? 3 : 1)) return false;
    settings[limits_memory() ? kMib : kBinding] = limits_memory() ? kMibInTurn[drawn_] : drawn_;
    ++drawn_;
    return true;
  }

  std::string invalid_reason(const Settings&) override { return ""; }
  bool needs_new_process() const override { return session_.library.is_loaded(); }
  int64_t cost() override { return 100000; }
  // It takes a limit that this run does not have.
  Severity crash_severity() override { return Severity::warn; }

  std::vector<Failure> run(bool) override {
    int ending = 0;
    const int threads = in_child(variables(), ending);
    if (threads == CANNOT_LIMIT) throw std::runtime_error("the system does not let numport set this limit");
    if (threads == WRONG_PRODUCT)
      return {failure_of(Kind::wrong_result, Severity::fail, "value", "gives a wrong product and no error")};
    const bool may_give_up =
        limit_.kind != ONE_CPU && limit_.kind != NO_LIMIT && ending != SIGSEGV && ending != SIGBUS;
    if (threads <= kGaveUp && !may_give_up) {
      const std::string how = ending == SIGSEGV ? "SIGSEGV" : ending == SIGBUS ? "SIGBUS" : "exit";
      return {failure_of(Kind::crash, Severity::warn, how, "ends the process by " + how)};
    }
    const int unbound = limit_.kind == NO_LIMIT && threads == 1 ? in_child(Environment(), ending) : 1;
    if (unbound <= 1) return {};
    return {failure_of(Kind::slow, Severity::warn, "one-thread",
                       printed("uses one thread, and %d without that setting", unbound))};
  }

  std::string call() override {
    const char* const conditions[] = {"", " MiB of address space to spare", " MiB of data to spare",
                                      "no new thread allowed", "one CPU"};
    const auto& binding = kBindings[settings[kBinding]];
    return "dgemm of order 300, with " + (limits_memory() ? std::to_string(settings[kMib]) : "") +
           conditions[limit_.kind] +
           (limit_.kind == NO_LIMIT ? std::string(binding[0]) + "=" + binding[1] : "");
  }

  std::string c_program() override {
    Environment environment = variables();
    environment.insert(session_.request.environment.begin(), session_.request.environment.end());
    return c_heading(
               call() + "\nAn error from the library is no fault, though it may change the exit status.",
               session_.request) +
           "#define _GNU_SOURCE\n" + embedded::limits_h + "\nint main(int argc, char **argv) {\n" +
           c_setenv(environment) +
           printed("  const int threads = multiply_within(%d, %d, argc > 1 ? argv[1] : %s, %s);\n",
                   limit_.kind, static_cast<int>(settings[kMib]), c_string(session_.library.path()).c_str(),
                   c_string(symbol()).c_str()) +
           "  printf(\"%d threads\\n\", threads);\n  return threads == " +
           (limit_.kind == NO_LIMIT ? "1" : "WRONG_PRODUCT") + ";\n}\n";
  }

 private:
  enum LimitSlot { kMib, kBinding };

  bool limits_memory() const { return limit_.kind == ADDRESS_SPACE || limit_.kind == DATA_SEGMENT; }
  std::string symbol() const { return session_.library.fortran_symbol("dgemm"); }

  Environment variables() const {
    Environment own;
    if (limit_.kind == NO_LIMIT) own[kBindings[settings[kBinding]][0]] = kBindings[settings[kBinding]][1];
    for (const std::string& name : thread_variables()) {
      if (limit_.kind != NO_LIMIT) own[name] = "2";
    }
    return own;
  }

  // `ending` gets the signal that ended the child, if any. The driver sees it if it hangs.
  int in_child(const Environment& environment, int& ending) const {
    void* memory = mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const std::string dgemm = symbol();
    const pid_t child = memory == MAP_FAILED ? -1 : fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGINT}) signal(number, SIG_DFL);
      // The driver would take the library's complaints for a real shortage.
      const int nowhere = ::open("/dev/null", O_WRONLY);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        if (nowhere >= 0) dup2(nowhere, stream);
      }
      for (const std::string& name : thread_variables()) unsetenv(name.c_str());
      for (const auto& variable : environment) setenv(variable.first.c_str(), variable.second.c_str(), 1);
      *static_cast<int*>(memory) =
          multiply_within(limit_.kind, settings[kMib], session_.library.path().c_str(), dgemm.c_str());
      _exit(0);
    }
    int status = 0;
    record().child = child;
    ++record().calls;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    record().child = 0;
    heartbeat();
    ending = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const int threads = *static_cast<int*>(memory);
    munmap(memory, sizeof(int));
    return threads;
  }

  call::Session& session_;
  const Limit& limit_;
  int64_t drawn_ = 0;
};

}  // namespace

void add_limit_checks(std::vector<CheckInfo>& checks) {
  for (const Limit& limit : kLimits) {
    checks.push_back(call::routine_check("", *routines::find("dgemm"), limit.description, Level::standard));
    checks.back().id = std::string(kLimitsPrefix) + limit.name;
    checks.back().process = "limits";
    checks.back().emulator_flaw = "QEMU has threads and memory of its own, and does not pass limits on";
  }
}

std::unique_ptr<Cases> open_limit_check(call::Session& session, const std::string& check) {
  for (const Limit& limit : kLimits) {
    if (check == std::string(kLimitsPrefix) + limit.name)
      return std::unique_ptr<Cases>(new LimitCases(session, limit));
  }
  return nullptr;
}

}  // namespace threads
}  // namespace numport
