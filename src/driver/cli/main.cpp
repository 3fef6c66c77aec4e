// Parses the command line by the tables of commands and flags, and runs the command.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "driver/cli/command_table.h"
#include "driver/cli/git_bisect.h"
#include "driver/cli/help.h"
#include "driver/cli/unfinished.h"
#include "driver/plan/floors.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "driver/support/print.h"
#include "driver/support/public_command.h"
#include "driver/support/quoting.h"
#include "driver/support/secrets.h"
#include "protocol/text.h"

namespace numport {
namespace {

class CommandLine {
 public:
  explicit CommandLine(const Origin& origin)
      : app_("numport tells whether a numerics stack works, and what exactly is broken if not.", "numport") {
    arguments_.output.origin = origin;
    arguments_.run.jobs = available_cores();
    app_.set_version_flag("--version", "numport " NUMPORT_VERSION);
    app_.footer(footer_for(""));
    app_.require_subcommand(0, 1);
    app_.allow_extras();
    for (const Subcommand& command : subcommands()) {
      CLI::App& parser = *app_.add_subcommand(command.name, command.help)->footer(footer_for(command.name));
      if (command.is_hidden()) parser.group("");
      for (const Operand& operand : command.operands) add_operand(operand, parser);
      for (const Flag* flag : flags_for(command.bit)) add_flag(*flag, parser);
    }
  }

  int run(int argc, char** argv) {
    const Subcommand* first = argc > 1 ? subcommand_named(argv[1]) : nullptr;
    char** const mark = std::find(argv, argv + argc, std::string("--"));
    if (first != nullptr && first->rest != nullptr && mark != argv + argc) {
      arguments_.rest.assign(mark + 1, argv + argc);
      argc = static_cast<int>(mark - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw Error(error.what());
    }
    const Subcommand* command =
        app_.get_subcommands().empty() ? nullptr : subcommand_named(app_.get_subcommands()[0]->get_name());
    reject_extras(command);
    if (!arguments_.output.floors.empty()) read_floors(arguments_.output.floors, arguments_.run.floors);
    // A library that spins crawls when threads outnumber cores.
    const std::vector<int>& threads = arguments_.run.targets.threads;
    if (arguments_.cluster.jobs == 0 && !threads.empty())
      arguments_.run.jobs =
          std::max(1, arguments_.run.jobs / *std::max_element(threads.begin(), threads.end()));
    if (arguments_.run.budget_seconds > 0 && !arguments_.cluster.launcher.empty())
      throw Error("--budget is for one machine, so it cannot go with --launcher");
    if (command != nullptr) return command->run(arguments_);
    fputs(app_.help().c_str(), stderr);
    return 2;
  }

 private:
  void add_operand(const Operand& operand, CLI::App& parser) {
    const auto take = [this](const std::vector<std::string>& values) {
      arguments_.operands.insert(arguments_.operands.end(), values.begin(), values.end());
      return true;
    };
    CLI::Option& option = *parser.add_option(operand.name, CLI::callback_t(take), operand.help);
    option.required(operand.count != Operand::Count::any);
    if (operand.count != Operand::Count::one) option.expected(1, -1)->allow_extra_args();
  }

  void add_flag(const Flag& flag, CLI::App& parser) {
    const std::string names =
        (flag.short_name != nullptr ? std::string(flag.short_name) + "," : "") + flag.name;
    const auto set = [this, &flag] { flag.binding.parse(arguments_, ""); };
    const auto take = [this, &flag](const std::vector<std::string>& values) {
      for (const std::string& value : values) parse_value(flag, value, arguments_);
      return true;
    };
    CLI::Option* option =
        flag.value == nullptr
            ? parser.add_flag_callback(names, set, flag.help)
            : parser.add_option(names, CLI::callback_t(take), flag.help)->type_name(flag.value)->take_all();
    option->group(name_of(flag.section));
  }

  void reject_extras(const Subcommand* command) const {
    const std::vector<std::string> extras = app_.remaining(true);
    if (extras.empty()) return;
    if (command != nullptr && command->rest != nullptr && !starts_with(extras[0], "-"))
      throw Error(std::string("put -- before the command: numport ") + command->name + " -- " +
                  public_command(extras).text);
    std::vector<std::string> known = {"--help"};
    for (const Subcommand& other : subcommands()) {
      if (!other.is_hidden()) known.emplace_back(other.name);
    }
    for (const Flag* flag : flags_for(command != nullptr ? command->bit : 0)) known.push_back(flag->name);
    const std::string word = extras[0].substr(0, extras[0].find('='));
    const std::string hint = suggestion(word, known);
    const char* what = starts_with(word, "-") ? "unknown flag"
                       : command == nullptr   ? "unknown command"
                                              : "unexpected argument";
    throw Error(std::string(what) + " '" + word + "'" + (hint.empty() ? "; see --help" : hint));
  }

  CLI::App app_;
  Arguments arguments_;
};

}  // namespace
}  // namespace numport

// NOLINTNEXTLINE(bugprone-exception-escape): fmt throws only for a bad format, and these are constants
int main(int argc, char** argv) {
  numport::catch_interrupts();
  const numport::NamedOutputs outputs({argv + std::min(argc, 1), argv + argc});
  outputs.mark_unfinished("");
  std::string cause;
  try {
    return numport::exit_code_for_caller(numport::CommandLine(outputs.origin()).run(argc, argv));
  } catch (const std::bad_alloc&) {
    cause = "out of memory; a limit (ulimit -v or -d) may be too low";
  } catch (const std::exception& error) {
    cause = numport::printable(numport::public_message(error.what()));
  }
  outputs.mark_unfinished(cause);
  numport::print(stderr, "numport: {}\n", cause);
  return numport::exit_code_for_caller(2);
}
