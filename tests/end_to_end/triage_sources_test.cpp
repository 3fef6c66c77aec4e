// Triage of a failure that has happened or is happening: a log, a core file, a live process.
#include <catch2/catch.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/triaged.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

const std::string kCrashInThread = R"(#include <pthread.h>
#include <signal.h>
#include <unistd.h>
void store_to(long address) { *(volatile int*)address = 1; }
void* work(void* unused) { usleep(300000); store_to(24); return 0; }
void wait_for_work() { pthread_t worker; pthread_create(&worker, 0, work, 0); pthread_join(worker, 0); }
void report(int number) { signal(number, SIG_DFL); sigsetmask(0); raise(number); }
int main(int n, char** v) { if (n > 1) signal(SIGSEGV, report); wait_for_work(); }
)";

// The core of the kernel's or of QEMU's, or nothing if this system puts cores elsewhere.
std::string core_of(const Workshop& shop, const std::string& command) {
  shell("cd " + shell_word(shop.at("")) + "; ulimit -c unlimited; OMP_NUM_THREADS=3 DB_TOKEN=hunter2 " +
        command);
  std::string core;
  for (const fs::path& file : entries_of(shop.at(""))) {
    if (starts_with(file.filename(), "qemu_") || (core.empty() && starts_with(file.filename(), "core")))
      core = file;
  }
  return core;
}

// Starts the command, waits until it has made the file "ready", and ends it after `triage --pid`. The id is
// that in the file, and the summary is followed by the state that the process was left in.
Ran triaged_live(const Workshop& shop, const std::string& command, nlohmann::json& report) {
  Ran ran = shell("cd " + shell_word(shop.at("")) + "; " + command + " >/dev/null 2>&1 & job=$!\n" +
                  "for i in $(seq 600); do [ -s ready ] || sleep 0.1; done\n" + shell_word(numport_path()) +
                  " triage --json out.json --pid $(cat ready); code=$?\n" +
                  "grep -E 'State|TracerPid' /proc/$(cat ready)/status; kill $job; wait $job; exit $code");
  INFO(ran.out << ran.err);
  report = nlohmann::json::parse(read_if_present(shop.at("out.json")));
  CHECK_THAT(ran.out, Catch::Contains("TracerPid:\t0") && !Catch::Contains("stop"));
  UNSCOPED_INFO(ran.out);
  return ran;
}

const std::string kReady = R"(#include <pthread.h>
#include <stdio.h>
void ready() { FILE* file = fopen("ready", "w"); fprintf(file, "%d", getpid()); fclose(file); }
)";

}  // namespace

TEST_CASE("triage reads a log from a file, a pipe or gzip, and never blames a library that it cannot test") {
  const Workshop shop;
  write_file(
      shop.at("job.out"),
      "[n1:7] Signal: Segmentation fault (11)\n[n1:7] [ 0] /gone/libopenblas.so.0(inner_thread+0x1)[0x7f]\n");
  const Triaged run({}, {}, {"--log", shop.at("job.out")});
  CHECK(run.code == 1);
  CHECK(run["blame"] == "undecided");
  CHECK(run.mechanism() == "threaded-blas");
  CHECK(run.report["triage"]["inferred"] == true);
  CHECK(run.found("function") == "inner_thread");
  write_file(shop.at("out.json"), run.report.dump());
  CHECK(schema_errors(shop.at("out.json")).empty());

  const std::string file = shell_word(shop.at("job.out"));
  const std::string triage = shell_word(numport_path()) + " triage";
  const Words commands = {"cat " + file + " | " + triage, "gzip <" + file + " | " + triage + " --log -"};
  for (const std::string& command : commands)
    CHECK_THAT(shell(command).out, Catch::Contains("SIGSEGV in inner_thread"));
  const Ran healthy = shell("echo done | " + triage);
  CHECK(healthy.code == 2);
  CHECK_THAT(healthy.out, Catch::Contains("shows no failure"));
  CHECK_THAT(shell(triage + " --log " + file + " --json " + file).err,
             Catch::Contains("would be overwritten"));
  CHECK_THAT(numport({"triage", "--log", shop.at("")}).err, Catch::Contains("Is a directory"));
  CHECK_THAT(numport({"triage", "--log", numport_path()}).err, Catch::Contains("use --core"));
}

TEST_CASE("triage checks the library that a log names, and blames it only if it fails there", "[slow]") {
  const Workshop shop;
  const std::string library = fixture("libfaulty.so");
  write_file(shop.at("job.out"), "Segmentation fault\n" + library + "(faulty_store_to_null+0x1)[0x7f]\n" +
                                     library + "(dgemm_+0x1)[0x7f]\n");
  const Triaged faulty({}, {{"FAULT", "worker-crash"}}, {"--log", shop.at("job.out")});
  CHECK(faulty["blame"] == "platform");
  CHECK(replayed(faulty["replay"], "worker-crash") == 1);
  CHECK(Triaged({}, {}, {"--log", shop.at("job.out")})["blame"] == "undecided");
}

TEST_CASE("triage reads a core file on each architecture") {
  const Workshop shop;
  const std::string architecture = GENERATE(from_range(all_architectures()));
  const bool is_native = architecture == native_architecture();
  const std::string compiler = is_native ? "cc" : replaced(architecture, "ppc", "powerpc") + "-linux-gnu-gcc";
  shop.build("p", kCrashInThread, {}, compiler);
  const Words flags = is_native ? Words() : Words{"--sysroot", sysroot_of(architecture)};
  const std::string core =
      core_of(shop, is_native ? "./p" : "qemu-" + architecture + " -L " + shell_word(flags[1]) + " ./p");
  skip_unless(!core.empty(), "this system writes no core file into the working folder");
  const Triaged run({}, {}, Words{"--core", core} + flags);
  INFO(architecture << run.out);
  CHECK(run.code == 1);
  CHECK(run["blame"] == "program");
  CHECK(run.found("function") == "store_to");
  CHECK_THAT(run.out, Catch::Contains("1 thread in wait_for_work") && Catch::Contains("OMP_NUM_THREADS=3"));
  CHECK_THAT(run.out + run.report.dump(), !Catch::Contains("hunter2"));
  CHECK(run.report["triage"]["audit"]["verdict"] == "pass");
  CHECK(numport({"audit", core}).code == 2);
}

TEST_CASE("triage sees through a handler in a core file, and uses no file that has changed since") {
  const Workshop shop;
  shop.build("p", kCrashInThread);
  const std::string core = core_of(shop, "./p handled");
  skip_unless(!core.empty(), "this system writes no core file into the working folder");
  CHECK(Triaged({}, {}, {"--core", core}).found("function") == "store_to");
  fs::rename(shop.at("p"), shop.at("kept"));
  shop.build("p", "void innocent() { for (volatile int i = 0;;) i++; }\n" + kCrashInThread);
  const Triaged changed({}, {}, {"--core", core});
  CHECK(changed["blame"] == "undecided");
  CHECK_THAT(changed.out, Catch::Contains("have changed since"));
  CHECK(Triaged({shop.at("kept")}, {}, {"--core", core}).found("function") == "store_to");
  fs::resize_file(core, 100);
  CHECK(numport({"triage", "--core", core}).code == 2);
  CHECK_THAT(numport({"triage", "--core", shop.at("p")}).err, Catch::Contains("is not a core file"));
}

TEST_CASE("triage blames a BLAS from a core file", "[slow]") {
  const Workshop shop;
  shop.build("p", kProduct + "int main() { multiply(c); }", with_blas());
  const std::string core = core_of(shop, "FAULT=worker-crash ./p");
  skip_unless(!core.empty(), "this system writes no core file into the working folder");
  const Triaged run({}, {{"FAULT", "worker-crash"}}, {"--core", core});
  CHECK(run["blame"] == "platform");
  CHECK(replayed(run["replay"], "worker-crash") == 1);
}

TEST_CASE("triage tells a live process that works from one that is deadlocked, and leaves both running",
          "[slow]") {
  const Workshop shop;
  shop.build("p", kReady + R"(pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void take_twice() { pthread_mutex_lock(&lock); ready(); pthread_mutex_lock(&lock); }
void compute() { ready(); for (volatile double x = 1;;) x = x * 0.5 + 1; }
int main(int n, char** v) { n > 1 ? compute() : take_twice(); })");
  nlohmann::json report;
  const bool works = GENERATE(true, false);
  const Ran ran = triaged_live(shop, works ? "./p work" : "./p", report);
  CHECK(ran.code == (works ? 0 : 1));
  CHECK(report["triage"]["blame"] == (works ? "never-failed" : "program"));
  CHECK_THAT(ran.out, Catch::Contains(works ? "1 thread in compute" : "1 thread in take_twice"));
}

TEST_CASE("one stray look at a live process does not pass for work", "[slow]") {
  const Workshop shop;
  // The first look interrupts the first wait.
  shop.build("p", "#include <sys/epoll.h>\n" + kReady + R"(struct epoll_event event;
void wait_for_look(int set) { while (epoll_wait(set, &event, 1, 20) == 0) continue; }
void wait_for_ever(int set) { for (;;) epoll_wait(set, &event, 1, 20); }
int main() { int set = epoll_create(1); ready(); wait_for_look(set); wait_for_ever(set); })");
  nlohmann::json report;
  const Ran ran = triaged_live(shop, "./p", report);
  CHECK(ran.code == 1);
  CHECK_THAT(ran.out, Catch::Contains("1 thread in wait_for_ever"));
}

TEST_CASE("a wait that spins at changing depths of a deep stack is a hang", "[slow]") {
  const Workshop shop;
  shop.build("libmpi.so", R"(void progress(int depth) {
  if (depth > 0) progress(depth - 1);
  for (volatile int i = 0; i < 1000; i++) continue;
}
void MPI_Wait() { for (;;) progress(8); })");
  shop.build("p",
             kReady + R"(void descend(int depth) { if (depth > 0) descend(depth - 1); ready(); MPI_Wait(); }
int main() { descend(100); })",
             {shop.at("libmpi.so"), "-Wl,-rpath," + shop.at("")});
  nlohmann::json report;
  CHECK(triaged_live(shop, "./p", report).code == 1);
  CHECK(report["triage"]["blame"] != "never-failed");
}

TEST_CASE("triage groups the ranks of a deadlocked job by their calls", "[slow]") {
  const Workshop shop;
  write_file(shop.at("job.c"), "#include <mpi.h>\n" + kReady + R"(int main(int n, char** v) {
  int rank, x = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) ready();
  if (rank == 0) MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  else MPI_Recv(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
})");
  REQUIRE(shell("cd " + shell_word(shop.at("")) + "; mpicc.openmpi -w -g job.c -o job").code == 0);
  nlohmann::json report;
  CHECK(triaged_live(shop,
                     "mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader -n 3 ./job",
                     report)
            .code == 1);
  CHECK(report["triage"]["blame"] == "program");
  CHECK(report["results"][0]["findings"][0]["stuck"] ==
        Words{"rank 0 in MPI_Allreduce at job.c:11", "ranks 1-2 in MPI_Recv at job.c:12"});
}

TEST_CASE("triage does not run Slurm's clients, and says what to do instead") {
  const Workshop shop;
  const std::string client = GENERATE("srun", "sbatch");
  shop.build(client, "int main(int n, char** v) { creat(v[1], 0600); }");
  const Ran ran = numport({"triage", "--", shop.at(client), shop.at("submitted")});
  CHECK(ran.code == 2);
  CHECK_THAT(ran.err, Catch::Contains("--log"));
  CHECK_FALSE(is_present(shop.at("submitted")));
}

}  // namespace numport::test
