#include "driver/triage/log/known_messages.h"

#include <cstring>

namespace numport {

// clang-format off
const std::vector<KnownMessage>& known_messages() {
  const Side platform = Side::platform;
  const Side program = Side::program;
  const Side site = Side::site;
  const Side unknown = Side::unknown;
  const KnownMessage::Effect fails = KnownMessage::fails;
  const KnownMessage::Effect warns = KnownMessage::warns;
  const KnownMessage::Effect follows = KnownMessage::follows;
  static const std::vector<KnownMessage> rows = {
      {{"uncorrectable ECC", "uncorrectable NVLink", "fallen off the bus", "GPU is lost"}, fails,
       {"gpu-hardware", platform, "a GPU or one of its links has a hardware error",
        "on that node, run 'numport run --suite cuda --soak 10m', and look for Xid in dmesg"}},
      {{"DUE TO NODE FAILURE"}, fails,
       {"node-failure", platform, "Slurm lost a node of the job",
        "ask 'sinfo -R' why, and test the node with 'numport run --launcher slurm --nodes NODE'"}},
      {{"DUE TO TIME LIMIT", "DUE TO PREEMPTION"}, fails,
       {"time-limit", site, "Slurm ended the job, which had run out of time or was preempted",
        "if it should have finished by then, it may hang: run 'numport triage --pid N' on its node next time"}},
      {{"CUDA out of memory", "CUDA error: out of memory", "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY",
        "CUBLAS_STATUS_ALLOC_FAILED", "failure 'out of memory'", "cuda.memory.OutOfMemoryError"}, fails,
       {"gpu-memory", site, "the GPU ran out of memory",
        "see with nvidia-smi what else uses the GPU, and try a smaller problem"}},
      {{"oom-kill", "oom_kill", "Out Of Memory", "OUT_OF_MEMORY", "Out of memory: Kill", "std::bad_alloc",
        "MemoryError", "Cannot allocate memory", "can't allocate memory"}, fails,
       {"host-memory", site, "the job ran out of memory, or reached a limit on it",
        "compare its peak use ('sacct -o MaxRSS', or /usr/bin/time -v) with --mem and 'ulimit -v'"}},
      {{"insufficient shared memory", "out of shared memory", "shared memory segment", "unable to write to file </torch_"},
       fails,
       {"shared-memory", site, "/dev/shm is too small, as it is by default in a container",
        "look at 'df /dev/shm' during the job, and raise it with --shm-size"}},
      {{"pthread_create failed", "Thread creation failed", "OMP: Error #34", "can't start new thread"}, fails,
       {"thread-limit", site, "a limit on processes or address space keeps a library from starting its threads",
        "look at 'ulimit -u -v', and run it with OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1"}},
      {{"OMP: Error #15"}, fails,
       {kTwoOpenMpsMechanism, platform, "two OpenMP runtimes are loaded into one process",
        "'numport audit PREFIX' names the files that bring them"}},
      {{"too many memory regions", "precompiled NUM_THREADS exceeded"}, fails,
       {"blas-buffers", platform, "more threads call OpenBLAS at once than it was built for",
        "numport run --filter 'threads/callers/*' --routine dgemm --blas LIBRARY"}},
      {{"Detect OpenMP Loop"}, warns,
       {"blas-in-openmp", platform, "OpenMP code calls a pthreads build of OpenBLAS",
        "run it with OPENBLAS_NUM_THREADS=1, or with a build that has USE_OPENMP=1"}},
      {{"driver version is insufficient", "driver on your system is too old", "Driver/library version mismatch",
        "forward compatibility was attempted", "unsupported display driver"}, fails,
       {"gpu-driver", platform, "the CUDA driver does not fit the runtime or its own kernel module",
        "numport run --filter 'cuda/driver/*'; numport audit PREFIX"}},
      {{"no kernel image is available"}, fails,
       {"gpu-architecture", unknown, "the program or its framework was not compiled for this GPU",
        "compare 'nvidia-smi --query-gpu=compute_cap --format=csv' with 'cuobjdump --list-elf LIBRARY'"}},
      {{"error while loading shared libraries", "undefined symbol: ", "version `GLIBC", "version `GOMP",
        "in static TLS block", "MKL FATAL ERROR", "oneMKL FATAL ERROR"}, fails,
       {"loader", unknown, "a library is missing, or is not the version that its user was built against",
        "'numport audit PROGRAM' or 'numport audit PREFIX' names it"}},
      {{"device-side assert", "cudaErrorAssert"}, fails,
       {"gpu-assertion", program, "a GPU kernel's own assertion failed, most often on an index that is out of range",
        "run it with CUDA_LAUNCH_BLOCKING=1, which makes the right call fail"}},
      {{"illegal memory access", "cudaErrorIllegalAddress", "CUDA_ERROR_ILLEGAL_ADDRESS", "misaligned address",
        "Invalid __global__ ", "Invalid __shared__ "}, fails,
       {kGpuAddressMechanism, program,
        "a GPU kernel used an address outside its buffers; the error shows in a later call, not the one that caused it",
        "run it under compute-sanitizer, or with CUDA_LAUNCH_BLOCKING=1; 'numport run --suite cuda' tests the device"}},
      {{"re-initialize CUDA in forked"}, fails,
       {"gpu-after-fork", program, "CUDA does not work in a child that was forked after its parent had used it",
        "start the children with spawn instead of fork"}},
      {{"Duplicate GPU detected", "ncclInvalidUsage"}, fails,
       {"nccl-usage", program, "NCCL was called wrongly, most often by two ranks on one GPU",
        "run it with NCCL_DEBUG=WARN, and print each rank's device"}},
      {{"MPI_ERR_TRUNCATE", "Message truncated", "MPI_ERR_RANK", "Invalid rank", "MPI_ERR_ROOT", "MPI_ERR_TAG",
        "after MPI_FINALIZE", "before MPI_INIT", "before initializing MPI", "after finalizing MPI"}, fails,
       {"mpi-usage", program, "an MPI call has arguments that do not fit, or comes at a wrong time",
        "compare the counts, types and ranks on both sides; 'numport run --suite mpi' tests the library"}},
      {{"error occurred in MPI_Init", "Fatal error in MPI_Init", "Fatal error in PMPI_Init",
        "Fatal error in internal_Init", "MPI_INIT failed", "orte_init failed"}, fails,
       {"mpi-start", unknown, "MPI cannot start: the launcher may belong to another MPI, or a transport may not work",
        "with the job's launcher and variables, run 'numport run --for PROGRAM'"}},
      {{"Read -1, expected", "process_vm_readv failed"}, warns,
       {"mpi-single-copy", unknown, "a copy between ranks was refused: containers forbid it, and a bad buffer fails it too",
        "run it with OMPI_MCA_btl_vader_single_copy_mechanism=emulated OMPI_MCA_smsc=^cma"}},
      {{"had an illegal value", "was incorrect on entry"}, fails,
       {"blas-argument", unknown,
        "a BLAS or LAPACK routine refused an argument; NaN in the input and a wrong integer width cause that too",
        "test the input for NaN and Inf; 'numport audit PROGRAM' finds libraries of two integer widths"}},
      {{"double free or corruption", "double free detected", "corrupted size vs", "free(): invalid", "malloc(): ",
        "munmap_chunk(): ", "corrupted double-linked", "stack smashing detected",
        "Incorrect checksum for freed object"}, fails,
       {"heap-corruption", unknown, "something wrote outside its memory before this, so the stack shows only a victim",
        "run it under valgrind or AddressSanitizer; 'numport run --for PROGRAM' looks for overruns in its libraries"}},
      {{"ncclSystemError", "unhandled system error"}, fails,
       {"nccl-system", unknown, "NCCL could not use a network interface or shared memory",
        "run it with NCCL_DEBUG=INFO, and try NCCL_SOCKET_IFNAME, NCCL_IB_DISABLE=1 and NCCL_SHM_DISABLE=1 in turn"}},
      {{"collective operation timeout", "Timed out waiting", "monitoredBarrier"}, follows,
       {"collective-timeout", unknown, "a rank did not join a collective: it took another path, was slow, or its link failed",
        "next time run 'numport triage --pid N' on each node, to see where the ranks are; try NCCL_P2P_DISABLE=1"}},
      {{"NCCL error", "ncclInternalError", "ncclUnhandledCudaError", "CUDA error: ", "CUBLAS_STATUS_", "CUDNN_STATUS_",
        "CUDARuntimeError", "CUDADriverError"}, fails,
       {"gpu-error", unknown, "a CUDA or NCCL call failed, perhaps for an earlier call's fault",
        "run it with CUDA_LAUNCH_BLOCKING=1 NCCL_DEBUG=WARN; 'numport run --suite cuda' tests the devices"}},
      {{"Fatal error in MPI", "Fatal error in PMPI", "Fatal error in internal_", "An error occurred in MPI_", "MPI.Exception"},
       fails,
       {"mpi-error", unknown, "an MPI call failed, for its arguments or in the transport",
        "run it with UCX_TLS=self,tcp FI_PROVIDER=tcp OMPI_MCA_btl=self,tcp; 'numport run --for PROGRAM' tests the library"}},
      {{": Assertion `", "Assertion failed in file"}, fails,
       {"assertion", unknown, "code has found its own state broken, by a defect of its own or a caller's mistake",
        "the message names the function; 'numport run --for PROGRAM' tests the libraries"}},
      {{"LinAlgError"}, fails,
       {"lapack-result", unknown, "LAPACK could not solve the problem: its input may be singular or hold NaN, or it computed wrongly",
        "test the input, and then the library with 'numport run --for python'"}},
      {{"MPI_ABORT was invoked", "application called MPI_Abort"}, follows,
       {"mpi-abort", unknown, "a rank chose to end the job", "read what that rank printed just before"}},
      {{"Connection closed by peer", "Connection reset by peer", "ncclRemoteError", "ChildFailedError"}, follows,
       {"peer-lost", unknown, "another process failed first, and this one only noticed",
        "triage the log of the rank that ended first"}},
  };
  return rows;
}
// clang-format on

// Every line of a log comes here, so the phrases are looked up by their first letters.
const KnownMessage* known_message_in(std::string_view line) {
  constexpr size_t kLetters = 4;
  constexpr int kBits = 12;
  const auto bucket_at = [](const char* text) {
    uint32_t letters = 0;
    memcpy(&letters, text, kLetters);
    return letters * 2654435761U >> (32 - kBits);
  };
  using Bucket = std::vector<std::pair<std::string_view, const KnownMessage*>>;
  static const std::vector<Bucket> buckets = [&] {
    std::vector<Bucket> all(1 << kBits);
    for (const KnownMessage& known : known_messages()) {
      for (const std::string_view phrase : known.phrases)
        all[bucket_at(phrase.data())].emplace_back(phrase, &known);
    }
    return all;
  }();
  const KnownMessage* first = nullptr;
  for (size_t at = 0; at + kLetters <= line.size(); ++at) {
    for (const auto& [phrase, known] : buckets[bucket_at(&line[at])]) {
      if (line.substr(at, phrase.size()) == phrase && (first == nullptr || known < first)) first = known;
    }
  }
  return first;
}

}  // namespace numport
