#include "daemon/simulation/audit.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "exchange/binance/protocol.hpp"
#include "exchange/pair.hpp"

namespace lockstep::test {
namespace {

Decimal amount(const Json& object, const char* key) {
  return Decimal::parse(object.at(key).get<std::string>()).value();
}

class Auditor {
 public:
  Auditor(JournalReader& journal, const AskVenue& ask)
      : journal_(journal),
        ask_(ask),
        settings_(journal.latest_epoch().value().settings),
        state_(journal.engine_state(settings_)) {}

  std::vector<std::string> run(const Known& known) {
    for (std::size_t pair = 0; pair < settings_.pairs.size(); ++pair) {
      const std::string symbol = binance::symbol_of(settings_.pairs[pair]);
      const Json info = ask_("exchangeInfo?symbol=" + symbol);
      const std::vector<Json> orders = orders_of(symbol);
      check_orders(settings_.pairs[pair], orders);
      check_stop(state_.pairs[pair], orders,
                 binance::parse_exchange_info(info.dump()).symbols.at(symbol),
                 amount(ask_("ticker/bookTicker?symbol=" + symbol), "bidPrice"),
                 known.stops.empty() ? state_.pairs[pair].plan.levels.stop : known.stops[pair]);
    }
    check_balances(known.own);
    return faults_;
  }

 private:
  template <class... Values>
  void demand(bool holds, fmt::format_string<Values...> otherwise, Values&&... values) {
    if (!holds) faults_.push_back(fmt::format(otherwise, std::forward<Values>(values)...));
  }

  std::vector<Json> orders_of(const std::string& symbol) const {
    std::vector<Json> ours;
    for (std::int64_t from = 1;;) {
      const Json page =
          ask_(fmt::format("allOrders?symbol={}&limit=1000&orderId={}", symbol, from));
      if (page.empty()) return ours;
      std::ranges::copy_if(page, std::back_inserter(ours), [&](const Json& order) {
        return order.at("clientOrderId").get<std::string>().starts_with(state_.order_prefix());
      });
      from = page.back().at("orderId").get<std::int64_t>() + 1;
    }
  }

  static bool is_open(const Json& order) {
    return order.at("status") == "NEW" || order.at("status") == "PARTIALLY_FILLED";
  }

  void check_orders(const std::string& pair, const std::vector<Json>& orders) {
    std::map<std::string, Json> by_name;
    for (const Json& order : orders) {
      const std::string name = order.at("clientOrderId");
      demand(by_name.emplace(name, order).second, "doubled: the venue has {} twice", name);
    }
    std::set<Millis> entry_candles;
    for (Rows rows =
             journal_.database().query("SELECT client_id, state, working, filled, role, time FROM "
                                       "orders WHERE pair = ? AND tag != 'sold by hand'",
                                       pair);
         rows.next();) {
      const std::string name = rows.text(0);
      const std::string state = rows.text(1);
      const auto theirs = by_name.extract(name);
      demand(theirs.empty() == (state == "rejected"), "lost: {} is {}, and the venue has {}", name,
             state, theirs.empty() ? "none" : "it");
      if (theirs.empty()) continue;
      const Json& order = theirs.mapped();
      demand(is_open(order) ? state == "open" || state == "partly_filled" : rows.integer(2) == 0,
             "{} is {}, and at the venue {}", name, state, order.at("status").dump());
      demand(rows.decimal(3) == amount(order, "executedQty"),
             "{} has filled {}, and at the venue {}", name, rows.text(3),
             order.at("executedQty").dump());
      demand(rows.text(4) != "entry" || entry_candles.insert(rows.integer(5)).second,
             "doubled: {} is its candle's second entry", name);
    }
    for (const auto& [name, order] : by_name) demand(false, "lost: the journal lacks {}", name);
  }

  void check_stop(const PairState& own, const std::vector<Json>& orders, const Listing& listing,
                  const Decimal& bid, double level) {
    const Instrument& instrument = listing.instrument;
    const Decimal held = own.holding ? own.holding->quantity() : Decimal();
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
          own.dust + (own.holding ? own.holding->quantity() : Decimal());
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
  return Auditor(journal, ask).run(known);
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
