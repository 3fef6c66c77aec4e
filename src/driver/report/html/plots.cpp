#include "driver/report/html/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "driver/report/html/element.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostSeries = 8;  // as many as page.html has colours
constexpr double kLeft = 58;
constexpr double kRight = 540;
constexpr double kTop = 12;
constexpr double kBottom = 250;

using Series = std::map<std::string, Curve>;

std::string number(double value) { return fmt::format("{:.4g}", value); }

struct Scale {
  bool logarithmic;
  std::vector<double> ticks;  // the first and the last are its ends

  double place(double value, double from, double to) const {
    const auto along = [&](double v) { return logarithmic ? std::log(v) : v; };
    const double within = std::clamp(value, ticks.front(), ticks.back());
    return from + (to - from) * (along(within) - along(ticks.front())) /
                      (along(ticks.back()) - along(ticks.front()));
  }
};

Scale powers(double first, double factor, double reach) {
  Scale scale = {true, {first, first * factor}};
  while (scale.ticks.back() < reach && scale.ticks.size() < 12)
    scale.ticks.push_back(scale.ticks.back() * factor);
  return scale;
}

Scale steps(double first, double reach, double least_step) {
  double step = least_step;
  for (int turn = 0; step * 6 < reach - first; ++turn) step *= turn % 3 == 1 ? 2.5 : 2;
  Scale scale = {false, {first, first + step}};
  while (scale.ticks.back() < reach) scale.ticks.push_back(scale.ticks.back() + step);
  return scale;
}

// Cells that differ only in toolchain, threads or environment share a line.
Series series_of(const Report& report, bool (*wanted)(const Result&, const Target&)) {
  Series series;
  for (const Result& result : report.results) {
    const Target& target = report.targets[result.target];
    if (result.curve.empty() || !wanted(result, target)) continue;
    const LibraryFacts& facts = target.facts;
    Curve& curve =
        series[join({facts.vendor, facts.version, facts.threading == "unknown" ? "" : facts.threading,
                     facts.kernel, target.platform.architecture},
                    " ")];
    for (const auto& [x, y] : result.curve) raise_curve(curve, x, y);
  }
  return series;
}

std::pair<double, double> extent_of(const Series& series) {
  std::pair<double, double> extent;
  for (const auto& line : series) {
    for (const auto& [x, y] : line.second)
      extent = {std::max(extent.first, static_cast<double>(x)), std::max(extent.second, y)};
  }
  return extent;
}

void add_axes(pugi::xml_node svg, const Scale& across, const Scale& up, const char* x_name,
              const char* y_name) {
  for (const double tick : up.ticks) {
    const std::string y = number(up.place(tick, kBottom, kTop));
    add_element(svg, "line",
                {{"x1", number(kLeft)},
                 {"x2", number(kRight)},
                 {"y1", y},
                 {"y2", y},
                 {"class", up.logarithmic && tick == 1 ? "limit" : "rule"}});
    add_element(svg, "text", {{"x", number(kLeft - 6)}, {"y", y}, {"dy", "4"}, {"text-anchor", "end"}},
                number(tick));
  }
  const auto centred = [&](double x, double y, const std::string& text) {
    return add_element(svg, "text", {{"x", number(x)}, {"y", number(y)}, {"text-anchor", "middle"}}, text);
  };
  for (const double tick : across.ticks)
    centred(across.place(tick, kLeft, kRight), kBottom + 17, fmt::format("{:.0f}", tick));
  centred((kLeft + kRight) / 2, kBottom + 36, x_name);
  centred(-(kTop + kBottom) / 2, 12, y_name).append_attribute("transform") = "rotate(-90)";
}

void add_plot(pugi::xml_node figure, const Series& series, const Scale& across, const Scale& up,
              const char* x_name, const char* y_name) {
  const pugi::xml_node svg = add_element(
      figure, "svg",
      {{"viewBox", "0 0 560 292"}, {"role", "img"}, {"aria-label", fmt::format("{} by {}", y_name, x_name)}});
  add_axes(svg, across, up, x_name, y_name);
  const pugi::xml_node legend = add_element(figure, "ul", {{"class", "legend"}});
  size_t shown = 0;
  for (const auto& [name, curve] : series) {
    if (shown == kMostSeries) break;
    const std::string style = "series" + std::to_string(shown++);
    const pugi::xml_node group = add_element(svg, "g", {{"class", style}});
    std::string points;
    for (const auto& [x, y] : curve) {
      const Environment at = {{"cx", number(across.place(static_cast<double>(x), kLeft, kRight))},
                              {"cy", number(up.place(y, kBottom, kTop))},
                              {"r", "3"}};
      add_element(add_element(group, "circle", at), "title", {},
                  name + ": " + number(y) + " at " + std::to_string(x));
      points += at.at("cx") + "," + at.at("cy") + " ";
    }
    add_element(group, "polyline", {{"points", points}});
    add_element(legend, "li", {{"class", style}}, name);
  }
  if (shown < series.size())
    add_element(figure, "p", {}, counted(series.size() - shown, "more line") + " are in the JSON report.");
}

pugi::xml_node add_figure(pugi::xml_node parent, const char* title, const std::string& caption) {
  const pugi::xml_node figure = add_element(parent, "figure");
  add_element(figure, "h3", {}, title);
  add_element(figure, "figcaption", {}, caption);
  return figure;
}

}  // namespace

void add_plots(pugi::xml_node parent, const Report& report) {
  const Series errors = series_of(report, [](const Result& result, const Target&) {
    return result.policy().plot == Plot::rounding_error;
  });
  if (!errors.empty()) {
    const pugi::xml_node first = add_figure(parent, "Rounding error",
                                            "The worst of all routines, as a share of its bound. Above 1 is "
                                            "a finding; what is off the scale is drawn at its edge.");
    const auto [longest, worst] = extent_of(errors);
    add_plot(first, errors, powers(1, 4, longest), powers(0.001, 10, std::clamp(worst, 1.0, 1000.0)),
             "terms in a sum", "error / bound");
  }
  const Series measured = series_of(
      report, [](const Result& result, const Target&) { return result.policy().plot == Plot::thread_gain; });
  const Series speeds =
      !measured.empty() ? measured : series_of(report, [](const Result& result, const Target& target) {
        return result.policy().plot == Plot::thread_scaling && !target.platform.is_emulated();
      });
  if (speeds.empty()) return;
  const pugi::xml_node second =
      add_figure(parent, "Thread scaling",
                 !measured.empty() ? "The median rate of a large dgemm, with nothing else running."
                                   : "The fastest call of one small dgemm. Other checks shared the cores, "
                                     "unless the run had --jobs 1.");
  const auto [threads, fastest] = extent_of(speeds);
  add_plot(second, speeds, steps(1, threads, 1), steps(0, fastest, 0.1), "threads", "GFLOP/s");
}

void add_trend_plots(pugi::xml_node parent, const Report& report) {
  const auto day_of = [](const std::string& started) {
    tm parts = {};
    strptime(started.c_str(), "%Y-%m-%d", &parts);
    return timegm(&parts) / (24L * 60 * 60);
  };
  for (const Trend& trend : report.trends) {
    const std::string& first = trend.points[0].started;
    Series series;
    for (const Trend::Point& point : trend.points) {
      series["the median"][day_of(point.started) - day_of(first)] = point.usual;
      series["the worst; now " + trend.points.back().worst_on][day_of(point.started) - day_of(first)] =
          point.worst;
    }
    const auto [days, highest] = extent_of(series);
    if (!(highest > 0 && std::isfinite(highest))) continue;
    const pugi::xml_node figure = add_element(parent, "figure");
    add_element(figure, "figcaption", {}, trend.name + ", of " + trend.place);
    add_plot(figure, series, steps(0, days, 1),
             steps(0, highest, std::pow(10, std::floor(std::log10(highest)) - 1)),
             fmt::format("days since {:.10}", first).c_str(), quantity_of(trend.name).unit);
  }
}

}  // namespace numport
