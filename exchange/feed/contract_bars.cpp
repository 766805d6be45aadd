#include "exchange/feed/contract_bars.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "exchange/feed/funding_pace.hpp"

namespace lockstep {

ContractBars::ContractBars(std::span<const Millis> funding_from, Millis timeframe, Millis first,
                           Millis rest_lag)
    : timeframe_(timeframe), first_(first), rest_lag_(rest_lag) {
  // Pairs settle together, so the more there are, the less often each can be asked for.
  const Millis between_asks =
      std::max<Millis>(5 * millis_per_second, std::ssize(funding_from) * FundingPace::gap.count());
  contracts_.reserve(funding_from.size());
  for (const Millis from : funding_from)
    contracts_.push_back({MarkCandles(timeframe), FundingWatch(from, timeframe, between_asks)});
}

void ContractBars::connect(bool is_replay) {
  is_replay_ = is_replay;
  for (Contract& contract : contracts_) {
    contract.last_heard = 0;
    contract.funding.set_replay(is_replay);
  }
}

bool ContractBars::hear(const MarkPrice& mark) {
  Contract& contract = contracts_[mark.pair];
  if (is_replay_ || mark.time < contract.last_heard) return false;
  const bool follows_break =
      mark.time > std::exchange(contract.last_heard, mark.time) + longest_mark_silence;
  if (mark.time >= first_)
    contract.marks.add_price(mark, mark.time - (mark.time - first_) % timeframe_, follows_break);
  return contract.funding.hear(mark);
}

void ContractBars::push(Bar bar, const std::vector<bool>& dormant) {
  std::vector<bool> needs(contracts_.size());
  for (std::size_t pair = 0; pair < needs.size(); ++pair)
    needs[pair] = bar.candles[pair] || !dormant[pair];
  bars_.push_back({std::move(bar), std::move(needs)});
}

bool ContractBars::lacks(For what, int pair) const {
  if (bars_.empty() || !bars_.front().needs[pair]) return false;
  const Millis open = bars_.front().bar.time;
  const Contract& contract = contracts_[pair];
  return what == For::marks ? !contract.marks.is_known(std::min(next_open_, open), open)
                            : !contract.funding.is_known_to(open + timeframe_);
}

bool ContractBars::lacks(For what) const {
  for (int pair = 0; std::cmp_less(pair, contracts_.size()); ++pair) {
    if (lacks(what, pair)) return true;
  }
  return false;
}

Bar ContractBars::pop() {
  Bar bar = std::move(bars_.front().bar);
  bars_.pop_front();
  for (Contract& contract : contracts_) {
    std::vector<Candle> skipped = contract.marks.between(next_open_, bar.time);
    bar.contracts.push_back({contract.marks.take(bar.time),
                             contract.funding.take(bar.time + timeframe_), std::move(skipped)});
  }
  next_open_ = bar.time + timeframe_;
  return bar;
}

std::optional<ContractBars::Request> ContractBars::marks_request(int pair, Millis now) const {
  if (!lacks(For::marks, pair)) {
    // Its bar has gone, but only an answer shows that the trouble is over.
    const auto& failure = contracts_[pair].failure(For::marks);
    return failure ? std::optional(failure->request) : std::nullopt;
  }
  const Millis open = bars_.front().bar.time;
  const Millis lag = is_replay_ ? 0 : rest_lag_;
  const Millis at = open + timeframe_ + lag;
  const Millis to = std::min(bars_.back().bar.time, std::max(at, now) - lag - timeframe_) + 1;
  return Request{For::marks, pair, std::min(next_open_, open), to, at};
}

std::optional<ContractBars::Request> ContractBars::funding_request(int pair, Millis now) const {
  const Contract& contract = contracts_[pair];
  const bool waits = lacks(For::funding, pair);
  std::optional<Millis> at = contract.funding.next_ask(
      waits ? std::optional(bars_.front().bar.time + timeframe_) : std::nullopt);
  if (contract.failure(For::funding)) at = now;
  if (!at) return std::nullopt;
  return Request{For::funding,           pair, contract.funding.wanted_from(),
                 std::max(*at, now) + 1, *at,  waits};
}

std::optional<ContractBars::Request> ContractBars::next_request(For what, Millis now) const {
  // A replay that was restarted may show an earlier time than that of the bars that it has sent.
  if (is_replay_ && !bars_.empty()) now = std::max(now, bars_.back().bar.time + timeframe_);
  // Of those that are due, one that keeps failing must not keep the others from their turns.
  const auto rank = [&](const Request& one) {
    const auto& failure = contracts_[one.pair].failure(what);
    return std::tuple(std::max(one.at, now), failure ? failure->number : 0, !one.holds_up_bar,
                      one.at);
  };
  std::optional<Request> next;
  for (int pair = 0; std::cmp_less(pair, contracts_.size()); ++pair) {
    const auto request = what == For::marks ? marks_request(pair, now) : funding_request(pair, now);
    if (request && (!next || rank(*request) < rank(*next))) next = request;
  }
  if (next) next->at = std::max(next->at, now);
  return next;
}

void ContractBars::fail(const Request& request) {
  Failure failure{request, ++failures_};
  failure.request.holds_up_bar = false;
  contracts_[request.pair].failure(request.what) = failure;
}

bool ContractBars::has_failed(For what) const {
  return std::ranges::any_of(
      contracts_, [what](const Contract& contract) { return contract.failure(what).has_value(); });
}

void ContractBars::answer(const Request& request, std::span<const Candle> marks) {
  contracts_[request.pair].marks.add_fetched(marks, request.to);
  contracts_[request.pair].failure(For::marks).reset();
}

void ContractBars::answer(const Request& request, std::span<const FundingRate> settlements) {
  contracts_[request.pair].funding.add_fetched(settlements, request.at);
  contracts_[request.pair].failure(For::funding).reset();
}

}  // namespace lockstep
