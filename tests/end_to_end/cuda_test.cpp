// The cuda suite on the simulated driver. None of this needs a GPU.
#include <catch2/catch.hpp>
#include <csignal>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

Words simulated(const std::string& fault, const std::string& architecture = native_architecture()) {
  return {"--cuda-driver", fixture("cuda/libcuda.so", architecture), "--env", "FAULT=" + fault};
}

Words cuda_aware_mpi() {
  return {"--mpi", debian_library("libmpi.so.40"),
          "--env", "LD_PRELOAD=" + fixture("libfaulty-collectives.so"),
          "--env", "FAULTY_OPENS=" + fixture("cuda/libcuda.so")};
}

// Such as "DEVICES=10".
Words machine(const Words& settings, const std::string& fault = "none") {
  Words flags = simulated(fault);
  for (const std::string& setting : settings) flags.insert(flags.end(), {"--env", "SIMULATED_" + setting});
  return flags;
}

Words checks_with_status(const Reported& run, const std::string& status) {
  Words checks;
  for (const nlohmann::json& result : (*run.report)["results"]) {
    if (result["status"] == status) checks.push_back(result["check"]);
  }
  return checks;
}

// Nothing is blamed, and each of these checks says why it could not run.
void check_is_incomplete(const Reported& run, const Words& checks, const std::string& reason) {
  INFO(run.out);
  CHECK(run.code == 2);
  CHECK(run.findings.empty());
  CHECK(checks_with_status(run, "error") == checks);
  for (const std::string& check : checks)
    CHECK_THAT(run.result(check)["reason"],
               Catch::Contains(reason) && Catch::Contains("CUDA_VISIBLE_DEVICES"));
}

// Devices 0 and 2 behind one switch, whose port to device 2 may redirect peer traffic.
void make_sysfs(const fs::path& root, const std::string& iommu, bool redirects) {
  fs::create_directories(root / "bus/pci/devices");
  for (const char* name : {"0a", "0c"}) {
    const std::string address = printed("0000:%s:00.0", name);
    const fs::path port = root / "devices/pci0000:00" / printed("0000:01:%s.0", name);
    fs::create_directories(port / address / "iommu_group");
    write_file(port / address / "iommu_group/type", iommu + "\n");
    std::string space(4096, '\0');
    space[256] = 0x0D;
    if (redirects && address == "0000:0c:00.0") space[262] = 0x1D;
    write_file(port / "config", space);
    fs::create_directory_symlink(port / address, root / "bus/pci/devices" / address);
  }
}

}  // namespace

TEST_CASE("the simulated driver passes without faults", "[slow]") {
  const Reported run(kQuick + simulated("none") + cuda_aware_mpi() +
                     Words{"--suite", "cuda", "--require", "cuda", "--strict", "--preload",
                           fixture("libclashing-cured.so")});
  INFO(run.out);
  CHECK(run.code == 0);
  for (const nlohmann::json& result : (*run.report)["results"]) {
    const std::string check = result["check"];
    const bool needs_missing_link =
        !contains(check, "copy") && (contains(check, "1-to-2") || contains(check, "2-to-1"));
    CAPTURE(check);
    CHECK(result["status"] == (needs_missing_link ? "skip" : "pass"));
  }
}

TEST_CASE("every cuda check catches a planted fault", "[slow]") {
  const std::vector<Planted> faults = {
      {"other-kernel-module", "cuda/driver/init", "runtime-conflict", "fail", "cuInit returns"},
      {"new-runtime", "cuda/device/runtime.0", "runtime-conflict", "fail", "the runtime 13.2 in"},
      {"old-compiler", "cuda/device/architecture.0", "runtime-conflict", "fail", "cuModuleLoadData returns"},
      {"shared-allocation", "cuda/device/allocation.0", "wrong-result", "fail", "after other allocations"},
      {"short-copy", "cuda/device/pageable.0", "wrong-result", "fail", "a copy from pageable memory"},
      {"short-pinned", "cuda/device/pinned.2", "wrong-result", "fail", "a copy from pinned memory"},
      {"illegal-access", "cuda/device/kernel.1", "device-fault", "fail", "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {"long-kernel", "cuda/load-order/plain", "out-of-bounds", "fail", "writes outside its buffer"},
      {"ignored-event", "cuda/device/streams.0", "wrong-result", "fail", "ordered by events"},
      {"early-synchronise", "cuda/device/pinned.0", "wrong-result", "fail", "a copy from pinned memory"},
      {"narrow-factors", "cuda/cublas/*.0", "precision", "fail", " within "},
      {"lost-term", "cuda/cublas/*.0", "wrong-result", "fail", "C("},
      {"stale-length", "cuda/threads/resized-buffer", "out-of-bounds", "fail", "cuRAND"},
      {"peer-corruption", "cuda/threads/diamond", "wrong-result", "fail", "a backward pass over a diamond"},
      {"peer-corruption", "cuda/peer/*.0-to-2", "wrong-result", "fail", "from device 0 to device 2"},
      {"flipped-bit", "cuda/nccl/*", "wrong-result", "fail", "device 1: element 0"},
      {"flipped-bit", "cuda/mpi/*", "wrong-result", "fail", "rank 1 on"},
      {"narrow-link", "cuda/health/readings.0", "device-fault", "fail", "8 of 16 lanes"},
      {"host-only", "cuda/mpi/MPI_Allreduce", "crash", "fail", "SIGSEGV"},
      {"crash-after-fork", "cuda/load-order/fork", "crash", "fail", "in the child, SIGSEGV"},
  };
  CHECK(groups_without_fault("cuda", faults).empty());
  for (const Planted& planted : faults) {
    CAPTURE(planted.fault, planted.check);
    const Reported run(kQuick + simulated(planted.fault) +
                       Words{"--filter", planted.check, "--no-diagnosis"} +
                       (contains(planted.check, "mpi") ? cuda_aware_mpi() : Words()));
    CHECK_THAT(run.finding(planted.kind).summary, Catch::Contains(planted.summary));
    for (const nlohmann::json& result : (*run.report)["results"]) {
      CAPTURE(result["check"]);
      CHECK(result["status"] == "fail");
    }
    if (contains({"driver", "device", "cublas"}, split(planted.check, '/')[1]))
      check_program_tells(run.finding(planted.kind).id, simulated(planted.fault), simulated("none"));
  }
}

TEST_CASE("a version mismatch and an illegal access come with a remedy") {
  const auto remedy = [](const char* fault, const char* check) -> std::string {
    return Reported(kQuick + simulated(fault) + Words{"--filter", check}).diagnosed()["remedy"];
  };
  CHECK_THAT(remedy("new-runtime", "cuda/device/runtime.0"), Catch::Contains("no newer than CUDA 12.2"));
  CHECK_THAT(remedy("other-kernel-module", "cuda/driver/*"), Catch::Contains("kernel module"));
  CHECK_THAT(remedy("dropped-architecture", "cuda/cublas/float.1"), Catch::Contains("no code for sm_80"));
  CHECK_THAT(remedy("illegal-access", "cuda/device/kernel"), Catch::Contains("Xid"));
}

TEST_CASE("a variable that would bind to the driver's function is a clash on every architecture", "[slow]") {
  const std::string architecture = GENERATE(from_range(all_architectures()));
  const auto run_with = [&](const char* library) {
    return Reported(
        kQuick + simulated("none", architecture) +
        Words{"--filter", "cuda/load-order/preload", "--preload", fixture(library, architecture)});
  };
  const Reported run = run_with("libclashing.so");
  CHECK(run.code == 1);
  const nlohmann::json& finding = run.diagnosed();
  CHECK(finding["kind"] == "symbol-clash");
  CHECK_THAT(finding["summary"], Catch::StartsWith("the variable cuInit of"));
  CHECK(finding["workaround"] == "load the library before MPI and the driver");
  CHECK_THAT(finding["remedy"], Catch::Contains("-Bsymbolic"));
  CHECK(run_with("libclashing-cured.so").code == 0);

  // The crash that it predicts is real, and so is the cure.
  const auto import = [&](const char* library) {
    return run_built_for(architecture,
                         {fixture("import-gpu-array", architecture), fixture("cuda/libcuda.so", architecture),
                          fixture(library, architecture)})
        .code;
  };
  CHECK(import("libclashing.so") == 128 + SIGSEGV);
  CHECK(import("libclashing-cured.so") == 0);
}

TEST_CASE("an MPI that opens the driver brings on the clash") {
  const Words flags = simulated("none") + cuda_aware_mpi() + Words{"--preload", fixture("libclashing.so")};
  const auto replay = [&](const std::string& order) {
    return numport(Words{"replay", "cuda/load-order/mpi-preload:order=" + order} + flags).code;
  };
  CHECK(replay("mpi+preload+dlopen+init+kernel") == 1);
  CHECK(replay("preload+mpi+dlopen+init+kernel") == 0);
}

TEST_CASE("a link that hangs or corrupts is named, with the IOMMU, ACS and the remedy", "[slow]") {
  const auto [fault, kind, iommu, redirects, evidence, remedy] =
      GENERATE(table<const char*, const char*, const char*, bool, const char*, const char*>({
          {"peer-hang", "hang", "DMA", false, "IOMMU: DMA", "boot with iommu=pt"},
          {"peer-corruption", "wrong-result", "identity", true, "ACS: redirects peer traffic at 0000:01:0c.0",
           "turn ACS off"},
      }));
  const ScratchFolder sysfs;
  make_sysfs(sysfs.path(), iommu, redirects);
  const Reported run(kQuick + simulated(fault) + Words{"--filter", "cuda/peer/copy", "--timeout", "0.5"},
                     {{"NUMPORT_SYSFS", sysfs.path()}});
  for (const nlohmann::json& result : (*run.report)["results"])
    CHECK(result["status"] == (suffix_of(result["check"]) == "0-to-2" ? "fail" : "pass"));
  const nlohmann::json& finding = run.diagnosed();
  CHECK(finding["kind"] == kind);
  CHECK_THAT(finding["conclusion"], Catch::Contains("from device 0 to device 2, passes through the host"));
  CHECK(contains(finding["evidence"].get<Words>(), evidence));
  CHECK(contains(finding["evidence"].get<Words>(), "PCIe: pci0000:00 > 0000:01:0c.0 > 0000:0c:00.0"));
  CHECK_THAT(finding["remedy"], Catch::StartsWith(remedy));
  CHECK_THAT(run.out, Catch::Contains(evidence));
}

TEST_CASE("ten GPUs pass, whether or not each can have only eight peers") {
  const Reported run(kQuick + machine({"DEVICES=10"}) +
                     Words{"--filter", "cuda/peer/load,cuda/nccl/ncclSend"});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(checks_with_status(run, "pass").size() == 89);
  CHECK(checks_with_status(run, "skip") == Words{"cuda/peer/load.1-to-2", "cuda/peer/load.2-to-1"});

  // NCCL meets the devices beyond the eighth in a set of their own, or with the others if it can.
  const auto replay = [](const std::string& parameters, const Words& flags) {
    return numport(Words{"replay", "cuda/nccl/ncclAllReduce:type=float," + parameters} + flags);
  };
  CHECK(replay("devices=10", machine({"DEVICES=10", "PEERS=9"})).code == 0);
  CHECK_THAT(replay("devices=10", machine({"DEVICES=10"})).err, Catch::Contains("so many peers"));
  const Reported faulty(kQuick + machine({"DEVICES=10"}, "flipped-bit@gpu9") +
                        Words{"--filter", "cuda/nccl/ncclAllReduce", "--no-diagnosis"});
  CHECK_THAT(faulty.finding("wrong-result").summary, Catch::StartsWith("device 9: "));
}

TEST_CASE("a GPU that others have makes the run incomplete, and is not blamed", "[slow]") {
  const Words filter = {"--filter", "cuda/device/runtime,cuda/device/kernel,cuda/threads/diamond"};
  const Words of_second = {"cuda/device/runtime.1", "cuda/device/kernel.1", "cuda/threads/diamond"};
  check_is_incomplete(Reported(kQuick + machine({"BUSY=1"}) + filter), of_second, "the GPU is in use");
  for (const char* version : {"VERSION=12020", "VERSION=10020"})
    check_is_incomplete(Reported(kQuick + machine({"BUSY=1", "MODE=3", version}) + filter), of_second,
                        "GPU 1 admits one process at a time");
  check_is_incomplete(Reported(kQuick + machine({"DEVICES=1", "MODE=2"}) + filter),
                      {"cuda/device/runtime.0", "cuda/device/kernel.0", "cuda/threads/diamond"},
                      "GPU 0 is in the prohibited compute mode");
  check_is_incomplete(Reported(kQuick + machine({"FREE_MIB=50"}) +
                               Words{"--filter", "cuda/cublas/float.0,cuda/nccl/ncclReduce"}),
                      {"cuda/cublas/float.0", "cuda/nccl/ncclReduce"}, "GPU 0 has only 50 MiB free");
  check_is_incomplete(Reported(kQuick + machine({"PEERS=0"}) + Words{"--filter", "cuda/peer/copy.0-to-1"}),
                      {"cuda/peer/copy.0-to-1"}, "cuCtxEnablePeerAccess returns");
  for (const Words& flags : {machine({"BUSY=1"}), simulated("full@gpu1")})
    check_is_incomplete(Reported(kQuick + flags + cuda_aware_mpi() + Words{"--filter", "cuda/mpi/MPI_Bcast"}),
                        {"cuda/mpi/MPI_Bcast"}, "the GPU is in use");
}

TEST_CASE("in exclusive-process mode numport does not keep itself out", "[slow]") {
  const ScratchFolder locks;
  const auto exclusive = [&](const std::string& devices, const std::string& fault) {
    return kQuick + machine({devices, "MODE=3", "LOCKS=" + locks.path()}, fault) + Words{"--jobs", "8"};
  };
  const Words selection =
      cuda_aware_mpi() + Words{"--filter",
                               "cuda/cublas/float,cuda/threads/diamond,cuda/nccl/ncclReduce,"
                               "cuda/load-order/fork,cuda/mpi/MPI_Bcast"};
  const Reported run(exclusive("DEVICES=2", "none") + selection);
  INFO(run.out);
  CHECK(checks_with_status(run, "pass").size() == 6);
  const Reported single(exclusive("DEVICES=1", "none") + selection);
  CHECK(single.code == 0);
  CHECK(checks_with_status(single, "skip") == Words{"cuda/mpi/MPI_Bcast"});
  CHECK_THAT(single.result("cuda/mpi/MPI_Bcast")["reason"], Catch::Contains("ranks cannot share it"));

  // Two diagnoses that need device 0.
  const Reported faulty(exclusive("DEVICES=3", "peer-corruption") +
                        Words{"--filter", "cuda/peer/copy.0-to-2,cuda/threads/diamond"});
  CHECK(faulty.code == 1);
  CHECK_THAT(faulty.out, Catch::Contains("passes through the host"));
}

TEST_CASE("an NCCL without ncclSend runs its other checks") {
  const Reported run(
      kQuick + simulated("none") +
      Words{"--filter", "cuda/nccl/*", "--env",
            "LD_LIBRARY_PATH=" + fs::path(fixture("cuda/old/libnccl.so")).parent_path().string()});
  CHECK(run.code == 0);
  CHECK(checks_with_status(run, "pass").size() == 5);
  CHECK(run.result("cuda/nccl/ncclSend")["reason"] == "this NCCL is too old to have ncclSend");
}

TEST_CASE("an old GPU or cuBLAS runs what it can, and skips the rest") {
  const Words narrow = {"cuda/cublas/tf32.0", "cuda/cublas/half.0"};
  const auto [settings, skips] = GENERATE_COPY(table<Words, Words>({
      {Words{"CAPABILITY=37", "VERSION=11040"}, narrow},
      {Words{"CAPABILITY=30", "VERSION=10020"}, narrow + Words{"cuda/nccl/ncclReduce"}},
      {Words{"CAPABILITY=70", "VERSION=10020"}, narrow},
      {Words{"CAPABILITY=70"}, Words{"cuda/cublas/tf32.0"}},
      {Words{"CAPABILITY=20"}, Words{"cuda/device/kernel.0", "cuda/cublas/double.0", "cuda/cublas/float.0"} +
                                   narrow + Words{"cuda/nccl/ncclReduce"}},
  }));
  const Reported run(
      kQuick + machine(settings + Words{"DEVICES=1"}) +
      Words{"--filter", "cuda/device/kernel,cuda/cublas/*,cuda/nccl/ncclReduce,cuda/load-order/plain"});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(checks_with_status(run, "skip") == skips);
}

TEST_CASE("Kepler's products are judged too") {
  const Reported run(kQuick + machine({"CAPABILITY=37"}, "lost-term") +
                     Words{"--filter", "cuda/cublas/double.0", "--no-diagnosis"});
  CHECK_THAT(run.finding("wrong-result").call, Catch::StartsWith("cublasDgemm("));
}

TEST_CASE("under srun an MPI does not take numport's step for its own job") {
  const ScratchFolder folder;
  std::string script = "set -e\n";
  for (const auto& [interface, library] :
       {std::pair{"none", "libmpi.so.40"}, std::pair{"pmi2", "libmpich.so.12"}})
    script += shell_command(Words{"srun", "--nodes=1", std::string("--mpi=") + interface, numport_path()} +
                            kQuick + simulated("none") +
                            Words{"--no-diagnosis", "--filter", "cuda/load-order/mpi", "--mpi",
                                  debian_library(library)}) +
              "\n";
  write_file(folder.path() + "/script", script);
  const Ran ran = shell(shell_command(
      {"timeout", "-s", "KILL", "300", source_path("ci/with-slurm"), "bash", folder.path() + "/script"}));
  INFO(ran.out << ran.err);
  CHECK(ran.code == 0);
}

TEST_CASE("without a GPU the load orders run and the rest is a skip") {
  const Words arguments =
      kQuick + simulated("no-device") + Words{"--filter", "cuda/device/*,cuda/load-order/fork"};
  const Reported run(arguments);
  CHECK(run.code == 0);
  CHECK(run.result("cuda/load-order/fork")["status"] == "pass");
  CHECK_THAT(run.result("cuda/device/kernel")["reason"], Catch::StartsWith("there is no GPU"));
  CHECK(numport(arguments + Words{"--require", "cuda"}).code == 2);
}

}  // namespace numport::test
