// --for tests what a program loads, in the routines that it can reach.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "protocol/suites.h"
#include "protocol/text.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

std::string caller_of(const Words& symbols, const std::string& function = "main") {
  std::string declarations;
  std::string calls;
  for (const std::string& symbol : symbols) {
    declarations += "void " + symbol + "(void);\n";
    calls += symbol + "();";
  }
  return declarations + "int " + function + "(int count, char** words) { if (count > 9 && words) {" + calls +
         "} return 0; }";
}

Words linked_to_fixture(const std::string& name) {
  return {fixture(name), "-Wl,-rpath," + fs::path(fixture(name)).parent_path().string()};
}

std::set<std::string> routines_of(const Reported& run) {
  std::set<std::string> routines;
  for (const nlohmann::json& result : (*run.report)["results"]) {
    // A host that names its kernels adds the check that they were selected.
    if (result["check"] != kKernelCheck) routines.insert(result["routine"].get<std::string>());
  }
  return routines;
}

}  // namespace

TEST_CASE("a program is judged by the routines that it imports") {
  const Workshop shop;
  const Words linked = linked_to_fixture("libfaulty.so");
  const Words run = {"run", "--suite", "blas", "--level", "quick", "--no-diagnosis", "--for"};
  const Reported dot(run + Words{shop.build("dot", caller_of({"ddot_"}), linked)});
  CHECK(dot.code == 0);
  CHECK(routines_of(dot) == std::set<std::string>{"ddot"});

  const std::string product =
      shop.build("product", caller_of({"dgemm_"}), linked_to_fixture("libregressing.so"));
  const Words exact = {"run", "--filter", "blas/exact/*", "--level", "quick", "--for", product, "--env"};
  CHECK(numport(exact + Words{"FAULT=none"}).code == 0);
  CHECK(numport(exact + Words{"FAULT=wrong:m=7"}).code == 1);
}

TEST_CASE("a program that calls LAPACK reaches what that calls") {
  const Workshop shop;
  const std::string solver =
      shop.build("solver", caller_of({"dposv_"}), {debian_library("openblas-pthread/libopenblas.so.0")});
  const Reported run(
      {"run", "--for", solver, "--filter", "blas/empty/*,lapack/options/*", "--level", "quick"});
  const std::set<std::string> routines = routines_of(run);
  for (const char* reached : {"dposv", "dpotrf", "dpotrs", "dtrsm", "dsyrk"})
    CHECK(routines.count(reached) == 1);
  for (const char* other : {"dgetrf", "sposv", "strsm", "dsdot", "dimatcopy"})
    CHECK(routines.count(other) == 0);
}

TEST_CASE("the library inside a wheel is found through the Python that would import it") {
  const Workshop shop;
  REQUIRE(shell("/usr/bin/python3 -m venv --without-pip " + shop.at("venv")).code == 0);
  const std::string site =
      split(shell(shop.at("venv/bin/python") + " -c 'import site; print(site.getsitepackages()[0])'").out,
            '\n')
          .at(0);
  fs::create_directories(site + "/solver.libs");
  fs::copy_file(fixture("libregressing.so"), site + "/solver.libs/libregressing.so");
  const std::string module =
      shop.build("core.so", caller_of({"dgemm_"}, "PyInit_core"),
                 {"-L" + site + "/solver.libs", "-lregressing", "-Wl,-rpath,$ORIGIN/solver.libs"});
  fs::copy_file(module, site + "/core.so");
  for (const char* name : {"venv", "venv/bin/python"}) {
    const Reported run(kQuick + Words{"--for", shop.at(name), "--filter", "blas/exact/*", "--no-diagnosis",
                                      "--env", "FAULT=wrong:m=7"});
    CHECK(run.code == 1);
    CHECK((*run.report)["targets"][0]["library"] == site + "/solver.libs/libregressing.so");
    CHECK_THAT(numport({"run", "--blas", shop.at(name)}).err, Catch::Contains("--for"));
  }
}

TEST_CASE("a program that looks routines up as it runs has them all tested") {
  const Workshop shop;
  const std::string opener = shop.build(
      "opener",
      "#include <dlfcn.h>\nint main(int count, char** words) { return !dlsym(0, words[count - 1]); }\n" +
          caller_of({"ddot_"}, "other"),
      linked_to_fixture("libfaulty.so"));
  const Reported run(kQuick + Words{"--for", opener, "--filter", "blas/empty/*"});
  CHECK(routines_of(run).count("dgemv") == 1);
  CHECK_THAT((*run.report)["notes"].dump(), Catch::Contains("dlopen"));
}

TEST_CASE("a program's MPI is tested in the functions that it imports") {
  const Workshop shop;
  const std::string job =
      shop.build("job", caller_of({"MPI_Init", "MPI_Barrier"}), {debian_library("libmpich.so.12")});
  const Reported run(kQuick + Words{"--for", job, "--filter", "mpi/exact/*", "--ranks", "2"});
  CHECK(run.code == 0);
  CHECK(routines_of(run) == std::set<std::string>{"MPI_Barrier"});
  CHECK((*run.report)["targets"][0]["vendor"] == "MPICH");
}

TEST_CASE("a program in which nothing can be tested does not pass") {
  const Workshop shop;
  write_file(shop.at("script"), "#!/bin/sh\n");
  for (const std::string& name :
       {shop.build("idle", caller_of({})), shop.at("script"), shop.at("missing"),
        shop.build("static", "void dgemm_(void) {}\n" + caller_of({}), {"-rdynamic"})}) {
    const Ran ran = numport({"run", "--for", name});
    CHECK(ran.code == 2);
    CHECK_THAT(ran.err, Catch::StartsWith("numport: --for " + name));
  }
}

}  // namespace numport::test
