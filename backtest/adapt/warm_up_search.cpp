#include "backtest/adapt/warm_up_search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "backtest/adapt/policy.hpp"

namespace lockstep {

Millis longest_warmup(std::size_t limit, std::size_t pairs, Millis timeframe) {
  return timeframe * static_cast<Millis>(limit / pairs);
}

void WarmUpSearch::take(std::vector<WarmUpTrial> trials) {
  trials_.resize(trials.size());
  bool is_enough = true;
  bool may_have_more = false;
  for (std::size_t pair = 0; pair < trials.size(); ++pair) {
    if (trials[pair].dependence == Dependence::none) continue;
    is_enough = false;
    may_have_more = may_have_more || trials[pair].candles > trials_[pair].candles;
  }
  trials_ = std::move(trials);
  if (is_enough) {
    outcome_ = Outcome::enough;
  } else if (may_have_more && length_ >= bounds_.limit) {
    outcome_ = Outcome::at_limit;
  } else if (!may_have_more || length_ >= bounds_.available) {
    outcome_ = Outcome::lacks_candles;
  } else {
    length_ = std::min({2 * length_, bounds_.limit, bounds_.available});
  }
}

std::string WarmUpSearch::shortfall(std::span<const std::string> pairs,
                                    std::string_view source) const {
  if (outcome_ == Outcome::enough) return "";
  const auto worst = std::ranges::max_element(trials_, {}, &WarmUpTrial::dependence);
  const auto others = std::ranges::count_if(trials_, [&](const WarmUpTrial& trial) {
    return &trial != &*worst && trial.dependence != Dependence::none;
  });
  return fmt::format(
      "the warm-up of {}{} is too short: {} only {} candles, and more history {}, so trades may "
      "differ from a backtest that has more",
      pairs[worst - trials_.begin()], others == 0 ? "" : fmt::format(" (and of {} more)", others),
      outcome_ == Outcome::at_limit ? "market.warmup_limit allows" : fmt::format("{} has", source),
      worst->candles,
      worst->dependence == Dependence::in_decisions ? "could change the strategy's decisions"
                                                    : "would still change the strategy's state");
}

Millis find_warmup(const StrategyChoice& strategy, const AccountSettings& terms,
                   const History& history, Millis start) {
  const auto before = [&](Millis length) {
    return history.between(std::max(history.first, start - length), start);
  };
  const std::size_t pairs = before(0).pairs().size();
  WarmUpSearch search({takeover_warmup(strategy, history.timeframe),
                       longest_warmup(default_warmup_limit, pairs, history.timeframe),
                       start - history.first});
  while (search.outcome() == WarmUpSearch::Outcome::searching)
    search.take(try_warm_up(strategy, terms, before(search.length())));
  return search.length();
}

}  // namespace lockstep
