#pragma once

#include "kernels/execution/fill_rules.hpp"
#include "kernels/model/ledger.hpp"

namespace lockstep {

/// Carries out one lane's plan for one pair on one candle, a step of docs/fills.md at a time.
class FillSimulator {
 public:
  LOCKSTEP_FN FillSimulator(const Ledger& ledger, const Job& job, std::size_t row, int pair,
                            int lane)
      : ledger_(ledger),
        job_(job),
        cell_(row * job.pairs + pair),
        pair_(pair),
        lane_(lane),
        candle_(job.candles[cell_]),
        quotes_(job.quotes(cell_)),
        rules_(job.terms, job.instruments[pair]),
        account_(ledger.accounts[lane]),
        book_(ledger.book(pair, lane)),
        trip_(book_.trip),
        plan_(book_.plan) {}

  /// A limit entry that was called off frees its cash and slot, even where the pair has no candle.
  LOCKSTEP_FN void release_called_off() {
    if (book_.resting_quantity > 0 && !plan_.entry.placed) release();
  }

  LOCKSTEP_FN void exit_at_open() {
    if (!trip_.is_open()) return;
    if (plan_.exit) {
      plan_.exit = false;
      leave({rules_.at_open(-trip_.held.side, quotes_)}, plan_.keep, candle_.time, candle_.time);
      if (!trip_.is_open()) return;
    }
    leave_at(rules_.exit_at_open(quotes_, plan_.levels, trip_.held.side));
  }

  LOCKSTEP_FN void enter_at_open() {
    const Entry& entry = plan_.entry;
    if (entry.side == 0 || entry.placed) return;
    const bool is_limit = entry.limit > 0;
    const double price = is_limit ? entry.limit : rules_.at_open(entry.side, quotes_);
    const double quantity = rules_.entry_quantity(entry, price, plan_.levels.stop, means());
    if (quantity == 0) {
      account_.skipped_entries += 1;
      plan_.drop_entry();
    } else if (is_limit) {
      reserve(quantity, stake_for(job_.terms, quantity * price, true, job_.rate(cell_)));
    } else {
      enter(quantity, price, false);
    }
  }

  LOCKSTEP_FN void trade_inside() {
    const std::size_t first = job_.details != nullptr ? job_.detail_starts[cell_] : 0;
    const std::size_t end = job_.details != nullptr ? job_.detail_starts[cell_ + 1] : 0;
    std::size_t part = first;
    do {
      const BidAsk quotes = first == end ? quotes_ : BidAsk(job_.details[part], job_.spread(cell_));
      step_ = 2 * static_cast<int>(part - first);
      if (part != first && trip_.is_open())
        leave_at(rules_.exit_at_open(quotes, plan_.levels, trip_.held.side));
      ++step_;
      trade_part(quotes);
    } while (++part < end);
    if (plan_.entry.placed) {
      plan_.age_entry();
      release_called_off();
    }
  }

  LOCKSTEP_FN void call_off_entry() {
    plan_.drop_entry();
    release_called_off();
  }

  /// At the pair's latest close, which may be that of this candle.
  LOCKSTEP_FN void close_at_last_price(ExitReason reason) {
    if (!trip_.is_open()) return;
    const std::size_t pairs = job_.pairs;
    std::size_t cell = cell_;
    while (!exists(job_.candles[cell]) && cell >= pairs) cell -= pairs;
    const double direction = -trip_.held.side;
    const Candle& last = job_.candles[cell];
    // A run that is resumed may hold a pair of which it has seen no candle.
    const double quoted = exists(last) ? job_.quotes(cell).close(direction) : last.close;
    leave({rules_.at_market(direction, quoted), reason}, 0, last.time, last.time + job_.timeframe);
  }

  /// The position's price, `along` the way from the open to the worst that it meets unstopped.
  LOCKSTEP_FN double price_along(double along) const {
    if (!exists(candle_)) return candle_.close;
    const double side = trip_.held.side;
    const double open = quotes_.open(-side);
    double worst = quotes_.worst(-side);
    // The plan of a lane that is not due is out of date, and its stop is not reached.
    const bool is_due = ((ledger_.attention_to(pair_).due >> lane_) & 1U) != 0;
    if (is_due && reaches_stop(plan_.levels, side, worst)) {
      worst = side * lesser(side * plan_.levels.stop, side * open);
    }
    return open + along * (worst - open);
  }

  /// What the position adds to equity there, less the margin that it must keep.
  LOCKSTEP_FN double surplus_along(double along) const {
    if (!trip_.is_open()) return 0;
    const AccountSettings& terms = job_.terms;
    const double price = price_along(along);
    const double held = trip_.held.quantity;
    const double rate = job_.rate(cell_);
    const double worth =
        terms.on_margin() ? (trip_.gain(held, price) - terms.closeout_level() * held * price) * rate
                          : trip_.held.side * held * price;
    return worth - trip_.holding_cost(terms, candle_.time, rate);
  }

  LOCKSTEP_FN void close_out(double along) {
    if (!trip_.is_open()) return;
    leave_at({rules_.at_market(-trip_.held.side, price_along(along)), ExitReason::closeout});
  }

 private:
  LOCKSTEP_FN bool ties_cash(double side) const { return side < 0 || job_.terms.on_margin(); }

  LOCKSTEP_FN BuyingPower means() const {
    double free_cash = usable_cash(job_.terms, ledger_.cash[lane_], ledger_.equity[lane_]);
    for (int pair = 0; account_.books_tying_cash > 0 && pair < job_.pairs; ++pair) {
      const PositionSlot& book = ledger_.book(pair, lane_);
      free_cash -= book.trip.tied_cash() + book.reserved_cash;
    }
    return {free_cash, static_cast<double>(job_.terms.slots(job_.pairs) - account_.slots_taken),
            ledger_.equity[lane_], job_.outlooks != nullptr ? job_.outlooks[cell_].weight : 1,
            job_.rate(cell_)};
  }

  /// An addition has its position's slot.
  LOCKSTEP_FN void reserve(double quantity, double cash) {
    book_.resting_quantity = quantity;
    book_.reserved_cash = cash;
    plan_.entry.placed = true;
    trip_.held.waiting = plan_.entry.side;
    ++account_.books_tying_cash;
    ledger_.attention_to(pair_).resting |= LaneSet{1} << lane_;
    if (trip_.is_open()) return;
    trip_.held.signal_time = static_cast<double>(plan_.entry.signal_time);
    ++account_.slots_taken;
  }

  LOCKSTEP_FN void release() {
    book_.resting_quantity = book_.reserved_cash = trip_.held.waiting = 0;
    --account_.books_tying_cash;
    ledger_.attention_to(pair_).resting &= ~(LaneSet{1} << lane_);
    if (trip_.is_open()) return;
    trip_.held.signal_time = undefined;
    --account_.slots_taken;
  }

  /// What fills inside the candle, or inside one of its finer ones.
  LOCKSTEP_FN void trade_part(const BidAsk& quotes) {
    const Entry& entry = plan_.entry;
    const LimitFill fill = entry.placed
                               ? rules_.limit_fill(quotes, entry.limit, entry.side, plan_.levels)
                               : LimitFill{};
    const bool was_open = trip_.is_open();
    if (fill.price > 0) {
      const double quantity = book_.resting_quantity;
      release();
      enter(quantity, fill.price, fill.is_maker);
    }
    if (!trip_.is_open()) return;
    const double side = trip_.held.side;
    const LevelExit exit = was_open ? rules_.exit_inside(quotes, plan_.levels, side)
                                    : rules_.stop_after(fill, quotes, plan_.levels, side);
    if (ledger_.log != nullptr && lane_ == 0 && exit.reason == ExitReason::stop && was_open &&
        passes_target(plan_.levels, side, quotes.best(-side))) {
      ++ledger_.log->departures.stop_and_target;
    }
    leave_at(exit);
  }

  LOCKSTEP_FN void enter(double quantity, double price, bool is_maker) {
    const Entry& entry = plan_.entry;
    const double rate = job_.rate(cell_);
    const double fee = quantity * price * rate * job_.terms.fee_rate(is_maker) +
                       trip_.holding_cost(job_.terms, candle_.time, rate);
    double after = quantity;
    if (entry.adds) {
      after = job_.instruments[pair_].lot.down(trip_.held.quantity + quantity);
    } else {
      trip_.begin(pair_, entry.side, entry.signal_time, candle_.time);
      trip_.trade.entry_tag = entry.tag;
      trip_.held.entry_fee = job_.terms.fee_rate(entry.limit > 0);
      trip_.held.by_limit = entry.limit > 0 ? 1 : 0;
      plan_.levels = rules_.first_levels(entry, price);
      ++account_.slots_taken;
      if (ties_cash(entry.side)) ++account_.books_tying_cash;
    }
    trip_.held.entries += 1;
    if (plan_.levels.stop > 0) {
      trip_.trade.risk += quantity * rate * greater(entry.side * (price - plan_.levels.stop), 0);
    }
    ledger_.cash[lane_] +=
        trip_.enter(quantity, price, fee, candle_.time, after, MarginBasis::of(job_.terms, rate));
    plan_.drop_entry();
  }

  LOCKSTEP_FN void leave_at(const LevelExit& exit) {
    if (exit.price > 0) leave(exit, 0, candle_.time, candle_.time);
  }

  /// The trade ends in the candle that opens at `time`, and pays for holding up to `held_until`.
  LOCKSTEP_FN void leave(const LevelExit& exit, double keep, Millis time, Millis held_until) {
    if (keep == 0 && book_.resting_quantity > 0) release();
    const double held = trip_.held.quantity;
    const double quantity = keep > 0 ? job_.instruments[pair_].lot.down(held - keep) : held;
    const double rate = job_.rate(cell_);
    const double fee = quantity * exit.price * rate * job_.terms.fee_rate(exit.is_maker) +
                       trip_.holding_cost(job_.terms, held_until, rate);
    ledger_.cash[lane_] +=
        trip_.leave(quantity, exit.price, fee, time, keep, MarginBasis::of(job_.terms, rate));
    if (keep > 0) return;

    Trade& trade = trip_.trade;
    trade.reason = exit.reason;
    trade.exit_step = step_;
    trade.exit_tag = exit.reason == ExitReason::signal ? plan_.exit_tag : -1;
    plan_.position_closed();
    count(trade);
  }

  LOCKSTEP_FN void count(const Trade& trade) {
    --account_.slots_taken;
    if (ties_cash(trade.side)) --account_.books_tying_cash;
    account_.trades += 1;
    account_.wins += static_cast<double>(trade.profit > 0);
    const double gain = greater(trade.profit, 0);
    account_.gross_profit += gain;
    account_.gross_loss += gain - trade.profit;
    account_.fees += trade.fees;

    TradeLog* const log = ledger_.log;
    if (log == nullptr || lane_ != 0) return;
    if (log->count < log->capacity) log->trades[log->count] = trade;
    ++log->count;
  }

  const Ledger& ledger_;
  const Job& job_;
  std::size_t cell_;
  int pair_;
  int lane_;
  const Candle& candle_;
  BidAsk quotes_;
  FillRules rules_;
  Account& account_;
  PositionSlot& book_;
  RoundTrip& trip_;
  Plan& plan_;
  int step_ = 0;  ///< See Trade::exit_step.
};

}  // namespace lockstep
