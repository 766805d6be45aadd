#include "daemon/engine/portfolio/paper_contracts.hpp"

#include <utility>

#include "daemon/engine/portfolio/marked_account.hpp"
#include "kernels/execution/contract_steps.hpp"

namespace lockstep::engine {

/// The paper account as contract_steps.hpp and liquidation.hpp change it: in the candle of
/// `ranges`, or at the latest marks if that is null.
struct PaperContracts::PaperAccount : MarkedAccount {
  PaperContracts& paper;
  const PriceRanges* ranges;
  Millis candle;
  Millis delay = 0;

  /// A candle that comes late says nothing of a position that has changed since its close.
  bool has_candle(int pair) const {
    return ranges == nullptr ||
           (ranges->quotes.at(pair).has_value() && trip(pair).last_fill_time <= candle);
  }

  ContractCell cell(int pair) const {
    return ranges != nullptr && has_candle(pair) ? ranges->bar->cells.at(pair)
                                                 : MarkedAccount::cell(pair);
  }

  double reached_stop(int pair) const {
    if (ranges == nullptr || !has_candle(pair)) return 0;
    const Levels& levels = paper.plans_[pair].levels;
    const double side = trip(pair).held.side;
    return reaches_stop(levels, side, ranges->quotes[pair]->worst(-side)) ? levels.stop : 0;
  }

  void cancel_entry(int pair) const {
    paper.plans_.note_stopped_entry(pair, {Cause::liquidation, "the account was liquidated"});
    paper.plans_.withdraw_entry(pair);
    paper.converger_.converge(pair);
  }

  void liquidate(int pair, const Liquidation& taken) const {
    cancel_entry(pair);
    const Fill fill{.venue_id = fmt::format("paper-liquidation-{}", portfolio.position(pair)->id()),
                    .time = candle,
                    .quantity = portfolio.quantity(pair),
                    .price = Decimal::from(taken.price),
                    .fee = Decimal::from(taken.fee),
                    .delay = delay};
    paper.reports_.handle(VenueExit{pair, VenueExit::By::liquidation, {}, fill});
  }

  /// What is settled inside a candle is booked as one sum, at the candle's last moment.
  void fund(int pair, double amount) const {
    const bool is_at_open = ranges->step == PriceRanges::Step::at_open;
    paper.portfolio_.pay(
        {pair, is_at_open ? candle : candle + markets.timeframe() - 1, Decimal::from(amount)});
  }

  double& quantity_after_open(int pair) const {
    return paper.progress_.quantities_after_open.at(pair);
  }

  /// The portfolio keeps these prices up to date in live trading too.
  static void set_liquidation_price(int /*pair*/, double /*price*/) {}
};

bool PaperContracts::follows_quotes() const {
  return markets_.account().trades_perpetuals() && !broker_.keeps_account &&
         !broker_.fills_by_candle;
}

void PaperContracts::on_step(const PriceRanges& ranges) {
  if (!markets_.account().trades_perpetuals()) return;
  if (broker_.fills_by_candle) {
    take_step(ranges);
    return;
  }
  const bool is_at_open = ranges.step == PriceRanges::Step::at_open;
  if (is_at_open) pay_funding(*ranges.bar, ranges.time);
  liquidate_if_due(PaperAccount{{markets_, portfolio_}, *this, &ranges, ranges.time},
                   is_at_open ? MarkAt::open : MarkAt::worst);
}

void PaperContracts::take_step(const PriceRanges& ranges) {
  using Step = PriceRanges::Step;
  // The entries at the open are sized at these marks.
  markets_.set_marks(*ranges.bar, &ContractCell::mark_open);
  inside_ = ranges.step == Step::inside ? std::optional(ranges) : std::nullopt;
  if (progress_.candle != ranges.time) progress_ = {ranges.time};
  progress_.quantities_after_open.resize(markets_.count());
  if (progress_.steps_taken > static_cast<int>(ranges.step)) return;

  const PaperAccount account{{markets_, portfolio_}, *this, &ranges, ranges.time};
  if (ranges.step == Step::at_open) settle_contracts_at_open(account);
  if (ranges.step == Step::inside) settle_contracts_inside(account);
  if (ranges.step == Step::at_close) settle_contracts_at_close(account);
  ++progress_.steps_taken;
  outbox_.record(progress_);
}

void PaperContracts::on_fill(const OrderTicket& order, const Fill& fill) {
  if (!inside_ || order.role != OrderRole::entry || !order.is_limit) return;
  fund_limit_entry(PaperAccount{{markets_, portfolio_}, *this, &*inside_, inside_->time},
                   order.pair, fill.quantity.to_double());
}

void PaperContracts::on_mark(const MarkPrice& mark) {
  if (!follows_quotes()) return;
  // A stop may have closed a position in a candle that is still to be caught up on.
  for (int pair = 0; pair < markets_.count(); ++pair) {
    const bool matters = pair == mark.pair || markets_.account().is_cross();
    if (matters && portfolio_.position(pair) && markets_[pair].catching_up) return;
  }
  const PaperAccount account{
      {markets_, portfolio_}, *this, nullptr, mark.candle, mark.time - mark.candle};
  if (markets_.account().is_cross()) {
    liquidate_cross(account, MarkAt::open);
  } else {
    liquidate_isolated(account, mark.pair, MarkAt::open);
  }
}

/// A settlement that names no mark waits for its bar, which has one.
void PaperContracts::on_funding(int pair, const FundingRate& settled) {
  if (follows_quotes() && settled.mark > 0) pay(pair, settled, settled.mark);
}

void PaperContracts::pay_funding(const Bar& bar, Millis until) {
  if (!follows_quotes()) return;
  for (int pair = 0; pair < std::ssize(bar.contracts); ++pair) {
    const ContractBar& contract = bar.contracts[pair];
    double mark = bar.candles[pair] ? bar.candles[pair]->open : portfolio_.last_close(pair);
    if (contract.mark) mark = contract.mark->open;
    for (const FundingRate& settled : contract.funding) {
      if (settled.time <= until) pay(pair, settled, mark);
    }
  }
}

/// `mark` is used where the settlement has none of its own.
void PaperContracts::pay(int pair, const FundingRate& settled, double mark) {
  const ContractCell cell = ContractCell::of({settled.time, mark}, {&settled, 1}, {});
  const double amount =
      portfolio_.held_before(pair, settled.time).to_double() * cell.paid_at_open(1);
  if (amount != 0)
    portfolio_.pay(
        {pair, settled.time, Decimal::from(amount), fmt::format("paper-{}", settled.time)});
}

}  // namespace lockstep::engine
