// What ties a failure to the platform, and what must not.
#include <catch2/catch.hpp>

#include "driver/support/quoting.h"
#include "support/triaged.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

Words with_openblas(const std::string& threading = "pthread") {
  return with_blas(debian_library("openblas-" + threading + "/libopenblas.so.0"));
}

// On x86_64, Debian's dsdot rounds to single precision from 32 elements on, but not with the oldest kernels.
const std::string kChecksDsdot = R"(#include <stdlib.h>
double cblas_dsdot(int, const float*, int, const float*, int);
int main(int count, char** v) {
  float x[64];
  for (int i = 0; i < 64; i++) x[i] = 4097;
  const int n = atoi(v[1]);
  const int is_wrong = cblas_dsdot(n, x, 1, x, 1) != n * 4097.0 * 4097;
  for (int i = 1; count > 2 && i < 20; i++) cblas_dsdot(i, x, 1, x, 1);
  return is_wrong || n < 8;
})";

}  // namespace

TEST_CASE("triage ties a wrong answer to a defect by the arguments of the program's call", "[slow]") {
  skip_unless(native_architecture() == "x86_64", "the defect is in the kernels for x86_64");
  const Workshop shop;
  const std::string program = shop.build("p", kChecksDsdot, with_openblas());
  const Triaged wrong({program, "64"});
  CHECK(wrong["blame"] == "platform");
  CHECK(wrong.report["triage"]["runs"] == 1);
  CHECK_THAT(wrong["replay"], Catch::Contains("cblas_dsdot:n=64"));
  CHECK(replayed(wrong["replay"]) == 1);
  // It fails for a reason of its own, with a call that is outside the defect's conditions.
  CHECK(Triaged({program, "4"})["blame"] == "undecided");
  const Triaged passes({program, "16"});
  CHECK(passes["blame"] == "never-failed");
  CHECK_THAT(passes["conclusion"], Catch::Contains("cblas_dsdot fails"));
}

TEST_CASE("triage ties a wrong answer to a defect by a setting that cures both", "[slow]") {
  skip_unless(native_architecture() == "x86_64", "the defect is in the kernels for x86_64");
  const Workshop shop;
  // Its later calls push the wrong one out of the record.
  const Words command = {shop.build("p", kChecksDsdot, with_openblas()), "64", "more"};
  CHECK(Triaged(command)["blame"] == "undecided");
  const Triaged run(command, {}, {"--rerun"});
  CHECK(run["blame"] == "platform");
  CHECK_THAT(run["conclusion"], Catch::Contains("cures both"));
  CHECK(replayed(run["replay"]) == 1);
}

TEST_CASE("triage does not take a null argument for an over-read in the same function", "[slow]") {
  const Workshop shop;
  const Triaged run({shop.build("p", R"(double one[2] = {1, 0}, x[40] = {1}, y[40];
int main() { cblas_zgemv(102, 111, 20, 20, one, 0L, 20, x, 1, one, y, 1); })",
                                with_openblas())});
  CHECK(run["blame"] == "program");
  CHECK_THAT(run["conclusion"], Catch::Contains("cblas_zgemv with a null pointer for A"));
}

TEST_CASE("recording calls changes no result, in threads, in forked children and across dlclose", "[slow]") {
  const Workshop shop;
  const Triaged run({shop.build("p", R"(#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
double (*dot)(int, double*, int, double*, int), x[3] = {1, 2, 3};
void* calls(void* unused) { for (int i = 0; i < 150; i++) if (dot(3, x, 1, x, 1) != 14) abort(); return 0; }
void tick(int number) {}
int main(int n, char** v) {
  signal(SIGALRM, tick);
  ualarm(500, 500);
  for (int round = 0; round < 3; round++) {
    void* library = dlopen(v[1], RTLD_NOW);
    dot = dlsym(library, "cblas_ddot");
    pthread_t threads[3];
    int status = 0;
    if (fork() == 0) _exit(calls(0) != 0);
    for (int i = 0; i < 3; i++) pthread_create(threads + i, 0, calls, 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    if (wait(&status) < 0 || status != 0) return 1;
    dlclose(library);
  }
})"),
                     debian_library("blas/libblas.so.3")});
  CHECK(run["blame"] == "never-failed");
}

TEST_CASE("triage gives a hang after fork the check that forks", "[slow]") {
  const Workshop shop;
  const Triaged run({shop.build("p", kProduct + "int main() { multiply(c); fork() ? wait(0) : multiply(c); }",
                                with_openblas("openmp"))},
                    {{"OMP_NUM_THREADS", "2"}}, {"--timeout", "4"});
  CHECK(run["blame"] == "platform");
  CHECK_THAT(run["replay"], Catch::Contains("threads/fork/child-after-work"));
  CHECK(replayed(run["replay"]) == 1);
}

TEST_CASE("triage counts only the runs that fail in the same way, and names the source line") {
  const Workshop shop;
  write_file(
      shop.at("once.c"),
      "int main(int n, char** v) {\n  if (mkdir(v[1], 0700)) return 1;\n  *(volatile int*)0 = 1;\n}\n");
  REQUIRE(shell("cd " + shell_word(shop.at("")) + "; cc -w -g once.c -o once").code == 0);
  const Triaged run({shop.at("once"), shop.at("out")}, {}, {"--rerun"});
  CHECK(run.report["triage"]["failures"] == 1);
  CHECK(run.report["triage"]["other_failures"] == Words(5, "exit status 1"));
  CHECK(run.report["triage"]["experiments"].empty());
  CHECK(run.found("summary") == "SIGSEGV in main at once.c:3, at address 0x0");
}

TEST_CASE("triage does not rerun a job that was still working, or call it failed") {
  const Workshop shop;
  const Triaged run({shop.build("p", "int main() { for (volatile double x = 1;;) x = x * 0.5 + 1; }")}, {},
                    {"--timeout", "1", "--rerun"});
  CHECK(run.report["triage"]["runs"] == 1);
  CHECK(run["blame"] == "undecided");
  CHECK_THAT(run.err, !Catch::Contains("failed"));
}

TEST_CASE("triage names the rank that crashed, and shows its output and not the launcher's", "[slow]") {
  const Workshop shop;
  const std::string program = shop.build("p", R"(#include <stdio.h>
#include <stdlib.h>
int main() { if (atoi(getenv("OMPI_COMM_WORLD_RANK")) == 0) return sleep(60); fputs("reading the mesh\n", stderr); *(volatile int*)0 = 1; })");
  const Triaged run({"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2", program});
  CHECK_THAT(run.found("summary"), Catch::StartsWith("rank 1"));
  CHECK(run.found("output") == "reading the mesh");
}

TEST_CASE("triage says that a framework's own gloo was not tested") {
  const Workshop shop;
  shop.build("libframework.so", "namespace gloo { void allreduce() {} }", {}, "c++");
  const Triaged run(
      {shop.build("p", "int main() { *(volatile int*)0 = 1; }", shop.linked_to({"libframework.so"}))});
  CHECK(run.report["triage"]["untested"] == Words{"the gloo built into libframework.so"});
  CHECK_THAT(run["conclusion"], Catch::Contains("not tested: the gloo built into"));
}

TEST_CASE("triage puts an illegal address on a GPU on its kernel, if the simulated device passes", "[slow]") {
  const Workshop shop;
  const std::string program = shop.build("p", R"(#include <stdio.h>
int main() { puts("CUDA error: an illegal memory access was encountered"); return 1; })",
                                         with_blas(fixture("cuda/libcuda.so")));
  shop.build("bin/compute-sanitizer",
             R"(int main() { puts("========= Invalid __global__ write\n=========     at scale+0x70"); })");
  const Environment variables = {{"PATH", shop.at("bin") + ":" + environment_value("PATH")}};
  const Triaged once({program}, variables);
  CHECK(once["blame"] == "program");
  CHECK(once.report["triage"]["inferred"] == true);
  CHECK_THAT(once["conclusion"], Catch::Contains("the device passed"));
  CHECK(Triaged({program}, variables, {"--rerun"})["gpu_culprit"] == "the kernel scale");
}

}  // namespace numport::test
