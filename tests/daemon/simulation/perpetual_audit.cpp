#include "daemon/simulation/perpetual_audit.hpp"

#include <algorithm>

#include "simulator/binance_usdm/account/simulated_account.hpp"

namespace lockstep::test {
namespace {

namespace futures = sim::binance::usdm;

bool is_marked(const std::string& name) { return name.starts_with("ls-"); }

bool is_marked_exit(const std::string& name) {
  const char purpose = name[name.rfind('-') + 1];
  return is_marked(name) && purpose != 'o' && purpose != 'a';
}

Decimal signed_by(sim::binance::Side side, const Decimal& quantity) {
  return side == sim::binance::Side::buy ? quantity : Decimal() - quantity;
}

class PerpetualAuditor {
 public:
  PerpetualAuditor(Rehearsal& world, const Known& known)
      : world_(world),
        known_(known),
        database_(world.journal().database()),
        settings_(world.journal().latest_epoch().value().settings),
        state_(world.journal().engine_state(settings_)),
        venue_(world.futures().records()) {}

  std::vector<std::string> run() {
    const std::vector<std::string>& all = world_.stage().pairs;
    for (std::size_t own = 0; own < settings_.pairs.size(); ++own) {
      const int pair = static_cast<int>(std::ranges::find(all, settings_.pairs[own]) - all.begin());
      const PairState& state = state_.pairs[own];
      check_payments(pair, check_fills(pair));
      check_orders(pair);
      check_position(pair, state);
      check_stops(pair, state, known_.stops.empty() ? state.plan.levels.stop : known_.stops[own]);
      std::ranges::copy(perpetual_record(world_, pair, true).faults, std::back_inserter(faults_));
    }
    check_adoptions(world_.journal(), known_, faults_);
    demand(!database_.integer(
               "SELECT 1 FROM orders WHERE state IN ('pending', 'unknown', 'cancelling')"),
           "an order has had no answer");
    demand(known_.has_gaps ||
               !database_.integer("SELECT 1 FROM orders WHERE role = 'entry' AND filled != '0' "
                                  "GROUP BY pair, time HAVING count(*) > 1"),
           "doubled: a candle has two entries");
    const Decimal own = known_.own.empty() ? Decimal() : known_.own.begin()->second;
    const Decimal excess = state_.cash + own + earlier_ - venue_.holdings.wallet;
    demand(excess.is_zero(), "the books have " + excess.text() + " more than the venue");
    return faults_;
  }

 private:
  void demand(bool holds, std::string otherwise) {
    if (!holds) faults_.push_back(std::move(otherwise));
  }
  const std::string& name_of_pair(int pair) const { return world_.stage().pairs[pair]; }

  /// Returns the time of the last trade from before the journal began, or 0.
  Millis check_fills(int pair) {
    std::map<std::int64_t, std::pair<std::string, OrderId>> booked;
    for (Rows rows = database_.query(
             "SELECT CAST(f.venue_id AS INTEGER), f.quantity || ' at ' || f.price, o.position FROM "
             "fills f JOIN orders o ON o.id = f.order_id WHERE o.pair = ?",
             name_of_pair(pair));
         rows.next();) {
      demand(booked.try_emplace(rows.integer(0), rows.text(1), rows.integer(2)).second,
             "doubled: the journal has twice the fill " + rows.text(0));
    }
    const std::int64_t first = booked.empty() ? end_of_time : booked.begin()->first;
    Millis earlier_until = 0;
    for (const futures::Trade& trade : venue_.pairs[pair].trades) {
      if (known_.starts_late && std::cmp_less(trade.id, first)) {
        earlier_ += trade.profit - trade.fee;
        earlier_until = trade.time;
        earlier_fills_[trade.client_id] += trade.quantity;
        continue;
      }
      const auto [fill, position] = booked[static_cast<std::int64_t>(trade.id)];
      booked.erase(static_cast<std::int64_t>(trade.id));
      demand(fill == trade.quantity.text() + " at " + trade.price.text(),
             fmt::format("lost: the journal has \"{}\" for the trade {} of {}", fill, trade.id,
                         trade.client_id));
      const auto meant_for =
          database_.integer("SELECT position FROM orders WHERE client_id = ?", trade.client_id);
      demand(meant_for.value_or(position) == position,
             trade.client_id + " has traded in another position than its own");
    }
    demand(booked.empty(), "the journal has fills that the venue lacks");
    return earlier_until;
  }

  void check_payments(int pair, Millis earlier_until) {
    std::multiset<std::string> booked;
    for (Rows rows =
             database_.query("SELECT venue_id || ' of ' || amount FROM payments WHERE pair = ?",
                             name_of_pair(pair));
         rows.next();)
      booked.insert(rows.text(0));
    for (const futures::Income& income : venue_.incomes) {
      if (income.pair != pair || income.type < futures::IncomeType::funding_fee) continue;
      const std::string payment =
          fmt::format("{}:{} of {}", name_of(income.type), income.id, income.amount.text());
      if (booked.extract(payment)) continue;
      demand(income.time <= earlier_until + 6 * millis_per_second, "lost: the payment " + payment);
      earlier_ += income.amount;
    }
    for (const std::string& payment : booked) faults_.push_back("doubled: the payment " + payment);
  }

  void check_orders(int pair) {
    std::set<std::string> names;
    for (const futures::Order& order : venue_.pairs[pair].orders) {
      const std::string& name = order.client_id;
      if (!is_marked(name) || order.origin != futures::Origin::client) continue;
      demand(names.insert(name).second, "doubled: the venue has twice " + name);
      Rows row =
          database_.query("SELECT working, filled, state FROM orders WHERE client_id = ?", name);
      if (!row.next()) {
        // check_fills() has found any fill that it should have.
        demand(known_.has_gaps && !order.is_open(), "lost: the journal lacks " + name);
        continue;
      }
      demand((row.integer(0) != 0) == order.is_open() &&
                 row.decimal(1) + earlier_fills_[name] == order.executed &&
                 row.text(2) != "rejected",
             fmt::format("lost: {} is {} with {} filled, and at the venue {} with {}", name,
                         row.text(2), row.text(1), name_of(order.status), order.executed.text()));
    }
  }

  void check_position(int pair, const PairState& state) {
    const futures::Position& theirs = venue_.holdings.positions[pair];
    const auto& position = state.position;
    const Decimal held =
        position ? position->quantity() * Decimal::from(position->trip().held.side) : Decimal();
    demand(held == theirs.amount, fmt::format("the books hold {} {}, and the venue {}", held.text(),
                                              name_of_pair(pair), theirs.amount.text()));
    demand(held.is_zero() || (theirs.isolated != settings_.terms.is_cross() &&
                              theirs.leverage == position->trip().held.leverage),
           "the venue holds " + name_of_pair(pair) + " on other terms");
  }

  void check_stops(int pair, const PairState& state, double level) {
    const Decimal& held = venue_.holdings.positions[pair].amount;
    int stops = 0;
    for (const futures::AlgoOrder& stop : venue_.algos) {
      if (stop.child.pair != pair || !is_marked(stop.client_id)) continue;
      const auto working =
          database_.integer("SELECT working FROM orders WHERE client_id = ?", stop.client_id);
      demand(working || known_.has_gaps, "lost: the journal lacks " + stop.client_id);
      if (!stop.is_open()) continue;
      ++stops;
      demand(working == 1 && stop.trigger == Decimal::from(level) && !stop.watches_mark &&
                 (signed_by(stop.child.side, stop.child.quantity) + held).is_zero(),
             fmt::format("left over: {} for {} at {}, with {} held and a stop at {} wanted",
                         stop.client_id, stop.child.quantity.text(), stop.trigger.text(),
                         held.text(), level));
    }
    demand(stops == 1 || !state.position || held.is_zero() || level == 0,
           fmt::format("bare: {} is held, with {} stops at {}", held.text(), stops, level));
  }

  Rehearsal& world_;
  const Known& known_;
  Database& database_;
  Settings settings_;
  EngineState state_;
  const futures::History& venue_;
  Decimal earlier_;  ///< What the wallet made before the journal began.
  std::map<std::string, Decimal> earlier_fills_;  ///< What each order had filled by then.
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> audit_perpetuals(Rehearsal& world, const Known& known) {
  return PerpetualAuditor(world, known).run();
}

VenueRecord perpetual_record(Rehearsal& world, int pair, bool opens_once) {
  const futures::History& venue = world.futures().records();
  VenueRecord record;
  Decimal held;
  for (const futures::Trade& trade : venue.pairs[pair].trades) {
    const std::string& name = trade.client_id;
    const bool is_first = is_marked(name) && std::ranges::count(record.client_ids, name) == 0;
    if (is_first && trade.origin == futures::Origin::client) record.client_ids.push_back(name);
    if (opens_once && is_first && name[name.rfind('-') + 1] == 'o' && !held.is_zero())
      record.faults.push_back("doubled: " + name + " opens a position beside " + held.text());
    if (is_marked_exit(name) && !trade.opened.is_zero())
      record.faults.push_back("the exit " + name + " has opened a position");
    const Decimal change = signed_by(trade.side, trade.quantity);
    held += change;
    record.deals.push_back(
        {candle_open(trade.time, millis_per_hour), change.to_double(), trade.price.to_double()});
  }
  for (const futures::Order& order : venue.pairs[pair].orders) {
    if (is_marked_exit(order.client_id) && !order.reduce_only)
      record.faults.push_back("the exit " + order.client_id + " is not reduce-only");
    if (is_marked(order.client_id) && order.is_open() && order.executed.is_zero())
      record.client_ids.push_back(order.client_id);
  }
  for (const futures::AlgoOrder& stop : venue.algos) {
    if (stop.child.pair != pair) continue;
    if (!stop.child.reduce_only)
      record.faults.push_back("the stop " + stop.client_id + " is not reduce-only");
    if (stop.is_open()) {
      record.client_ids.push_back(stop.client_id);
      record.stops.push_back({0, signed_by(stop.child.side, stop.child.quantity).to_double(),
                              stop.trigger.to_double()});
    }
  }
  return record;
}

std::vector<std::string> perpetual_orders(Rehearsal& world, int pair, bool with_names) {
  const futures::History& venue = world.futures().records();
  std::vector<std::string> lines;
  const auto add = [&](std::string line, const std::string& name) {
    lines.push_back(with_names ? line + " " + name : std::move(line));
  };
  for (const futures::Order& order : venue.pairs[pair].orders) {
    add(fmt::format("{} {} {} {}", name_of(order.type), name_of(order.side), order.quantity.text(),
                    name_of(order.status)),
        order.client_id);
  }
  for (const futures::AlgoOrder& stop : venue.algos) {
    if (stop.child.pair != pair) continue;
    add(fmt::format("STOP {} {} at {} {}", name_of(stop.child.side), stop.child.quantity.text(),
                    stop.trigger.text(), name_of(stop.status)),
        stop.client_id);
  }
  return lines;
}

}  // namespace lockstep::test
