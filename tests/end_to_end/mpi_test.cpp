// Debian's Open MPI and MPICH, with faults planted through their profiling interface.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"

namespace numport::test {
namespace {

Words mpi(const char* library, const std::string& architecture = native_architecture()) {
  return {"--mpi", debian_library(library, architecture)};
}

const Words kOpenMpi = mpi("libmpi.so.40");
const Words kMpich = mpi("libmpich.so.12");

// A case of each group whose cases are small programs.
const std::vector<Planted> kScenarioFaults = {
    {"no-gaps", "mpi/datatypes/MPI_Type_vector:derived=both,width=4,seed=3", "wrong-result", "fail",
     "of the destination"},
    {"flipped-bit", "mpi/empty-type/MPI_Alltoallv:ranks=2", "wrong-result", "fail", "in the next call"},
    {"starts-once", "mpi/persistent/MPI_Send_init:ranks=2,rounds=2", "wrong-result", "fail",
     "of the destination is still"},
    {"flipped-bit", "mpi/freed/MPI_Iallreduce:ranks=2", "wrong-result", "fail", "byte 0 of recvbuf"},
    {"no-keys", "mpi/comm/MPI_Comm_split:ranks=2,keys=reversed", "wrong-result", "fail", "the rank is"},
    {"flipped-bit", "mpi/neighbor/MPI_Neighbor_alltoall:ranks=2,periodic=yes", "wrong-result", "fail",
     "byte 0 of recvbuf"},
    {"lost-put", "mpi/rma/MPI_Put:ranks=2", "wrong-result", "fail", "of the window is still"},
    {"next-offset", "mpi/io/MPI_File_read_at:ranks=2,view=strided", "wrong-result", "fail",
     "byte 0 of the buffer"},
    {"next-offset", "mpi/io-hints/MPI_File_read_at_all:ranks=2,hints=small-buffers", "wrong-result", "fail",
     "byte 0 of the buffer"},
    {"next-offset", "mpi/io-interleaved/MPI_File_write_at:ranks=2", "wrong-result", "fail", "file"},
    {"flipped-bit", "mpi/null/MPI_Allgather:ranks=2", "wrong-result", "fail", "byte 0 of recvbuf"},
    {"empty-copy", "mpi/objects/MPI_Info_dup:seed=1", "wrong-result", "fail", "in a duplicate"},
    {"flipped-bit", "mpi/session/MPI_Session_init:ranks=2", "wrong-result", "fail", "value is"},
    {"narrow-size", "mpi/huge/MPI_Type_size_x:shape=item", "wrong-result", "fail", "the size is 256"},
    {"flipped-bit", "mpi/rounding/MPI_Allreduce:ranks=2", "wrong-result", "fail", "here and"},
    {"flipped-bit", "mpi/forced-rounding/MPI_Allreduce.recursive_doubling:ranks=2", "wrong-result", "fail",
     "here and"},
};

}  // namespace

TEST_CASE("each group of MPI programs catches its planted fault, also in its C file", "[slow]") {
  for (const Planted& planted : kScenarioFaults) {
    const std::string id = planted.check;
    CAPTURE(id);
    // Each library has defects of its own in some of these.
    const Words family = contains(id, "/session/") ? Words{"--mpi", conda_mpi("mpich=5.0.2")}
                         : contains(id, "/comm/") || contains(id, "/io") || contains(id, "/rma/") ? kOpenMpi
                                                                                                  : kMpich;
    const Found found =
        Reported(Words{"replay", id} + family + faulty_rank(planted.fault)).finding(planted.kind);
    CHECK(found.severity == planted.severity);
    CHECK_THAT(found.summary, Catch::Contains(planted.summary));
    check_program_tells(id, family + faulty_rank(planted.fault), family + faulty_rank("none"));
  }
}

TEST_CASE("a failure that needs an earlier call gets such calls in its id and its C file", "[slow]") {
  const Words faulty_job = kMpich + faulty_rank("stale-state");
  const Found found = Reported(kQuick + faulty_job +
                               Words{"--filter", "mpi/exact/MPI_Bcast", "--ranks", "2", "--no-diagnosis"})
                          .finding("wrong-result");
  const std::string id = split(found.replay, ' ').at(2);
  REQUIRE_THAT(id, Catch::Contains(",earlier="));
  CHECK(numport(Words{"replay", id.substr(0, id.find(",earlier="))} + faulty_job).code == 0);
  check_program_tells(id, faulty_job, kMpich + faulty_rank("none"));
}

TEST_CASE("what follows a refusal in the same job is not blamed on other cases", "[slow]") {
  const Words faulty_job = kMpich + faulty_rank("keeps-refusing");
  const Reported run(kQuick + faulty_job +
                     Words{"--filter", "mpi/exact/MPI_Bcast", "--ranks", "2", "--no-diagnosis"});
  REQUIRE_FALSE(run.findings.empty());
  for (const Found& found : run.findings) {
    const std::string id = split(found.replay, ' ').at(2);
    CAPTURE(id);
    CHECK_THAT(id, !Catch::Contains("earlier="));
    CHECK(numport(Words{"replay", id} + faulty_job).code == 1);
  }
}

TEST_CASE("a write outside a buffer of the library's own fails the call that frees it", "[slow]") {
  const auto [fault, summary] = GENERATE(table<std::string, std::string>(
      {{"heap-overrun", "writes 1 byte past a buffer of 17 bytes that it allocated"},
       {"heap-underrun", "writes 40 bytes before a buffer of 17 bytes that it allocated"}}));
  const std::string id = "mpi/exact/MPI_Allreduce:ranks=2,count=2";
  const Found found = Reported(Words{"replay", id} + kMpich + faulty_rank(fault)).finding("out-of-bounds");
  CHECK(found.severity == "fail");
  CHECK_THAT(found.summary, Catch::Contains("rank 1") && Catch::Contains(summary));
  check_program_tells(id, kMpich + faulty_rank(fault), kMpich + faulty_rank("none"));
}

TEST_CASE("a request that does not start is caught after others were freed", "[slow]") {
  const Words replay = {"replay", "mpi/freed/MPI_Bcast_init:ranks=2,proc-null=yes,rounds=3"};
  CHECK(numport(replay + kOpenMpi + faulty_rank("none")).code == 0);
  const Reported run(replay + kOpenMpi + faulty_rank("starts-once"));
  CHECK_THAT(run.finding("wrong-result").summary, Catch::Contains("of recvbuf is still"));
}

TEST_CASE("cases that could only warn are left out after costly warnings, but not under --strict", "[slow]") {
  const std::string check = "mpi/forced/MPI_Allreduce.nb";
  const Words run = kQuick + kMpich + faulty_rank("crashes-by-data") +
                    Words{"--filter", check, "--ranks", "2", "--no-diagnosis"};
  const Reported lenient(run);
  CHECK(lenient.code == 0);
  CHECK_THAT(lenient.result(check).value("reason", ""), Catch::Contains("could only add warnings"));
  const Reported strict(run + Words{"--strict"});
  CHECK(strict.code == 1);
  CHECK_THAT(strict.result(check).value("reason", ""), !Catch::Contains("could only add warnings"));
  CHECK(strict.result(check)["calls"] > lenient.result(check)["calls"]);
}

TEST_CASE("a job leaves no shared memory and no file of its launcher, however it ends", "[slow]") {
  const std::string fault = GENERATE("none", "crashing-rank", "stuck-rank");
  const ScratchFolder folder;
  const std::string list = folder.path() + "/files";
  numport(Words{"replay", "mpi/exact/MPI_Allreduce:ranks=2,count=2", "--mpi", conda_mpi("mpich=5.0.2"),
                "--env", "FAULTY_LISTS_FILES=" + list} +
          faulty_rank(fault));
  const std::string files = read_if_present(list);
  CHECK_THAT(files, Catch::Contains("/dev/shm/mpich_shm_") && Catch::Contains("/tmp/hydra_hwloc_"));
  for (const std::string& file : split(files, '\n')) {
    CAPTURE(fault, file);
    CHECK_FALSE(fs::exists(file));
  }
}

TEST_CASE("MPI-IO uses the folder that is named, and leaves nothing there") {
  const ScratchFolder folder;
  const Words replay = Words{"replay", "mpi/io/MPI_File_read_at:ranks=2"} + kMpich;
  const Reported run(replay + faulty_rank("next-offset") + Words{"--io-dir", folder.path()});
  CHECK_THAT(run.finding("wrong-result").replay, Catch::Contains("--io-dir " + folder.path()));
  CHECK(fs::is_empty(folder.path()));
  const Ran missing = numport(replay + Words{"--io-dir", folder.path() + "/missing"});
  CHECK(missing.code == 2);
  CHECK_THAT(missing.err, Catch::Contains(folder.path() + "/missing"));
}

TEST_CASE("a flipped bit is put on its rank by every group and routine of the mpi suite", "[slow]") {
  const Words faulty_job = kOpenMpi + faulty_rank("flipped-bit") + Words{"--ranks", "2", "--no-diagnosis"};
  const std::string filter =
      "mpi/[!cdfor]*,mpi/fork/*,mpi/forced/*.ring,mpi/forced-[bt]*.ring,"
      "mpi/op-*/MPI_INT,mpi/op-*/MPI_DOUBLE_INT";
  const Reported groups(Words{"run", "--routine", "MPI_Allreduce", "--filter", filter} + faulty_job);
  const Reported routines(
      kQuick + faulty_job +
      Words{"--filter", "mpi/exact/*,mpi/p2p*,mpi/gloo-style/*,mpi/training/*,mpi/threads/*"});
  std::set<std::string> missed = groups_without_fault("mpi", kScenarioFaults);
  for (const Reported* run : {&groups, &routines}) {
    CHECK(run->code == 1);
    for (const nlohmann::json& result : (*run->report)["results"]) {
      const std::string check = result["check"];
      if (result["status"] == "skip" || contains(lower_case(check), "barrier")) continue;
      CAPTURE(check);
      // These schedules pass what a rank has received on to the others.
      CHECK((contains(check, "gloo-style") ? result["status"] == "fail" : run->blames_only(check, 1)));
      missed.erase(split(check, '/')[1]);
    }
  }
  CHECK(missed == std::set<std::string>{"binding"});
}

TEST_CASE("a faulty MPI rank is named with its host and operation", "[slow]") {
  const Words family = GENERATE(kOpenMpi, kMpich);
  const Words sound = Words{"replay", "mpi/exact/MPI_Allreduce:ranks=3,count=5"} + family;
  CHECK(numport(sound + faulty_rank("none")).code == 0);
  for (const Planted& planted : std::vector<Planted>{
           {"flipped-bit", "", "wrong-result", "fail", ": element 0 is "},
           {"lost-tail", "", "wrong-result", "fail", ": element 4 was never written"},
           {"stuck-rank", "", "hang", "fail", ", in MPI_Allreduce: hangs"},
           {"dead-rank", "", "crash", "fail", ", in MPI_Allreduce: SIGKILL"},
           {"crashing-rank", "", "crash", "fail", ", in MPI_Allreduce: SIGSEGV"},
           {"exiting-rank", "", "crash", "fail", ", in MPI_Allreduce: ends the process with exit(0)"},
           {"refusal", "", "api-error", "fail", ": MPI_Allreduce refuses a legal call"}}) {
    CAPTURE(family, planted.fault);
    const Reported run(sound + faulty_rank(planted.fault) + Words{"--timeout", "1"});
    CHECK(run.code == 1);
    const std::string summary = run.finding(planted.kind).summary;
    CHECK_THAT(summary, Catch::StartsWith("rank 1 on " + host_name()));
    CHECK_THAT(summary, Catch::Contains(planted.summary));
  }
}

TEST_CASE("a barrier that lets a rank through early is caught") {
  const Reported run(kQuick + kOpenMpi + faulty_rank("no-barrier") +
                     Words{"--filter", "mpi/exact/MPI_*arrier", "--no-diagnosis"});
  CHECK(run.result("mpi/exact/MPI_Barrier")["status"] == "fail");
  CHECK(run.result("mpi/exact/MPI_Ibarrier")["status"] == "fail");
  CHECK_THAT(run.finding("wrong-result").summary, Catch::Contains("leaves the barrier before rank"));
}

TEST_CASE("after a rank dies the other cases run, and nothing is left", "[slow]") {
  const Words family = GENERATE(kOpenMpi, kMpich);
  const ScratchFolder folder;
  const Words arguments =
      kQuick + family + faulty_rank("dead-rank") +
      Words{"--filter",      "mpi/exact/MPI_Allreduce,mpi/exact/MPI_Scan", "--ranks", "3", "--jobs", "1",
            "--no-diagnosis"};
  const Reported run(arguments, {{"TMPDIR", folder.path()}, {"NUMPORT_TEST_MARK", folder.path()}});
  CHECK(run.blames_only("mpi/exact/MPI_Allreduce", 1));
  CHECK(run.result("mpi/exact/MPI_Scan")["status"] == "pass");
  CHECK(fs::is_empty(folder.path()));
  CHECK(shell("grep -lsxzF " + shell_word("NUMPORT_TEST_MARK=" + folder.path()) + " /proc/[0-9]*/environ")
            .out.empty());
}

TEST_CASE("an MPI that cannot start gives one error with the launcher's words") {
  const Ran ran = numport(kQuick + kOpenMpi + faulty_rank("no-start"));
  CHECK(ran.code == 2);
  CHECK(split(ran.err, '\n').size() == 1);
  CHECK_THAT(ran.err, Catch::Contains("cannot start a job") && Catch::Contains("the fabric <is> down"));
  CHECK_THAT(numport({"run", "--mpi", source_path("src")}).err, Catch::Contains("is no MPI installation"));
}

TEST_CASE("without an MPI the suite is a skip, or an error if it is required") {
  const Words arguments = kQuick + faulty("none") + Words{"--filter", "blas/exact/ddot,mpi/exact/MPI_Bcast"};
  const Environment no_launcher = {{"PATH", "/nowhere"}};
  const Reported run(arguments, no_launcher);
  CHECK(run.code == 0);
  CHECK_THAT(run.result("mpi/exact/MPI_Bcast")["reason"], Catch::StartsWith("no MPI was found"));
  CHECK(Reported(arguments + Words{"--require", "mpi"}, no_launcher).code == 2);
}

TEST_CASE("binding all BLAS threads to one core is a warning, with its cure", "[slow]") {
  const Words run = kQuick + kOpenMpi + Words{"--filter", kBindingCheck};
  const Reported bound(run);
  skip_unless(bound.result(kBindingCheck)["status"] != "skip",
              bound.result(kBindingCheck).value("reason", ""));
  const nlohmann::json& finding = bound.result(kBindingCheck)["findings"].at(0);
  CHECK(finding["kind"] == "slow");
  CHECK(numport(run + Words{"--strict", "--env", finding["workaround"]}).code == 0);
}

TEST_CASE("a defect of one algorithm is found by forcing it, and a setting avoids it", "[slow]") {
  const std::string check = "mpi/forced-types/MPI_Alltoall.modified_bruck";
  const Reported run(kQuick + kOpenMpi + Words{"--filter", check});
  const nlohmann::json& finding = run.diagnosed();
  CHECK_THAT(finding["conclusion"],
             Catch::StartsWith("fails with the modified_bruck algorithm, passes with"));
  CHECK_THAT(finding["workaround"], Catch::Contains("OMPI_MCA_coll_tuned_alltoall_algorithm="));
}

TEST_CASE("an integer sum that overflows is a warning, and one that fits is a failure") {
  const auto severity = [](const char* data, const char* fault) {
    const std::string id = std::string("mpi/op-sum/MPI_UINT8_T:ranks=2,count=15,data=") + data;
    return Reported(Words{"replay", id} + kMpich + faulty_rank(fault)).finding("wrong-result").severity;
  };
  CHECK(severity("extreme", "saturates") == "warn");
  CHECK(severity("plain", "flipped-bit") == "fail");
}

TEST_CASE("an algorithm's defect is a failure if the library or this run picks it", "[slow]") {
  const Words forces_ring = {"--env", "OMPI_MCA_coll_tuned_bcast_algorithm=9"};
  const Words forces_segments = {"--env", "OMPI_MCA_coll_tuned_bcast_algorithm=6", "--env",
                                 "OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=4096"};
  const auto [flags, id, severity] = GENERATE_COPY(table<Words, std::string, std::string>({
      {kOpenMpi, "MPI_Bcast.binomial:ranks=2", "fail"},
      {kOpenMpi, "MPI_Bcast.scatter_allgather_ring:ranks=2", "warn"},
      {kOpenMpi + forces_ring, "MPI_Bcast.scatter_allgather_ring:ranks=2", "fail"},
      {kOpenMpi, "MPI_Bcast.binomial:ranks=2,segment=1024", "warn"},
      {kOpenMpi + forces_segments, "MPI_Bcast.binomial:ranks=2,segment=1024", "fail"},
      {kMpich, "MPI_Ibcast.sched_binomial:ranks=2", "fail"},
      {kMpich, "MPI_Bcast.nb:ranks=2", "warn"},
      {kMpich + Words{"--env", "MPIR_CVAR_BCAST_INTRA_ALGORITHM=nb"}, "MPI_Bcast.nb:ranks=2", "fail"},
  }));
  CAPTURE(flags, id);
  const Reported run(Words{"replay", "mpi/forced/" + id} + flags + faulty_rank("flipped-bit"));
  CHECK(run.finding("wrong-result").severity == severity);
}

TEST_CASE("a small collective is a short program", "[slow]") {
  const Workshop shop;
  const std::string id =
      GENERATE("MPI_Allreduce:ranks=2,count=3", "MPI_Exscan:ranks=2,count=2,type=double_int,op=maxloc",
               "MPI_Ialltoallw:ranks=2,count=2,type=double");
  CAPTURE(id);
  for (const std::string fault : {"flipped-bit", "none"}) {
    const bool is_sound = fault == "none";
    REQUIRE(numport(Words{"replay", "mpi/exact/" + id, "--emit-c", shop.at("bug.c")} + kOpenMpi +
                    faulty_rank(fault))
                .code == (is_sound ? 0 : 1));
    const std::string text = read_if_present(shop.at("bug.c"));
    CHECK(std::count(text.begin(), text.end(), '\n') <= 50);
    CHECK(run_emitted(shop.at("bug.c")) == (is_sound ? 0 : 1));
  }
}

TEST_CASE("one lost collective write among many is caught", "[slow]") {
  const Words replay = Words{"replay", "mpi/io-interleaved/MPI_File_write_all:ranks=3"} + kMpich;
  CHECK_THAT(Reported(replay + faulty_rank("lost-write")).finding("wrong-result").summary,
             Catch::Contains("of the file"));
  CHECK(numport(replay + faulty_rank("none")).code == 0);
}

TEST_CASE("a lost collective write does not pass for Open MPI's known race", "[slow]") {
  const Reported run(Words{"run", "--filter", "mpi/io-interleaved/MPI_File_write_all", "--no-diagnosis",
                           "--waive", "known"} +
                     kOpenMpi + faulty_rank("lost-write"));
  CHECK(run.code == 1);
}

TEST_CASE("scattered crashes of a job cost a check only cases that could but warn", "[slow]") {
  const std::string forced = "mpi/forced/MPI_Allreduce.nb";
  const std::string exact = "mpi/exact/MPI_Allreduce";
  const Reported run(Words{"run", "--filter", forced + "," + exact, "--ranks", "2", "--no-diagnosis"} +
                     kMpich + faulty_rank("crashes-by-data"));
  CHECK(run.code == 1);
  CHECK(run.result(forced)["status"] == "warn");
  CHECK_THAT(run.result(forced).value("reason", ""), Catch::Contains("did not run"));
  CHECK(run.result(exact)["status"] == "fail");
  CHECK_FALSE(run.result(exact).contains("cut_short"));
}

TEST_CASE("a crash that warns does not hide the cases in which its algorithm is the default", "[slow]") {
  const std::string check = "mpi/forced/MPI_Allreduce.reduce_scatter_allgather";
  const Reported run(Words{"run", "--filter", check, "--ranks", "6", "--no-diagnosis"} + kMpich +
                     faulty_rank("crashing-rank"));
  std::set<std::string> severities;
  for (const Found& found : run.findings) severities.insert(found.severity);
  CHECK(severities == std::set<std::string>{"fail", "warn"});
  CHECK(run.code == 1);
}

TEST_CASE("an MPI case's C program fails with the fault and passes without", "[slow]") {
  const auto [family, id] = GENERATE(table<Words, std::string>({
      {kOpenMpi, "mpi/exact/MPI_Allreduce:ranks=3,count=9,op=prod,type=double"},
      {kOpenMpi, "mpi/types/MPI_Ialltoallw:ranks=2,count=4,send=vector,recv=reversed"},
      {kOpenMpi, "mpi/gloo-style/bcube:ranks=4,count=7"},
      {kOpenMpi, "mpi/threads/MPI_Bcast:ranks=2,callers=2,count=3"},
      {kOpenMpi, "mpi/training/step:ranks=2,n=5,threads=2"},
      {kMpich, "mpi/forced/MPI_Bcast.binomial:ranks=2,count=3"},
  }));
  check_program_tells(id, family + faulty_rank("flipped-bit"), family + faulty_rank("none"));
}

TEST_CASE("Debian's Open MPI has only its known defects", "[slow]") {
  // It hangs or crashes in many cases of persistent, comm, neighbor, rma and io, which would take minutes.
  const Reported run(kQuick + kOpenMpi +
                     Words{"--filter", "mpi/[!cinpr]*,mpi/p2p*,mpi/rounding/*,mpi/null/*", "--no-diagnosis",
                           "--baseline", source_path("tests/baselines/mpi.json")});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(run.result("mpi/forced/MPI_Allreduce.ring")["status"] == "pass");
}

TEST_CASE("Debian's MPICH has only its known defects", "[slow]") {
  const Reported run(kQuick + kMpich +
                     Words{"--filter", "mpi/exact/MPI_[B-HJ-Z]*,mpi/forced/MPI_Allreduce,mpi/training/*",
                           "--no-diagnosis", "--baseline", source_path("tests/baselines/mpi.json")});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK((*run.report)["targets"][0]["vendor"] == "MPICH");
  CHECK(run.result("mpi/forced/MPI_Allreduce.recursive_doubling")["status"] == "pass");
}

TEST_CASE("emulated MPI ranks pass, and a fault among them is put on its rank", "[slow]") {
  const std::string architecture = GENERATE("aarch64", "ppc64le");
  const Words job = mpi("libmpi.so.40", architecture);
  const Reported run(kQuick + job +
                     Words{"--ranks", "3", "--filter",
                           "mpi/exact/MPI_[A-G]*[a-u],mpi/op-prod/MPI_DOUBLE,mpi/forced/MPI_Allreduce,"
                           "mpi/user-op/MPI_Scan,mpi/gloo-style/bcube,mpi/training/*"});
  INFO(run.out);
  CHECK(run.code == 0);
  CHECK(run.result("mpi/training/step")["status"] == "pass");
  CHECK((*run.report)["targets"][0]["architecture"] == architecture);
  CHECK(numport(Words{"replay", "mpi/rma/MPI_Put:ranks=2,window=create"} + job).code == 0);
  const Reported faulty_run(Words{"replay", "mpi/exact/MPI_Allreduce:ranks=2,count=2"} + job +
                            faulty_rank("crashing-rank", architecture));
  CHECK(faulty_run.blames_only("mpi/exact/MPI_Allreduce", 1));
}

}  // namespace numport::test
