#include "backtest/search/space.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/run/grid.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

double value_of(const Param& param, std::string_view text) {
  const auto value = parse_number(trim(text));
  if (!value) {
    throw InputError(
        "{} is not a number; write name=low:high, name=low:high:log, name=first:last:step or "
        "name=a,b,c, with spaces between parameters",
        excerpt(text));
  }
  check_param(param, *value);
  return *value;
}

std::size_t values_in(const Dimension& dimension, std::size_t levels) {
  if (dimension.is_listed()) return dimension.count();
  return dimension.count() == 0 ? levels : std::min(levels, dimension.count());
}

}  // namespace

Dimension::Dimension(const StrategyModule& strategy, std::string_view text)
    : index_(param_index(strategy, trim(split(text, '=').front()))),
      param_(strategy.params[index_]),
      range_{param_.min, param_.max},
      step_(param_.whole ? 1 : 0) {
  const std::size_t equals = text.find('=');
  if (has_named_values(param_)) {
    choices_ = parse_axis(strategy, text).values;
    if (const SearchRange& search = param_.search;
        search.is_given && equals == std::string_view::npos)
      std::erase_if(choices_,
                    [&](double value) { return value < search.low || value > search.high; });
  } else if (equals == std::string_view::npos) {
    take_declared_range();
  } else {
    read_numbers(strategy, text);
  }
  std::ranges::sort(choices_);
  choices_.erase(std::ranges::unique(choices_).begin(), choices_.end());
  if (choices_.empty() && range_.width() == 0) choices_ = {range_.low};
  warped_ = {warp(range_.low), warp(range_.high + step_)};
  if (step_ > 0) return;
  // Keep five digits of the range's width or, on a logarithmic range, of its low end if smaller.
  const double finest = logarithmic_ ? std::min(range_.low, range_.width()) : range_.width();
  while (finest * scale_ < 1e4 && scale_ < 1e22) scale_ *= 10;
}

void Dimension::read_numbers(const StrategyModule& strategy, std::string_view text) {
  const std::string_view values = text.substr(text.find('=') + 1);
  const auto parts = split(values, ':');
  logarithmic_ = parts.size() == 3 && trim(parts[2]) == "log";
  if (parts.size() == 1) {
    for (const auto choice : split(values, ',')) choices_.push_back(value_of(param_, choice));
  } else if (parts.size() == 2 || logarithmic_) {
    read_range(parts[0], parts[1]);
  } else {
    for (const auto part : parts) {
      if (!parse_number(trim(part))) value_of(param_, part);
    }
    choices_ = parse_axis(strategy, text).values;
  }
}

void Dimension::take_declared_range() {
  const SearchRange& search = param_.search;
  if (!search.is_given) return;
  range_ = {search.low, search.high};
  if (param_.whole || search.decimals < 0) return;
  const double scale = to_the_power(10.0, search.decimals);
  // An end such as 0.07 is a hair off its multiple of the step, and must still count as on it.
  // Adding 0 turns -0 into 0.
  constexpr double hair = 1e-6;
  const Interval on_steps{0.0 + std::ceil(search.low * scale - hair) / scale,
                          std::floor(search.high * scale + hair) / scale};
  if (on_steps.width() < 0) return;
  range_ = {std::max(on_steps.low, search.low), std::min(on_steps.high, search.high)};
  scale_ = scale;
  step_ = 1 / scale;
}

void Dimension::read_range(std::string_view low, std::string_view high) {
  range_ = {value_of(param_, low), value_of(param_, high)};
  if (range_.high < range_.low) {
    throw InputError("{} is less than {}; put the smaller first", range_.high, range_.low);
  }
  if (logarithmic_ && range_.low <= 0) throw InputError("a logarithmic range must start above 0");
}

double Dimension::warp(double value) const { return logarithmic_ ? natural_log(value) : value; }

std::size_t Dimension::count() const {
  if (is_listed()) return choices_.size();
  return step_ > 0 ? static_cast<std::size_t>(std::round(range_.width() * scale_)) + 1 : 0;
}

double Dimension::value_at(double unit) const {
  if (is_listed()) {
    const auto count = static_cast<double>(choices_.size());
    return choices_[static_cast<std::size_t>(std::clamp(unit * count, 0.0, count - 1))];
  }
  const double exact = logarithmic_ ? exponential(warped_.at(unit)) : warped_.at(unit);
  const double value =
      (step_ > 0 ? std::floor(exact * scale_) : std::round(exact * scale_)) / scale_;
  // Adding 0 turns -0 into 0, as storing the value in a study would.
  return 0.0 +
         std::clamp(value, unit < 0 ? param_.min : range_.low, unit > 1 ? param_.max : range_.high);
}

double Dimension::unit_of(double value) const {
  if (is_listed()) {
    const auto place = std::ranges::lower_bound(choices_, value) - choices_.begin();
    return (static_cast<double>(place) + 0.5) / static_cast<double>(choices_.size());
  }
  if (logarithmic_ && value <= 0) return -1;
  return (warp(value + step_ / 2) - warped_.low) / warped_.width();
}

Interval Dimension::limits() const {
  if (is_listed()) return {};
  return {std::min(0.0, unit_of(param_.min)), std::max(1.0, unit_of(param_.max))};
}

Space::Space(const StrategyChoice& base, std::span<const std::string> texts) : base_(base.params) {
  for (const std::string& text : texts) {
    const Dimension dimension(*base.module, text);
    if (std::ranges::count(dimensions_, dimension.index(), &Dimension::index) > 0) {
      throw InputError("{} has two ranges; keep one", dimension.name());
    }
    dimensions_.push_back(dimension);
  }
  if (dimensions_.empty())
    throw InputError("{} has no parameter left to search", base.module->name);
}

std::vector<double> Space::params_at(const Point& point) const {
  std::vector<double> params = base_;
  for (std::size_t axis = 0; axis < size(); ++axis) {
    params[dimensions_[axis].index()] = dimensions_[axis].value_at(point[axis]);
  }
  return params;
}

Point Space::point_of(std::span<const double> params) const {
  Point point;
  point.reserve(size());
  for (const Dimension& dimension : dimensions_) {
    point.push_back(std::clamp(dimension.unit_of(params[dimension.index()]), 0.0, 1.0));
  }
  return point;
}

std::vector<std::vector<double>> Space::grid(std::size_t levels) const {
  std::vector<std::vector<double>> axes;
  for (const Dimension& dimension : dimensions_) {
    const std::size_t count = values_in(dimension, levels);
    std::vector<double>& units = axes.emplace_back();
    for (std::size_t level = 0; level < count; ++level) {
      const auto place = static_cast<double>(level);
      if (dimension.is_listed()) {
        units.push_back((place + 0.5) / static_cast<double>(count));
      } else if (count == dimension.count()) {
        units.push_back(dimension.unit_of(dimension.value_at(0) + place * dimension.step()));
      } else {
        units.push_back(place / static_cast<double>(count - 1));
      }
    }
    // The low end of a logarithmic range has fewer whole numbers than levels.
    const auto value = [&](double unit) { return dimension.value_at(unit); };
    units.erase(std::ranges::unique(units, {}, value).begin(), units.end());
  }
  return axes;
}

double Space::grid_size(std::size_t levels) const {
  double sets = 1;
  for (const Dimension& dimension : dimensions_)
    sets *= static_cast<double>(values_in(dimension, levels));
  return sets;
}

std::size_t Space::levels_within(std::size_t trials) const {
  std::size_t levels = 2;
  while (grid_size(levels + 1) <= static_cast<double>(trials) &&
         grid_size(levels + 1) > grid_size(levels)) {
    ++levels;
  }
  return levels;
}

}  // namespace lockstep
