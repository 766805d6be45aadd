#include "backtest/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"

namespace lockstep {
namespace {

constexpr std::size_t elite_size = 16;
constexpr std::size_t rounds_between_fits = 8;

}  // namespace

Search::Search(const StudyPlan& plan, std::size_t number)
    : plan_(&plan),
      learns_(learns(plan.searches[number].sampler)),
      sampler_(make_sampler(plan.searches[number].sampler, plan.space, plan.settings.grid_levels,
                            {plan.settings.seed, low_word(number)})),
      box_(plan.space.size()) {}

std::vector<Point> Search::ask() {
  const SearchSettings& settings = plan_->settings;
  const auto allowed = [&](const Point& point) {
    return plan_->constraints.empty() || plan_->allows(plan_->space.params_at(point));
  };
  std::vector<Point> points;
  if (rounds_++ == 0) {
    for (const std::vector<double>& params : settings.first_sets) {
      Point point = plan_->space.point_of(params);
      if (points.size() < settings.population / 2 && allowed(point))
        points.push_back(std::move(point));
    }
  }
  std::ranges::move(sampler_->ask(settings.population - points.size(), box_, allowed),
                    std::back_inserter(points));
  return points;
}

void Search::tell(std::span<const Scored> round) {
  const SearchSettings& settings = plan_->settings;
  if (round.empty() || !(learns_ || settings.narrow || settings.widen)) return;
  sampler_->tell(round);

  // A gain in the fifth digit is no progress.
  constexpr double least_gain = 1e-4;
  best_.resize(round.front().scores.size(), Scored::failed);
  ++idle_rounds_;
  for (const Scored& one : round) {
    for (std::size_t objective = 0; objective < best_.size(); ++objective) {
      double& best = best_[objective];
      if (one.scores[objective] <= best + least_gain * std::abs(best)) continue;
      best = one.scores[objective];
      idle_rounds_ = 0;
    }
  }
  if (idle_rounds_ >= settings.patience) {
    restart();
  } else if (settings.narrow || settings.widen) {
    keep_elite(round);
    if (rounds_ % rounds_between_fits == 0 && elite_.size() == elite_size) fit_box();
  }
}

void Search::keep_elite(std::span<const Scored> round) {
  const auto score = [](const Scored& one) { return one.scores.front(); };
  for (const Scored& one : round) {
    const auto place = std::ranges::lower_bound(elite_, score(one), std::greater(), score);
    // A point with the same score as one of the elite is most likely the same set.
    if (score(one) == Scored::failed || (place != elite_.end() && score(*place) == score(one)))
      continue;
    elite_.insert(place, one);
    if (elite_.size() > elite_size) elite_.pop_back();
  }
}

/// Narrows the box to the elite plus a margin, and widens it on a side that the best point is near.
void Search::fit_box() {
  constexpr double margin = 0.1;
  const SearchSettings& settings = plan_->settings;
  for (std::size_t axis = 0; axis < box_.size(); ++axis) {
    const Interval before = box_[axis];
    const double width = before.width();
    const auto at = [axis](const Scored& one) { return one.point[axis]; };
    Interval after = before;
    if (settings.narrow) {
      const auto [lowest, highest] = std::ranges::minmax_element(elite_, {}, at);
      after = {std::max(before.low, at(*lowest) - margin * width),
               std::min(before.high, at(*highest) + margin * width)};
    }
    const Interval limits = settings.widen ? plan_->space.dimensions()[axis].limits() : Interval{};
    const double best = at(elite_.front());
    // At or past the given range, step by at least half of it, or a narrow box would only creep.
    const auto step = [&](bool is_at_edge) {
      return is_at_edge ? std::max(width, 1.0) / 2 : width / 2;
    };
    if (best < before.low + margin * width)
      after.low = std::max(limits.low, before.low - step(before.low <= 0));
    if (best > before.high - margin * width)
      after.high = std::min(limits.high, before.high + step(before.high >= 1));
    box_[axis] = after;
    // A population gathered at the old edge would be slow to explore the widened part.
    if (after.low < std::min(before.low, 0.0) || after.high > std::max(before.high, 1.0))
      sampler_->restart();
  }
}

void Search::restart() {
  sampler_->restart();
  for (Interval& side : box_) side = {std::min(side.low, 0.0), std::max(side.high, 1.0)};
  elite_.clear();
  best_.clear();
  idle_rounds_ = 0;
  ++restarts_;
}

Json Search::save() const {
  Json box = Json::array();
  for (const Interval& side : box_) box.push_back({side.low, side.high});
  return {{"sampler", sampler_->save()},  {"rounds", rounds_},
          {"restarts", restarts_},        {"box", box},
          {"elite", scored_json(elite_)}, {"best", best_},
          {"idle_rounds", idle_rounds_}};
}

void Search::load(const Json& state) {
  sampler_->load(state.at("sampler"));
  rounds_ = state.at("rounds");
  restarts_ = state.at("restarts");
  for (std::size_t axis = 0; axis < box_.size(); ++axis) {
    const Json& side = state.at("box").at(axis);
    box_[axis] = {side.at(0), side.at(1)};
  }
  elite_ = scored_from(state.at("elite"));
  state.at("best").get_to(best_);
  idle_rounds_ = state.at("idle_rounds");
}

}  // namespace lockstep
