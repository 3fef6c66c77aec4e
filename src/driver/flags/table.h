// Every flag, defined once. The parser, the help, the manual page, the completion and the commands that are
// sent to nodes all come from this table.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/flags/arguments.h"

namespace numport {

// A flag names its commands as a set of these bits.
enum CommandBit : unsigned {
  kRunCommand = 1 << 0,
  kReplayCommand = 1 << 1,
  kMatrixCommand = 1 << 2,
  kReportCommand = 1 << 3,
  kCompareCommand = 1 << 4,
  kAuditCommand = 1 << 5,
  kTriageCommand = 1 << 6,
  kListCommand = 1 << 7,
  kInfoCommand = 1 << 8,
  kNodeAgentCommand = 1 << 9,
  kRankAgentCommand = 1 << 10,
  kBisectCommand = 1 << 11,
};

// The headings of the help and of the manual page, in their order.
enum class Section { what, how, speed, cluster, reports };
const char* name_of(Section section);

struct Flag {
  using Words = std::vector<std::string>;

  // How its value gets into the arguments, and back onto a command line.
  struct Binding {
    std::function<void(Arguments&, const std::string&)> parse;  // called for each value; throws Error
    std::function<Words(const RunOptions&)> values;  // one word for each use; null if not sent to nodes
    bool is_list = false;                            // commas separate its values
    std::function<Words()> choices = nullptr;        // for the completion
  };

  std::string name;
  const char* value;  // the value's name in the help; null for a switch
  unsigned commands;
  Section section;
  const char* help;
  Binding binding;
  const char* short_name = nullptr;
};

const std::vector<Flag>& all_flags();
// The flags of any of the commands, sorted by section.
std::vector<const Flag*> flags_for(unsigned commands);

// Applies one use of a flag to the arguments. Throws Error.
void parse_value(const Flag& flag, const std::string& value, Arguments& arguments);

// The flags that reproduce the run on another node, from any folder.
std::vector<std::string> flags_of(const RunOptions& options);

struct OutputFlag {
  const char* name;
  Form form;
  std::string OutputOptions::*path;
  unsigned commands;
  const char* help;
};

constexpr unsigned kReportingCommands =
    kRunCommand | kReplayCommand | kMatrixCommand | kReportCommand | kAuditCommand;

constexpr OutputFlag kOutputFlags[] = {
    {"--json", Form::json, &OutputOptions::json, kReportingCommands | kCompareCommand | kTriageCommand,
     "Write the report as JSON"},
    {"--junit", Form::junit, &OutputOptions::junit, kReportingCommands | kCompareCommand,
     "Write a JUnit report"},
    {"--html", Form::html, &OutputOptions::html, kReportingCommands, "Write the report as one page"},
    {"--markdown", Form::markdown, &OutputOptions::markdown, kReportingCommands | kCompareCommand,
     "Write a summary for a CI job"},
    {"--record", Form::record, &OutputOptions::record, kRunCommand | kReportCommand,
     "Write a cluster's acceptance record, as one page to print"},
    {"--emit-c", Form::program, &OutputOptions::emit_c, kRunCommand | kReplayCommand,
     "Write the case, or the first finding, as a C program"},
    {"--emit-issue", Form::issue, &OutputOptions::emit_issue, kRunCommand | kReplayCommand,
     "Write the first finding and its C program as Markdown, for the library's tracker"}};

}  // namespace numport
