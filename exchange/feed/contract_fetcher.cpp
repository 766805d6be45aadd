#include "exchange/feed/contract_fetcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/log.hpp"
#include "exchange/feed/feed_clock.hpp"
#include "exchange/feed/venue_clock.hpp"

namespace lockstep {

ContractFetcher::ContractFetcher(Venue& venue, const FeedClock& clock, FundingPace& pace,
                                 ContractBars bars)
    : venue_(venue), clock_(clock), pace_(pace), bars_(std::move(bars)) {}

void ContractFetcher::push(Bar bar, const std::vector<bool>& dormant) {
  bars_.push(std::move(bar), dormant);
  // Each bar gets one attempt, so that it does not go without what the venue has again.
  for (Route& route : routes_) {
    if (route.quiet_until > clock_.now()) continue;
    route.retry_at = route.quiet_until;
    route.is_down = false;
  }
}

std::optional<Bar> ContractFetcher::pop() {
  const auto holds_bar = [this](const Route& route) {
    return bars_.lacks(route.what) && is_worth_waiting_for(route);
  };
  if (waiting() == 0 || std::ranges::any_of(routes_, holds_bar)) return std::nullopt;
  for (Route& route : routes_)
    route.was_missed = route.was_missed || (route.is_down && bars_.lacks(route.what));
  return bars_.pop();
}

SteadyClock::time_point ContractFetcher::next_turn(const Route& route) const {
  return route.what == For::funding ? std::max(route.retry_at, pace_.next_turn()) : route.retry_at;
}

bool ContractFetcher::is_worth_waiting_for(const Route& route) const {
  const bool is_rationed = route.what == For::funding && pace_.next_turn() > clock_.now();
  return !is_rationed && !route.is_down;
}

std::optional<ContractFetcher::Plan> ContractFetcher::plan(const VenueClock& venue_clock) const {
  const Millis venue_now = venue_clock.now();
  const SteadyClock::time_point now = clock_.now();
  const auto rank = [](const Plan& one) { return std::pair(one.at, !one.request.holds_up_bar); };
  std::optional<Plan> next;
  for (const Route& route : routes_) {
    const auto request = bars_.next_request(route.what, venue_now);
    if (!request) continue;
    const std::chrono::milliseconds wait(
        venue_clock.replay() ? 0 : std::min(request->at - venue_now, millis_per_day));
    const Plan own{*request, std::max(now + wait, next_turn(route))};
    if (!next || rank(own) < rank(*next)) next = own;
  }
  return next;
}

SteadyClock::time_point ContractFetcher::next_fetch(const VenueClock& venue_clock) const {
  const auto next = plan(venue_clock);
  return next ? next->at : SteadyClock::time_point::max();
}

Task<> ContractFetcher::fetch(const VenueClock* venue_clock) {
  const ContractBars::Request request = plan(*venue_clock).value().request;
  Route& route = *std::ranges::find(routes_, request.what, &Route::what);
  const SteadyClock::time_point sent = clock_.now();
  try {
    if (request.what == For::marks) {
      const auto marks = co_await venue_.marks(request.pair, request.from, request.to);
      bars_.answer(request, marks);
    } else {
      if (!venue_clock->replay()) pace_.take_turn(sent);
      const auto settlements = co_await venue_.funding(request.pair, request.from, request.to);
      bars_.answer(request, settlements);
    }
    route.backoff.reset();
    route.failing_since.reset();
    route.is_down = false;
    route.was_missed = route.was_missed && bars_.has_failed(route.what);
  } catch (const TransportError& error) {
    if (venue_clock->stepped()) throw;
    bars_.fail(request);
    note_failure(route, error, sent);
  }
}

void ContractFetcher::note_failure(Route& route, const TransportError& error,
                                   SteadyClock::time_point sent) {
  constexpr std::chrono::seconds patience{10};
  log_warning("venue: {} cannot be fetched yet: {}", route.gives, error.what());
  const SteadyClock::time_point now = clock_.now();
  route.error = error.what();
  if (!route.failing_since) route.failing_since = sent;
  route.quiet_until = now + error.retry_after;
  route.retry_at = std::max(now + route.backoff.next(), route.quiet_until);
  route.is_down = route.retry_at > *route.failing_since + patience;
}

std::string ContractFetcher::trouble() const {
  for (const Route& route : routes_) {
    if (route.was_missed)
      return fmt::format("{}; candles go on without its {}", route.error, route.gives);
  }
  return {};
}

}  // namespace lockstep
