#include <sched.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

const std::vector<Planted> kThreadFaults = {
    {"lost-remainder", "threads/sweep/dgemm", "wrong-result", "fail", "C(1,"},
    {"full-panel", "threads/sweep/dgemm-scaling", "wrong-result", "fail", "C(1,1"},
    {"caller-slots", "threads/callers/turnover", "crash", "fail", "SIGABRT"},
    {"no-locking", "threads/callers/crowd", "wrong-result", "fail", "C(1,1) is"},
    {"own-handler", "threads/callers/process-state", "state-leak", "warn", "the handler of signal 13"},
    {"invalid-flag", "threads/callers/flags-dgemm", "state-leak", "warn", "raises the invalid flag"},
    {"lost-pool", "threads/fork/child-after-work", "hang", "fail", "in the child, hangs in gemm_run"},
    {"region-deadlock", "threads/openmp/single", "hang", "fail", "with every thread asleep"},
    {"omp-leak", "threads/openmp/settings", "state-leak", "warn", "omp_get_max_threads() from"},
    {"fixed-pool", "threads/resize/dgemm", "crash", "fail", "SIGABRT in gemm_run"},
    {"large-frame", "threads/stack/dgemm-1024k", "crash", "fail", "SIGSEGV in "},
    {"crash-on-small-stack", "threads/stack/dgemm-256k", "crash", "warn", "SIGABRT"},
    {"wrong-on-small-stack", "threads/stack/dgemm-256k", "wrong-result", "fail", "C is left untouched"},
    {"left-thread", "threads/unload/reload", "crash", "fail", "SIGSEGV"},
    {"exit-crash", "threads/unload/exit", "crash", "fail", "SIGSEGV in faulty_store_to_null"},
    {"gradient-on-worker", "threads/callers/backward-pass", "crash", "fail", "SIGSEGV"},
    {"pins-caller", "threads/callers/process-state", "state-leak", "warn", "the CPU affinity"},
    {"divide-flag", "threads/callers/flags-dgemm", "state-leak", "warn", "raises the divide-by-zero flag"},
    {"stale-in-child", "threads/fork/before-work", "crash", "fail", "in the child, SIGABRT"},
    {"stale-in-parent", "threads/fork/parent-after-work", "crash", "fail", "SIGABRT"},
    {"stale-in-parent", "threads/fork/parent-dgetrf", "wrong-result", "fail", "dgetrf_ gives A("},
    {"stale-in-child", "threads/fork/child-dpotrf", "wrong-result", "fail", "in the child, dpotrf_ gives A("},
    {"fixed-pool", "threads/fork/parent-resized", "crash", "fail", "SIGABRT"},
    {"fork-stops-workers", "threads/fork/parent-during-work", "crash", "fail", "SIGABRT in dwell_in_call"},
    {"lock-held-at-fork", "threads/fork/child-during-work", "crash", "warn", "in the child, SIGABRT"},
    {"no-locking", "threads/openmp/tasks", "wrong-result", "fail", "C(1,1) is"},
    {"one-level", "threads/openmp/nested", "crash", "fail", "SIGABRT"},
    {"whole-team", "threads/openmp/thread-limit", "wrong-result", "warn", "C(1,"},
    {"gnu-only", "threads/openmp/llvm-parallel", "crash", "fail", "SIGABRT"},
    {"overflow-flag", "threads/callers/flags-dgemm", "state-leak", "warn", "raises the overflow flag"},
    {"flag-with-threads", "threads/flags/dgemm", "state-leak", "warn", "raises the invalid flag"},
    {"no-restart", "threads/unload/restart", "crash", "fail", "SIGABRT"},
    {"narrow-thread-count", "threads/sweep/vast-dgemm", "wrong-result", "fail", "C["},
    {"retries-mmap", "threads/limits/address-space", "hang", "warn", "hangs"},
    {"goes-on-alone", "threads/limits/no-threads", "wrong-result", "fail", "a wrong product and no error"},
    {"large-frame", "threads/stack/omp-stacksize-1024k", "crash", "fail", "SIGSEGV"},
};

}  // namespace

TEST_CASE("every threads group has a planted fault") {
  CHECK(groups_without_fault("threads", kThreadFaults).empty());
}

TEST_CASE("each planted thread fault is caught, replays, and shows in its C program", "[slow]") {
  for (const Planted& planted : kThreadFaults) check_is_caught(planted, native_architecture());
}

TEST_CASE("an aarch64 library that segfaults only with threads is rejected and explained", "[slow]") {
  const Reported run(Words{"run", "--filter", "threads/sweep/dgemm*", "--level", "quick"} +
                     faulty("worker-crash", "aarch64"));
  CHECK(run.code == 1);
  const nlohmann::json& finding = run.diagnosed();
  CHECK_THAT(finding["summary"], Catch::StartsWith("SIGSEGV in faulty_store_to_null"));
  CHECK(finding["conclusion"] == "crashes with 2 or more threads, passes with 1");
  CHECK_THAT(finding["workaround"], Catch::StartsWith("OMP_NUM_THREADS=1"));
  CHECK_THAT(finding["build_option"], Catch::Contains("NUM_THREADS"));
  CHECK_THAT(run.out, Catch::Contains("crashes with 2 or more threads"));
}

TEST_CASE("a diagnosis names the callers, the stack, or where a hang is", "[slow]") {
  const auto run = [](const char* check, const char* fault) {
    return Reported(Words{"run", "--filter", check, "--level", "quick"} + faulty(fault));
  };
  CHECK_THAT(run("threads/callers/crowd", "no-locking").diagnosed()["conclusion"],
             Catch::Contains("even with 1 thread") && Catch::Contains("callers at once"));
  CHECK(run("threads/stack/dgemm-1024k", "large-frame").diagnosed()["workaround"] ==
        "give the calling threads stacks of 4096 KiB");
  CHECK(run("threads/fork/child-after-work", "lost-pool").diagnosed()["stuck"] ==
        Words{"1 thread in gemm_run"});
}

TEST_CASE("a race of a few instructions is caught when the callers share one core") {
  const Ran ran =
      shell(shell_command(Words{"taskset", "-c", std::to_string(sched_getcpu()), numport_path(), "run",
                                "--level", "quick", "--filter", "threads/callers/dgemm", "--no-diagnosis"} +
                          faulty("brief-race")));
  CHECK(ran.code == 1);
  CHECK_THAT(ran.out, Catch::Contains("wrong-result"));
}

TEST_CASE("the timers that BLIS gets hide neither a race nor a hang", "[slow]") {
  const auto [fault, check, kind] = GENERATE(table<std::string, std::string, std::string>({
      {"no-locking", "threads/callers/crowd", "wrong-result"},
      {"brief-race", "threads/callers/dgemm", "wrong-result"},
      {"region-deadlock", "threads/openmp/single", "hang"},
  }));
  const bool shares_core = GENERATE(false, true);
  CAPTURE(fault, shares_core);
  const Words pinning = shares_core ? Words{"taskset", "-c", std::to_string(sched_getcpu())} : Words();
  const Ran ran =
      shell(shell_command(pinning +
                          Words{numport_path(), "run", "--level", "quick", "--filter", check,
                                "--no-diagnosis", "--timeout", "2", "--env", "FAULTY_VENDOR=blis"} +
                          faulty(fault)));
  CHECK(ran.code == 1);
  CHECK_THAT(ran.out, Catch::Contains("FAIL " + kind));
}

TEST_CASE("a sound threaded library passes on every architecture", "[slow]") {
  const std::string architecture = GENERATE(from_range(all_architectures()));
  // The whole suite takes this library minutes under QEMU.
  const char* filter =
      architecture == native_architecture()
          ? "threads/*,abi/*"
          : "threads/sweep/dgemm-by-setter,threads/fork/*-after-work,threads/openmp/parallel,"
            "threads/resize/*,threads/stack/dgemm-1024k,threads/unload/*,abi/*";
  const Reported run(
      Words{"run", "--filter", filter, "--level", "quick", "--strict", "--routine", kFaultyRoutines} +
      faulty("none", architecture));
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(run.result("threads/sweep/dgemm-by-setter")["threads"] >= 2);
}

TEST_CASE("a library that gives up under a limit passes, and one that loses its threads to binding warns") {
  const Words run = {"run", "--filter", "threads/limits/*", "--strict"};
  const Reported sound(run + faulty("none"));
  CHECK(sound.code == 0);
  CHECK(sound.result("threads/limits/no-threads")["status"] == "pass");
  skip_unless(sound.result("threads/limits/binding")["status"] != "skip", "there is only one CPU");
  CHECK(Reported(run + faulty("counts-one-place")).finding("slow").summary ==
        "uses one thread, and 2 without that setting");
}

TEST_CASE("info lists the routines that have no check") {
  const Ran ran = numport({"info", "--blas", debian_library("openblas-pthread/libopenblas.so.0")});
  CHECK_THAT(ran.out, Catch::Contains("no check for") && Catch::Contains(" cblas_izmax") &&
                          !Catch::Contains("cblas_dgemm"));
}

TEST_CASE("a short team is a failure where the run's own environment makes one") {
  const Words run =
      kQuick + faulty("whole-team") + Words{"--filter", "threads/openmp/thread-limit", "--no-diagnosis"};
  const Found found = Reported(run, {{"OMP_THREAD_LIMIT", "64"}}).finding("wrong-result");
  CHECK(found.severity == "fail");
  CHECK_THAT(found.replay, Catch::Contains("OMP_THREAD_LIMIT"));
}

TEST_CASE("a library that changes the rounding mode as it loads fails") {
  const Reported run(kQuick + faulty("rounds-down") +
                     Words{"--filter", "threads/callers/process-state", "--no-diagnosis"});
  CHECK(run.code == 1);
  CHECK(run.finding("state-leak").summary == "after loading, it has changed the floating-point control");
}

TEST_CASE("a wrong product has no speed on the scaling curve") {
  const Words run = {"run", "--filter", "threads/sweep/dgemm-scaling", "--level", "quick", "--no-diagnosis"};
  const auto points = [&](const char* fault) {
    return Reported(run + faulty(fault)).result("threads/sweep/dgemm-scaling")["curve"].size();
  };
  CHECK(points("none") >= 2);
  CHECK(points("full-panel") == 1);
}

TEST_CASE("a sweep that never threaded is a skip") {
  const Reported run(
      Words{"run", "--filter", "threads/sweep/dgemm", "--level", "quick", "--require", "threads"} +
      faulty("never-threads"));
  CHECK(run.result("threads/sweep/dgemm")["status"] == "skip");
  CHECK(run.code == 2);
}

TEST_CASE("workers that block signals or end with pthread_exit are no defect") {
  const char* const habit = GENERATE("deaf-workers", "exiting-workers");
  INFO(habit);
  const Reported run(Words{"run", "--filter", "threads/sweep/dgemm", "--level", "quick"} + faulty(habit));
  CHECK(run.result("threads/sweep/dgemm")["status"] == "pass");
}

TEST_CASE("a script gets a new process after another kind of check has loaded the library") {
  const Reported run(
      Words{"run", "--filter", "threads/callers/flags-*,threads/fork/before-work", "--level", "quick"} +
      faulty("forks-only-with-count"));
  CHECK(run.result("threads/fork/before-work")["status"] == "pass");
}

TEST_CASE("a slow call that keeps writing its output is no hang") {
  const Ran ran = numport(Words{"replay", "blas/exact/dgemm:m=9,n=50", "--timeout", "0.5"} + faulty("slow"));
  INFO(ran.out);
  CHECK(ran.code == 0);
}

TEST_CASE("each register class is watched on each architecture", "[slow]") {
  const std::vector<std::pair<Words, Planted>> table = {
      {{"x86_64"}, {"general", "abi/registers/dswap", "register-clobber", "fail", "callee-saved r15"}},
      {{"x86_64"}, {"x87", "abi/registers/dswap", "state-leak", "fail", "leaves x87 or MMX state on"}},
      {{"aarch64"}, {"general", "abi/registers/dswap", "register-clobber", "fail", "callee-saved x19"}},
      {{"aarch64"}, {"floating", "abi/registers/dswap", "register-clobber", "fail", "callee-saved d8"}},
      {{"aarch64"}, {"streaming", "abi/registers/dswap", "state-leak", "fail", "leaves streaming mode on"}},
      {{"aarch64"}, {"za", "abi/registers/dswap", "state-leak", "fail", "leaves the ZA array on"}},
      {{"ppc64le"}, {"general", "abi/registers/dswap", "register-clobber", "fail", "callee-saved r14"}},
      {{"ppc64le"}, {"floating", "abi/registers/dswap", "register-clobber", "fail", "callee-saved f31"}},
      {{"ppc64le"}, {"vector", "abi/registers/dswap", "register-clobber", "fail", "callee-saved v24"}},
      {{"ppc64le"}, {"condition", "abi/registers/dswap", "register-clobber", "fail", "callee-saved cr2"}},
      {all_architectures(),
       {"stack", "abi/registers/dswap", "out-of-bounds", "fail", "writes to the caller's stack"}},
      {all_architectures(),
       {"rounding", "abi/registers/dswap", "state-leak", "fail", "floating-point control"}},
      {all_architectures(),
       {"scratch", "abi/scratch/dswap", "wrong-result", "fail", "a register that it never set"}},
      {all_architectures(),
       {"invalid-flag", "threads/callers/flags-dgemm", "state-leak", "warn", "invalid flag"}},
  };
  std::set<std::string> missed = groups_without_fault("abi", {});
  for (const auto& [architectures, planted] : table) {
    missed.erase(split(planted.check, '/')[1]);
    for (const std::string& architecture : architectures) check_is_caught(planted, architecture);
  }
  CHECK(missed == std::set<std::string>{"openmp", "toolchains"});  // in toolchains_test.cpp
}

}  // namespace numport::test
