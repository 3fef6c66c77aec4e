#include "driver/report/json_cluster.h"

#include "driver/model/assessment.h"

namespace numport {
namespace {

template <typename Visitor, typename T>
void visit_figure(Visitor& field, T& figure) {
  field("value", figure.value);
  field("low", figure.low);
  field("high", figure.high);
  field("best", figure.best);
  field("samples", figure.samples);
  field("threads", figure.threads);
  field.optional("noise", figure.noise);
  field.optional("drifted", figure.has_drifted);
  field.optional("straddles_floor", figure.straddles_floor);
}

template <typename Visitor, typename T>
void visit_node(Visitor& field, T& node) {
  field.optional("reason", node.reason);
  field.optional("machine", node.machine);
  field.optional("network", node.network);
  field("identity", node.identity);
  field.optional("memory_bytes", node.memory_bytes);
  field.optional("stages", node.stages);
  field.optional("errors", node.errors);
  field.optional("gpus", node.gpus);
  field.optional("withheld", node.partly_allocated);
  field.optional("out_of_service", node.out_of_service);
}

template <typename Visitor, typename T>
void visit_link(Visitor& field, T& link) {
  field("check", link.check);
  field("calls", link.calls);
  field.optional("skip_reason", link.skip_reason);
  field.optional("error", link.error);
  field.optional("failure", link.failure);
}

Json node_json(const Node& node, const std::string& status) {
  Writer writer{{{"name", node.name}, {"state", name_of(node.state)}}};
  writer.optional("status", status);
  if (node.level) writer("level", name_of(*node.level));
  visit_node(writer, node);
  for (const NodeFigure& measured : node.figures) {
    Json figure = figure_json(measured.figure);
    figure["target"] = measured.target;
    figure["check"] = measured.check;
    writer.object["figures"].push_back(std::move(figure));
  }
  return std::move(writer.object);
}

Json link_json(const Link& link, Hostlists& hostlists) {
  Writer writer{{{"nodes", hostlists.text_of(link.nodes)}}};
  visit_link(writer, link);
  if (!link.failure.empty()) writer("kind", name_of(link.kind));
  if (link.severity != Severity::fail) writer("severity", name_of(link.severity));
  writer.optional("witnesses", hostlists.text_of(link.seen_by));
  for (const Figure& figure : link.figures) writer.object["figures"].push_back(figure_json(figure));
  return std::move(writer.object);
}

std::string inputs_text(const std::vector<Node>& nodes, Hostlists& hostlists) {
  std::map<const Environment*, size_t> places;
  std::vector<std::pair<const Environment*, NodeSet>> groups;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (!nodes[index].inputs) continue;
    const auto [place, is_new] = places.emplace(nodes[index].inputs.get(), groups.size());
    if (is_new) groups.emplace_back(place->first, NodeSet());
    groups[place->second].second.add(index);
  }
  return groups.empty() ? "" : list_text("inputs", groups, [&](const auto& group) {
    return Json{{"nodes", hostlists.text_of(group.second)}, {"digests", *group.first}};
  });
}

}  // namespace

Json figure_json(const Figure& figure) {
  Writer writer{{{"name", figure.name}, {"unit", quantity_of(figure.name).unit}}};
  visit_figure(writer, figure);
  return std::move(writer.object);
}

Figure figure_from(const Json& object) {
  Reader reader{object};
  Figure figure;
  figure.name = reader.required("name");
  visit_figure(reader, figure);
  if (!object.contains("best")) figure.best = figure.value;
  return figure;
}

Node node_from(const Json& object, size_t targets) {
  Reader reader{object};
  Node node;
  node.name = reader.required("name");
  check_host_name(node.name);
  node.state = node_state_named(reader.required("state"));
  if (object.contains("level")) node.level = level_named(reader.required("level"));
  visit_node(reader, node);
  for (const Json& entry : reader.list("figures")) {
    NodeFigure& measured =
        node.figures.emplace_back(NodeFigure{0, Reader{entry}.required("check"), figure_from(entry)});
    Reader{entry}("target", measured.target);
    if (measured.target >= targets)
      throw std::invalid_argument("a figure names a target that is not in \"targets\"");
  }
  return node;
}

Link link_from(const Json& object, Hostlists& hostlists) {
  Reader reader{object};
  Link link;
  visit_link(reader, link);
  link.nodes = hostlists.set_in(object, "nodes");
  link.seen_by = hostlists.set_in(object, "witnesses");
  if (object.contains("kind")) link.kind = kind_named(reader.required("kind"));
  if (object.contains("severity")) link.severity = severity_named(reader.required("severity"));
  for (const Json& entry : reader.list("figures")) link.figures.push_back(figure_from(entry));
  return link;
}

void read_inputs(const Json& object, std::vector<Node>& nodes, Hostlists& hostlists) {
  for (const Json& entry : Reader{object}.list("inputs")) {
    const auto digests = std::make_shared<Environment>();
    Reader{entry}("digests", *digests);
    for (const size_t node : hostlists.set_in(entry, "nodes").indexes()) nodes[node].inputs = digests;
  }
}

std::string cluster_text(const Report& report, Hostlists& hostlists) {
  if (report.nodes.empty()) return "";
  if (!report.is_cluster())
    return list_text("nodes", report.nodes, [](const Node& node) { return node_json(node, ""); }) +
           inputs_text(report.nodes, hostlists);
  const ClusterAssessment assessment = assess_cluster(report);
  const auto kind_json = [&](const ClusterAssessment::Group& group) {
    return Json{{"nodes", hostlists.text_of(group.nodes)}, {"identity", *group.identity}};
  };
  const auto odd_json = [&](const ClusterAssessment::Group& group) {
    return Json{
        {"nodes", hostlists.text_of(group.nodes)}, {"status", group.status}, {"reasons", group.reasons}};
  };
  const Json verdicts = {{"hardware", word_for(assessment.hardware)},
                         {"software", word_for(assessment.software)}};
  const auto trend_json = [](const Trend& trend) {
    Json points = Json::array();
    for (const Trend::Point& point : trend.points)
      points.push_back({{"started", point.started},
                        {"usual", point.usual},
                        {"worst", point.worst},
                        {"worst_on", point.worst_on}});
    return Json{{"name", trend.name}, {"of", trend.place}, {"points", points}};
  };
  return (report.trends.empty() ? "" : list_text("trends", report.trends, trend_json)) +
         ",\n\"verdicts\":" + one_line(verdicts) +
         ",\n\"drain\":" + one_line(hostlists.text_of(assessment.drain)) +
         list_text("groups", assessment.kinds, kind_json) + list_text("odd", assessment.odd, odd_json) +
         list_text("nodes", report.nodes,
                   [&](const Node& node) {
                     return node_json(node, assessment.statuses[&node - report.nodes.data()]);
                   }) +
         inputs_text(report.nodes, hostlists) +
         list_text("links", report.links, [&](const Link& link) { return link_json(link, hostlists); });
}

}  // namespace numport
