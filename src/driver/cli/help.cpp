#include "driver/cli/help.h"

#include "driver/cli/command_table.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kExamples = R"(
  numport run                                         test everything that is installed
  numport run --blas ./libopenblas.so --kernel all    test every kernel of one build
  numport run --for python --waive known              test what a program uses, accepting known defects
  numport run --blas arm/libopenblas.so --cpu a64fx   test a foreign build under QEMU
  numport run --mpi /opt/openmpi --ranks 2,8          test an MPI and each of its algorithms
  numport run --junit out.xml --baseline known.json   in CI, fail only on what is new
  numport run --suite perf --floors floors.toml       hold this machine to its own peak, and to yours
  numport run --launcher slurm --nodes 'n[1-64]'      accept or reject a cluster
  numport matrix ci/matrix.toml --html out.html       compare architectures, compilers and libraries
  numport audit $CONDA_PREFIX                         find clashes in an environment, running nothing
  numport triage -- python train.py                   explain a crash or a hang of your own
  numport replay blas/exact/dgemm:m=2,beta=0.5 --blas ./libopenblas.so --emit-c bug.c
  numport bisect blas/exact/dgemm:m=7 v1.0..HEAD --build build.toml
  numport report nodes/ --html cluster.html           merge the reports in a folder
  numport compare old.json new.json                   see what a new build changed
)";

constexpr const char* kExitStatus =
    "0 nothing failed; 1 a defect was found; 2 bad usage, or the run could not be done.";
constexpr const char* kExitStatusOfTriage =
    "0 it did not fail; 1 it did; 2 it could not start, was interrupted first, or shows no failure.";
constexpr const char* kExitStatusOfBisect = "0 the first bad one was found; 2 it was not.";

std::string in_roff(const std::string& text) {
  return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string roff_entry(const std::string& name, const std::string& values, const std::string& text) {
  return ".TP\n\\fB" + in_roff(name) + "\\fR \\fI" + in_roff(values) + "\\fR\n" + in_roff(text) + "\n";
}

std::string roff_commands() {
  std::string text = ".SH COMMANDS\n";
  for (const Subcommand& command : subcommands()) {
    if (command.is_hidden()) continue;
    std::vector<std::string> operands;
    operands.reserve(command.operands.size() + 1);
    for (const Operand& operand : command.operands)
      operands.push_back(std::string(operand.name) + (operand.count == Operand::Count::one ? "" : "..."));
    if (command.rest != nullptr) operands.push_back(std::string("-- ") + command.rest + "...");
    text += roff_entry(command.name, join(operands, " "), std::string(command.help) + ".");
  }
  return text;
}

std::string roff_flags() {
  std::string text;
  const Flag* previous = nullptr;
  for (const Flag* flag : flags_for(~0U)) {
    std::vector<std::string> commands;
    for (const Subcommand& command : subcommands()) {
      if (!command.is_hidden() && (flag->commands & command.bit) != 0) commands.emplace_back(command.name);
    }
    if (commands.empty()) continue;
    if (previous == nullptr || previous->section != flag->section)
      text += ".SH " + upper_case(name_of(flag->section)) + "\n";
    previous = flag;
    text += roff_entry((flag->short_name != nullptr ? std::string(flag->short_name) + ", " : "") + flag->name,
                       flag->value != nullptr ? flag->value : "",
                       std::string(flag->help) + ". For " + join(commands, ", ") + ".");
  }
  return text;
}

std::vector<std::string> candidates_after(const std::vector<std::string>& words) {
  std::vector<std::string> candidates = {"--help"};
  if (words.size() == 1) {
    candidates.emplace_back("--version");
    for (const Subcommand& command : subcommands()) {
      if (!command.is_hidden()) candidates.emplace_back(command.name);
    }
    return candidates;
  }
  const Subcommand* command = subcommand_named(words[0]);
  for (const Flag* flag : flags_for(command != nullptr ? command->bit : 0)) {
    if (flag->value != nullptr && flag->name == words[words.size() - 2])
      return flag->binding.choices ? flag->binding.choices() : std::vector<std::string>();
    candidates.push_back(flag->name);
  }
  // With no candidates, the shell completes file names.
  return starts_with(words.back(), "-") ? candidates : std::vector<std::string>();
}

}  // namespace

std::string footer_for(const std::string& command) {
  std::string examples;
  for (const std::string& line : split(kExamples, '\n')) {
    if (starts_with(line, "  numport " + command)) examples += line + "\n";
  }
  const Subcommand* own = subcommand_named(command);
  const unsigned bit = own == nullptr ? 0 : own->bit;
  return (examples.empty() ? "" : "Examples:\n" + examples + "\n") + "Exit status: " +
         (bit == kTriageCommand   ? kExitStatusOfTriage
          : bit == kBisectCommand ? kExitStatusOfBisect
                                  : kExitStatus);
}

std::string manual_page() {
  std::string examples;
  for (const std::string& line : split(kExamples, '\n')) {
    const size_t gap = line.find("   ", 2);
    examples += in_roff(line.substr(2, gap - 2)) + "\n";
  }
  return ".TH NUMPORT 1 \"\" \"numport " NUMPORT_VERSION R"(" "User Commands"
.SH NAME
numport \- tell whether a numerics stack works, and what is broken if not
.SH SYNOPSIS
.B numport
.I command
.RI [ flags ]
.SH DESCRIPTION
numport tests BLAS, OpenMP, MPI, gloo and CUDA on x86_64, aarch64 and ppc64le, natively or under QEMU.
Each finding comes with its smallest failing call and a command that replays it.
It needs neither root nor a network.
.PP
.B \-\-help
shows a command's flags, and
.B \-\-version
the version.
An output replaces only an empty file or an earlier output of its own kind.
Only the values of variables that steer numerics are ever shown.
)" + roff_commands() +
         roff_flags() + ".SH EXIT STATUS\n" + kExitStatus + "\n.PP\nFor triage: " + kExitStatusOfTriage +
         "\n.SH EXAMPLES\n.nf\n" + examples +
         ".fi\n.SH FILES\nThe manual is in\n.I share/doc/numport\nof the installation.\n";
}

std::string completions(const std::vector<std::string>& words) {
  std::string lines;
  for (const std::string& candidate : words.empty() ? words : candidates_after(words)) {
    if (starts_with(candidate, words.back())) lines += candidate + "\n";
  }
  return lines;
}

}  // namespace numport
