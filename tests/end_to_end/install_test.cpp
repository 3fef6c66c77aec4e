#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cli.h"

namespace numport::test {
namespace {

// Installed in one place, and then moved to another.
class Installation {
 public:
  explicit Installation(const Words& presets) {
    for (const std::string& preset : presets)
      REQUIRE(shell(shell_command({"cmake", "--install", fs::path(BUILD_FOLDER).parent_path() / preset,
                                   "--prefix", folder_.path() + "/first"}))
                  .code == 0);
    fs::rename(folder_.path() + "/first", prefix);
  }

 private:
  ScratchFolder folder_;

 public:
  const fs::path prefix = folder_.path() + "/moved here";
};

Words help_words(const Words& command, const std::string& pattern) {
  return split(shell(shell_command(Words{numport_path()} + command + Words{"--help"}) + " | grep -oP " +
                     shell_word(pattern))
                   .out,
               '\n');
}

}  // namespace

TEST_CASE("an installation runs where it is moved to, with the probes of other presets") {
  const Installation installed({"native", "aarch64", "x86_64-gcc9"});
  for (const Words& flags : {Words{"--blas", debian_library("blas/libblas.so.3"), "--toolchain", "gcc9"},
                             Words{"--blas", debian_library("blas/libblas.so.3", "aarch64")}}) {
    const Ran ran = shell(
        shell_command(Words{installed.prefix / "bin/numport", "run", "--filter", "blas/exact/ddot"} + flags));
    INFO(ran.out << ran.err);
    CHECK(ran.code == 0);
  }
  const std::string info =
      shell(shell_command({installed.prefix / "bin/numport", "info", "--blas", "libblas.so.3"})).out;
  CHECK_THAT(info, Catch::Contains("moved here/libexec/numport/numport-probe-aarch64") &&
                       !Catch::Contains(BUILD_FOLDER));
  CHECK(is_present(installed.prefix / "share/doc/numport/LICENSE"));
  const Ran loaded = shell("source /usr/share/modules/init/bash; module use " +
                           shell_word(installed.prefix / "share/modulefiles") +
                           " && module load numport && command -v numport");
  CHECK(loaded.out == (installed.prefix / "bin/numport").string() + "\n");
}

TEST_CASE("numport_add_test fails a project's CTest run when its library is wrong") {
  const Installation installed({"native"});
  const ScratchFolder project;
  write_file(project.path() + "/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(blas C)
enable_testing()
find_package(numport REQUIRED)
add_library(blas SHARED ${SOURCE})
numport_add_test(NAME sound BLAS blas ARGS --level quick --filter blas/exact/dgemm)
numport_add_test(NAME wrong BLAS blas ARGS --level quick --filter blas/exact/dgemm --env FAULT=wrong:m=7)
)");
  const std::string build = project.path() + "/build";
  REQUIRE(shell(shell_command({"cmake", "-GNinja", "-S", project.path(), "-B", build,
                               "-DCMAKE_PREFIX_PATH=" + installed.prefix.string(),
                               "-DSOURCE=" + source_path("tests/regressing_blas/dgemm.c")}))
              .code == 0);
  REQUIRE(shell(shell_command({"cmake", "--build", build})).code == 0);
  CHECK(shell(shell_command({"ctest", "--test-dir", build, "-R", "sound"})).code == 0);
  CHECK(shell(shell_command({"ctest", "--test-dir", build, "-R", "wrong"})).code != 0);
  CHECK(nlohmann::json::parse(read_if_present(build + "/wrong.json"))["verdict"] == "fail");
}

TEST_CASE("the manual page and the completion know every command and flag") {
  const std::string page = replaced(numport({"manual-page"}).out, "\\-", "-");
  const auto completions = [](const Words& typed) {
    return split(shell("source " + shell_word(source_path("packaging/completion.bash")) + "; COMP_WORDS=(" +
                       shell_command(Words{numport_path()} + typed) + "); COMP_CWORD=" +
                       std::to_string(typed.size()) + "; _numport; printf '%s\\n' \"${COMPREPLY[@]}\"")
                     .out,
                 '\n');
  };
  const Words commands = help_words({}, "^  \\K[a-z]+(?=   )");
  REQUIRE(contains(commands, "matrix"));
  for (const std::string& command : commands) {
    CHECK(contains(completions({""}), command));
    CHECK_THAT(page, Catch::Contains(".TP\n\\fB\\&" + command + "\\fR"));
    const Words offered = completions({command, "--"});
    for (const std::string& flag : help_words({command}, "^  (-.,)?\\K--[a-z-]+")) {
      CAPTURE(command, flag);
      CHECK(contains(page, flag));
      CHECK(contains(offered, flag));
    }
  }
  CHECK(completions({"run", "--level", "q"}) == Words{"quick"});
  CHECK(completions({"run", "--suite", ""}) == suite_names());
  CHECK(completions({"list", "--filter", "blas/guard/zgemv"}) == Words{"blas/guard/zgemv"});
  CHECK(completions({"run", "--blas", ""}).empty());
}

}  // namespace numport::test
