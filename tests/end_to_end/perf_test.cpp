// The perf suite. Where a verdict depends on speed, the timings are fed in.
#include <catch2/catch.hpp>

#include <nlohmann/json.hpp>
#include <set>

#include "driver/support/files.h"
#include "driver/support/parallel.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

// The signature of the finding, which names its cause.
std::string cause_of_slowness(const Words& arguments) {
  const Reported run(kQuick + arguments);
  CHECK(run.code == 1);
  return run.finding("slow").signature;
}

TEST_CASE("a library's rate is measured from its calls") {
  // This one waits until it is down to 1 GFLOP/s, and other work can only lower that.
  const Reported run(kQuick + Words{"--filter", "perf/gemm/dgemm"} + faulty_nodes("slow@any"));
  const nlohmann::json& rate = run.result("perf/gemm/dgemm")["figures"].at(0);
  CHECK(rate["name"] == "dgemm");
  CHECK((rate["best"] > 0 && rate["best"] < 1.02));
  CHECK((rate["low"] <= rate["value"] && rate["value"] <= rate["high"] && rate["high"] <= rate["best"]));
}

TEST_CASE("a slow BLAS is named with its cause", "[slow]") {
  const Words dgemm = {"--filter", "perf/gemm/dgemm"};
  const Words generic = {"--blas", debian_library("blis-serial/libblis.so.4"), "--kernel", "generic"};
  const Reported chosen(kQuick + generic + Words{"--filter", kKernelCheck});
  const std::string number = (*chosen.report)["targets"][0]["environment"]["BLIS_ARCH_TYPE"];
  const Reported fallback(kQuick + dgemm + generic +
                          fed_timings("dgemm@" + number + "=20,dgemm-share@" + number + "=20"));
  CHECK(fallback.finding("slow").signature == "kernel");
  CHECK_THAT(fallback.diagnosed()["workaround"], Catch::StartsWith("BLIS_ARCH_TYPE="));

  CHECK(cause_of_slowness(dgemm + Words{"--blas", debian_library("blas/libblas.so.3")} +
                          fed_timings("dgemm-share=5")) == "reference");
  const Words sgemm = Words{"--filter", "perf/gemm/sgemm"} + faulty_nodes("none");
  CHECK(cause_of_slowness(sgemm + fed_timings("sgemm-share=5")) == "share");
  CHECK(numport(kQuick + sgemm + fed_timings("sgemm-share=60")).code == 0);
  CHECK(cause_of_slowness(Words{"--filter", kThreadGainCheck, "--threads", "2"} + faulty_nodes("none") +
                          fed_timings("dgemm-node=0.001,scaling=10")) == "scaling");
}

TEST_CASE("threads that are bound to one core are named", "[slow]") {
  const std::string place = printed("OMP_PLACES={%d}", available_cpus()[0]);
  CHECK(cause_of_slowness({"--filter", kThreadGainCheck, "--threads", "2", "--blas",
                           debian_library("blis-openmp/libblis.so.4"), "--env", "OMP_PROC_BIND=true", "--env",
                           place, "--env", "OMP_WAIT_POLICY=passive"}) == "bound");
}

TEST_CASE("an erratic machine is inconclusive and not slow") {
  const Words arguments = kQuick + Words{"--filter", "perf/gemm/dgemm"} + faulty_nodes("erratic@any");
  const Reported run(arguments + Words{"--require", "perf"});
  CHECK(run.findings.empty());
  CHECK(run.result("perf/gemm/dgemm")["status"] == "skip");
  CHECK(run.result("perf/gemm/dgemm")["inconclusive"] == "noise");
  CHECK(run.code == 2);
}

TEST_CASE("a floor that noise leaves open is no pass, in a run, a replay or a cluster's report", "[slow]") {
  const ScratchFolder folder;
  const Words flags = Words{"--floor", "dgemm=100000"} + faulty_nodes("erratic@any");
  const Words node = {"--filter", "perf/gemm/dgemm", "--node", "n1", "--json", folder.path() + "/n1.json"};
  for (const Words& command :
       {kQuick + node + flags, Words{"replay", "perf/gemm/dgemm"} + flags, Words{"report", folder.path()}}) {
    const Ran ran = numport(command);
    CHECK(ran.code == 2);
    CHECK_THAT(ran.out, Catch::Contains("dgemm was not shown to hold its floor of 100000 GFLOP/s"));
  }
}

TEST_CASE("every figure can be held to a floor", "[slow]") {
  const ScratchFolder folder;
  const std::string floors = folder.path() + "/floors.toml";
  write_file(floors,
             "peak = 1e6\ntriad-node = 1e6\nmpi-latency = 1e-6\nallreduce-bus = 1e6\ngpu-sgemm = "
             "1e6\ngpu-half = 1e6\ngpu-copy = 1e6\n");
  const Reported run(kQuick +
                     Words{"--filter", "perf/machine/*,perf/mpi/*,perf/gpu/*.0", "--floors", floors, "--mpi",
                           debian_library("libmpi.so.40"), "--ranks", "2", "--cuda-driver",
                           fixture("cuda/libcuda.so")} +
                     fed_timings(""));
  INFO(run.out);
  CHECK(run.findings.size() == 7);
  for (const nlohmann::json& result : (*run.report)["results"]) CHECK(result["status"] == "fail");
  write_file(folder.path() + "/report.json", run.report->dump());
  CHECK(schema_errors(folder.path() + "/report.json").empty());
  CHECK_THAT(run.findings[0].replay, Catch::Contains("--floor "));
}

TEST_CASE("every perf group verifies what it times", "[slow]") {
  const std::string cuda = fixture("cuda/libcuda.so");
  const std::vector<std::pair<std::string, Words>> faults = {
      {"perf/machine/memory",
       {"--env", "LD_PRELOAD=" + fixture("libfaulty-memory.so"), "--env", "FAULT=stuck-line@any"}},
      {"perf/gemm/dgemm", faulty_nodes("wrong@any")},
      {kThreadGainCheck, faulty_nodes("wrong@any") + Words{"--threads", "2"}},
      {"perf/gpu/gemm.1", {"--cuda-driver", cuda, "--env", "FAULT=lost-term"}},
      {"perf/gpu/copy.1", {"--cuda-driver", cuda, "--env", "FAULT=short-pinned"}},
      {kPingPongCheck, faulty_rank("flipped-bit") + Words{"--mpi", debian_library("libmpi.so.40")}},
      {"perf/mpi/allreduce",
       faulty_rank("flipped-bit") + Words{"--mpi", debian_library("libmpi.so.40"), "--ranks", "2"}}};
  std::set<std::string> missed = groups_without_fault("perf", {});
  for (const auto& [check, flags] : faults) {
    CHECK(Reported(kQuick + Words{"--filter", check} + flags).finding("wrong-result").check == check);
    missed.erase(split(check, '/')[1]);
  }
  CHECK(missed.empty());
}

TEST_CASE("perf is a skip under emulation, and runs beside a named library only on request") {
  const Reported emulated(Words{"run", "--suite", "perf"} + faulty("none", "ppc64le"));
  CHECK(emulated.code == 2);
  for (const char* check : {"gemm/dgemm", "gemm/sgemm", "threads/dgemm", "machine/peak", "machine/memory"})
    CHECK(emulated.result(std::string("perf/") + check).at("reason") == "QEMU has no real timing");
  CHECK_THROWS(Reported(kQuick + Words{"--filter", "*/gemm/*,blas/exact/ddot"} + faulty("none"))
                   .result("perf/gemm/dgemm"));
  const Ran unmeasured =
      numport(kQuick + Words{"--filter", "blas/exact/ddot", "--floor", "gpu-dgemm=1"} + faulty("none"));
  CHECK(unmeasured.code == 2);
  CHECK_THAT(unmeasured.out, Catch::Contains("gpu-dgemm has a floor, but nothing measured it"));
}

TEST_CASE("a soak names the CPU or the GPU that gave a wrong bit") {
  const std::string cpu = std::to_string(available_cpus().back());
  const Words soak = {"run", "--soak", "1s", "--cuda-driver", fixture("cuda/libcuda.so")};
  const Reported sound(soak + faulty_nodes("none"));
  CHECK(sound.code == 0);
  CHECK((*sound.report)["results"].size() == 3 * available_cpus().size() + 4);
  for (const nlohmann::json& result : (*sound.report)["results"])
    CHECK((result["status"] == "pass" || result["check"] == "soak/counters/kernel"));

  const Reported run(soak + faulty_nodes("bit@cpu" + cpu + ".,bit@gpu1"));
  std::set<std::string> checks;
  for (const Found& found : run.findings) checks.insert(found.check);
  CHECK(checks ==
        std::set<std::string>{"soak/alone/cpu." + cpu, "soak/together/cpu." + cpu, "soak/gpu/device.1"});
  CHECK_THAT(run.out, Catch::Contains("fails on CPU " + cpu + ", and never on") &&
                          Catch::Contains("fails on GPU 1, and never on 2 other GPUs"));
  CHECK(run.replayed(run.findings[0].replay).code == 1);
  CHECK_THAT(numport(Words{"run", "--soak", "0.1"} + faulty_nodes("wrong@any")).out,
             Catch::Contains("suspect the library"));
}

TEST_CASE("a soak blames no CPU for a probe that is killed from outside") {
  const ScratchFolder folder;
  const std::string mark = folder.path() + "/killed";
  CHECK(
      numport(Words{"run", "--soak", "0.1", "--env", "FAULT_MARK=" + mark} + faulty_nodes("killed-once@any"))
          .code == 0);
  CHECK(is_present(mark));
}

TEST_CASE("a finding that no program can show leaves the exit code as it is") {
  const ScratchFolder folder;
  const Ran ran = numport(Words{"run", "--soak", "0.1", "--emit-c", folder.path() + "/bug.c"} +
                          faulty_nodes("wrong@any"));
  CHECK(ran.code == 1);
  CHECK_THAT(ran.out, Catch::Contains("no new finding that a program can show"));
}

TEST_CASE("a soak that is killed leaves a current report, which is no pass") {
  const ScratchFolder folder;
  const std::string report = shell_word(folder.path() + "/report.json");
  shell(shell_command(Words{numport_path(), "run", "--soak", "1h"} + faulty_nodes("none")) + " --json " +
        report + " & until test -s " + report + " || ((SECONDS > 100)); do sleep 0.1; done; kill -KILL $!");
  const nlohmann::json saved = nlohmann::json::parse(read_if_present(folder.path() + "/report.json"));
  CHECK(saved["verdict"] == "error");
  CHECK(saved["results"][0]["calls"] > 0);
  CHECK(schema_errors(folder.path() + "/report.json").empty());
}

}  // namespace

}  // namespace numport::test
