#include "driver/report/junit.h"

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "driver/report/summary.h"
#include "driver/report/wording.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_suite(pugi::xml_node root, const std::string& name) {
  pugi::xml_node suite = root.append_child("testsuite");
  set(suite, "name", name);
  for (const char* counter : {"tests", "failures", "errors", "skipped", "time"})
    suite.append_attribute(counter) = 0;
  return suite;
}

void count(pugi::xml_node suite, const char* counter, double amount = 1) {
  pugi::xml_attribute total = suite.attribute(counter);
  total = fmt::format("{:.{}f}", total.as_double() + amount, std::string(counter) == "time" ? 6 : 0).c_str();
}

pugi::xml_node add_case(pugi::xml_node suite, const std::string& name, double seconds) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", suite.attribute("name").value());
  set(test, "name", name);
  set(test, "time", fmt::format("{:.6f}", seconds));
  count(suite, "tests");
  count(suite, "time", seconds);
  return test;
}

pugi::xml_node mark(pugi::xml_node test, const char* element, const char* counter,
                    const std::string& message) {
  count(test.parent(), counter);
  pugi::xml_node node = test.append_child(element);
  set(node, "message", message);
  return node;
}

void add_result(pugi::xml_node suite, const Report& report, const Result& result) {
  pugi::xml_node test = add_case(suite,
                                 result.check + (result.nodes.empty() || result.status() == Status::pass
                                                     ? ""
                                                     : " on " + hostlist_of(result.nodes, report.nodes)),
                                 result.seconds);
  const Finding* failure = nullptr;
  std::string details;
  for (const Finding& finding : result.findings) {
    if (failure == nullptr && report.counts_against(finding)) failure = &finding;
    details += finding_text(finding);
  }
  if (!details.empty() && !result.reason.empty()) details += printable(result.reason) + "\n";
  if (failure != nullptr) {
    pugi::xml_node node = mark(test, "failure", "failures", failure->summary);
    set(node, "type", name_of(failure->kind));
    node.text() = details.c_str();
    return;
  }
  if (result.broken) mark(test, "error", "errors", result.reason);
  if (result.status() == Status::skip) mark(test, "skipped", "skipped", result.reason);
  if (!details.empty()) test.append_child("system-out").text() = details.c_str();
}

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, " ");
  return text.str();
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "numport");
  std::vector<pugi::xml_node> suites;
  suites.reserve(report.targets.size());
  for (const Target& target : report.targets) {
    suites.push_back(add_suite(root, place_text(report, target)));
    if (target.builders().empty()) continue;
    const pugi::xml_node property = suites.back().append_child("properties").append_child("property");
    set(property, "name", "built");
    set(property, "value", target.builders());
  }
  for (const Result& result : report.results) add_result(suites[result.target], report, result);

  // A run that was cut short must not look green.
  std::vector<std::string> errors = report.shortfalls();
  if (report.interrupted) errors.emplace_back("the run was interrupted");
  if (errors.empty() && report.verdict() == Verdict::error && !root.select_node(".//error"))
    errors.emplace_back("the run did not check what was asked for");
  if (errors.empty()) return xml_text(document);
  const pugi::xml_node error =
      mark(add_case(add_suite(root, "numport"), "run", 0), "error", "errors", join(errors, "; "));
  std::string logs;
  for (const Cell* cell : failed_builds(report))
    logs += printable_lines(cell->name() + ":\n" + join(cell->build_log, "\n") + "\n");
  if (!logs.empty()) error.text() = logs.c_str();
  return xml_text(document);
}

std::string changes_junit(const Comparison& comparison, bool strict, bool allows_lost) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "numport");
  const auto add_changes = [&](const char* name, const std::vector<Change>& changes, const auto& judge) {
    const pugi::xml_node suite = changes.empty() ? pugi::xml_node() : add_suite(root, name);
    for (const Change& change : changes) {
      const std::string& id = change.finding != nullptr && !change.finding->case_id.empty()
                                  ? change.finding->case_id
                                  : change.result->check;
      judge(add_case(suite, id + " on " + place_text(*change.report, *change.result), 0), change);
    }
  };
  const auto describe = [](pugi::xml_node test, const Change& change) {
    test.append_child("system-out").text() = finding_text(*change.finding).c_str();
  };
  const auto skip = [](pugi::xml_node test, const Change& change) {
    mark(test, "skipped", "skipped", change.reason);
  };
  add_changes("new", comparison.added, [&](pugi::xml_node test, const Change& change) {
    const Finding& finding = *change.finding;
    if (!strict && finding.severity != Severity::fail) return describe(test, change);
    mark(test, "failure", "failures", finding.summary).text() = finding_text(finding).c_str();
  });
  add_changes("lost", comparison.lost, [&](pugi::xml_node test, const Change& change) {
    if (allows_lost) return skip(test, change);
    mark(test, "error", "errors", change.reason);
  });
  add_changes("undecided", comparison.undecided, skip);
  add_changes("not seen", comparison.not_seen, skip);
  add_changes("fixed", comparison.fixed, describe);
  add_changes("unchanged", comparison.unchanged, describe);
  for (const auto& [name, entries] :
       {std::pair("moved", &comparison.drift.moved), {"changed", &comparison.drift.changed}}) {
    const pugi::xml_node suite = entries->empty() ? pugi::xml_node() : add_suite(root, name);
    for (const Drift::Entry& entry : *entries) {
      pugi::xml_node test =
          add_case(suite, entry.what + (entry.nodes.empty() ? "" : " on " + entry.nodes), 0);
      if (entry.fails) mark(test, "failure", "failures", entry.text);
      if (!entry.fails) test.append_child("system-out").text() = printable(entry.text).c_str();
    }
  }
  const pugi::xml_node whole = add_case(add_suite(root, "numport"), "compare", 0);
  if (comparison.verdict(strict, allows_lost) == Verdict::error)
    mark(whole, "error", "errors",
         comparison.shortfalls.empty() ? "the comparison is incomplete" : join(comparison.shortfalls, "; "));
  return xml_text(document);
}

bool is_junit_report(const std::string& text) {
  const size_t root = text.find("<testsuites name=\"numport\"");
  return starts_with(text, "<?xml") && root != std::string::npos && root == text.find('<', 1);
}

std::string unfinished_junit(const std::string& text, const std::string& error) {
  const char* const name = "latest run";
  pugi::xml_document document;
  document.load_string(text.c_str());
  pugi::xml_node root = document.child("testsuites");
  root.remove_child(root.find_child_by_attribute("testsuite", "name", name));
  mark(add_case(add_suite(root, name), "run", 0), "error", "errors", error);
  return xml_text(document);
}

}  // namespace numport
