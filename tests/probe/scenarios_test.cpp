#include <catch2/catch.hpp>
#include <set>

#include "probe/suite.h"
#include "probe/suites/mpi/scenarios/table.h"
#include "protocol/text.h"

namespace numport {

TEST_CASE("every MPI scenario has an id of its own, and a program that calls its routine") {
  Request request;
  request.level = Level::deep;
  SuiteContext context(request);
  const Suites suites = make_suites(context);
  std::set<std::string> ids;
  for (const mpi::scenarios::Scenario& scenario : mpi::scenarios::all_scenarios()) {
    CAPTURE(scenario.info.id);
    CHECK(ids.insert(scenario.info.id).second);
    const std::unique_ptr<Cases> cases =
        suites.at("mpi")->open(scenario.info.id + (scenario.info.for_each == ForEach::nothing ? "" : ".any"));
    REQUIRE(cases);
    const std::string program = cases->c_program();
    CHECK(contains(program, "static void " + scenario.entry + "(void)"));
    CHECK(contains(program, scenario.info.routine + "("));
  }
}

}  // namespace numport
