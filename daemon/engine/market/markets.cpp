#include "daemon/engine/market/markets.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/time/time.hpp"

namespace lockstep::engine {

Decimal Markets::whole_lots(int pair, const Decimal& quantity) const {
  return quantity.truncated(Decimal::from(instrument(pair).lot.size()));
}

bool Markets::any_closed() const { return std::ranges::any_of(pairs_, &PairMarket::is_closed); }

bool Markets::all_closed() const { return std::ranges::all_of(pairs_, &PairMarket::is_closed); }

std::string Markets::describe_not_trading(int pair, bool has_position) const {
  return fmt::format("{} is not trading (it is {}){}", name(pair), pairs_[pair].listing.closed_as,
                     has_position ? ", so its position cannot be closed or its stop moved" : "");
}

std::string Markets::describe_delisting(int pair) const {
  return fmt::format("the venue will delist {} and settle its positions at {}", name(pair),
                     format_time(pairs_[pair].listing.delisting_at));
}

void Markets::start(int pair, const Listing& listing, double last_close, bool has_position) {
  pairs_[pair].catching_up = !broker_.keeps_account && !broker_.fills_by_candle;
  pairs_[pair].is_closed = broker_.enforces_rules && listing.has_hours;
  set_price(pair, last_close);
  set_listing(pair, listing, has_position);
}

bool Markets::set_listing(int pair, Listing listing, bool has_position) {
  // Paper trading keeps the steps of its epoch, and has every kind of order.
  if (!broker_.enforces_rules)
    listing = {.closed_as = listing.closed_as, .has_hours = listing.has_hours};
  const Listing before = std::exchange(pairs_[pair].listing, listing);
  if (listing.closed_as != before.closed_as) {
    outbox_.note("listing",
                 listing.trades() ? name(pair) + " is trading again"
                                  : describe_not_trading(pair, has_position),
                 !listing.trades());
  }
  if (listing.trades() && listing.delisting_at != 0 && listing.delisting_at != before.delisting_at)
    outbox_.note("listing", describe_delisting(pair) + ", so it gets no more entries", true);
  if (broker_.enforces_rules && listing.trades() && instrument(pair) != listing.instrument) {
    settings_.instruments[pair] = listing.instrument;
    outbox_.note("listing", name(pair) + ": the venue has changed its tick, lot or minimum");
  }
  return listing.closed_as != before.closed_as || listing.instrument != before.instrument;
}

void Markets::begin_bar(const Bar& bar) {
  if (last_bar_ && bar.time <= *last_bar_) {
    throw std::logic_error(fmt::format("the bar of {} came out of order", format_time(bar.time)));
  }
  last_bar_ = candle_ = bar.time;
  delay_ = timeframe() + bar.age;
  was_away_ = bar.interrupted;
}

void Markets::set_hole(int pair, bool in_hole) {
  const bool was_in_hole = std::exchange(pairs_[pair].in_hole, in_hole);
  if (!in_hole || was_in_hole || pairs_[pair].listing.has_hours) return;
  outbox_.note("hole", fmt::format("{}: the venue has no candle for {}", name(pair),
                                   format_time(last_bar_.value())));
}

bool Markets::on_quote(const ExecutableQuote& quote) {
  candle_ = quote.time;
  delay_ = quote.delay;
  PairMarket& market = pairs_.at(quote.pair);
  market.bid = quote.bid;
  market.ask = quote.ask;
  market.is_quoted = true;
  market.spread = 2 * (quote.ask - quote.bid) / (quote.ask + quote.bid);
  return std::exchange(market.is_closed, false) && broker_.enforces_rules;
}

void Markets::set_marks(const Bar& bar, double ContractCell::* mark) {
  for (std::size_t pair = 0; pair < bar.cells.size(); ++pair)
    pairs_[pair].mark = bar.candles[pair] ? bar.cells[pair].*mark : 0;
}

void Markets::restore_tiers(int pair, const std::vector<MarginTier>& stated) {
  if (account().trades_perpetuals())
    pairs_[pair].tiers = stated.empty() ? settings_.tiers_of(name(pair)) : stated;
}

void Markets::on_tiers(const MarginTiersStated& stated) {
  if (stated.pair >= count() || stated.tiers.empty()) return;
  if (std::exchange(pairs_[stated.pair].tiers, stated.tiers) != stated.tiers)
    outbox_.record(stated);
}

bool Markets::set_catching_up(int pair, bool catching_up) {
  return std::exchange(pairs_[pair].catching_up, catching_up);
}

}  // namespace lockstep::engine
