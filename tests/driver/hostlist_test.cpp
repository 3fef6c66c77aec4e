#include <catch2/catch.hpp>

#include <set>

#include "driver/cluster/dispatcher.h"
#include "driver/cluster/hostfile.h"
#include "driver/cluster/relay.h"
#include "driver/cluster/slurm_query.h"
#include "driver/cluster/stages.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "probe/core/random.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("hostlists are read and written as Slurm does") {
  CHECK(expand_hostlist("n[08-10,3],gpu1 r[1-2]x[1-2]-ib,n3") ==
        Names{"n08", "n09", "n10", "n3", "gpu1", "r1x1-ib", "r1x2-ib", "r2x1-ib", "r2x2-ib"});
  CHECK(fold_hostlist({"n10", "n9", "n1", "login", "m008", "m009", "m010", "x7"}) ==
        "login,m[008-010],n[1,9-10],x7");
  const auto [text, cause] =
      GENERATE(table<const char*, const char*>({{"n[1-", "lacks a ']'"},
                                                {"n[4-1]", "runs backward"},
                                                {"n[]", "empty"},
                                                {"n[a]", "not a number"},
                                                {"n1]", "not a host's name"},
                                                {"--flag", "not a host's name"},
                                                {"n[1-999999999999]", "limit of 100,000"},
                                                {"a[1-999]b[1-999]", "limit of 100,000"}}));
  CHECK_THROWS_WITH(expand_hostlist(text), Catch::Contains(cause));
}

TEST_CASE("any set of names survives being folded") {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::set<std::string> names;
    for (int64_t count = random.between(1, 60); count > 0; --count) {
      const std::string stem = random.pick({"n", "n0x", "rack1-", "10.0.0.", "n", "n_"});
      const auto width = static_cast<int>(random.between(0, 3));
      const auto number = static_cast<int>(random.between(0, 14));
      const std::string digits = printed("%0*d", width, number + random.pick({0, 0, 92}));
      names.insert(stem + digits + random.pick({"", "", "", ".site"}));
    }
    const std::string folded = fold_hostlist({names.begin(), names.end()});
    const Names back = expand_hostlist(folded);
    CAPTURE(seed, folded);
    REQUIRE(std::set<std::string>(back.begin(), back.end()) == names);
    REQUIRE(fold_hostlist(back) == folded);
  }
}

TEST_CASE("a hostfile means the same however it was saved") {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/hosts";
  const auto hosts_in = [&](const std::string& text) {
    return write_scratch_file(path, text), read_hostfile(path);
  };
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("n1\r\nn2\r\n")) utf16 += {letter, '\0'};
  for (const std::string& text :
       {std::string("n1 slots=4\nn2 slots=4 max_slots=8"),
        std::string("\xEF\xBB\xBFn1:4\r\n\r\n# spare\r\n\tn2:4 # new\r\n"), std::string("n1\nN1\nn2\nn2\n"),
        std::string("n[1-2]"), std::string("n1\rn2\r"), utf16})
    CHECK(hosts_in(text) == Names{"n1", "n2"});
  CHECK_THROWS_WITH(hosts_in("n1\n\nn2;reboot\n"),
                    Catch::Contains("hosts:3: 'n2;reboot' is not a host's name"));
  CHECK_THROWS_WITH(hosts_in("# none\n"), Catch::Contains("names no host"));
  CHECK_THROWS_WITH(hosts_in("a[1-60000]\nb[1-60000]\n"), Catch::Contains("limit of 100,000 hosts"));
  fs::resize_file(path, 17 << 20);
  CHECK_THROWS_WITH(read_hostfile(path), Catch::Contains("limit of 16 MiB"));
}

TEST_CASE("a hostfile's line gives all its hosts and no others, or is refused by its number") {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/hosts";
  const auto hosts_in = [&](const std::string& text) {
    return write_scratch_file(path, text), read_hostfile(path);
  };
  for (const char* text :
       {"a:2,b:2", "a:2, b:2,", "a slots=2 b slots=2", "a slots=2,b slots=2", "a slots = 2\nb max-slots =4",
        "a : 2\tb", "a 2 b 2", "a SLOTS=2 cpu_set=0,2-3\nb:4 binding=user:0,1 user=me",
        "// rack 1\na # first\rb\n"}) {
    CAPTURE(text);
    CHECK(hosts_in(text) == Names{"a", "b"});
  }
  CHECK(hosts_in("n[1,3]:2,m[1-2] slots=2") == Names{"n1", "n3", "m1", "m2"});
  for (const auto& [text, cause] : Environment{{"a:b", "'a:b' is not a host and its number of slots"},
                                               {"a:2;b:2", "'a:2;b:2' is not a host and"},
                                               {"a slots=2;b", "'slots=2;b' lacks a number"},
                                               {"a slots= b", "'slots=b' lacks a number"},
                                               {"a slots 2", "'slots' lacks its '='"},
                                               {"a host=b", "'host=b' is no setting"},
                                               {"slots=2", "'slots=2' comes before any host"},
                                               {"2 a", "'2' comes before any host"},
                                               {"10.0.0.1 a", "'a' may be another name for 10.0.0.1"}})
    CHECK_THROWS_WITH(hosts_in("n1\n" + text), Catch::Contains("hosts:2: " + cause));
}

TEST_CASE("rounds pair each node at most once, and in the end with every other") {
  for (size_t nodes = 1; nodes < 34; ++nodes) {
    CAPTURE(nodes);
    std::set<std::pair<size_t, size_t>> all;
    for (const Pairs& round : rounds_of_pairs(nodes, 100)) {
      std::set<size_t> busy;
      for (const auto& [first, second] : round) busy.insert({first, second});
      REQUIRE(busy.size() == nodes / 2 * 2);
      all.insert(round.begin(), round.end());
    }
    REQUIRE(all.size() == nodes * (nodes - 1) / 2);
    std::vector<std::set<size_t>> partners(nodes);
    for (const Pairs& round : rounds_of_pairs(nodes, 3)) {
      for (const auto& [first, second] : round)
        partners[first].insert(second), partners[second].insert(first);
    }
    for (const std::set<size_t>& own : partners) REQUIRE(own.size() >= std::min<size_t>(2, nodes - 1));
  }
}

TEST_CASE("what is required of a cluster reaches a stage") {
  RunOptions options;
  options.soak_seconds = 1;
  options.required_suites = {"cuda"};
  CHECK(stages_of(options).at(0).options.required_suites == Names{"cuda"});
}

TEST_CASE("only whole answers are taken from a launcher's output") {
  const std::string first = relay_line("a", 0, 2, " one ");
  const std::string cut = first.substr(0, first.size() - 3);
  const std::string output = "Welcome\n" + cut + relay_line("b", 0, 2, "half") +
                             relay_line("a", 1, 2, "two") + relay_line("a", 0, 0, "") + "0: " + first + first;
  const size_t bytes = GENERATE(1, 7, 1000);
  RelayReader reader;
  Names answers;
  for (size_t at = 0; at < output.size(); at += bytes) {
    for (const auto& [node, answer] : reader.take(output.substr(at, bytes)).answers)
      answers.insert(answers.end(), {node, answer});
  }
  CHECK(answers == Names{"a", " one two"});
  CHECK(RelayReader().take("Welcome\n@numport\n").heard.empty());
}

TEST_CASE("the rounds across a topology stay within each leaf, and then cross the switch above") {
  const std::vector<Switch> switches = switches_in(
      "SwitchName=left Level=0 LinkSpeed=1 Nodes=n[1,3,5]\nSwitchName=right Level=0 LinkSpeed=1 "
      "Nodes=n[2,4,6]\n"
      "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-6] Switches=left,right\nSwitchName=spare Level=1 "
      "Nodes=n[1-6]\n");
  const std::vector<Pairs> rounds = rounds_across(switches, {"n1", "n2", "n3", "n4"});
  CHECK(rounds == std::vector<Pairs>{{{0, 2}, {1, 3}}, {{0, 1}, {2, 3}}});
}

// Prints its outputs in turn for work, and a whole answer whenever a node is only to identify itself.
class ScriptedLauncher : public Launcher {
 public:
  explicit ScriptedLauncher(Words outputs) : outputs_(std::move(outputs)) {}

  std::vector<RemoteCommand> on_each(const Words& nodes, const Words& agent, bool) const override {
    if (nodes.empty()) return {};
    std::string answers;
    for (const std::string& node : nodes) answers += relay_line(node, 0, 1, "here");
    RemoteCommand remote;
    remote.nodes = nodes;
    remote.command.words = {"printf", "%s", agent.back() == "--identify" ? answers : outputs_.at(sent_++)};
    return {remote};
  }
  size_t safe_width() const override { return 1; }
  Command across(const Words&, const MpiInstallation&, const Words&) override { return {}; }

 private:
  const Words outputs_;
  mutable size_t sent_ = 0;
};

TEST_CASE("a node whose answer is cut short is asked again, and is neither blamed nor passed in silence") {
  const std::string half = relay_line("cut", 0, 2, "half");
  const bool is_cut_twice = GENERATE(false, true);
  ScriptedLauncher launcher(
      {half + relay_line("sound", 0, 1, "whole"), is_cut_twice ? half : relay_line("cut", 0, 1, "whole")});
  NodeLosses losses;
  Dispatcher(launcher, "numport", 60)
      .run(
          {{"cut", {"work"}, ""}, {"sound", {"work"}, ""}}, false,
          [](const auto&, const auto&) { return true; },
          [&](const std::string& node, const NodeLoss& loss) { losses[node] = loss; });
  REQUIRE(losses.size() == 1);
  CHECK(losses.at("cut").is_nodes_fault == is_cut_twice);
}

}  // namespace

}  // namespace numport
