#include "backtest/report/html/plots.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "backtest/validation/statistics/statistics.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// An SVG drawing with a plot area, in which coordinates run from 0 to 1, rightward and upward.
class Canvas {
 public:
  Canvas(double width, double height, std::string_view style, std::string_view title)
      : across_{66, width - 14},
        up_{height - 42, 26},
        svg_(fmt::format(R"(<svg class="plot {}" viewBox="0 0 {} {}" role="img" aria-label="{}">)",
                         style, width, height, escape_html(title))) {}

  double x(double place) const { return across_.at(place); }
  double y(double place) const { return up_.at(place); }
  void add(const std::string& markup) { svg_ += markup; }

  void text(double at_x, double at_y, std::string_view anchor, std::string_view words,
            std::string_view style = "") {
    add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", at_x,
                    at_y, anchor, style, escape_html(words)));
  }
  void line(double left, double bottom, double right, double top, std::string_view style) {
    add(fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x(left),
                    y(bottom), x(right), y(top)));
  }
  void label_across(double place, std::string_view words) {
    text(x(place), y(0) + 16, "middle", words);
  }
  void label_up(double place, std::string_view words) {
    text(x(0) - 6, y(place) + 4, "end", words);
  }
  void name_axes(std::string_view across, std::string_view up) {
    text(x(0.5), y(0) + 35, "middle", across, "name");
    text(4, y(1) - 12, "start", up, "name");
  }
  std::string finish() const { return svg_ + "</svg>"; }

 private:
  Interval across_;
  Interval up_;
  std::string svg_;
};

/// Maps values to the plot area's coordinates.
class Scale {
 public:
  Scale(std::vector<double> values, bool may_be_logarithmic) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return;
    const auto [low, high] = std::ranges::minmax(values);
    logarithmic_ = may_be_logarithmic && low > 0 && high > 10 * low;
    const double margin =
        high > low ? (warp(high) - warp(low)) / 25 : std::max(1.0, std::abs(high) / 10);
    range_ = {warp(low) - margin, warp(high) + margin};
  }

  double operator()(double value) const {
    return std::isfinite(value) ? (warp(value) - range_.low) / range_.width() : 0;
  }

  /// Returns a few round values to label the axis with.
  std::vector<double> ticks() const {
    const double rough = range_.width() / 6;
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    if (logarithmic_) step = std::ceil(step);
    std::vector<double> values;
    const double first = std::ceil(range_.low / step);
    for (int tick = 0; tick < 10 && (first + tick) * step <= range_.high; ++tick) {
      const double value = 0.0 + (first + tick) * step;
      values.push_back(logarithmic_ ? std::pow(10, value) : value);
      if (logarithmic_ && range_.width() < 3 && (*this)(3 * values.back()) < 1)
        values.push_back(3 * values.back());
    }
    return values;
  }

 private:
  double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_ = false;
  Interval range_;
};

void draw_levels(Canvas& canvas, const Scale& scale) {
  for (const double tick : scale.ticks()) {
    canvas.line(0, scale(tick), 1, scale(tick), "grid");
    canvas.label_up(scale(tick), fmt::format("{:.6g}", tick));
  }
}

/// Maps 0 to 1 onto dark blue, through teal, to light yellow.
std::string heat_colour(double share) {
  return fmt::format("hsl({:.0f} {:.0f}% {:.0f}%)", 265 - 212 * share, 55 + 35 * share * share,
                     22 + 38 * share);
}

}  // namespace

std::string TimePlot::svg() const {
  std::vector<double> all;
  for (const Curve& curve : curves) {
    all.insert(all.end(), curve.values.begin(), curve.values.end());
    all.insert(all.end(), curve.upper.begin(), curve.upper.end());
  }
  const Scale scale(all, true);
  const auto length = static_cast<double>(std::max<Millis>(times.back() - times.front(), 1));
  const auto place = [&](Millis time) {
    return static_cast<double>(time - times.front()) / length;
  };
  Canvas canvas(1100, 380, "wide", "Equity through time");
  draw_levels(canvas, scale);
  for (const double at : {0.04, 0.27, 0.5, 0.73, 0.96}) {
    canvas.label_across(
        at, format_time(times.front() + static_cast<Millis>(at * length)).substr(0, 10));
  }
  for (const Millis mark : marks) canvas.line(place(mark), 0, place(mark), 1, "guide");

  double legend = canvas.x(0);
  for (const Curve& curve : curves) {
    std::string points;
    const auto add = [&](std::size_t at, double value) {
      points += fmt::format("{:.1f},{:.1f} ", canvas.x(place(times[at])), canvas.y(scale(value)));
    };
    for (std::size_t at = 0; at < curve.values.size(); ++at) add(at, curve.values[at]);
    for (std::size_t at = curve.upper.size(); at-- > 0;) add(at, curve.upper[at]);
    canvas.add(fmt::format(R"(<polyline class="{}" points="{}"/>)", curve.style, points));
    canvas.add(fmt::format(R"(<rect class="{}" x="{}" y="{}" width="14" height="{}"/>)",
                           curve.style, legend, curve.upper.empty() ? 10 : 6,
                           curve.upper.empty() ? 1 : 10));
    canvas.text(legend + 20, 15, "start", curve.label);
    legend += 50 + 6.5 * static_cast<double>(curve.label.size());
  }
  return canvas.finish();
}

TimePlot plot_over_rows(const Market& market, std::size_t first_row,
                        std::vector<TimePlot::Curve> lines) {
  constexpr std::size_t most_points = 1500;
  std::size_t rows = market.rows() - first_row;
  for (const TimePlot::Curve& line : lines) rows = std::min(rows, line.values.size());
  const std::size_t points = std::min(rows, most_points);
  TimePlot plot{.curves = std::move(lines)};
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t row = spread_index(point, points, rows);
    plot.times.push_back(market.time(first_row + row));
    for (TimePlot::Curve& line : plot.curves) line.values[point] = line.values[row];
  }
  for (TimePlot::Curve& line : plot.curves) line.values.resize(points);
  return plot;
}

std::string scatter_svg(std::span<const double> across, std::span<const double> up,
                        const std::string& across_label, const std::string& up_label) {
  std::vector<double> all(across.begin(), across.end());
  all.insert(all.end(), up.begin(), up.end());
  const Scale scale(all, false);
  Canvas canvas(520, 440, "scatter", up_label + " against " + across_label);
  draw_levels(canvas, scale);
  for (const double tick : scale.ticks()) {
    canvas.line(scale(tick), 0, scale(tick), 1, "grid");
    canvas.label_across(scale(tick), fmt::format("{:.6g}", tick));
  }
  canvas.line(0, 0, 1, 1, "guide");
  for (std::size_t at = 0; at < across.size(); ++at) {
    canvas.add(fmt::format(R"(<circle class="dot" cx="{:.1f}" cy="{:.1f}" r="2.2"/>)",
                           canvas.x(scale(across[at])), canvas.y(scale(up[at]))));
  }
  canvas.name_axes(across_label, up_label);
  return canvas.finish();
}

std::string heat_map_svg(const HeatMap& map, const Space& space, const Objective& objective,
                         const Point& winner) {
  const Dimension& across = space.dimensions()[map.across];
  const Dimension& up = space.dimensions()[map.up];
  const bool is_strip = map.across == map.up;
  std::vector<double> scores = map.scores;
  std::erase_if(scores, [](double score) { return !is_defined(score); });
  // The lowest 5% are cut off, or a few very bad cells would leave one colour for all the rest.
  const Interval shown{percentile(scores, 0.05), percentile(scores, 1)};

  Canvas canvas(420, is_strip ? 140 : 380, "heat",
                fmt::format("{} by {} and {}", objective.name(), across.name(), up.name()));
  const auto columns = static_cast<double>(map.columns);
  const auto rows = static_cast<double>(map.rows);
  for (std::size_t cell = 0; cell < map.scores.size(); ++cell) {
    const double score = map.scores[cell];
    if (!is_defined(score)) continue;
    const std::size_t row = cell / map.columns;
    const double share = shown.width() > 0 ? std::max(0.0, (score - shown.low) / shown.width()) : 1;
    canvas.add(fmt::format(
        R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"><title>{:.4g}</title></rect>)",
        canvas.x(static_cast<double>(cell % map.columns) / columns),
        canvas.y(static_cast<double>(row + 1) / rows), canvas.x(1 / columns) - canvas.x(0),
        canvas.y(0) - canvas.y(1 / rows), heat_colour(share), objective.value_of(score)));
  }
  const auto label = [](const Dimension& dimension, double unit) {
    const double value = dimension.value_at(unit);
    return has_named_values(dimension.param()) ? value_text(dimension.param(), value)
                                               : fmt::format("{:.4g}", value);
  };
  for (const double at : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const auto middle = [at](double cells) { return (std::round(at * (cells - 1)) + 0.5) / cells; };
    canvas.label_across(middle(columns), label(across, middle(columns)));
    if (!is_strip) canvas.label_up(middle(rows), label(up, middle(rows)));
  }
  canvas.add(fmt::format(R"(<circle class="ring" cx="{:.1f}" cy="{:.1f}" r="7"/>)",
                         canvas.x(winner[map.across]), canvas.y(is_strip ? 0.5 : winner[map.up])));
  canvas.name_axes(across.name(), is_strip ? "" : up.name());
  canvas.text(canvas.x(1), canvas.y(1) - 12, "end",
              fmt::format("dark {:.3g}, light {:.3g}", objective.value_of(shown.low),
                          objective.value_of(shown.high)));
  return canvas.finish();
}

}  // namespace lockstep
