#include "daemon/engine/portfolio/paper_margin.hpp"

#include "kernels/execution/closeout.hpp"

namespace lockstep::engine {

/// Equity at those prices, less the margin that must be kept. A cash account keeps none.
double PaperMargin::surplus_at(const std::function<double(int pair)>& price_of) const {
  double surplus = portfolio_.cash() - portfolio_.unpaid_holding_cost();
  for (int pair = 0; pair < markets_.count(); ++pair) {
    if (const auto& position = portfolio_.position(pair))
      surplus +=
          margin_surplus(position->trip(), markets_.account(), price_of(pair), markets_[pair].rate);
  }
  return surplus;
}

void PaperMargin::check_at_quotes() {
  if (broker_.closes_out || broker_.fills_by_candle) return;
  const double surplus = surplus_at([this](int pair) { return portfolio_.exit_price(pair); });
  for (int pair = 0; surplus <= 0 && pair < markets_.count(); ++pair) {
    if (!portfolio_.position(pair) || plans_[pair].leaves_whole()) continue;
    outbox_.note("risk", markets_.name(pair) + " is closed out for lack of margin", true);
    plans_.leave_whole(pair, closeout_tag);
    converger_.converge(pair);
  }
}

double PaperMargin::price_along(int pair, const PriceRanges& ranges, double along) const {
  const std::optional<BidAsk>& quotes = ranges.quotes.at(pair);
  if (!quotes) return portfolio_.last_close(pair);
  return exit_quote_along(*quotes, portfolio_.side(pair), plans_[pair].levels, along);
}

void PaperMargin::check_along_candle(const PriceRanges& ranges) {
  const auto surplus_along = [&](double along) {
    return surplus_at([&](int pair) { return price_along(pair, ranges, along); });
  };
  const bool was_ruined = markets_.last_bar() && portfolio_.equity_at_last_bar() <= 0;
  const Closeout closeout =
      was_ruined ? Closeout{.is_due = true} : find_closeout(surplus_along(0), surplus_along(1));
  if (!closeout.is_due) return;
  // A ruined account gives up everything. Any other keeps the pairs that have no candle.
  const bool is_ruined = was_ruined || !markets_.account().on_margin();
  for (int pair = 0; pair < markets_.count(); ++pair) {
    const bool is_held = portfolio_.position(pair).has_value();
    if (!is_ruined && !(is_held && ranges.quotes[pair])) continue;
    plans_.withdraw_entry(pair);
    if (is_held) close_out(pair, price_along(pair, ranges, closeout.along), ranges.time);
    converger_.converge(pair);
  }
}

void PaperMargin::close_out(int pair, double quoted, Millis time) {
  const double direction = -portfolio_.side(pair);
  // Rounding must not leave a ruined account a crumb to trade on.
  const double worse = quoted * (1 + direction * 1e-14);
  const Decimal price = Decimal::from(markets_.rules(pair).at_market(direction, worse));
  const Decimal quantity = portfolio_.quantity(pair);
  const Fill fill{.venue_id = fmt::format("paper-closeout-{}", portfolio_.position(pair)->id()),
                  .time = time,
                  .quantity = quantity,
                  .price = price,
                  .fee = quantity * price * Decimal::from(markets_.account().taker_fee)};
  reports_.handle(VenueExit{pair, VenueExit::By::closeout, {}, fill});
}

}  // namespace lockstep::engine
