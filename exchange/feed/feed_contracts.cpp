// What a Feed does only for perpetuals: it drives its ContractFetcher, and passes marks, funding
// and their failures on to the listener.
#include <utility>

#include "exchange/feed/feed.hpp"
#include "exchange/feed/feed_clock.hpp"
#include "exchange/feed/feed_session.hpp"

namespace lockstep {

Task<std::vector<FundingRate>> Feed::paced_funding(int pair, Millis from, Millis to) {
  if (const auto now = clock_.now(); is_real_time_)
    co_await clock_.sleep_for(funding_pace_.take_turn(now) - now);
  co_return co_await venue_.funding(pair, from, to);
}

SteadyClock::time_point Feed::next_contract_request(const Session& session) const {
  return contracts_ ? contracts_->next_fetch(session.clock) : SteadyClock::time_point::max();
}

Task<> Feed::fetch_for_contracts(Session* session) {
  co_await contracts_->fetch(&session->clock);
  deliver(*session);
}

/// Fetches what the waiting bars lack, as far as the venue can have it by now.
Task<> Feed::complete_waiting_bars(Session* session) {
  while (waiting_bars() > 0) {
    const auto request = next_contract_request(*session);
    if (request > clock_.now()) break;
    co_await fetch_for_contracts(session);
  }
}

void Feed::handle(Session& session, const MarkPrice& mark) {
  if (!contracts_ || !session.clock.plausible(mark.time)) return;
  if (contracts_->hear(mark)) session.alarm.cancel();
  std::optional<MarkPrice>& latest = session.marks[mark.pair];
  latest = mark;
  if (!takes_quotes(session, session.clock.now())) return;
  latest->candle = sequencer_.awaited();
  listener_.on_mark(*std::exchange(latest, {}));
}

void Feed::deliver_contracts(Session& session) {
  const Millis open = sequencer_.awaited();
  for (int pair = 0; std::cmp_less(pair, options_.pairs); ++pair) {
    for (const FundingRate& settled : contracts_->announce(pair, open + options_.timeframe))
      listener_.on_funding(pair, settled);
    auto mark = std::exchange(session.marks[pair], {});
    if (!mark || mark->time < open) continue;
    mark->candle = open;
    listener_.on_mark(*mark);
  }
}

void Feed::report_contract_trouble(Session& session) {
  const std::string trouble = contracts_->trouble();
  if (trouble == std::exchange(session.told_trouble, trouble)) return;
  if (trouble.empty()) {
    listener_.on_connected();
  } else {
    listener_.on_outage(trouble);
  }
}

}  // namespace lockstep
