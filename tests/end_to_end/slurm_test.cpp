// Clusters, on the real Slurm of ci/with-slurm and under a real mpirun.
#include <catch2/catch.hpp>

#include <nlohmann/json.hpp>

#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cluster.h"

namespace numport::test {
namespace {

TEST_CASE("on Slurm a sound cluster is accepted, and a faulty, a slow and a killed node are each named",
          "[slow]") {
  Cluster cluster;
  const Words checks = kOnSlurm + Words{"--filter", "blas/exact/dgemm,perf/gemm/dgemm"};
  cluster.add_run("sound", checks + Words{"--filter", "cluster/*"} + faulty_nodes("none") + fed_timings(""));
  cluster.add_run("odd", checks + faulty_nodes("wrong@n2,killed@n4") +
                             fed_timings("dgemm@n3=2,dgemm-share@n3=2") +
                             Words{"--html", cluster.at("odd.html")});
  // No job starts under this interface, so the links go through mpirun.
  cluster.add("export SLURM_MPI_TYPE=none");
  cluster.add_run("slow-link", kOnSlurm + faulty_network("none", "link-bandwidth@n3=1"));
  cluster.add(
      "squeue --noheader --states=running,pending >jobs; sinfo --noheader --states=drain --format=%N "
      ">drained");
  cluster.perform();

  cluster.check("sound", 0, "", {"n[1-4]:", "Accept"});
  CHECK(cluster.report("sound")["links"].size() == 10);
  cluster.check("odd", 1, "n[2-4]", {"DRAIN n2\n"});
  CHECK(cluster.kinds_on("odd", "n2").count("wrong-result") == 1);
  CHECK(cluster.kinds_on("odd", "n3") == std::set<std::string>{"slow"});
  CHECK(cluster.report("odd")["nodes"][3]["state"] == "died");
  cluster.check("slow-link", 1, "n3", {"links, through mpirun"});
  CHECK(cluster.kinds_on("slow-link", "n3") == std::set<std::string>{"slow"});
  for (const char* report : {"sound.json", "odd.json"}) CHECK(schema_errors(cluster.at(report)).empty());
  CHECK_THAT(cluster.text("odd.html"), Catch::Contains("title=\"n4: died"));
  for (const char* list : {"jobs", "drained"}) CHECK(cluster.text(list).empty());
}

TEST_CASE(
    "on Slurm a node that hangs, is down or has another build is named, and --resume runs only the missing",
    "[slow]") {
  Cluster cluster;
  const Words local = kOnSlurm + kOneCheck + Words{"--blas", "LOCAL/libblas.so"};
  const auto run_local = [&](const std::string& name, const Words& more) {
    return replaced(cluster.run(name, local + more), "LOCAL", "$CLUSTER/local") + "; echo $? >" + name +
           ".code";
  };
  cluster.add("for node in n1 n2 n3; do cp " + shell_word(fixture("libfaulty.so")) +
              " $CLUSTER/$node/libblas.so; done");
  cluster.add("echo >>$CLUSTER/n3/libblas.so");
  cluster.add("echo 'void dgemm_(void) {}' | cc -shared -x c -o broken.so -");
  cluster.add(run_local("builds", {}));
  cluster.add("cp builds.json resumed.json; cp $CLUSTER/{n1,n4}/libblas.so");
  cluster.add(run_local("resumed", {"--resume"}));
  cluster.add(
      "cp resumed.json rebuilt.json; cp $CLUSTER/{n1,n3}/libblas.so; cp broken.so $CLUSTER/n2/libblas.so");
  cluster.add(run_local("rebuilt", {"--resume"}));
  const Words links =
      fed_timings("") + Words{"--launcher", "slurm", "--filter", "cluster/link/*", "--resume", "--nodes"};
  cluster.add_run("grown", links + Words{"n[1-2]"});
  cluster.add_run("grown", links + Words{"n[1-3]"});
  cluster.add("scontrol update nodename=n2 state=down reason=fan");
  // A busy controller lets the first question time out.
  cluster.add(
      R"(printf '#!/bin/sh\nmkdir "$0.asked" 2>&- && echo Socket timed out >&2 && exit 1\nexec %s "$@"\n' $(which sinfo) >sinfo)");
  cluster.add("chmod +x sinfo; PATH=$PWD:$PATH");
  cluster.add_run("lost", kOnSlurm + kOneCheck + faulty_nodes("frozen@n1") + Words{"--node-timeout", "8"});
  cluster.perform();

  cluster.check("builds", 1, "n[3-4]", {"libblas.so is OpenBLAS 0.0.faulty", "could not be checked"});
  cluster.check("resumed", 1, "n3", {"checks on 1 node\n", "n[1-2,4]:"});
  cluster.check("rebuilt", 1, "n2", {"not keeping n[2-3], since", "checks on 2 nodes\n", "wrong-result in"});
  CHECK(cluster.report("grown")["links"].size() == 5);
  CHECK_THAT(cluster.text("grown.out"), !Catch::Contains("not keeping"));
  cluster.check(
      "lost", 1, "n[1-2]",
      {"hung: in the checks stage", "never started: Slurm has it as down (fan)", "nodename=n1 state"});
  CHECK(fs::exists(cluster.at("sinfo.asked")));
}

TEST_CASE(
    "inside an allocation the sbatch example finds a bad network, and a killed run gives its allocation "
    "back",
    "[slow]") {
  Cluster cluster;
  cluster.add("export PATH=" + shell_word(fs::path(numport_path()).parent_path()) + ":$PATH");
  cluster.add(shell_command(Words{"sbatch", "--nodes=4", "--time=9", "--output=batch.out",
                                  source_path("packaging/cluster/accept.sbatch"), "--level", "quick"} +
                            faulty_network("lossy-link@n1,wrong-sum@n4")));
  cluster.add("while [[ $(squeue --noheader) ]]; do sleep 0.2; done; cp numport-*.json batch.json");
  cluster.add(cluster.run("killed", kOnSlurm + Words{"--soak", "1h"} + faulty_nodes("none")) + " &");
  cluster.add("until grep -qs 'soak on' killed.out; do sleep 0.1; done; kill -KILL $!");
  cluster.add("while [[ $(squeue --noheader) ]]; do sleep 0.2; done");
  // In the user's own allocation, only its steps are to go.
  cluster.add(
      "export SLURM_JOB_NODELIST='n[1-4]' SLURM_JOB_ID=$(salloc --nodes=4 --no-shell 2>&1 | grep -oP "
      "'Granted job allocation \\K\\d+')");
  cluster.add(cluster.run("inside", kOnSlurm + Words{"--soak", "1h"} + faulty_nodes("none")) + " &");
  cluster.add("steps() { squeue --noheader --steps | wc -l; }");
  cluster.add("until grep -qs 'soak on' inside.out && (($(steps) == 1)); do sleep 0.1; done; kill -KILL $!");
  cluster.add("for _ in {1..100}; do (($(steps) == 0)) || sleep 0.2; done; steps >steps");
  cluster.perform();

  CHECK(cluster.text("steps") == "0\n");
  INFO(cluster.text("batch.out"));
  CHECK(cluster.report("batch")["drain"] == "n[1,4]");
  for (const char* node : {"n1", "n4"})
    CHECK(cluster.kinds_on("batch", node) == std::set<std::string>{"wrong-result"});
  CHECK(cluster.report("killed")["verdict"] == "error");
}

TEST_CASE("on Slurm a link that hangs twice is rejected, and one that hangs once is not judged", "[slow]") {
  Cluster cluster;
  const Words pair = {"--launcher", "slurm", "--nodes", "n[1-2]", "--timeout", "1"};
  cluster.add_run("twice", pair + faulty_network("stalled-link@n1"));
  cluster.add_run("once", pair + faulty_network("stalled-once@n1"));
  cluster.perform();
  cluster.check("twice", 1, "", {});
  CHECK(cluster.report("twice")["links"][0]["kind"] == "hang");
  cluster.check("once", 2, "", {"MPI hung once on n[1-2]"});
}

TEST_CASE("on Slurm a job ends once a rank has failed to start, and that rank gives the reason", "[slow]") {
  Cluster cluster;
  cluster.add_run("pair", Words{"--launcher", "slurm", "--nodes", "n[1-2]"} + faulty_network("no-start@n2") +
                              Words{"--env", "LD_PRELOAD=" + fixture("libfaulty-network.so")});
  cluster.perform();
  cluster.check("pair", 2, "", {"MPI_Init fails: SIGABRT"});
}

TEST_CASE("mpirun takes the nodes of a hostfile, in either family", "[slow]") {
  Cluster cluster;
  // It stands in for ssh: a node is a host name of its own.
  cluster.add(
      R"(printf '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\nnode=$1; shift\nexec unshare --uts sh -c "hostname $node; $*"\n' >remote)");
  cluster.add(R"(chmod +x remote; printf 'n1 slots=2\r\nn2:2\r\n\r\nn3\r\n' >hosts)");
  cluster.add(
      "export OMPI_MCA_plm_rsh_agent=$PWD/remote OMPI_MCA_oob_tcp_if_include=lo HYDRA_LAUNCHER=rsh "
      "HYDRA_LAUNCHER_EXEC=$PWD/remote");
  for (const char* mpi : {"libmpi.so.40", "libmpich.so.12"}) {
    cluster.add_run(mpi, Words{"--launcher", "mpirun", "--hostfile", cluster.at("hosts"), "--mpi",
                               debian_library(mpi), "--filter", "blas/exact/dgemm,cluster/*"} +
                             faulty_nodes("wrong@n2") + fed_timings(""));
  }
  cluster.perform();
  for (const char* mpi : {"libmpi.so.40", "libmpich.so.12"}) {
    cluster.check(mpi, 1, "n2", {"collectives across 3 nodes", "cluster-allreduce-bus"});
  }
}

TEST_CASE("the reports of single nodes merge into a cluster's") {
  const ScratchFolder folder;
  for (const std::string name : {"a1", "a2", "a3"}) {
    numport(Words{"run", "--level", "quick", "--no-diagnosis", "--node", name, "--json",
                  folder.path() + "/" + name + ".json"} +
            kOneCheck + faulty(name == "a2" ? "tail" : "none"));
  }
  const Reported whole({"report", folder.path()});
  CHECK(whole.code == 1);
  CHECK((*whole.report)["drain"] == "a2");
  CHECK_THAT(numport({"report", folder.path(), "--json", folder.path() + "/all.json"}).err,
             Catch::Contains("write it elsewhere"));
  CHECK_THAT(numport({"report", folder.path(), source_path("tests/baselines/mpi.json")}).err,
             Catch::Contains("cannot be merged"));
}

TEST_CASE("a folder of nodes is not accepted if one ran less than the others, or nothing") {
  const ScratchFolder folder;
  const auto run_node = [&](const std::string& name, const std::string& file, const std::string& filter,
                            const Words& flags) {
    return numport(kQuick + Words{"--node", name, "--json", folder.path() + "/" + file, "--filter", filter} +
                   flags)
        .code;
  };
  const std::string both = "blas/exact/ddot,blas/exact/dgemm";
  REQUIRE(run_node("a1", "a1.json", both, faulty("none")) == 0);
  REQUIRE(run_node("a2", "a2.json", "blas/exact/ddot", faulty("none")) == 0);
  const auto check = [&](int code, const std::string& phrase) {
    const Reported run({"report", folder.path()});
    CHECK(run.code == code);
    CHECK((*run.report)["drain"].get<std::string>().empty());
    CHECK_THAT(run.out, Catch::Contains(phrase));
  };
  check(2, "a2 did not run all that other nodes ran of blas/exact/dgemm");
  REQUIRE(run_node("a2", "rest.json", "blas/exact/dgemm", faulty("none")) == 0);
  check(0, "Accept");
  for (const std::string nodes : {"", R"({"name":"a3","state":"done"})"}) {
    write_file(folder.path() + "/a3.json",
               R"({"schema":1,"errors":["no BLAS"],"results":[],"nodes":[)" + nodes + "]}");
    check(2, "a3.json holds no result, so its run must be repeated: no BLAS");
  }
  fs::remove(folder.path() + "/a3.json");
  REQUIRE(run_node("a1", "a1.json", both, {"--blas", "/no/such/library.so"}) == 2);
  check(2, "a1.json");
  write_file(folder.path() + "/upgraded.json",
             replaced(read_if_present(folder.path() + "/a2.json"), ", build ", ", build 0"));
  CHECK_THAT(numport({"report", folder.path()}).out,
             Catch::Contains("upgraded.json are both of a2, but differ in"));
}

TEST_CASE("the prolog check passes only a node that it has checked") {
  const auto prolog = [](const Words& flags) {
    return shell(shell_command(
        Words{"env", "NUMPORT=" + numport_path(), source_path("packaging/cluster/numport-prolog")} + flags));
  };
  const Ran faulty_node = prolog(faulty_nodes("wrong@any"));
  CHECK(faulty_node.code == 1);
  CHECK_THAT(faulty_node.out, Catch::StartsWith("numport: FAIL wrong-result"));
  CHECK(prolog({"--blas", debian_library("blas/libblas.so.3")}).code == 0);
  CHECK(prolog(faulty_nodes("none")).code == 2);  // it has no complex routines
  CHECK(prolog({"--blas", "/no/such/library.so"}).code == 2);
}

}  // namespace

}  // namespace numport::test
