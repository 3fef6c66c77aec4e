#include "driver/cli/earlier_output.h"

#include "driver/model/tally.h"
#include "driver/report/html/page.h"
#include "driver/report/issue.h"
#include "driver/report/junit.h"
#include "driver/report/markdown.h"
#include "driver/support/files.h"
#include "driver/support/json_limits.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kLargestOutput = 512 << 20;
constexpr const char* kForeignJson = "is not a JSON output of numport's";

// Goes by the keys present, which works for the output of every numport version.
std::string kind_of_json(const CheckedJson& json) {
  if (!json.contains("results")) return json.contains("new") && json.contains("fixed") ? "a comparison" : "";
  if (!json.contains("started")) return "";  // a trimmed baseline
  if (json.contains("triage")) return "the report of a triage";
  if (json.contains("files")) return "the report of an audit";
  if (json.contains("cells")) return "the report of a matrix";
  return json.contains("drain") ? "the report of a cluster" : "the report of a run";
}

std::string kind_written_by(const Origin& origin) {
  if (origin.command == "compare") return "a comparison";
  if (origin.command == "triage") return "the report of a triage";
  if (origin.command == "audit") return "the report of an audit";
  if (origin.command == "matrix") return "the report of a matrix";
  return origin.has_launcher ? "the report of a cluster" : "the report of a run";
}

// Compares cells by index and not by name, since the matrix file may have been edited.
bool has_cells_of_others(const CheckedJson& cells, const Origin& origin) {
  for (size_t index = 0; index < cells.size(); ++index) {
    const bool is_ours = static_cast<int>(index % origin.shards) == origin.shard - 1;
    if (!is_ours && cells.at(index).at("status") != kOtherShard) return true;
  }
  return false;
}

std::string conflict_with_json(const CheckedJson& json, const Origin& origin) {
  const std::string kind = json.contains("schema") && json.contains("verdict") ? kind_of_json(json) : "";
  if (kind.empty()) return kForeignJson;
  const bool is_cluster = json.contains("drain");
  if (!is_cluster && json.contains("nodes") && json.at("nodes").at(0).at("name") != origin.node)
    return "is the report of the node " + json.at("nodes").at(0).at("name").get<std::string>();
  if (origin.command == "report") {
    const bool is_merge = json.value("command", "") == "report" || (is_cluster && !json.contains("launch"));
    return is_merge ? "" : "is " + kind + " that this merge does not include";
  }
  if (kind != kind_written_by(origin)) return "is " + kind;
  return json.contains("cells") && has_cells_of_others(json.at("cells"), origin)
             ? "holds cells of another shard"
             : "";
}

bool is_emitted_program(const std::string& text) {
  return starts_with(text, "/*\n") && text.find("Written by numport for") < text.find("\n */\n");
}

std::string conflict_with(EarlierOutput& earlier, Form form, const Origin& origin) {
  const std::string& text = earlier.text;
  switch (form) {
    case Form::junit: return is_junit_report(text) ? "" : "is not a JUnit report of numport's";
    case Form::record:
    case Form::html: return is_html_report(text) ? "" : "is not a page of numport's";
    case Form::markdown: return is_markdown_report(text) ? "" : "is not a Markdown summary of numport's";
    case Form::program: return is_emitted_program(text) ? "" : "is not a program that numport wrote";
    case Form::issue: return is_issue_text(text) ? "" : "is not an issue that numport wrote";
    case Form::json: break;
  }
  check_json_limits(text);
  earlier.json = CheckedJson::parse(text);
  return conflict_with_json(earlier.json, origin);
}

}  // namespace

EarlierOutput earlier_output(const std::string& path, Form form, const Origin& origin) {
  EarlierOutput earlier;
  if (is_stream(path) || !is_present(path)) return earlier;
  try {
    earlier.text = read_text_file(path, kLargestOutput);
    if (earlier.text.find_first_not_of(" \r\n") == std::string::npos) earlier.text.clear();
    if (!earlier.text.empty()) earlier.conflict = conflict_with(earlier, form, origin);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    earlier.conflict = "cannot be read as an output of numport's";
  }
  return earlier;
}

}  // namespace numport
