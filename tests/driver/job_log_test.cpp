// Every log here is made up, in the form of the program that it names.
#include <catch2/catch.hpp>
#include <csignal>

#include "driver/support/quoting.h"
#include "driver/triage/failure.h"
#include "driver/triage/log/known_messages.h"
#include "driver/triage/log/reader.h"
#include "driver/triage/mechanisms.h"
#include "protocol/text.h"

namespace numport {
namespace {

struct ReadLog {
  explicit ReadLog(const std::string& text) {
    LogReader reader;
    reader.take(text);
    trace = trace_of_log(reader.finish(), "");
    const Stack stack = stack_of_failure(trace, nullptr);
    culprit = named_culprit(stack);
    const std::vector<Mechanism> all = mechanisms_for(trace, stack, nullptr);
    if (!all.empty()) mechanism = all[0].name;
  }

  Trace trace;
  StackFrame culprit;
  std::string mechanism;
};

std::string many_steps(int count) {
  std::string text;
  for (int step = 0; step < count; ++step) text += "step " + std::to_string(step) + ": loss 0.25\n";
  return text;
}

const std::string kOpenMpiCrash = R"([n3:411] *** Process received signal ***
[n3:411] Signal: Segmentation fault (11)
[n3:411] Signal code: Invalid permissions (2)
[n3:411] Failing at address: 0x3fff10
[n3:411] [ 0] /lib/libpthread.so.0(+0x12980)[0x7f10]
[n3:411] [ 1] /opt/libarray.so.3(load_libcuda+0x5c)[0x7f20]
[n3:411] [ 2] ./solver[0x400a]
[n3:411] *** End of error message ***
--------------------------------------------------------------------------
mpirun noticed that process rank 5 with PID 0 on node n3 exited on signal 11 (Segmentation fault).
--------------------------------------------------------------------------
)";

}  // namespace

TEST_CASE("a log's failure is found in each form of backtrace") {
  const auto [log, signal, function, mechanism] = GENERATE(table<std::string, int, std::string, std::string>({
      {kOpenMpiCrash, SIGSEGV, "load_libcuda", "symbol-clash"},
      {"[n1:7 :0:7] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x10)\n"
       " 0  /lib/libucs.so.0(ucs_handle_error+0x2e4) [0x7f1]\n 1  /lib/libucs.so.0(+0x2a4f) [0x7f2]\n"
       " 2  /lib/libc.so.6(+0x3c050) [0x7f3]\n 3  /opt/libmpi.so.12(MPIR_Localcopy+0x9) [0x7f4]\n",
       SIGSEGV, "MPIR_Localcopy", "mpi-buffer"},
      {"Thread 3 \"python\" received signal SIGSEGV, Segmentation fault.\n"
       "0x00007f10 in dgemm_itcopy () from /opt/libopenblas.so.0\n(gdb) thread apply all bt\n"
       "#0  0x00007f01 in poll () from /lib/libc.so.6\n#1  0x00007f02 in listen_forever () from "
       "/opt/libx.so\n"
       "#0  0x00007f10 in dgemm_itcopy () from /opt/libopenblas.so.0\n"
       "#1  0x00007f20 in blas_thread_server (arg=0x1)\n    at blas_server.c:41\n",
       SIGSEGV, "dgemm_itcopy", "threaded-blas"},
      {"STDERR: Program received signal SIGILL: Illegal instruction.\nSTDERR: #0  0x7f1 in ???\n"
       "STDERR: #1  0x7f2 in sgemm_kernel_ZEN\nSTDERR: \tat kernel.c:4\n",
       SIGILL, "sgemm_kernel_ZEN", "blas-kernel-choice"},
      {"Program terminated with signal SIGSEGV, Segmentation fault.\n#0  0x7f1 in raise () from "
       "/lib/libc.so.6\n"
       "#1  0x7f2 in report () from /opt/libpython.so\n#2  <signal handler called>\n"
       "#3  0x7f3 in torch::autograd::Engine::thread_main(int) () from /opt/libtorch.so\n",
       SIGSEGV, "torch::autograd::Engine::thread_main", "framework"},
      {"==9==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n    #0 0x7f1 in zdotc_k "
       "(/opt/libblas.so.3+0x11)\n",
       SIGSEGV, "zdotc_k", "blas-kernel"},
      {"forrtl: severe (174): SIGSEGV, segmentation fault occurred\nImage PC Routine Line Source\n"
       "libmkl_avx2.so.2   00007F1000001234  mkl_blas_avx2_dge     Unknown  Unknown\n",
       SIGSEGV, "mkl_blas_avx2_dge", "blas-kernel"},
      {"Segmentation fault\n#0  0x7f1 in __kmp_suspend_64 () from /opt/libomp.so\n", SIGSEGV, "",
       "openmp-runtime"},
      {"free(): invalid pointer\nrun.sh: line 4: 77 Aborted                 (core dumped) ./a\n", SIGABRT, "",
       "heap-corruption"},
      {"slurmstepd: error: Detected 1 oom-kill event(s)\nsrun: error: n2: task 3: Killed\n", SIGKILL, "",
       "host-memory"},
      {"[rank1]: RuntimeError: CUDA error: device-side assert triggered\n"
       "[rank1]: frame #0: c10::Error::Error(int) + 0x57 (0x7f1 in /opt/libc10.so)\n",
       0, "c10::Error::Error", "gpu-assertion"},
  }));
  // As it is printed, and as it arrives through a scheduler, a CI service and an editor on Windows.
  const std::string label =
      GENERATE(as<std::string>(), "", " 4: ", "2026-03-04T10:11:12.5Z \033[31m", "[1,4]<stderr>:");
  const ReadLog read(many_steps(50) + label + replaced(log, "\n", (label.empty() ? "\n" : "\r\n") + label));
  INFO(label << log);
  REQUIRE(read.trace.has_failed());
  CHECK(read.trace.code == signal);
  CHECK(read.trace.log.line > 50);
  CHECK(read.mechanism == mechanism);
  CHECK(read.culprit.function == function);
}

TEST_CASE("a log gives the rank, the host and the address of a crash") {
  const JobLog open_mpi = ReadLog("working\n" + kOpenMpiCrash).trace.log;
  CHECK(open_mpi.rank == 5);
  CHECK(open_mpi.host == "n3");
  CHECK(open_mpi.address == 0x3fff10U);
  CHECK(open_mpi.last_line == "working");
  const std::string other =
      "[n3:412] Signal: Aborted (6)\n[n3:412] [ 0] /opt/libother.so(bystander+0x1)[0x7f11]\n";
  CHECK(ReadLog(replaced(kOpenMpiCrash, "[n3:411] [ 1]", other + "[n3:411] [ 1]")).culprit.function ==
        "load_libcuda");

  const std::string ended = "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   RANK ";
  const JobLog hydra = ReadLog(ended + "0 PID 5 RUNNING AT n1\n=   KILLED BY SIGNAL: 9 (Killed)\n" + ended +
                               "2 PID 7 RUNNING AT n1\n=   KILLED BY SIGNAL: 11 (Segmentation fault)\n")
                           .trace.log;
  CHECK(hydra.signal == SIGSEGV);
  CHECK(hydra.rank == 2);
}

TEST_CASE("the exception that came first is the cause, and its frames are shown innermost first") {
  const JobLog log = ReadLog(R"([rank0]: Traceback (most recent call last):
[rank2]: Traceback (most recent call last):
[rank0]:   File "/job/train.py", line 9, in main
[rank2]:   File "/job/train.py", line 7, in main
[rank0]: RuntimeError: [gloo/pair.cc:5] Connection closed by peer
[rank2]:     loss = step(x)
[rank2]:   File "/job/model.py", line 3, in step
[rank2]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB
Traceback (most recent call last):
  File "/bin/torchrun", line 8, in <module>
torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
)")
                         .trace.log;
  CHECK(log.rank == 2);
  CHECK(log.python == std::vector<std::string>{"step (/job/model.py:3)", "main (/job/train.py:7)"});
  CHECK(log.messages.at(0).known->mechanism.name == "gpu-memory");
}

TEST_CASE("of faulthandler's threads, only the one that crashed counts") {
  const ReadLog read(R"(Fatal Python error: Segmentation fault

Thread 0x00007f01 (most recent call first):
  File "/lib/threading.py", line 320 in wait

Current thread 0x00007f02 (most recent call first):
  File "/lib/torch/autograd/graph.py", line 7 in _engine_run_backward
  File "/job/train.py", line 81 in step

Thread 0x00007f03 (most recent call first):
  File "/lib/queue.py", line 1 in get
failed (exitcode: -11) local_rank: 1 (pid: 51) of binary: /bin/python
)");
  CHECK(read.trace.log.python.size() == 2);
  CHECK(read.trace.log.python.back() == "step (/job/train.py:81)");
  CHECK(read.trace.rank == 1);
  CHECK(read.mechanism == "no-native-frame");
}

TEST_CASE("what a job has survived is not its failure") {
  CHECK_FALSE(
      ReadLog(
          "Installing a handler for signal SIGSEGV\nKilled 3 idle workers\nAborted 2 trials\nError: 0.01\n" +
          many_steps(10))
          .trace.has_failed());
  const ReadLog read("RuntimeError: CUDA out of memory, so the batch is halved\n" + many_steps(5000) +
                     kOpenMpiCrash);
  CHECK(read.mechanism == "symbol-clash");
  CHECK(read.trace.log.exception.empty());
}

TEST_CASE("each known message leads to its own mechanism") {
  for (const KnownMessage& known : known_messages()) {
    for (const std::string_view phrase : known.phrases)
      CHECK(ReadLog("a: " + std::string(phrase) + " b\nKilled\n").mechanism == known.mechanism.name);
  }
}

TEST_CASE("compute-sanitizer's report names the kernel") {
  const std::string place = GENERATE("at scale(float *, long)+0x70", "at 0x70 in scale(float *, long)");
  CHECK(ReadLog("========= Invalid __global__ write of size 4 bytes\n=========     " + place + "\n")
            .trace.log.kernel == "scale(float *, long)");
}

}  // namespace numport
