// Signing for a cluster, and checking it again later.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cluster.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

nlohmann::json verdicts(const char* hardware, const char* software) {
  return {{"hardware", hardware}, {"software", software}};
}

// Made-up clusters of real reports, with fed timings.
class Site {
 public:
  std::string at(const std::string& name) const { return folder_.path() + "/" + name; }

  void run_node(const std::string& month, const std::string& node, const std::string& figures = "",
                const std::string& faults = "none", const Environment& variables = {}) const {
    fs::create_directories(at(month));
    numport(kQuick +
                Words{"--no-diagnosis", "--node", node, "--json", at(month + "/" + node + ".json"),
                      "--filter", "blas/exact/dgemm,perf/gemm/dgemm"} +
                faulty_nodes(faults) + fed_timings(figures),
            variables);
  }

  void edit(const std::string& file, const std::function<void(nlohmann::json&)>& change) const {
    nlohmann::json report = nlohmann::json::parse(read_if_present(at(file)));
    change(report);
    write_file(at(file), report.dump());
  }

  // Returns the path of the month's report.
  std::string merge(const std::string& month, const Words& flags = {}) const {
    fs::create_directories(at("reports"));
    fs::remove(at("reports/" + month + ".json"));
    numport(Words{"report", at(month), "--json", at("reports/" + month + ".json")} + flags);
    edit("reports/" + month + ".json",
         [&](nlohmann::json& report) { report["started"] = month + "-01T00:00:00Z"; });
    return at("reports/" + month + ".json");
  }

 private:
  ScratchFolder folder_;
};

}  // namespace

TEST_CASE("a failure is the hardware's if one node has it, and the software's if all do") {
  const auto [faults, hardware, software] = GENERATE(table<Words, const char*, const char*>({
      {{"none", "none", "none"}, "pass", "pass"},
      {{"none", "wrong@any", "none"}, "fail", "pass"},
      {{"wrong@any", "wrong@any", "wrong@any"}, "pass", "fail"},
      {{"wrong@any"}, "incomplete", "fail"},
  }));
  const Site site;
  for (size_t node = 0; node < faults.size(); ++node)
    site.run_node("2026-01", "a" + std::to_string(node), "", faults[node]);
  const std::string path = site.merge("2026-01", {"--record", site.at("record.html")});
  CHECK(nlohmann::json::parse(read_if_present(path))["verdicts"] == verdicts(hardware, software));
  CHECK(schema_errors(path).empty());
  CHECK_THAT(read_if_present(site.at("record.html")), Catch::Contains(std::string("hardware: ") + hardware) &&
                                                          Catch::Contains("the mpi suite") &&
                                                          Catch::Contains("dgemm"));
  numport({"report", site.at("absent.json"), "--json", path});
  CHECK(nlohmann::json::parse(read_if_present(path))["verdicts"] == verdicts("incomplete", "incomplete"));
}

TEST_CASE("a node with less memory or a slower port is drained, and one with another BIOS is only named") {
  const Site site;
  for (const std::string node : {"a1", "a2", "a3", "a4", "a5"}) {
    for (const auto& [file, text] :
         Environment{{"class/dmi/id/bios_version", node == "a2" ? "2.1" : "2.4"},
                     {"class/net/" + node + "/speed", node == "a3" ? "1000" : "25000"},
                     {"class/net/" + node + "/device/vendor", ""},
                     {"class/net/virtual-" + node + "/speed", node.substr(1)},
                     {"devices/system/node/node0/cpulist", "0-15"}}) {
      const fs::path path = fs::path(site.at(node)) / file;
      fs::create_directories(path.parent_path());
      write_file(path, text + "\n");
    }
    site.run_node("2026-01", node, "", "none", {{"NUMPORT_SYSFS", site.at(node)}});
  }
  for (const auto& [node, share] : {std::pair("a4", 0.875), {"a5", 0.999}}) {
    site.edit(std::string("2026-01/") + node + ".json", [share = share](nlohmann::json& report) {
      nlohmann::json& bytes = report["nodes"][0]["memory_bytes"];
      bytes = static_cast<uint64_t>(bytes.get<double>() * share);
    });
  }
  const Reported run({"report", site.at("2026-01")});
  CHECK((*run.report)["drain"] == "a[3-4]");
  CHECK((*run.report)["verdicts"] == verdicts("fail", "pass"));
  CHECK_THAT(run.out, Catch::Contains("WARN a2\n     BIOS is 2.1") &&
                          Catch::Contains("network is 1 x port at 1 Gb/s") &&
                          Catch::Contains("NUMA: CPUs 0-15") && Catch::Contains("DRAIN a4\n     memory is"));
}

TEST_CASE("compare names what has slowed, changed or gone, and report plots the months", "[slow]") {
  const Site site;
  for (const char* node : {"a1", "a2", "a3"}) {
    site.run_node("2026-01", node);
    site.run_node("2026-02", node, "dgemm=40");
    site.run_node("2026-03", node, "dgemm=83");
  }
  const std::string accepted = site.merge("2026-01");
  const auto compared = [&](const std::string& later, int code, const std::string& phrase,
                            const Words& flags = {}) {
    const Ran ran = numport(Words{"compare", accepted, later} + flags);
    CHECK(ran.code == code);
    CHECK_THAT(ran.out, Catch::Contains(phrase));
  };
  compared(site.merge("2026-02"), 1, "fail a[1-3]: dgemm went from 80 GFLOP/s to 40 GFLOP/s");
  compared(site.merge("2026-03"), 0, "0 checks lost\n");
  // One node that has come back from repair.
  compared(site.at("2026-02/a2.json"), 1, "fail a2: dgemm went");
  compared(site.at("2026-03/a2.json"), 0, "0 checks lost\n");

  const Reported history({"report", site.at("reports"), "--html", site.at("history.html")});
  CHECK(history.code == 0);
  REQUIRE((*history.report)["trends"].at(0)["points"].size() == 3);
  CHECK((*history.report)["trends"][0]["points"][1]["usual"] == 40);
  CHECK_THAT(read_if_present(site.at("history.html")), Catch::Contains("days since 2026-01-01"));

  fs::remove(site.at("2026-03/a3.json"));
  for (const char* node : {"a1", "a2"})
    site.edit(std::string("2026-03/") + node + ".json",
              [](nlohmann::json& report) { report["nodes"][0]["identity"]["Linux"] = "9.9"; });
  compared(site.merge("2026-03"), 2, "nodes a3");
  compared(site.merge("2026-03"), 0, "a[1-2]: Linux was", {"--allow-lost"});
}

TEST_CASE("on Slurm with a network for each node, and two switches, a solve across them is verified",
          "[slow]") {
  const Workshop shop;
  const std::string scalapack = debian_library("libscalapack-openmpi.so.2.2");
  const std::string wrong = shop.build("libwrong.so", R"(#define _GNU_SOURCE
#include <dlfcn.h>
void pdgesv_(long n, long r, long a, long i, long j, long d, long p, double* b, long k, long l, long e, long info) {
  ((void (*)())dlsym(RTLD_NEXT, "pdgesv_"))(n, r, a, i, j, d, p, b, k, l, e, info);
  b[3] *= 1.000001;
})",
                                       {scalapack});
  Cluster cluster({"--networks", "--conf", "TopologyPlugin=topology/tree"});
  const Words links =
      kOnSlurm + Words{"--filter", "cluster/link/*",         "--mpi",     debian_library("libmpi.so.40"),
                       "--env",    "OPENBLAS_NUM_THREADS=1", "--timeout", "10"};
  cluster.add("export OMPI_MCA_btl=self,tcp OMPI_MCA_mpi_yield_when_idle=1");
  cluster.add_run("sound",
                  links + fed_timings("") + Words{"--filter", "perf/machine/peak", "--solve", "0.05"});
  cluster.add_run("wrong", links + fed_timings("") + Words{"--solve", "0.05", "--scalapack", wrong});
  cluster.perform();
  cluster.check("sound", 0, "", {"Hardware: pass", "solve-share", "cluster-alltoall"});
  cluster.check("wrong", 1, "", {"scaled residual"});
}

TEST_CASE("on Slurm the MPI's algorithms, gloo and NCCL are verified across nodes", "[slow]") {
  Cluster cluster({"--networks"});
  cluster.add("export OMPI_MCA_btl=self,tcp OMPI_MCA_mpi_yield_when_idle=1 SIMULATED_DEVICES=2");
  const auto run = [&](const std::string& name, const std::string& check, const std::string& fault,
                       const std::string& preload) {
    cluster.add_run(name, Words{"--launcher", "slurm", "--nodes", "n[1-2]", "--timeout", "10", "--filter",
                                "cluster/fabric/" + check, "--mpi", debian_library("libmpi.so.40"),
                                "--cuda-driver", fixture("cuda/libcuda.so"), "--env", "FAULT=" + fault} +
                              fed_timings("", preload));
  };
  run("sound", "*", "none", "");
  run("scan", "algorithms", "wrong-scan@n2", fixture("libfaulty-network.so"));
  run("gloo", "gloo", "flipped-bit", fixture("libfaulty-collectives.so"));
  run("nccl", "nccl", "flipped-bit", "");
  cluster.add("export SIMULATED_DEVICES=0");
  run("absent", "nccl", "none", "");
  cluster.perform();
  cluster.check("sound", 0, "", {"Hardware: pass. Software: pass", "cluster-nccl-bus"});
  std::set<std::string> tested;
  const nlohmann::json links = cluster.report("sound")["links"];
  for (const nlohmann::json& link : links) {
    if (link["calls"] > 0) tested.insert(link["check"].get<std::string>());
  }
  CHECK(tested ==
        std::set<std::string>{kLinkCheck, kFabricCheck, kAlgorithmsCheck, kGlooNodesCheck, kNcclNodesCheck});
  cluster.check("scan", 1, "", {"on n2, after MPI_Scan by ", "Hardware: pass. Software: fail"});
  cluster.check("absent", 2, "", {"cluster/fabric/nccl could not run: a node has no GPU"});
  cluster.check("gloo", 1, "", {"cluster/fabric/gloo", "Hardware: pass. Software: fail"});
  cluster.check("nccl", 1, "", {"ncclAllReduce on GPU 1", "Hardware: pass. Software: fail"});
}

TEST_CASE("a soak reports a stuck address line, and the errors that the kernel counts meanwhile") {
  const Workshop shop;
  const Reported stuck(
      Words{"run", "--soak", "0.1", "--env", "LD_PRELOAD=" + fixture("libfaulty-memory.so")} +
      faulty_nodes("stuck-line@any"));
  CHECK_THAT(stuck.finding("wrong-result").check, Catch::StartsWith("soak/memory/cpu."));

  const std::string counter = shop.at("devices/system/edac/mc/mc0/ue_count");
  fs::create_directories(fs::path(counter).parent_path());
  write_file(counter, "7\n");
  const Environment sysfs = {{"NUMPORT_SYSFS", shop.at("")}};
  const Words soak = Words{"run", "--soak", "0.1"} + faulty_nodes("none");
  CHECK(Reported(soak, sysfs).result("soak/counters/kernel")["status"] == "pass");
  // Each slice binds itself to a CPU, so the errors arise during the soak.
  const std::string raises =
      shop.build("libraises.so", "#include <stdio.h>\nint sched_setaffinity() { FILE* file = fopen(\"" +
                                     counter + "\", \"w\"); fputs(\"9\", file); return fclose(file); }");
  const Reported run(soak + Words{"--env", "LD_PRELOAD=" + raises}, sysfs);
  CHECK(run.code == 1);
  CHECK_THAT(run.finding("device-fault").summary, Catch::Contains("2 uncorrected memory errors"));
}

TEST_CASE("the health checks find each fault of the simulated GPU") {
  const auto [fault, check, phrase] = GENERATE(table<std::string, std::string, std::string>({
      {"none", "cuda/health/*", ""},
      {"stuck-bit", "cuda/health/memory", "the pattern was lost"},
      {"narrow-link", "cuda/health/readings", "8 of 16 lanes"},
      {"ecc-errors", "cuda/health/readings", "uncorrected ECC error"},
      {"pages-to-retire", "cuda/health/readings", "needs a reset"},
      {"too-hot", "cuda/health/readings", "slowed by heat"},
  }));
  const Words gpu = {"run",   "--cuda-driver", fixture("cuda/libcuda.so"), "--env", "SIMULATED_DEVICES=1",
                     "--env", "FAULT=" + fault};
  const Reported run(gpu + Words{"--filter", check});
  CHECK(run.code == (fault == "none" ? 0 : 1));
  if (fault != "none") CHECK_THAT(run.finding("device-fault").summary, Catch::Contains(phrase));
  if (fault == "none") CHECK(run.result("cuda/health/memory.0")["status"] == "pass");
  if (fault == "none")
    CHECK(Reported(gpu + Words{"--filter", check, "--env", "SIMULATED_FREE_MIB=150"})
              .result("cuda/health/memory.0")["status"] == "skip");
  if (fault == "ecc-errors") CHECK(numport(gpu + Words{"--soak", "0.1"} + faulty_nodes(fault)).code == 1);
}

TEST_CASE("a simulated GPU is measured against its own peak, on verified products and copies", "[slow]") {
  const Words gpu =
      kQuick + Words{"--cuda-driver", fixture("cuda/libcuda.so"), "--env", "SIMULATED_MEGAHERTZ=1000"};
  const Reported slow(gpu + fed_timings("gpu-sgemm-share=9") +
                      Words{"--env", "SIMULATED_DEVICES=1", "--filter", "perf/gpu/gemm,perf/gpu/tensor"});
  CHECK_THAT(slow.finding("slow").summary, Catch::Contains("9% of the GPU's nominal peak"));
  CHECK(slow.result("perf/gpu/tensor.0")["figures"].size() == 6);
  const auto [fault, check] =
      GENERATE(table<std::string, std::string>({{"lost-term", "perf/gpu/tensor.0"},
                                                {"peer-corruption", "perf/gpu/peer.0-to-2"},
                                                {"flipped-bit", "perf/gpu/nccl"}}));
  CHECK(Reported(gpu + Words{"--env", "FAULT=" + fault, "--filter", check}).finding("wrong-result").check ==
        check);
}

}  // namespace numport::test
