#include "driver/cli/unfinished.h"

#include <unistd.h>

#include <algorithm>

#include "driver/cli/command_table.h"
#include "driver/cli/outputs.h"
#include "driver/execute/run.h"
#include "driver/flags/values.h"
#include "driver/report/html/page.h"
#include "driver/report/json.h"
#include "driver/report/json_fields.h"
#include "driver/report/junit.h"
#include "driver/report/markdown.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr const char* kUnfinished = "the latest run did not finish";

// The command, if it writes reports. A mistyped command is taken as the one that it resembles.
std::string command_in(const std::vector<std::string>& arguments) {
  std::vector<std::string> commands;  // that write reports
  for (const Subcommand& command : subcommands()) {
    if ((command.bit & kOutputFlags[0].commands) != 0) commands.emplace_back(command.name);
  }
  if (arguments.empty() || arguments[0] == "--version" ||
      (subcommand_named(arguments[0]) != nullptr && !contains(commands, arguments[0])))
    return "";
  const auto named = std::find_first_of(arguments.begin(), arguments.end(), commands.begin(), commands.end());
  if (named != arguments.end()) return *named;
  const auto meant = std::find_if(commands.begin(), commands.end(), [&](const std::string& command) {
    return !suggestion(arguments[0], {command}).empty();
  });
  return meant == commands.end() ? "" : *meant;
}

// Serializes with one list entry on each line, as to_json() does.
std::string text_by_lines(const Json& json) {
  std::string text;
  for (const auto& member : json.items()) {
    const Json& value = member.value();
    const bool is_list = value.is_array() && !value.empty() && value[0].is_object();
    text += (text.empty() ? "{" : is_list ? ",\n" : ",") + one_line(member.key()) + ":";
    for (size_t index = 0; is_list && index < value.size(); ++index)
      text.append(index == 0 ? "[\n" : ",\n").append(one_line(value[index]));
    text += is_list ? "]" : one_line(value);
  }
  return text + "}\n";
}

std::string unfinished_json(Json json, const std::string& error, const std::string& node) {
  if (json.is_null()) json = Json::parse(to_json(new_report(RunOptions())));
  if (json["verdict"] == "pass") json["verdict"] = "error";
  Json errors = Json::array({error});
  for (const Json& other : json["errors"]) {
    if (!starts_with(other, kUnfinished)) errors.push_back(other);
  }
  json["errors"] = errors;
  if (json.contains("verdicts")) json["verdicts"] = {{"hardware", "incomplete"}, {"software", "incomplete"}};
  if (json.contains("triage")) json["triage"].update({{"blame", "undecided"}, {"conclusion", error}});
  if (!node.empty() && !json.contains("nodes"))
    json["nodes"].push_back({{"name", node}, {"state", "pending"}, {"identity", Json::object()}});
  return text_by_lines(json);
}

void mark_file(const std::string& path, Form form, const Origin& origin, const std::string& error) {
  EarlierOutput earlier = earlier_output(path, form, origin);
  const bool is_of_node = form == Form::json && !origin.node.empty();
  if (!earlier.conflict.empty() || (earlier.text.empty() && !is_of_node)) return;
  const std::string text = form == Form::json ? unfinished_json(std::move(earlier.json), error, origin.node)
                           : form == Form::junit ? unfinished_junit(earlier.text, error)
                           : form == Form::html || form == Form::record
                               ? unfinished_html(earlier.text, error)
                               : unfinished_markdown(earlier.text, error);
  // Fall back to writing in place: the disk may be too full for a second copy, or the folder read-only.
  for (const auto write : {write_file, overwrite_in_place}) {
    try {
      return write(path, text);
    } catch (const Error&) {
      if (access(path.c_str(), W_OK) != 0) throw;
    }
  }
  if (!is_present(path + ".earlier")) fs::rename(path, path + ".earlier");
}

}  // namespace

NamedOutputs::NamedOutputs(const std::vector<std::string>& arguments) {
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  const std::vector<std::string> own(arguments.begin(), end);
  output_.origin.command = command_in(own);
  writes_ = !origin().command.empty() && !contains(own, "-h") && !contains(own, "--help") &&
            !(origin().command == "matrix" && contains(own, "--dry-run"));
  others_.assign(end, arguments.end());
  for (size_t index = 0; index < own.size(); ++index) {
    const std::string& word = own[index];
    const size_t equals = word.find('=');
    if (!starts_with(word, "--")) {
      others_.push_back(word);
    } else if (equals != std::string::npos) {
      take_flag(word.substr(0, equals), word.substr(equals + 1));
    } else if (index + 1 < own.size() && !starts_with(own[index + 1], "--")) {
      take_flag(word, own[++index]);
    }
  }
}

void NamedOutputs::take_flag(const std::string& name, const std::string& value) {
  for (const OutputFlag& flag : kOutputFlags) {
    if (name == flag.name) return void(output_.*flag.path = value);
  }
  others_.push_back(value);
  Origin& origin = output_.origin;
  try {
    origin.has_launcher |= name == "--launcher";
    if (name == "--shard") std::tie(origin.shard, origin.shards) = shard_in(value);
    if (name != "--node" || origin.command != "run") return;
    check_host_name(value);
    origin.node = value;
  } catch (const Error&) {
    // The parser reports the bad value later.
  }
}

bool NamedOutputs::is_input(const std::string& path) const {
  const fs::path folder = fs::absolute(path).parent_path();
  const bool reads_folders = origin().command == "report" && fs::path(path).extension() == ".json";
  return std::any_of(others_.begin(), others_.end(), [&](const std::string& other) {
    std::error_code missing;
    return fs::equivalent(other, path, missing) || (reads_folders && fs::equivalent(other, folder, missing));
  });
}

void NamedOutputs::mark_unfinished(const std::string& cause) const noexcept {
  for (const OutputFlag& flag : kOutputFlags) {
    const std::string& path = output_.*flag.path;
    try {
      if (!writes_ || path.empty() || flag.form == Form::program || flag.form == Form::issue ||
          is_stream(path) || is_input(path))
        continue;
      mark_file(path, flag.form, origin(),
                kUnfinished + (cause.empty() ? "" : " (" + cause + ")") +
                    ", so nothing here is its verdict; run it again");
    } catch (const std::exception&) {
      // The command reports an unwritable output later.
    }
  }
}

}  // namespace numport
