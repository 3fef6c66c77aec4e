// What sites have in their Slurm: GPUs, partitions, limits, and jobs that numport runs inside.
#include <catch2/catch.hpp>

#include <nlohmann/json.hpp>
#include <set>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cluster.h"

namespace numport::test {
namespace {

const Words kInAllocation = {"--launcher", "slurm"};

std::set<std::string> distinct_lines(const std::string& text) {
  const Words lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

TEST_CASE("on Slurm steps get their nodes' GPUs, and a node whose GPUs were not tested is not accepted",
          "[slow]") {
  Cluster cluster({"--gpus", "3,2,0,0"});
  // As ConstrainDevices does, it hides the GPUs from a step that has not asked for them.
  cluster.set_task_prolog(R"([ "$CUDA_VISIBLE_DEVICES" ] || echo export FAULT=no-device
[ -z "$CUDA_VISIBLE_DEVICES" ] || echo $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES >>job$SLURM_JOB_ID)");
  const Words blas = kOneCheck + Words{"--blas", fixture("libfaulty.so")};
  const Words both = blas + Words{"--filter", "*/device/kernel"};
  cluster.add("ln -s " + shell_word(fixture("cuda/libcuda.so")) + " libcuda.so.1");
  cluster.add("export LD_LIBRARY_PATH=$PWD");
  cluster.add_run("mixed", kOnSlurm + both);
  cluster.add_run("by-job", kInAllocation + both, "salloc --nodelist=n[1-2] --gpus=5");
  cluster.add_run("none-held", kInAllocation + both, "salloc --nodelist=n[1-2]");
  cluster.add_run("unseen", kOnSlurm + both + Words{"--env", "FAULT=no-device"});
  cluster.add_run("left-out", kOnSlurm + blas);
  cluster.perform();

  for (const char* name : {"mixed", "by-job"}) cluster.check(name, 0, "", {"Accept: ", "x Simulated GPU"});
  for (const char* job : {"job1", "job2"})
    CHECK(distinct_lines(cluster.text(job)) == std::set<std::string>{"n1 0,1,2", "n2 0,1"});
  cluster.check("none-held", 2, "",
                {"n1: Slurm has 3 GPUs on it, and 0 of them ran checks; the job holds 0"});
  cluster.check("unseen", 2, "", {"n2: Slurm has 2 GPUs on it, and 0 of them ran checks; there is no GPU"});
  cluster.check("left-out", 0, "", {"leaves out the GPUs of n[1-2]"});
  CHECK_THAT(cluster.text("left-out.out"), !Catch::Contains("Accept"));
  CHECK(schema_errors(cluster.at("none-held.json")).empty());
}

TEST_CASE("on Slurm a stage and a round of links are one step each, and a limit on steps blames no node") {
  Cluster cluster({"--conf", "MaxStepCount=3", "--conf", "SrunPortRange=60001-60006"});
  // Nodes that share a machine would be timed in turns.
  cluster.add(R"sh(for node in n{1..4}; do echo $node >$node.id
nsenter --mount --target "$(<$CLUSTER/$node.pid)" mount --bind $PWD/$node.id /proc/sys/kernel/random/boot_id; done)sh");
  cluster.add("export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1");
  // With Slurm 22.05's default fence, Open MPI 4.1 now and then crashes at its start, and a retry takes
  // steps.
  cluster.add("export SLURM_PMIX_FENCE=tree");
  cluster.add_run("links", kOnSlurm + faulty_network("lossy-link@n1"));
  cluster.add("salloc --nodes=4 --exclusive --no-shell");
  const std::string inside = "SLURM_JOB_ID=2 SLURM_JOB_NODELIST=n[1-4]";
  for (const char* name : {"enough", "too-few"})
    cluster.add_run(name, kInAllocation + kOneCheck + faulty("none"), inside);
  cluster.perform();

  cluster.check("links", 1, "n1", {"on each of its 2 links, after MPI_Recv", "none is blamed"});
  CHECK(cluster.report("links")["links"].size() == 4);
  cluster.check("enough", 0, "", {"Accept"});
  cluster.check("too-few", 2, "", {"none is blamed", "Step limit reached"});
}

TEST_CASE("on Slurm a node is blamed for its own dead daemon, and not for the launcher's ports or steps",
          "[slow]") {
  Cluster cluster({"--conf", "KillWait=0"});
  cluster.set_task_prolog(R"([ $SLURM_JOB_ID.$SLURM_STEP_ID != 1.1 ] || { scancel 1.1; sleep 5; })");
  const Words run = kOnSlurm + kOneCheck + faulty("none");
  cluster.add_run("cancelled", run);
  // Another user's srun holds four of the five ports.
  cluster.add("(cat $SLURM_CONF; echo SrunPortRange=60001-60005) >few-ports.conf; mkfifo up down");
  cluster.add("salloc --nodes=4 --no-shell; export SLURM_JOB_ID=2 SLURM_JOB_NODELIST=n[1-4]");
  cluster.add("SLURM_CONF=few-ports.conf srun --nodes=1 --overlap sh -c 'echo >up; cat down' & cat up");
  cluster.add_run("no-ports", run, "SLURM_CONF=$PWD/few-ports.conf");
  cluster.add("echo >down; wait $!; scontrol update nodename=n2 state=drain reason='bad fan'");
  cluster.add(R"sh(kill -KILL "$(<$CLUSTER/n3.pid)")sh");
  cluster.add_run("dead", kOnSlurm + kOneCheck + faulty_nodes("wrong@n2"));
  cluster.perform();

  cluster.check("cancelled", 0, "", {"Accept"});
  cluster.check("no-ports", 2, "", {"none is blamed", "ports"});
  cluster.check(
      "dead", 1, "n[2-3]",
      {"DRAIN n3\n     never started", "has n2 out of service already", "update nodename=n3 state"});
  CHECK(cluster.report("dead")["nodes"][1]["out_of_service"] == "bad fan");
}

TEST_CASE("on Slurm a node that dies in a shared step is drained, and the others run only once", "[slow]") {
  Cluster cluster({"--conf", "KillOnBadExit=1", "--conf", "WaitTime=1"});
  cluster.set_task_prolog("echo $SLURM_STEP_ID $SLURMD_NODENAME >>tasks");
  cluster.add_run("killed", Words{"--launcher", "slurm", "--nodes", "n[1-2]", "--soak", "7s"} +
                                faulty_nodes("killed@n2"));
  cluster.perform();
  cluster.check("killed", 1, "n2", {"died: in the soak stage"});
  // The third step asks whether the node is still there.
  CHECK(distinct_lines(cluster.text("tasks")) ==
        std::set<std::string>{"0 n1", "0 n2", "1 n1", "1 n2", "2 n2"});
}

TEST_CASE("on Slurm the partition is one whose limits allow the job, and the wait has an end") {
  Cluster cluster({"--conf", "PartitionName=brief Nodes=n[1-4] MaxTime=5", "--conf",
                   "PartitionName=closed Nodes=n[1-4] State=DOWN", "--conf",
                   "PartitionName=wide Nodes=n[1-4] MaxTime=20"});
  cluster.set_task_prolog("echo $SLURM_JOB_PARTITION >>partitions");
  const Words run = kOnSlurm + kOneCheck + faulty("none");
  cluster.add("scontrol update partition=all MaxNodes=2");
  cluster.add_run("found", run);
  cluster.add_run("named", run + Words{"--launcher-arg=--partition=brief"});
  cluster.add_run("never", run + Words{"--launcher-arg=-pall"});
  cluster.add("salloc --nodelist=n1 --no-shell");
  cluster.add_run("busy", run + Words{"--queue-timeout", "1s"});
  cluster.add("squeue --noheader --states=pending >pending");
  cluster.perform();

  for (const char* name : {"found", "named"}) cluster.check(name, 0, "", {"Accept"});
  CHECK(distinct_lines(cluster.text("partitions")) == std::set<std::string>{"brief", "wide"});
  cluster.check("never", 2, "", {"in all, the job would never start (Partition"});
  cluster.check("busy", 2, "", {"no allocation in 1 s", "--queue-timeout"});
  CHECK(cluster.text("pending").empty());
}

TEST_CASE(
    "on Slurm the job that numport runs in does not reach its MPI, and a broken MPI costs no other result",
    "[slow]") {
  Cluster cluster;
  const Words mpi = {"--mpi", debian_library("libmpi.so.40")};
  cluster.add("export OMPI_MCA_oob_tcp_if_include=lo");
  cluster.add_run("login", mpi + Words{"--filter", "mpi/exact/MPI_Barrier", "--ranks", "2"},
                  "salloc --nodes=2");
  cluster.add_run("step",
                  mpi + Words{"--filter", "cuda/load-order/mpi", "--cuda-driver", fixture("cuda/libcuda.so")},
                  "srun");
  cluster.add_run("broken", Words{"--launcher", "slurm", "--nodes", "n[1-2]", "--env", "OMPI_MCA_pml=absent",
                                  "--filter", "blas/exact/dgemm,mpi/exact/MPI_Barrier"} +
                                mpi + faulty_nodes("wrong@n2"));
  cluster.perform();

  for (const char* name : {"login", "step"}) {
    cluster.check(name, 0, "", {});
    CHECK(cluster.report(name)["results"][0]["status"] == "pass");
  }
  cluster.check("broken", 1, "n2", {"wrong-result in blas/exact/dgemm", "cannot start a job with"});
}

TEST_CASE("on Slurm the network of an MPI that has no mpiexec is tested") {
  Cluster cluster;
  fs::create_directories(cluster.at("cray/lib"));
  fs::create_symlink(debian_library("libmpi.so.40"), cluster.at("cray/lib/libmpi.so.40"));
  cluster.add_run("cray", {"--launcher", "slurm", "--nodes", "n[1-2]", "--filter", "cluster/*", "--mpi",
                           cluster.at("cray"), "--env", "LD_PRELOAD=" + fixture("libfaulty-network.so"),
                           "--env", "FAULT=lossy-link@n1"});
  cluster.perform();
  cluster.check("cray", 1, "", {"links, through srun --mpi=pmix", "between them, after MPI_Recv"});
}

}  // namespace

}  // namespace numport::test
