// The MPIs that sites run: conda-forge's real ones, and stand-ins for Spectrum MPI and Cray MPICH.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/planted.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

const Words kOneCollective = {"--filter", "mpi/exact/MPI_Bcast", "--ranks", "2", "--no-diagnosis"};

Words labels_of(const Reported& run) {
  Words labels;
  for (const nlohmann::json& target : (*run.report)["targets"])
    labels.push_back(split(target["label"], ',').at(0));
  return labels;
}

void check_all_pass(const Reported& run) {
  INFO(run.out << run.err);
  CHECK(run.code == 0);
  for (const nlohmann::json& result : (*run.report)["results"]) {
    CAPTURE(result["check"]);
    CHECK(result["status"] == "pass");
  }
}

std::string version_function(const std::string& text) {
  return "int MPI_Get_library_version(char* text, int* length) { *length = sprintf(text, \"" + text +
         "\"); return 0; }\n";
}

// Debian's MPICH under Cray's names and in its layout, with no mpiexec. Returns the prefix.
std::string make_cray_mpich(const Workshop& workshop) {
  workshop.build("gtl/lib/libmpi_gtl_hsa.so", "int gpu_transport;");
  workshop.build("ofi/gnu/12.3/lib/libmpi_gtl_unrelated.so.0", "int other;");
  workshop.build("ofi/gnu/12.3/lib/libmpi_gnu_123.so.12",
                 "#include <stdio.h>\n#include <stdlib.h>\nextern int gpu_transport __attribute__((weak));\n"
                 "int MPI_Init(int* count, char*** words) {\n"
                 "  if (getenv(\"MPICH_GPU_SUPPORT_ENABLED\") && !&gpu_transport) abort();\n"
                 "  return PMPI_Init(count, words);\n}\n" +
                     version_function("MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)"),
                 {debian_library("libmpich.so.12")});
  return workshop.at("ofi/gnu/12.3");
}

}  // namespace

TEST_CASE("a launcher names its own MPI, where a prefix holds two", "[slow]") {
  const auto [name, vendors] = GENERATE(table<std::string, Words>({
      {"/usr/bin/mpirun.openmpi", {"Open MPI"}},
      {"/usr/bin/mpiexec.mpich", {"MPICH"}},
      {"/usr", {"Open MPI", "MPICH"}},
  }));
  const Reported run(kQuick + kOneCollective + Words{"--mpi", name});
  Words found;
  for (const nlohmann::json& target : (*run.report)["targets"]) found.push_back(target["vendor"]);
  CHECK(found == vendors);
}

TEST_CASE("Spectrum MPI is found by its launcher, under its own library's name") {
  const Workshop workshop;
  workshop.build("lib/libmpi_ibm_mpifh.so.3", "void mpi_init_(void) {}");
  const std::string version = workshop.build(
      "libversion.so",
      "#include <stdio.h>\n" + version_function("Open MPI v10.3.1.03rtm0, package: IBM Spectrum MPI"));
  fs::create_symlink(debian_library("libmpi.so.40"), workshop.at("lib/libmpi_ibm.so.3"));
  fs::create_directory(workshop.at("bin"));
  fs::create_symlink("/usr/bin/mpirun.openmpi", workshop.at("bin/mpirun"));
  const Reported run(kQuick + kOneCollective + Words{"--env", "LD_PRELOAD=" + version},
                     {{"PATH", workshop.at("bin") + ":" + environment_value("PATH")}});
  check_all_pass(run);
  CHECK(labels_of(run) == Words{"Spectrum MPI 10.3.1.03rtm0"});
}

TEST_CASE("an MPI of an unknown binary interface is an error, and no finding") {
  const Workshop workshop;
  workshop.build("lib/libmpi_abi.so.0", "int MPI_Init(void) { return 0; }");
  fs::create_directory(workshop.at("bin"));
  for (const std::string name : {"mpiexec.hydra", "hydra_pmi_proxy"})
    fs::create_symlink("/usr/bin/" + name, workshop.at("bin/" + name));
  const Ran ran = numport(kQuick + kOneCollective + Words{"--mpi", workshop.at("")});
  CHECK(ran.code == 2);
  CHECK_THAT(ran.err, Catch::Contains("has a binary interface that numport does not know"));
}

TEST_CASE("outside Slurm an MPI with no mpiexec is a skip that says how to start it") {
  const Workshop workshop;
  const std::string prefix = make_cray_mpich(workshop);
  const Reported found(kQuick + faulty("none") + Words{"--filter", "blas/exact/ddot,mpi/exact/MPI_Bcast"},
                       {{"PATH", "/nowhere"}, {"CRAY_MPICH_DIR", prefix}, {"SLURM_JOB_ID", ""}});
  CHECK(found.code == 0);
  CHECK_THAT(found.result("mpi/exact/MPI_Bcast")["reason"], Catch::Contains("under sbatch or srun"));
  const Ran named = numport(kQuick + kOneCollective + Words{"--mpi", prefix}, {{"SLURM_JOB_ID", ""}});
  CHECK(named.code == 2);
  CHECK_THAT(named.out + named.err, Catch::Contains("has no mpiexec"));
}

TEST_CASE("in a Slurm job srun starts an MPI with no mpiexec, and a stuck rank is found and ended",
          "[slow]") {
  const Workshop workshop;
  const Words cray = {"--mpi", make_cray_mpich(workshop)};
  const auto command = [&](const std::string& name, const Words& arguments) {
    return shell_command(Words{numport_path()} + arguments + cray + Words{"--json", workshop.at(name)}) +
           "\n";
  };
  write_file(
      workshop.at("job"),
      "export MPICH_GPU_SUPPORT_ENABLED=1\n" +
          command("sound", kQuick + Words{"--filter", "mpi/exact/MPI_Bcast", "--ranks", "3"}) +
          command("stuck", Words{"replay", "mpi/exact/MPI_Allreduce:ranks=3,count=5", "--timeout", "1"} +
                               faulty_rank("stuck-rank")) +
          "! grep -qsx numport-probe /proc/[0-9]*/comm\n");
  const Ran ran = shell(
      shell_command({"timeout", "-s", "KILL", "300", source_path("ci/with-slurm"), "srun", "--nodelist=n2",
                     "--mpi=pmi2", "env", "SLURM_MPI_TYPE=none", "sh", workshop.at("job")}));
  INFO(ran.out << ran.err);
  CHECK(ran.code == 0);
  const nlohmann::json sound = nlohmann::json::parse(read_if_present(workshop.at("sound")));
  CHECK(sound["targets"][0]["vendor"] == "Cray MPICH");
  CHECK(sound["results"][0]["status"] == "pass");
  const nlohmann::json stuck =
      nlohmann::json::parse(read_if_present(workshop.at("stuck")))["results"][0]["findings"].at(0);
  CHECK_THAT(stuck["summary"], Catch::EndsWith("rank 1 on n2, in MPI_Allreduce: hangs in misbehave"));
  CHECK_THAT(stuck["stuck"].dump(), Catch::Contains("rank 1 in misbehave"));
}

// The defect of Bruck's algorithm shows only if that algorithm runs.
TEST_CASE("an algorithm is forced although a component or a file of rules goes first, as hcoll does",
          "[slow]") {
  const ScratchFolder folder;
  const std::string rules = folder.path() + "/rules";
  write_file(rules, "1\n3\n1\n1\n1\n0 1 0 0\n");  // the linear alltoall, for all sizes
  const std::string setting =
      GENERATE_COPY(std::string("OMPI_MCA_coll_basic_priority=100"), std::string(kDynamicRules) + "=0",
                    "OMPI_MCA_coll_tuned_dynamic_rules_filename=" + rules);
  CAPTURE(setting);
  const Words site = {"--mpi", debian_library("libmpi.so.40"), "--env", setting};
  const std::string source = folder.path() + "/bug.c";
  const Reported run(Words{"replay", "mpi/forced-types/MPI_Alltoall.modified_bruck:ranks=2,recv=reversed",
                           "--emit-c", source} +
                     site);
  CHECK(run.code == 1);
  CHECK(run_emitted(source) != 0);
}

TEST_CASE("the checks that force nothing keep the site's own collectives") {
  const Workshop workshop;
  const std::string site =
      workshop.build("libsite.so",
                     "#include <stdlib.h>\n"
                     "int MPI_Bcast(char* data, int count, void* type, int root, void* comm) {\n"
                     "  const int status = PMPI_Bcast(data, count, type, root, comm);\n"
                     "  if (count > 0 && !getenv(\"OMPI_MCA_coll\")) data[0] ^= 1;\n"
                     "  return status;\n}");
  const Reported run(kQuick + kOneCollective +
                     Words{"--filter", "mpi/forced/MPI_Bcast.chain", "--jobs", "1", "--mpi",
                           debian_library("libmpi.so.40"), "--env", "OMPI_MCA_coll_basic_priority=100",
                           "--env", "LD_PRELOAD=" + site});
  CHECK(run.result("mpi/exact/MPI_Bcast")["status"] == "fail");
  CHECK(run.result("mpi/forced/MPI_Bcast.chain")["status"] == "pass");
}

TEST_CASE("an MPI that lists no algorithm has its forced checks skipped, with the reason") {
  const Workshop workshop;
  const std::string hider = workshop.build("libhider.so", "int MPI_T_cvar_get_index(void) { return 1; }");
  const Reported run(kQuick + kOneCollective +
                     Words{"--filter", "mpi/forced/MPI_Bcast", "--mpi", debian_library("libmpich.so.12"),
                           "--env", "LD_PRELOAD=" + hider});
  CHECK(run.result("mpi/forced/MPI_Bcast")["status"] == "skip");
  CHECK_THAT(run.result("mpi/forced/MPI_Bcast")["reason"], Catch::Contains("lists no algorithm"));
}

// conda-forge has Intel MPI for this architecture alone.
#ifdef __x86_64__
namespace {

constexpr const char* kIntelMpi = "impi_rt=2021.17.0";
constexpr const char* kMpichWithStandardAbi = "mpich=5.0.2";

}  // namespace

TEST_CASE("MVAPICH is found by its prefix, and its own algorithms are forced") {
  const Reported run(
      kQuick + kOneCollective +
      Words{"--mpi", conda_mpi("mvapich=4.1"), "--filter", "mpi/forced/MPI_Reduce.osu_knomial"});
  check_all_pass(run);
  CHECK(labels_of(run) == Words{"MVAPICH 4.1"});
  CHECK(run.result("mpi/forced/MPI_Reduce.osu_knomial")["calls"] > 0);
}

TEST_CASE("the standard ABI passes, and an error that it returns is a finding", "[slow]") {
  const auto [package, label] = GENERATE(table<std::string, std::string>({
      {kMpichWithStandardAbi, "MPICH 5.0.2 standard ABI"},
      {kIntelMpi, "Intel MPI 2021.17 standard ABI"},
  }));
  const Words library = {"--mpi", conda_mpi(package) + "/lib/libmpi_abi.so.1"};
  const Reported run(
      kQuick + library +
      Words{"--ranks", "2", "--no-diagnosis", "--jobs", "1", "--filter",
            "mpi/op-*/MPI_INT,mpi/op-*/MPI_DOUBLE_INT,mpi/op-*/MPI_REAL,mpi/exact/MPI_Iallreduce", "--filter",
            "mpi/types/MPI_Alltoallw,mpi/p2p/MPI_Isend,mpi/user-op/MPI_Scan,mpi/threads/MPI_Bcast"});
  check_all_pass(run);
  CHECK(labels_of(run) == Words{label});

  const Workshop workshop;
  const std::string bad_root =
      workshop.build("libbad-root.so",
                     "int MPI_Bcast(void* data, int count, void* type, int root, void* comm) {\n"
                     "  return PMPI_Bcast(data, count, type, 99, comm);\n}");
  const Reported refused(Words{"replay", "mpi/exact/MPI_Bcast:ranks=2", "--env", "LD_PRELOAD=" + bad_root} +
                         library);
  CHECK_THAT(refused.finding("api-error").summary, Catch::Contains("Invalid root"));
}

TEST_CASE("a case's C program is built for the standard ABI", "[slow]") {
  const Words library = {"--mpi", conda_mpi(kMpichWithStandardAbi) + "/lib/libmpi_abi.so.1"};
  check_program_tells("mpi/exact/MPI_Allreduce:ranks=2,count=9", library + faulty_rank("flipped-bit"),
                      library + faulty_rank("none"));
}

TEST_CASE("each of Intel MPI's presets is set before MPI_Init, and for its own check alone", "[slow]") {
  const Workshop workshop;
  const std::string faulty_preset =
      workshop.build("libpreset.so",
                     "#include <stdlib.h>\nstatic int preset;\n"
                     "int MPI_Init(int* count, char*** words) {\n"
                     "  if (getenv(\"I_MPI_ADJUST_SCAN\")) preset = atoi(getenv(\"I_MPI_ADJUST_SCAN\"));\n"
                     "  return PMPI_Init(count, words);\n}\n"
                     "int MPI_Scan(void* in, char* out, int count, int type, int op, int comm) {\n"
                     "  const int status = PMPI_Scan(in, out, count, type, op, comm);\n"
                     "  if (count > 0 && preset == 2) out[0] ^= 1;\n"
                     "  return status;\n}");
  const Words intel = {"--mpi", conda_mpi(kIntelMpi), "--env", "LD_PRELOAD=" + faulty_preset};
  const Reported run(
      kQuick + intel +
      Words{"--ranks", "2", "--no-diagnosis", "--filter", "mpi/exact/MPI_Scan,mpi/forced/MPI_Scan"});
  CHECK(labels_of(run) == Words{"Intel MPI 2021.17"});
  for (const char* check :
       {"mpi/exact/MPI_Scan", "mpi/forced/MPI_Scan.preset1", "mpi/forced/MPI_Scan.preset3"})
    CHECK(run.result(check)["status"] == "pass");
  CHECK(run.result("mpi/forced/MPI_Scan.preset2")["status"] == "warn");
  const Reported chosen(
      Words{"replay", "mpi/forced/MPI_Scan.preset2:ranks=2", "--env", "I_MPI_ADJUST_SCAN=1:0-8;2:9-99"} +
      intel);
  CHECK(chosen.finding("wrong-result").severity == "fail");
}

TEST_CASE("an Open MPI that is built for CUDA but has it switched off is given no device memory") {
  const Reported run(kQuick + kOneCollective +
                     Words{"--mpi", conda_mpi("openmpi=4.1.6"), "--cuda-driver", fixture("cuda/libcuda.so"),
                           "--filter", "cuda/mpi/MPI_Bcast"});
  CHECK(run.result("cuda/mpi/MPI_Bcast")["status"] == "skip");
  CHECK_THAT(run.result("cuda/mpi/MPI_Bcast")["reason"],
             Catch::Contains("--env OMPI_MCA_opal_cuda_support=1"));
}
#endif

}  // namespace numport::test
