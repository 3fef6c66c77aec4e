#include "driver/cli/outputs.h"

#include <algorithm>
#include <set>

#include "driver/support/files.h"

namespace numport {
namespace {

void check_is_replaceable(const std::string& path, Form form, const Origin& origin) {
  if (form == Form::json && origin.command == "report") return;
  const std::string conflict = earlier_output(path, form, origin).conflict;
  if (!conflict.empty()) throw refusal_to_overwrite(path, conflict);
}

}  // namespace

FILE* stream_for_people(const OutputOptions& output) {
  return std::any_of(std::begin(kOutputFlags), std::end(kOutputFlags),
                     [&](const OutputFlag& flag) { return is_standard_output(output.*flag.path); })
             ? stderr
             : stdout;
}

Error refusal_to_overwrite(const std::string& path, const std::string& conflict) {
  return Error(path + " " + conflict + ", and would be overwritten; name another file, or remove this one");
}

void check_outputs(std::vector<std::string> inputs, const OutputOptions& output) {
  inputs.insert(inputs.end(), {output.baseline, output.floors});
  inputs.insert(inputs.end(), output.waivers.begin(), output.waivers.end());
  std::set<fs::path> taken;
  for (const std::string& input : inputs) {
    if (is_present(input) && fs::is_regular_file(input))
      taken.insert(fs::weakly_canonical(fs::absolute(input)));
  }
  for (const OutputFlag& flag : kOutputFlags) {
    const std::string& path = output.*flag.path;
    if (path.empty()) continue;
    check_writable(path);
    if (!fs::is_other(path) && !taken.insert(fs::weakly_canonical(fs::absolute(path))).second)
      throw Error(path + " is an input or another output of this run, and would be overwritten");
    check_is_replaceable(path, flag.form, output.origin);
  }
}

void write_output(const OutputOptions& output, Form form, std::string text) {
  // Record the command, since nothing else tells a merge, which may be overwritten, from an original report.
  if (form == Form::json) text.insert(text.find(',') + 1, R"("command":")" + output.origin.command + "\",");
  for (const OutputFlag& flag : kOutputFlags) {
    const std::string& path = output.*flag.path;
    if (flag.form != form || path.empty()) continue;
    check_is_replaceable(path, form, output.origin);
    write_file(path, text);
  }
}

}  // namespace numport
