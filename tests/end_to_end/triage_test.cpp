// The programs are stripped, as users' often are.
#include <sched.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/triaged.h"
#include "support/workshop.h"

namespace numport::test {

TEST_CASE("triage blames a BLAS that crashes only when threaded, in a child process", "[slow]") {
  const Workshop shop;
  const std::string program = shop.build("train", kProduct + "int main() { multiply(c); }", with_blas());
  const Triaged run({"env", "HF_TOKEN=hunter2", "sh", "-c", shell_word(program) + "; echo done"},
                    {{"FAULT", "worker-crash"}, {"OMP_NUM_THREADS", "2"}, {"API_TOKEN", "hunter2"}});
  CHECK(run["blame"] == "platform");
  CHECK(run.code == 1);
  CHECK(run.found("function") == "faulty_store_to_null");
  CHECK(run["library"] == fixture("libfaulty.so"));
  CHECK(run.report["triage"]["runs"] == 1);
  CHECK_THAT(run.found("workaround"), Catch::Contains("_NUM_THREADS=1"));
  CHECK_THAT(run["cured_check"], Catch::StartsWith("threads/"));
  CHECK_THAT(run.out, Catch::Contains("is not proven on the command"));
  CHECK(replayed(run["replay"], "worker-crash") == 1);
  CHECK_THAT(run.err, Catch::StartsWith("numport: this will run the command once"));
  CHECK_THAT(run.out + run.report.dump(),
             Catch::Contains("OMP_NUM_THREADS=2") && !Catch::Contains("hunter2"));
}

TEST_CASE("triage changes a variable that a leading env sets, and says when a script overrides one") {
  const Workshop shop;
  const std::string program =
      shop.build("p", "#include <stdlib.h>\nint main() { return atoi(getenv(\"OMP_NUM_THREADS\")) - 1; }");
  CHECK(Triaged({"env", "OMP_NUM_THREADS=2", program}, {}, {"--rerun"}).found("workaround") ==
        "OMP_NUM_THREADS=1");
  CHECK_THAT(Triaged({"sh", "-c", "OMP_NUM_THREADS=2 exec " + shell_word(program)}, {}, {"--rerun"}).out,
             Catch::Contains("OMP_NUM_THREADS=1: the command overrides this"));
}

TEST_CASE("triage runs a command again only with consent") {
  const Workshop shop;
  const std::string log = shop.at("log");
  const auto runs_under = [&](const std::string& wrapper, const Words& flags, const std::string& status) {
    write_file(log, "");
    const std::string command = shell_command(Words{numport_path(), "triage"} + flags +
                                              Words{"--", "sh", "-c", "echo run >>$0; exit " + status, log});
    shell(replaced(replaced(wrapper, "QUOTED", shell_word(command)), "PLAIN", command));
    return split(read_if_present(log), '\n').size();
  };
  for (const char* status : {"0", "1"}) {
    CHECK(runs_under("PLAIN", {}, status) == 1);
    CHECK(runs_under("echo y | PLAIN", {"--timeout", "600"}, status) == 1);
    CHECK(runs_under("PLAIN", {"--max-runs", "2"}, status) == 2);
    CHECK(runs_under("PLAIN", {"--rerun"}, status) > 2);
    CHECK(runs_under("echo | script -qec QUOTED /dev/null", {}, status) == 1);
    CHECK(runs_under("echo y | script -qec QUOTED /dev/null", {}, status) > 2);
  }
}

TEST_CASE("triage lets the only run of a job do all its work") {
  const Workshop shop;
  // The job's last part outlives triage, and prints before it writes.
  write_file(shop.at("job.sh"), "cat >copy; (read -r word <gate; echo $word; echo $word >answer) &\n");
  const Ran ran = shell("cd " + shell_word(shop.at("")) + "; mkfifo gate answer; echo data | " +
                        shell_word(numport_path()) +
                        " triage -- bash job.sh | cat; timeout 60 sh -c 'echo late >gate; cat copy answer'");
  CHECK_THAT(ran.err, Catch::Contains("once, with no time limit"));
  CHECK_THAT(ran.out, Catch::Contains("left processes running") && Catch::EndsWith("data\nlate\n"));
}

TEST_CASE("triage follows a child whose parent ends before it first runs") {
  const Workshop shop;
  const std::string program =
      shop.build("p", "int main(int n, char** v) { if (fork() == 0) usleep(20000), creat(v[1], 0600); }");
  // On one CPU, the parent wins about one race in three.
  const Words pinned = {"taskset", "-c", std::to_string(sched_getcpu()), numport_path(), "triage", "--"};
  for (int run = 0; run < 20; ++run) {
    const std::string file = shop.at("written" + std::to_string(run));
    shell(shell_command(pinned + Words{program, file}));
    CHECK(is_present(file));
  }
}

TEST_CASE("triage stops a deadlock by itself, and shows where an interrupted command was", "[slow]") {
  const Workshop shop;
  const std::string program = shop.build("p", R"(#include <pthread.h>
#include <signal.h>
#include <stdio.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
char* file;
void save(int number) { creat(file, 0600); _exit(0); }
void take_twice() { pthread_mutex_lock(&lock); pthread_mutex_lock(&lock); }
void work(char* gate) { fopen(gate, "w"); for (;;) sleep(1); }
int main(int n, char** v) { file = v[1]; signal(SIGTERM, save); n > 2 ? work(v[2]) : take_twice(); })");
  const Triaged locked({program, shop.at("first")});
  CHECK(locked.found("summary") == "it was deadlocked, and was asleep in take_twice");
  CHECK(locked["blame"] == "program");
  const Ran stopped = shell("cd " + shell_word(shop.at("")) + "; mkfifo gate\n" + shell_word(numport_path()) +
                            " triage -- ./p second gate &\nexec 3<gate; kill -TERM $!; wait $!");
  CHECK(stopped.code == 2);
  CHECK_THAT(stopped.out, Catch::Contains("1 thread in work") && Catch::Contains("interrupted before"));
  // Each had the chance to save its work.
  CHECK(is_present(shop.at("first")));
  CHECK(is_present(shop.at("second")));
}

TEST_CASE("triage blames the cuInit clash") {
  const Triaged run({fixture("import-gpu-array"), fixture("cuda/libcuda.so"), fixture("libclashing.so")});
  CHECK(run["blame"] == "platform");
  CHECK(run.found("function") == "load_libcuda");
  CHECK_THAT(run["conclusion"], Catch::Contains("the variable cuInit of libclashing.so"));
  CHECK(replayed(run["replay"]) == 1);
}

TEST_CASE("triage blames two CUDA runtimes") {
  const Workshop shop;
  shop.build("libcudart.so.11.0",
             "void cudaRuntimeGetVersion() {} int cudaLaunchKernel(int** kernel) { return **kernel; }");
  shop.build("libcudart.so.12",
             "void cudaRuntimeGetVersion() {} int cudaLaunchKernel(long* kernel) { return *kernel != 1; }");
  shop.build("libops.so", "int launch() { long kernel = 1; return cudaLaunchKernel(&kernel); }",
             shop.linked_to({"libcudart.so.12"}));
  const Triaged run({shop.build("p", "int main() { return launch(); }",
                                shop.linked_to({"libcudart.so.11.0", "libops.so"}))});
  CHECK(run["blame"] == "platform");
  CHECK_THAT(run["conclusion"], Catch::Contains("libcudart.so.11.0 and libcudart.so.12 are two versions"));
  CHECK(replayed(run["replay"]) == 1);
}

TEST_CASE("triage puts a program's own race on its function, and judges it over enough runs") {
  const Workshop shop;
  // One thread resizes the buffer that another fills. The file makes them meet in every second run.
  const std::string program = shop.build("p", kProduct + R"(#include <sys/mman.h>
char* volatile shared;
void* resize(void* unused) { munmap(shared, 4096); return 0; }
void fill_buffer(int meets) {
  char* own = shared;
  pthread_t other;
  if (meets) pthread_create(&other, 0, resize, 0), pthread_join(other, 0);
  own[0] = 1;
}
int main(int n, char** v) {
  const int meets = unlink(v[1]) == 0 || creat(v[1], 0600) < 0;
  multiply(c);
  shared = mmap(0, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill_buffer(meets && atoi(getenv("OMP_NUM_THREADS")) > 1);
})",
                                         with_blas(debian_library("blis-serial/libblis.so.4")));
  const Triaged run({program, shop.at("turn")}, {{"OMP_NUM_THREADS", "2"}}, {"--rerun"});
  CHECK(run["blame"] == "program");
  CHECK_THAT(run["conclusion"],
             Catch::Matches(R"(The platform passed \d+ of these checks and failed none \(.*\d skipped\), )"
                            "and the fault is in fill_buffer of p.*"));
  CHECK(run.report["triage"]["runs"] == 2 * run.report["triage"]["failures"].get<int>());
  CHECK(run.found("workaround") == "OMP_NUM_THREADS=1");
  CHECK(run.report["triage"]["experiments"].back()["runs"] > 8);
}

TEST_CASE("triage finds a null dereference in a program's task queue, behind its own handler") {
  const Workshop shop;
  const Triaged run({shop.build("p", kProduct + R"(#include <signal.h>
struct task { struct task* next; }* head;
void* pop_task(void* unused) { return head = head->next; }
void on_fault(int number) { abort(); }
int main() { pthread_t worker; signal(SIGSEGV, on_fault); multiply(c); pthread_create(&worker, 0, pop_task, 0); pthread_join(worker, 0); })",
                                with_blas())});
  CHECK(run["blame"] == "program");
  CHECK(run.found("summary") == "SIGSEGV in pop_task, at address 0x0");
  CHECK(run.found("workaround").empty());
  CHECK(run.report["triage"]["checks"]["verdict"] == "pass");
}

TEST_CASE("triage is undecided when a sound library is given a bad pointer", "[slow]") {
  const Workshop shop;
  const Triaged run(
      {shop.build("p", kProduct + "int main() { multiply((double*)(1L << 40)); }", with_blas())},
      {{"OMP_NUM_THREADS", "1"}});
  CHECK(run["blame"] == "undecided");
  CHECK_THAT(run["conclusion"], Catch::Contains("bad arguments"));
}

TEST_CASE("triage finds where a program hangs, keeps to its bounds, and leaves nothing running", "[slow]") {
  const Workshop shop;
  const std::string program = shop.build("p", R"(#include <pthread.h>
#include <stdio.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void take_twice() { pthread_mutex_lock(&lock); pthread_mutex_lock(&lock); }
int main(int n, char** v) {
  FILE* log = fopen(v[1], "a");
  fprintf(log, "%d\n", getpid()), fclose(log);
  if (fork() == 0) sleep(100);
  for (volatile int spins = n > 2; spins;) {}
  take_twice();
})");
  const Triaged run({"sh", "-c", shell_command({program, shop.at("log")}) + " & wait"}, {},
                    {"--timeout", "1", "--max-runs", "3"});
  CHECK(run["blame"] == "program");
  CHECK(run.found("kind") == "hang");
  CHECK_THAT(run.found("summary"), Catch::EndsWith("was asleep in take_twice"));
  const Words processes = split(read_if_present(shop.at("log")), '\n');
  CHECK(processes.size() == 3);
  for (const std::string& process : processes) CHECK_FALSE(is_present("/proc/" + process + "/exe"));
  CHECK(Triaged({program, shop.at("log"), "spin"}, {}, {"--timeout", "1", "--max-runs", "1"})["blame"] ==
        "undecided");
}

TEST_CASE("triage blames neither a signal that was survived, one from outside, nor a wait") {
  const Workshop shop;
  const std::string program = shop.build("p", R"(#include <setjmp.h>
#include <signal.h>
sigjmp_buf back;
void recover(int number) { siglongjmp(back, 1); }
void real_bug() { *(volatile int*)0 = 1; }
int main(int n, char** v) {
  signal(SIGILL, recover);
  if (!sigsetjmp(back, 1)) raise(SIGILL);
  if (v[1][0] == 'c') real_bug();
  if (v[1][0] == 'k' && fork() == 0) return kill(getppid(), SIGABRT);
  return v[1][0] == 'e' ? 3 : sleep(100);
})");
  const auto once = [&](const char* how) {
    return Triaged({program, how}, {}, {"--timeout", "1", "--max-runs", "1"});
  };
  CHECK(once("crash").found("function") == "real_bug");
  CHECK(once("exit").found("summary") == "it exits with status 3");
  CHECK(once("kill")["conclusion"] == "Undecided: another process sent the signal.");
  CHECK_THAT(once("wait")["conclusion"], Catch::Contains("longer --timeout"));
}

TEST_CASE("triage finds that a larger stack cures an overflow", "[slow]") {
  const Workshop shop;
  const Triaged run(
      {"sh", "-c",
       shell_word(shop.build("p",
                             "int descend(int n) { volatile char frame[1000]; return n ? descend(n - 1) : 0; "
                             "}\nint main() { return descend(100000); }"))},
      {}, {"--rerun"});
  CHECK(run.found("function") == "descend");
  CHECK(run.found("workaround") == "ulimit -s 262144;");
}

TEST_CASE("triage passes a healthy program, and tells an exit from a failure to start", "[slow]") {
  const Workshop shop;
  const std::string program =
      shop.build("p", kProduct + "int main(int n, char** v) { multiply(c); return n - 1; }", with_blas());
  const Triaged healthy({program});
  CHECK(healthy["blame"] == "never-failed");
  CHECK(healthy.code == 0);
  CHECK_THAT(healthy["conclusion"], Catch::Contains("1 run, which is too few") && Catch::Contains("--rerun"));
  write_file(shop.at("out.json"), healthy.report.dump());
  CHECK(schema_errors(shop.at("out.json")).empty());
  const Triaged exits({program, "--json", "[a,b]"});
  CHECK(exits["blame"] == "undecided");
  CHECK(exits.found("summary") == "it exits with status 2");

  const Ran absent = numport({"triage", "--", shop.at("absent")});
  CHECK(absent.code == 2);
  CHECK_THAT(absent.err, Catch::Contains("cannot start") && Catch::Contains("No such file"));
  CHECK_THAT(numport({"triage", "python", "x.py"}).err, Catch::Contains("put -- before the command"));

  shop.build("libgone.so", "int gone;");
  const std::string needy = shop.build("needy", "int main() {}", shop.linked_to({"libgone.so"}));
  fs::remove(shop.at("libgone.so"));
  CHECK_THAT(Triaged({needy})["conclusion"],
             Catch::Contains("at fault: needy cannot be loaded: libgone.so is not found"));
}

}  // namespace numport::test
