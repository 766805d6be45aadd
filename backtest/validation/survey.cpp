#include "backtest/validation/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "backtest/validation/statistics/statistics.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::size_t cell_at(double unit, std::size_t cells) {
  return std::min(static_cast<std::size_t>(unit * static_cast<double>(cells)), cells - 1);
}

/// Returns the dimensions to map. The maps of all pairs of many dimensions would not fit into
/// memory, so of those it takes the few along which the mean score varies most.
std::vector<std::size_t> axes_to_map(const Space& space, Study& study) {
  constexpr std::size_t most_mapped_whole = 16;
  constexpr std::size_t chosen = 4;
  constexpr std::size_t parts = 4;
  std::vector<std::size_t> axes(space.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (axes.size() <= most_mapped_whole) return axes;
  struct Part {
    double sum = 0;
    double trials = 0;
  };
  std::vector<std::array<Part, parts>> along(axes.size());
  study.scan([&](const Trial& trial) {
    if (!trial.can_win()) return;
    const Point point = space.point_of(trial.params);
    for (const std::size_t axis : axes) {
      Part& part = along[axis].at(cell_at(point[axis], parts));
      part.sum += trial.scores.front();
      ++part.trials;
    }
  });
  // This is the variance between the parts, up to terms that all dimensions share.
  const auto rank = [&](std::size_t axis) {
    double squares = 0;
    for (const Part& part : along[axis])
      squares += part.sum * part.sum / std::max(part.trials, 1.0);
    return std::pair(-squares, axis);
  };
  std::ranges::sort(axes, {}, rank);
  axes.resize(chosen);
  std::ranges::sort(axes);
  return axes;
}

class HeatMapper {
 public:
  HeatMapper(const Space& space, std::span<const std::size_t> axes, std::size_t trials)
      : space_(&space) {
    const auto most =
        static_cast<std::size_t>(std::clamp(std::sqrt(static_cast<double>(trials) / 4), 4.0, 32.0));
    const auto cells = [&](std::size_t axis) {
      const std::size_t count = space.dimensions()[axis].count();
      return count == 0 ? most : std::min(count, most);
    };
    for (const std::size_t across : axes) {
      for (const std::size_t up : axes) {
        if (up > across) maps_.push_back({across, up, cells(across), cells(up)});
      }
    }
    if (space.size() == 1) maps_.push_back({0, 0, cells(0), 1});
    for (HeatMap& map : maps_) map.scores.assign(map.columns * map.rows, undefined);
  }

  void add(const Trial& trial) {
    const Point point = space_->point_of(trial.params);
    for (HeatMap& map : maps_) {
      double& best = map.scores[cell_at(point[map.up], map.rows) * map.columns +
                                cell_at(point[map.across], map.columns)];
      best = greater(best, trial.scores.front());
    }
  }

  std::vector<HeatMap> most_telling() {
    constexpr std::size_t shown = 6;
    std::multimap<double, HeatMap, std::greater<>> by_spread;
    for (HeatMap& map : maps_) {
      std::vector<double> scores = map.scores;
      std::erase_if(scores, [](double score) { return !is_defined(score); });
      if (!scores.empty())
        by_spread.emplace(percentile(scores, 0.9) - percentile(scores, 0.1), std::move(map));
    }
    std::vector<HeatMap> maps;
    for (auto& [spread, map] : by_spread) {
      if (maps.size() < shown) maps.push_back(std::move(map));
    }
    return maps;
  }

 private:
  const Space* space_;
  std::vector<HeatMap> maps_;
};

void add_to_front(std::vector<Trial>& front, const Trial& trial,
                  std::span<const std::size_t> objectives) {
  const auto covers = [&](const Trial& better, const Trial& worse) {
    return std::ranges::all_of(objectives, [&](std::size_t objective) {
      return better.scores[objective] >= worse.scores[objective];
    });
  };
  if (std::ranges::any_of(front, [&](const Trial& other) { return covers(other, trial); })) return;
  std::erase_if(front, [&](const Trial& other) { return covers(trial, other); });
  front.push_back(trial);
}

/// Keeps a random sample in a random order (reservoir sampling). `seen` includes `trial`.
void add_to_sample(std::vector<Trial>& sample, const Trial& trial, std::size_t seen, Draws& draws) {
  const std::size_t place = draws.below(seen);
  if (seen <= Survey::largest_sample) {
    sample.push_back(trial);
    std::swap(sample[place], sample.back());
  } else if (place < sample.size()) {
    sample[place] = trial;
  }
}

}  // namespace

std::string describe_failures(std::size_t trials,
                              const std::map<std::string, std::size_t>& failures) {
  if (trials == 0) return "no set of the grid meets the constraints";
  std::vector<std::string> reasons;
  std::size_t others = trials;
  for (const auto& [reason, count] : failures) {
    reasons.push_back(fmt::format("{} ({})", reason, count));
    others -= count;
  }
  if (others > 0) reasons.push_back(fmt::format("the first objective is undefined ({})", others));
  return fmt::format("none of the {} trials can win: {}", trials, join(reasons, "; "));
}

Survey::Survey(Study& study, const StudyPlan& plan, bool with_heat_maps) {
  for (const SearchPlan& search : plan.searches)
    searches.push_back({.leader = {search.objectives.front()}});
  std::optional<HeatMapper> mapper;
  if (with_heat_maps) mapper.emplace(plan.space, axes_to_map(plan.space, study), study.count());
  Draws draws{plan.settings.seed, ~0U};
  Digest all;
  study.scan([&](const Trial& trial) {
    ++trials;
    all.add(static_cast<double>(trial.search));
    for (const double value : trial.params) all.add(value);
    add_to(all, trial.metrics);
    for (const double score : trial.scores) all.add(score);

    SearchSurvey& search = searches[trial.search];
    ++search.trials;
    // Sample failed trials too, or a constraint on results would hide the winner's rivals.
    if (trial.metrics.trades > 0) add_to_sample(sample, trial, ++traded, draws);
    if (!trial.failure.empty()) {
      ++failures[trial.failure];
      return;
    }
    leader.consider(trial);
    search.leader.consider(trial);
    const std::vector<std::size_t>& objectives = plan.searches[trial.search].objectives;
    if (objectives.size() > 1) add_to_front(search.front, trial, objectives);
    if (mapper && trial.can_win()) mapper->add(trial);
  });
  digest = all.finish();
  if (mapper) heat_maps = mapper->most_telling();
  for (SearchSurvey& search : searches) {
    std::ranges::sort(search.front, {}, [&](const Trial& trial) {
      return std::pair(-trial.scores[search.leader.objective], trial.number);
    });
  }
}

}  // namespace lockstep
