#include "driver/report/json.h"

#include "driver/model/explanation.h"
#include "driver/model/peers.h"
#include "driver/model/redaction.h"
#include "driver/model/tally.h"
#include "driver/report/json_bits.h"
#include "driver/report/json_cluster.h"
#include "driver/report/json_defect.h"
#include "driver/report/json_target.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/json_limits.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kSchema = 1;
constexpr size_t kLargestReport = 512 << 20;

template <typename Visitor, typename T>
void visit_finding(Visitor& field, T& finding) {
  field("signature", finding.signature);
  field("summary", finding.summary);
  field("known", finding.known);
  field.optional("waived", finding.waived);
  field.optional("waiver", finding.waiver);
  field.optional("undecided", finding.undecided);
  field.optional("quiet_runs", finding.quiet_runs);
  field("cause", finding.cause);
  field("count", finding.count);
  field("call", finding.call);
  field.optional("pattern", finding.pattern);
  field.optional("follows", finding.follows);
  field.optional("function", finding.function);
  field.optional("stack", finding.stack);
  field.optional("output", finding.output);
  field.optional("stuck", finding.stuck);
  field.optional("ranks", finding.ranks);
  field.optional("host", finding.host);
  field.optional("files", finding.files);
  field.optional("conclusion", finding.diagnosis.conclusion);
  field.optional("workaround", finding.diagnosis.workaround);
  field.optional("build_option", finding.diagnosis.build_option);
  field.optional("remedy", finding.diagnosis.remedy);
  field.optional("evidence", finding.diagnosis.evidence);
  field.optional("reruns", finding.diagnosis.runs);
  field.optional("reruns_failed", finding.diagnosis.failures);
  field("id", finding.case_id);
  field("replay", finding.replay);
}

template <typename Visitor, typename T>
void visit_upstream(Visitor& field, T& upstream) {
  field("id", upstream.id);
  field("title", upstream.title);
  field("url", upstream.url);
  field("affected", upstream.affected);
  field("fixed_in", upstream.fixed_in);
  field("workaround", upstream.workaround);
}

template <typename Visitor, typename T>
void visit_result(Visitor& field, T& result) {
  field("routine", result.routine);
  field("target", result.target);
  field.optional("reason", result.reason);
  field.optional("levels_planned", result.levels_planned);
  field.optional("levels_run", result.levels_run);
  field("calls", result.calls);
  field.optional("threads", result.threads);
  field("seconds", result.seconds);
  field("library_seconds", result.library_seconds);
  field.optional("curve", result.curve);
}

template <typename Visitor, typename T>
void visit_file(Visitor& field, T& file) {
  field("path", file.path);
  field("architecture", file.architecture);
  field.optional("role", file.role);
  field("compilers", file.compilers);
  field("needs", file.needs);
  field("root", file.is_root);
}

template <typename Visitor, typename T>
void visit_report(Visitor& field, T& report) {
  field("version", report.version);
  field("started", report.started);
  field("seconds", report.seconds);
  field("seed", report.seed);
  field("strict", report.strict);
  field("interrupted", report.interrupted);
  field("errors", report.errors);
  field("notes", report.notes);
  field.optional("launch", report.launch);
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Writer own{{{"kind", name_of(finding.kind)}, {"severity", name_of(finding.severity)}}};
    visit_finding(own, finding);
    write_defect(own, finding.defect);
    if (!finding.upstream.id.empty()) {
      Writer upstream{Json::object()};
      visit_upstream(upstream, finding.upstream);
      own("upstream", upstream.object);
    }
    list.push_back(std::move(own.object));
  }
  return list;
}

std::vector<Finding> findings_from(const Json& list) {
  std::vector<Finding> findings;
  for (const Json& entry : list) {
    Reader own{entry};
    Finding& finding = findings.emplace_back();
    finding.kind = kind_named(own.required("kind"));
    finding.severity = severity_named(own.required("severity"));
    visit_finding(own, finding);
    finding.defect = read_defect(own);
    if (!entry.contains("upstream")) continue;
    Reader upstream{entry["upstream"]};
    visit_upstream(upstream, finding.upstream);
  }
  return findings;
}

Json result_json(const Result& result, Hostlists& hostlists) {
  Writer writer{{{"check", result.check}, {"status", name_of(result.status())}}};
  if (result.broken && result.status() != Status::error) writer("broken", true);
  writer.optional("cut_short", result.is_cut_short);
  visit_result(writer, result);
  if (result.is_inconclusive())
    writer("inconclusive", result.inconclusive == Inconclusive::drift ? "drift" : "noise");
  if (!result.findings.empty()) writer.optional("area", result.area);
  if (!result.nodes.empty()) writer("nodes", hostlists.text_of(result.nodes));
  for (const Figure& figure : result.figures) writer.object["figures"].push_back(figure_json(figure));
  for (const Fingerprint& fingerprint : result.fingerprints)
    writer.object["bits"].push_back(fingerprint_json(fingerprint));
  write_sequence(writer, "sequence", result.sequence);
  write_sequence(writer, "reference", result.reference);
  writer.object["findings"] = findings_json(result.findings);
  if (!result.races_not_seen.empty()) writer.object["races_not_seen"] = findings_json(result.races_not_seen);
  return std::move(writer.object);
}

// Reports from 0.2.0 have no "inconclusive" field, and show it only in the reason.
Inconclusive inconclusive_from(Reader& reader, const std::string& reason) {
  std::string why = reason == std::string(kInconclusive) + kDrift ? "drift"
                    : starts_with(reason, kInconclusive)          ? "noise"
                                                                  : "";
  reader("inconclusive", why);
  return why.empty() ? Inconclusive::no : why == "drift" ? Inconclusive::drift : Inconclusive::noise;
}

Result result_from(const Json& object) {
  Reader reader{object};
  Result result;
  result.check = reader.required("check");
  result.finished = true;
  std::string status;
  reader("status", status);
  result.skipped = status == "skip";
  result.broken = status == "error";
  reader("broken", result.broken);
  reader("cut_short", result.is_cut_short);
  visit_result(reader, result);
  reader("area", result.area);
  result.inconclusive = inconclusive_from(reader, result.reason);
  for (const Json& entry : reader.list("figures")) result.figures.push_back(figure_from(entry));
  for (const Json& entry : reader.list("bits")) result.fingerprints.push_back(fingerprint_from(entry));
  result.sequence = read_sequence(reader, "sequence");
  result.reference = read_sequence(reader, "reference");
  result.findings = findings_from(reader.list("findings"));
  result.races_not_seen = findings_from(reader.list("races_not_seen"));
  if (!status.empty() && !contains({"pass", "skip", "error"}, status) && result.findings.empty())
    throw std::invalid_argument(result.check + " has the status \"" + status + "\" and no finding");
  return result;
}

Json cell_json(const Cell& cell, const char* status) {
  Writer writer{{{"axes", Json::object()}, {"status", status}, {"settings", cell.settings}}};
  for (const auto& [axis, value] : cell.axes) writer.object["axes"][axis] = value;
  writer.optional("errors", cell.errors);
  writer.optional("build_log", cell.build_log);
  writer.optional("inputs", cell.inputs);
  return std::move(writer.object);
}

Cell cell_from(const Json& object) {
  Reader reader{object};
  Cell cell;
  const std::string status = reader.required("status");
  cell.state = status == kNotRun       ? Cell::State::pending
               : status == kOtherShard ? Cell::State::other_shard
                                       : Cell::State::ended;
  reader("settings", cell.settings);
  reader("errors", cell.errors);
  reader("build_log", cell.build_log);
  reader("inputs", cell.inputs);
  if (!object.contains("axes") || !object["axes"].is_object())
    throw std::invalid_argument("a cell has no \"axes\"");
  for (const auto& axis : object["axes"].items())
    cell.axes.emplace_back(axis.key(), Reader{object["axes"]}.required(axis.key().c_str()));
  return cell;
}

std::string matrix_text(const Report& report) {
  if (report.cells.empty()) return "";
  const std::vector<Tally> tallies = tallies_of_cells(report);
  const Explainer explainer(report);
  const auto explanation_json = [&](const Cause& cause) {
    const Explanation explanation = explainer.explain(cause);
    return Json{{"cause", cause.example->cause}, {"severity", name_of(cause.example->severity)},
                {"title", cause.title(4)},       {"sentence", explanation.sentence},
                {"axes", explanation.axes},      {"cells", explanation.cells}};
  };
  return list_text("cells", report.cells,
                   [&](const Cell& cell) {
                     return cell_json(cell, tallies[&cell - report.cells.data()].status());
                   }) +
         list_text("explanations", causes_of(report), explanation_json);
}

Report report_from(const Json& object) {
  if (!object.is_object() || !object.contains("schema") || !object.contains("results")) {
    throw std::invalid_argument("it lacks \"schema\" or \"results\"");
  }
  if (object["schema"] != kSchema)
    throw std::invalid_argument("it has schema " + one_line(object["schema"]) +
                                ", and this numport reads schema 1");
  Reader reader{object};
  Report report;
  visit_report(reader, report);
  if (object.contains("level")) report.level = level_named(reader.required("level"));
  for (const Json& entry : reader.list("files")) {
    Reader own{entry};
    visit_file(own, report.files.emplace_back());
    for (const auto& need : report.files.back().needs) {
      if (need.second >= static_cast<int>(object["files"].size()))
        throw std::invalid_argument("a file needs one that is not in \"files\"");
    }
  }
  for (const Json& entry : reader.list("cells")) report.cells.push_back(cell_from(entry));
  for (const Json& entry : reader.list("targets")) {
    Reader own{entry};
    Target& target = report.targets.emplace_back();
    visit_target(own, target);
    own("label", target.saved.label);
    own("cell", target.cell);
    if (entry.contains("subject")) target.subject = subject_named(own.required("subject"));
    if (target.cell < -1 || target.cell >= static_cast<int>(report.cells.size()))
      throw std::invalid_argument("a target names a cell that is not in \"cells\"");
  }
  for (const Json& entry : reader.list("nodes"))
    report.nodes.push_back(node_from(entry, report.targets.size()));
  if (report.nodes.size() > 1 && !report.is_cluster())
    throw std::invalid_argument("it has several nodes, and no target that compares them");
  Hostlists hostlists(report.nodes);
  read_inputs(object, report.nodes, hostlists);
  for (const Json& entry : reader.list("links")) report.links.push_back(link_from(entry, hostlists));
  for (const Json& entry : reader.list("results")) {
    report.results.push_back(result_from(entry));
    report.results.back().nodes = hostlists.set_in(entry, "nodes");
    if (report.results.back().target >= report.targets.size())
      throw std::invalid_argument("a result names a target that is not in \"targets\"");
  }
  const std::vector<Tally> tallies = tallies_of_cells(report);
  for (size_t index = 0; index < tallies.size(); ++index) {
    Cell& cell = report.cells[index];
    if (cell.state == Cell::State::ended && cell.errors.empty() && tallies[index].checks.empty())
      cell.errors = {"the report has no result of it"};
  }
  return report;
}

}  // namespace

std::string to_json(const Report& report) {
  Writer writer{
      {{"schema", kSchema}, {"verdict", name_of(report.verdict())}, {"level", name_of(report.level)}}};
  visit_report(writer, report);
  if (const std::optional<double> coverage = report.coverage()) writer("coverage", *coverage);
  std::string text = one_line(writer.object);
  text.pop_back();
  const auto target_json = [](const Target& target) {
    Writer own{{{"label", target.label()}, {"subject", name_of(target.subject)}}};
    if (target.cell >= 0) own("cell", target.cell);
    visit_target(own, target);
    return std::move(own.object);
  };
  const auto file_json = [](const AuditedFile& file) {
    Writer own{Json::object()};
    visit_file(own, file);
    return std::move(own.object);
  };
  if (!report.files.empty()) text += list_text("files", report.files, file_json);
  Hostlists hostlists(report.nodes);
  return text + matrix_text(report) + bit_groups_text(report) + cluster_text(report, hostlists) +
         list_text("targets", report.targets, target_json) +
         list_text("results", report.results,
                   [&](const Result& result) { return result_json(result, hostlists); }) +
         "}\n";
}

Report read_report(const std::string& path) {
  return parse_report(read_text_file(path, kLargestReport), path);
}

Report parse_report(const std::string& text, const std::string& path) {
  try {
    check_json_limits(text);
    Report report = report_from(Json::parse(text));
    hide_saved_values(report);
    return report;
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw Error(path + " is not valid JSON: " + message.substr(message.find("] ") + 2, 200));
  } catch (const std::invalid_argument& error) {
    throw Error(path + " is not a numport report: " + error.what());
  } catch (const Error& error) {
    throw Error(path + " is not a numport report: " + error.what());
  }
}

}  // namespace numport
