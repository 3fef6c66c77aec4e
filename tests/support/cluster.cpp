#include "support/cluster.h"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"

namespace numport::test {

std::string Cluster::run(const std::string& name, const Words& arguments) const {
  return shell_command(Words{numport_path(), "run", "--level", "quick", "--no-diagnosis", "--json",
                             at(name + ".json")} +
                       arguments) +
         " >>" + name + ".out 2>&1";
}

void Cluster::add_run(const std::string& name, const Words& arguments, const std::string& starter) {
  add(starter + " " + run(name, arguments) + "; echo $? >" + name + ".code");
}

void Cluster::set_task_prolog(const std::string& commands) {
  write_file(at("prolog"), "#!/bin/sh\n" + commands + "\nexit 0\n");
  fs::permissions(at("prolog"), fs::perms::owner_exec, fs::perm_options::add);
  flags_ = flags_ + Words{"--conf", "TaskProlog=" + at("prolog")};
}

void Cluster::perform() const {
  write_file(at("script"), "cd " + shell_word(folder_.path()) + "\n" + script_ + "chmod -R a+rwX .\n");
  const Ran ran = shell(shell_command(Words{"timeout", "-s", "KILL", "600", source_path("ci/with-slurm")} +
                                      flags_ + Words{"bash", at("script")}));
  INFO(ran.out << ran.err);
  REQUIRE(ran.code == 0);
}

nlohmann::json Cluster::report(const std::string& name) const {
  return nlohmann::json::parse(text(name + ".json"));
}

std::set<std::string> Cluster::kinds_on(const std::string& name, const std::string& node) const {
  const nlohmann::json results = report(name)["results"];
  std::set<std::string> kinds;
  for (const nlohmann::json& result : results) {
    if (result.value("nodes", "") != node) continue;
    for (const nlohmann::json& finding : result["findings"]) kinds.insert(finding["kind"].get<std::string>());
  }
  return kinds;
}

void Cluster::check(const std::string& name, int code, const std::string& drain, const Words& phrases) const {
  INFO(name << ":\n" << text(name + ".out"));
  CHECK(text(name + ".code") == std::to_string(code) + "\n");
  // A run that cannot begin writes no report.
  if (code != 2 || is_present(at(name + ".json"))) CHECK(report(name).value("drain", "") == drain);
  for (const std::string& phrase : phrases) CHECK_THAT(text(name + ".out"), Catch::Contains(phrase));
}

Words faulty_network(const std::string& faults, const std::string& figures) {
  return Words{"--filter", "cluster/link/*", "--mpi", debian_library("libmpi.so.40"),
               "--env",    "FAULT=" + faults} +
         fed_timings(figures, fixture("libfaulty-network.so"));
}

}  // namespace numport::test
