#include "daemon/simulation/audit.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "data/pair.hpp"
#include "exchange/venues/binance/protocol.hpp"

namespace lockstep::test {

Decimal amount(const Json& object, const char* key) {
  return Decimal::parse(object.at(key).get<std::string>()).value();
}

std::vector<Json> rows_of(const AskVenue& ask, std::string_view route, const std::string& pair) {
  const bool are_orders = route == "allOrders";
  std::vector<Json> rows;
  for (std::int64_t from = 0;;) {
    const Json page =
        ask(fmt::format("{}?symbol={}&limit=1000&{}={}", route, binance::symbol_of(pair),
                        are_orders ? "orderId" : "fromId", from));
    rows.insert(rows.end(), page.begin(), page.end());
    if (page.size() < 1000) return rows;
    from = page.back().at(are_orders ? "orderId" : "id").get<std::int64_t>() + 1;
  }
}

bool is_open(const Json& order) {
  return order.at("status") == "NEW" || order.at("status") == "PARTIALLY_FILLED";
}

Decimal coins_of(const Json& trade, std::string_view asset) {
  const Decimal coins =
      trade.at("isBuyer") == true ? amount(trade, "qty") : Decimal() - amount(trade, "qty");
  return trade.at("commissionAsset") == asset ? coins - amount(trade, "commission") : coins;
}

namespace {

class Auditor {
 public:
  Auditor(JournalReader& journal, const AskVenue& ask)
      : journal_(journal),
        ask_(ask),
        settings_(journal.latest_epoch().value().settings),
        state_(journal.engine_state(settings_)) {}

  std::vector<std::string> run(const Known& known) {
    std::map<std::string, Decimal> unbooked = known.own;
    for (std::size_t pair = 0; pair < settings_.pairs.size(); ++pair) {
      const std::string& name = settings_.pairs[pair];
      const std::string symbol = binance::symbol_of(name);
      const Listing listing =
          binance::parse_exchange_info(ask_("exchangeInfo?symbol=" + symbol).dump())
              .symbols.at(symbol);
      const Decimal bid = amount(ask_("ticker/bookTicker?symbol=" + symbol), "bidPrice");
      const std::vector<Json> orders = orders_of(name);
      const std::set<std::int64_t> earlier = check_orders(name, orders, known);
      if (!earlier.empty()) count_earlier(name, earlier, bid, listing, unbooked);
      check_stop(state_.pairs[pair], orders, listing, bid,
                 known.stops.empty() ? state_.pairs[pair].plan.levels.stop : known.stops[pair]);
    }
    check_balances(std::move(unbooked));
    return faults_;
  }

 private:
  template <class... Values>
  void demand(bool holds, fmt::format_string<Values...> otherwise, Values&&... values) {
    if (!holds) faults_.push_back(fmt::format(otherwise, std::forward<Values>(values)...));
  }

  /// An order that someone else has cancelled has lost its mark.
  std::vector<Json> orders_of(const std::string& pair) const {
    std::vector<Json> ours = rows_of(ask_, "allOrders", pair);
    std::erase_if(ours, [&](const Json& order) {
      return !order.at("clientOrderId").get<std::string>().starts_with("ls-") &&
             !journal_.database().integer("SELECT 1 FROM orders WHERE pair = ? AND venue_id = ?",
                                          pair, order.at("orderId").dump());
    });
    return ours;
  }

  /// A cancellation renames an order, and the other leg of its list. So one that the daemon had not
  /// yet heard of passes for never sent.
  bool was_cancelled_unseen(const std::string& pair, const Json& order) const {
    return order.at("status") == "CANCELED" &&
           journal_.database().integer(
               "SELECT 1 FROM orders WHERE state = 'rejected' AND role IN ('stop', 'target') AND "
               "pair = ? AND quantity = ?",
               pair, amount(order, "origQty").text());
  }

  /// Returns the ids of the orders from before the journal began.
  std::set<std::int64_t> check_orders(const std::string& pair, const std::vector<Json>& orders,
                                      const Known& known) {
    std::map<std::int64_t, Json> by_id;
    std::set<std::string> names;
    for (const Json& order : orders) {
      const std::string name = order.at("clientOrderId");
      demand(order.at("status") == "CANCELED" || names.insert(name).second,
             "doubled: the venue has {} twice", name);
      by_id[order.at("orderId")] = order;
    }
    std::set<Millis> entry_candles;
    std::optional<std::int64_t> first;
    for (Rows rows = journal_.database().query(
             "SELECT client_id, state, working, filled, role, time, CAST(venue_id AS INTEGER) FROM "
             "orders WHERE pair = ? AND tag != 'sold by hand'",
             pair);
         rows.next();) {
      const std::string name = rows.text(0);
      const std::string state = rows.text(1);
      const auto theirs = by_id.extract(rows.integer(6));
      demand(theirs.empty() == (state == "rejected"), "lost: {} is {}, and the venue has {}", name,
             state, theirs.empty() ? "none" : "it");
      if (theirs.empty()) continue;
      first = std::min(first.value_or(theirs.key()), theirs.key());
      const Json& order = theirs.mapped();
      demand(is_open(order) ? state == "open" || state == "partly_filled" : rows.integer(2) == 0,
             "{} is {}, and at the venue {}", name, state, order.at("status").dump());
      demand(rows.decimal(3) == amount(order, "executedQty"),
             "{} has filled {}, and at the venue {}", name, rows.text(3),
             order.at("executedQty").dump());
      // An adopted order has the time of its arrival, which may be a candle later.
      demand(
          rows.text(4) != "entry" || entry_candles.insert(rows.integer(5)).second || known.has_gaps,
          "doubled: {} is its candle's second entry", name);
    }
    std::set<std::int64_t> earlier;
    for (const auto& [id, order] : by_id) {
      if (known.starts_late && !is_open(order) && (!first || id < *first)) {
        earlier.insert(id);
      } else {
        demand((known.has_gaps || was_cancelled_unseen(pair, order)) && !is_open(order) &&
                   amount(order, "executedQty").is_zero(),
               "lost: the journal lacks {}", order.at("clientOrderId").dump());
      }
    }
    return earlier;
  }

  /// What earlier orders made is now the operator's, and so is their dust unless the journal has
  /// adopted it.
  void count_earlier(const std::string& pair, const std::set<std::int64_t>& earlier,
                     const Decimal& bid, const Listing& listing,
                     std::map<std::string, Decimal>& unbooked) {
    const std::string base(base_asset(pair));
    Decimal left;
    for (const Json& trade : rows_of(ask_, "myTrades", pair)) {
      if (!earlier.contains(trade.at("orderId"))) continue;
      left += coins_of(trade, base);
      const Decimal value = amount(trade, "quoteQty");
      unbooked[std::string(quote_asset(pair))] +=
          trade.at("isBuyer") == true ? Decimal() - value : value;
      if (trade.at("commissionAsset") != base)
        unbooked[trade.at("commissionAsset")] -= amount(trade, "commission");
    }
    if (Rows row =
            journal_.database().query("SELECT dust_taken FROM (SELECT position AS position_of, "
                                      "dust_taken FROM trades UNION ALL SELECT * FROM "
                                      "open_positions) JOIN orders ON orders.id = position_of "
                                      "WHERE pair = ? ORDER BY orders.id LIMIT 1",
                                      pair);
        row.next()) {
      left -= row.decimal(0);
    }
    demand(left >= Decimal() && (left * bid).to_double() < 3 * listing.instrument.min_value,
           "abandoned: {} {} from before the journal began", left.text(), base);
    unbooked[base] += left;
  }

  void check_stop(const PairState& own, const std::vector<Json>& orders, const Listing& listing,
                  const Decimal& bid, double level) {
    const Instrument& instrument = listing.instrument;
    const Decimal held = own.position ? own.position->quantity() : Decimal();
    const Decimal quantity = held.truncated(Decimal::from(instrument.lot.size()));
    const Decimal tick = Decimal::from(instrument.tick.size());
    const Decimal price = Decimal::from(level).truncated(tick);
    const Decimal lowest =
        listing.market_stops ? price : (price * Decimal::from(0.99)).truncated(tick);
    const bool is_sellable =
        quantity * std::min(bid, lowest) >= Decimal::from(instrument.min_value);
    int stops = 0;
    for (const Json& order : orders) {
      if (!is_open(order) || order.at("side") != "SELL") continue;
      const Decimal left = amount(order, "origQty") - amount(order, "executedQty");
      demand(left <= held, "{} would sell what the daemon does not hold", order.dump());
      if (order.at("type").get<std::string>().starts_with("STOP_LOSS") && left == quantity &&
          amount(order, "stopPrice") == price)
        ++stops;
    }
    demand(quantity.is_zero() || !is_sellable || level == 0 || stops == 1,
           "bare: {} is held, with {} stops at {}", held.text(), stops, level);
  }

  void check_balances(std::map<std::string, Decimal> booked) {
    booked[std::string(quote_asset(settings_.pairs.front()))] += state_.cash;
    for (std::size_t pair = 0; pair < settings_.pairs.size(); ++pair) {
      const PairState& own = state_.pairs[pair];
      booked[std::string(base_asset(settings_.pairs[pair]))] +=
          own.dust + (own.position ? own.position->quantity() : Decimal());
    }
    for (const auto& [asset, fee] : state_.outside_fees) booked[asset] -= fee.amount;
    const Json account = ask_("account?omitZeroBalances=false");
    for (const Json& balance : account.at("balances")) {
      booked[balance.at("asset")] -= amount(balance, "free") + amount(balance, "locked");
    }
    for (const auto& [asset, excess] : booked) {
      demand(excess.is_zero(), "the books have {} {} more than the venue", excess.text(), asset);
    }
  }

  JournalReader& journal_;
  const AskVenue& ask_;
  Settings settings_;
  EngineState state_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> audit(JournalReader& journal, const AskVenue& ask, const Known& known) {
  std::vector<std::string> faults = Auditor(journal, ask).run(known);
  check_adoptions(journal, known, faults);
  return faults;
}

void check_adoptions(JournalReader& journal, const Known& known, std::vector<std::string>& faults) {
  for (Rows rows = journal.database().query("SELECT client_id FROM orders o JOIN order_events ON "
                                            "order_id = o.id WHERE note = ? AND NOT ?",
                                            std::string_view(adopted_order), known.has_gaps);
       rows.next();) {
    faults.push_back("lost: the journal lacked " + rows.text(0) + ", and had to adopt it");
  }
}

std::string dump(JournalReader& journal, const std::vector<std::string>& tables) {
  std::string text;
  for (const std::string& table : tables) {
    for (Rows rows = journal.database().query("SELECT * FROM " + table); rows.next();) {
      text += table;
      for (int column = 0; column < rows.columns(); ++column) text += " | " + rows.text(column);
      text += '\n';
    }
  }
  return text;
}

}  // namespace lockstep::test
