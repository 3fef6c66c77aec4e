#include "driver/cli/command_table.h"

#include "driver/cli/commands.h"
#include "driver/cli/help.h"
#include "driver/cluster/agents.h"
#include "driver/reach/reach.h"
#include "driver/support/error.h"
#include "driver/support/settings.h"

namespace numport {
namespace {

void apply_program(Arguments& arguments) {
  if (!arguments.program.empty()) aim_at_program(arguments.program, arguments.has_level, arguments.run);
}

int run_here_or_on_nodes(Arguments& arguments) {
  apply_program(arguments);
  const ClusterOptions& cluster = arguments.cluster;
  if (!cluster.launcher.empty()) {
    carry_settings(arguments.run.targets.environment);
    return cluster_command(arguments.run, cluster, arguments.output);
  }
  if (!cluster.nodes.empty() || !cluster.hostfile.empty() || !cluster.launcher_arguments.empty() ||
      cluster.resumes)
    throw Error(
        "--nodes, --hostfile, --launcher-arg and --resume need --launcher slurm or --launcher mpirun");
  // Perf checks that were not asked for can only warn, but under --strict a warning would fail the run.
  arguments.run.offers_perf = !arguments.run.strict;
  return run_command(arguments.run, arguments.output);
}

}  // namespace

// clang-format off
const std::vector<Subcommand>& subcommands() {
  using Count = Operand::Count;
  static const std::vector<Subcommand> all = {
      {"run", kRunCommand, "Test libraries; with no flags, all that are installed", {}, run_here_or_on_nodes},
      {"replay", kReplayCommand, "Run one case again, or write it as a C program",
       {{"ID", "The id of a finding's case"}},
       [](Arguments& a) { return replay_command(a.run, a.output, a.operands.at(0)); }},
      {"matrix", kMatrixCommand, "Run every cell of a matrix file, and say which axes explain each failure",
       {{"FILE", "The matrix, in TOML"}},
       [](Arguments& a) {
         a.matrix.file = a.operands.at(0);
         return matrix_command(a.matrix, a.run, a.output);
       }},
      {"bisect", kBisectCommand, "Find the first library or git revision in which a case fails",
       {{"ID", "The id of a finding's case"},
        {"CANDIDATE", "Libraries, the oldest first; or GOOD..BAD with --build", Count::any}},
       [](Arguments& a) {
         return bisect_command(a.operands.at(0), {a.operands.begin() + 1, a.operands.end()}, a.matrix, a.run);
       }},
      {"report", kReportCommand, "Merge JSON reports, such as shards or nodes, and write them in any form",
       {{"REPORT", "JSON reports, or folders of them", Count::one_or_more}},
       [](Arguments& a) { return report_command(a.operands, a.run.strict, a.output); }},
      {"compare", kCompareCommand, "Show what is new, fixed and lost between two JSON reports",
       {{"OLD", "The earlier report"}, {"NEW", "The later report"}},
       [](Arguments& a) {
         a.compare.before = a.operands.at(0);
         a.compare.after = a.operands.at(1);
         return compare_command(a.compare, a.run.strict, a.output);
       }},
      {"trim", 0, "Print a small baseline that holds the findings of JSON reports",
       {{"REPORT", "JSON reports, or folders of them", Count::one_or_more}},
       [](Arguments& a) { return trim_command(a.operands); }},
      {"audit", kAuditCommand, "Find what would clash or be missing in programs and libraries, running none",
       {{"PATH", "Programs, libraries, or folders of them", Count::any}},
       [](Arguments& a) {
         a.audit.paths = a.operands;
         return audit_command(a.audit, a.run.strict, a.output);
       }},
      {"triage", kTriageCommand, "Say what is at fault in a command, a log, a core file or a hung process", {},
       [](Arguments& a) {
         a.triage.command = a.rest;
         return triage_command(a.triage, a.output);
       }, "COMMAND"},
      {"list", kListCommand, "Print the ids of checks", {},
       [](Arguments& a) {
         if (!a.has_level) a.run.selection.level = Level::deep;
         return list_command(a.run.selection, a.output.verbose);
       }},
      {"info", kInfoCommand, "Show what would be tested, and how it is called", {},
       [](Arguments& a) {
         apply_program(a);
         return info_command(a.run);
       }},

      {"node-agent", kNodeAgentCommand, "", {},
       [](Arguments& a) {
         serve_as_node(a.run, a.agent.only_identifies, a.agent.files);
         return 0;
       }},
      {"rank-agent", kRankAgentCommand, "", {{"CHECK", ""}},
       [](Arguments& a) {
         serve_as_rank(a.run, a.operands.at(0), a.cluster.nodes, a.agent.pairs);
         return 0;
       }},
      {"manual-page", 0, "", {}, [](Arguments&) { return print_command(manual_page()); }},
      {"complete", 0, "", {}, [](Arguments& a) { return print_command(completions(a.rest)); }, "WORD"},
  };
  return all;
}
// clang-format on

const Subcommand* subcommand_named(const std::string& name) {
  for (const Subcommand& command : subcommands()) {
    if (name == command.name) return &command;
  }
  return nullptr;
}

}  // namespace numport
