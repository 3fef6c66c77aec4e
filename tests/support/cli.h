// Runs the built numport as a user would.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "driver/support/files.h"
#include "protocol/messages.h"

namespace numport::test {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

inline const Words kQuick = {"run", "--level", "quick"};

// Ends the test, which CTest then counts as skipped. Call it before any assertion, since it would hide a
// failure.
void skip_unless(bool can_run, const std::string& reason);

struct Ran {
  int code = -1;
  std::string out;
  std::string err;
};

Ran shell(const std::string& command);
Ran numport(const Words& arguments, const Environment& variables = {});
// Runs a finding's replay command, with the variables that it names but does not show.
Ran run_replay(const std::string& command, const Environment& variables = {});
// Runs a program, under QEMU if it is foreign.
Ran run_built_for(const std::string& architecture, const Words& command);

struct Found {
  std::string check, kind, severity, signature, summary, id, call, pattern, replay;
};

// `numport ARGUMENTS --json FILE`, with the report read back.
struct Reported : Ran {
  explicit Reported(const Words& arguments, const Environment& variables = {});

  const nlohmann::json& result(const std::string& check) const;
  // The first finding of a kind. Fails the test if there is none.
  Found finding(const std::string& kind) const;
  // The first finding with a conclusion. Fails the test if there is none.
  const nlohmann::json& diagnosed() const;
  // Whether the check has a finding that names this rank and no other.
  bool blames_only(const std::string& check, int rank) const;

  // Runs a replay command of this run's, in a shell that has the run's variables.
  Ran replayed(const std::string& command) const { return run_replay(command, variables_given); }

  Environment variables_given;
  std::shared_ptr<nlohmann::json> report;
  std::vector<Found> findings;
};

// The exit code of the program that --emit-c wrote, built and run as its first lines say, with the variables
// of the command that wrote it.
int run_emitted(const std::string& source, const std::string& library = "");

// What docs/report.schema.json has against a report.
std::string schema_errors(const std::string& report);

const Words& all_architectures();
std::string native_architecture();
// "/" for the native one.
std::string sysroot_of(const std::string& architecture);
std::string host_name();
std::string numport_path();
std::string source_path(const std::string& relative);
// A file that the tests' build made for that architecture.
std::string fixture(const std::string& name, const std::string& architecture = native_architecture());
// The flags for the faulty BLAS with this fault planted.
Words faulty(const std::string& fault, const std::string& architecture = native_architecture());
// The flags that plant this fault in rank 1 of an MPI or gloo job.
Words faulty_rank(const std::string& fault, const std::string& architecture = native_architecture());
// The flags for the products of Debian's OpenBLAS with these faults, such as "wrong@n2,slow@any".
Words faulty_nodes(const std::string& faults);
// The flags that replace the probes' timings with these figures; see faulty_node/timings.cpp. `preload` is
// another library to preload.
Words fed_timings(const std::string& figures, const std::string& preload = "");
// The prefix of a package such as "mpich=5.0.2".
std::string conda_mpi(const std::string& package);
// A library of Debian's, such as "blis-pthread/libblis.so.4".
std::string debian_library(const std::string& name, const std::string& architecture = native_architecture());

}  // namespace numport::test
