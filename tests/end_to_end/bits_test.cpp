#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "support/planted.h"
#include "support/small_project.h"

namespace numport::test {

TEST_CASE("cells are grouped by their bits, and rounding is no failure") {
  const SmallProject project(kMakeBuild + R"([axes]
architecture = ["x86_64", "aarch64", "ppc64le"]
flags = "-O1 -ffp-contract=off"
DEFECT = ["", "BACKWARD"]
)",
                             "blas/bits/ddot");
  const Reported run(project.matrix() + Words{"--strict", "--html", project.at("a.html")});
  INFO(run.out << run.err);
  REQUIRE(run.code == 0);
  const nlohmann::json& call = (*run.report)["bits"][0];
  CHECK(call["axes"] == Words{"DEFECT"});
  REQUIRE(call["groups"].size() == 2);
  CHECK(call["groups"][0]["cells"] == std::vector<int>{0, 2, 4});
  CHECK(call["groups"][0]["error"] <= 1);

  // The output is one number, so its distance in ulps is the difference of its bits.
  const auto bits_in = [&](int cell) {
    return std::stoull((*run.report)["results"][cell]["bits"][0]["sample"].get<std::string>(), nullptr, 16);
  };
  CHECK(call["ulps"] == std::max(bits_in(0), bits_in(1)) - std::min(bits_in(0), bits_in(1)));
  CHECK_THAT(run.out, Catch::Contains("separated by DEFECT"));
  CHECK_THAT(read_if_present(project.at("a.html")),
             Catch::Contains(call["groups"][1]["digest"].get<std::string>()));
  write_file(project.at("a.json"), run.report->dump());
  CHECK(schema_errors(project.at("a.json")).empty());

  for (const std::string shard : {"1", "2"})
    numport(project.matrix() + Words{"--shard", shard + "/2", "--json", project.at(shard + ".json")});
  CHECK((*Reported({"report", project.at("1.json"), project.at("2.json")}).report)["bits"][0]["ulps"] ==
        call["ulps"]);
}

TEST_CASE("bits that vary are reported, and a wrong result is not called rounding") {
  const SmallProject project(
      kMakeBuild + "[axes]\nflags = ['', '-DBY_PROCESS', '-DBY_ALIGNMENT', '-DWRONG_WHEN_LONG']\n",
      "blas/bits/ddot");
  const Reported run(project.matrix() + Words{"--strict"});
  INFO(run.out);
  CHECK(cell_statuses(run) == Words{"pass", "pass", "pass", "fail"});
  const nlohmann::json& call = (*run.report)["bits"][0];
  CHECK(call["varies_between_runs"] == std::vector<int>{1});
  CHECK(call["varies_with_alignment"] == std::vector<int>{2});
  CHECK(call["failed"] == std::vector<int>{3});
  CHECK_THAT(run.out, Catch::Contains("between identical runs") && Catch::Contains("with the alignment"));
}

TEST_CASE("a call that goes wrong in only one of its two processes is a finding") {
  const auto [fault, kind] =
      GENERATE(table<std::string, std::string>({{"wrong-once", "precision"}, {"crash-once", "crash"}}));
  const ScratchFolder folder;
  const std::string token = folder.path() + "/token";
  write_file(token, "");
  const Reported run(kQuick + Words{"--filter", "blas/bits/?dot", "--env", "FAULTY_TOKEN=" + token} +
                     faulty(fault));
  INFO(run.out);
  CHECK(run.code == 1);
  CHECK(run.finding(kind).check == "blas/bits/ddot");
  CHECK(run.result("blas/bits/sdot")["status"] == "pass");
}

TEST_CASE("a second process that is ended from outside runs again, and then leaves the check incomplete") {
  const bool ends_twice = GENERATE(false, true);
  const ScratchFolder folder;
  const std::string token = folder.path() + "/token";
  const std::string spare = folder.path() + "/spare";
  write_file(token, "");
  if (ends_twice) write_file(spare, "");
  const Reported run(kQuick + faulty("terminated") +
                     Words{"--filter", "blas/bits/?dot", "--env", "FAULTY_TOKEN=" + token, "--env",
                           "FAULTY_SPARE=" + spare});
  INFO(run.out);
  CHECK(run.code == (ends_twice ? 2 : 0));
  CHECK(run.result("blas/bits/ddot")["status"] == (ends_twice ? "error" : "pass"));
  CHECK(run.result("blas/bits/sdot")["status"] == "pass");
}

TEST_CASE("the data of the bits checks do not depend on the seed or the level") {
  const auto digests = [](const Words& more) {
    const Reported run(Words{"run", "--filter", "*/bits/dge[mst][mvr]*", "--blas",
                             debian_library("openblas-serial/libopenblas.so.0")} +
                       more);
    CHECK(run.code == 0);
    Words all;
    for (const nlohmann::json& result : (*run.report)["results"]) {
      if (!result.contains("bits")) continue;
      CHECK(result["bits"][0]["error"] > 0);
      all.push_back(result["bits"][0]["digest"]);
    }
    return all;
  };
  const Words first = digests({});
  CHECK(first.size() == 4);
  CHECK(digests({"--seed", "5", "--level", "quick"}) == first);
}

TEST_CASE("the bits of allreduce are recorded, and a wrong sum has a C program", "[slow]") {
  const Words open_mpi = {"--mpi", debian_library("libmpi.so.40")};
  const Reported run(Words{"run", "--filter", "mpi/bits/*", "--level", "quick"} + open_mpi);
  CHECK(run.code == 0);
  REQUIRE(run.result("mpi/bits/MPI_Allreduce")["bits"].size() == 4);
  for (const nlohmann::json& bits : run.result("mpi/bits/MPI_Allreduce")["bits"]) CHECK(bits["error"] > 0);
  check_program_tells("mpi/bits/MPI_Allreduce:ranks=3,count=251,type=float",
                      open_mpi + faulty_rank("flipped-bit"), open_mpi);
}

}  // namespace numport::test
