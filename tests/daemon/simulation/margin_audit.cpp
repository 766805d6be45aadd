#include "daemon/simulation/margin_audit.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "exchange/venues/oanda/protocol.hpp"

namespace lockstep::test {
namespace {

class MarginAuditor {
 public:
  MarginAuditor(JournalReader& journal, const AskVenue& ask)
      : journal_(journal),
        settings_(journal.latest_epoch().value().settings),
        state_(journal.engine_state(settings_)),
        log_(transactions_of(ask)),
        account_(ask("").at("account")) {}

  std::vector<std::string> run(const Known& known) {
    const Decimal earlier = check_fills(known);
    check_orders(known);
    check_adoptions(journal_, known, faults_);
    for (std::size_t pair = 0; pair < settings_.pairs.size(); ++pair) {
      check_position(pair,
                     known.stops.empty() ? state_.pairs[pair].plan.levels.stop : known.stops[pair]);
    }
    const Decimal own = known.own.empty() ? Decimal() : known.own.begin()->second;
    const Decimal excess = state_.cash + own + earlier - amount(account_, "balance");
    if (!excess.is_zero())
      faults_.push_back(fmt::format("the books have {} more than the venue", excess.text()));
    return faults_;
  }

 private:
  void check_orders(const Known& known) {
    std::map<std::string, std::string> ends;
    for (const Json& one : log_) {
      const std::string type = one.at("type");
      const std::string made = one.value(Json::json_pointer("/clientExtensions/id"), "");
      if (type.ends_with("_ORDER") && made.starts_with("ls-") &&
          !ends.emplace(made, "open").second) {
        faults_.push_back("doubled: the venue has twice " + made);
      }
      if (const auto own = ends.find(one.value("clientOrderID", "")); own != ends.end()) {
        own->second = type == "ORDER_FILL" ? "filled" : "cancelled";
      }
    }
    for (const auto& [name, end] : ends) {
      Rows row = journal_.database().query(
          "SELECT working, filled != '0' FROM orders WHERE client_id = ?", name);
      if (!row.next()) {
        // check_fills() has found any fill that it should have.
        if (!known.has_gaps || end == "open") faults_.push_back("lost: the journal lacks " + name);
      } else if ((row.integer(0) != 0) != (end == "open") ||
                 (row.integer(1) != 0) != (end == "filled")) {
        faults_.push_back(
            fmt::format("lost: {} is {} at the venue, and not in the journal", name, end));
      }
    }
    if (journal_.database().integer(
            "SELECT count(*) FROM orders WHERE state IN ('pending', 'unknown', 'cancelling')") !=
        0) {
      faults_.emplace_back("an order has had no answer");
    }
    if (!known.has_gaps &&
        journal_.database().integer("SELECT 1 FROM orders WHERE role = 'entry' AND filled != '0' "
                                    "GROUP BY pair, time HAVING count(*) > 1")) {
      faults_.emplace_back("doubled: a candle has two entries");
    }
  }

  /// Whether the trade had closed before the journal began.
  bool is_earlier(const Json& part, const Known& known) {
    const std::string trade = part.value("tradeID", "");
    return known.starts_late &&
           std::ranges::none_of(account_.at("trades"),
                                [&](const Json& open) { return open.at("id") == trade; }) &&
           !journal_.database().integer("SELECT 1 FROM fills WHERE venue_id LIKE ?", "%/" + trade);
  }

  Decimal earlier_financing(const Json& transaction, const Known& known) {
    Decimal sum;
    for (const Json& position : transaction.value("positionFinancings", Json::array())) {
      for (const Json& part : position.at("openTradeFinancings"))
        sum += is_earlier(part, known) ? amount(part, "financing") : Decimal();
    }
    return sum;
  }

  /// Checks each trade's part in each fill, at its price. Returns what the earlier trades have
  /// made.
  Decimal check_fills(const Known& known) {
    const auto or_zero = [](const Json& object, const char* key) {
      return object.contains(key) ? amount(object, key) : Decimal();
    };
    Decimal earlier;
    std::multiset<std::string> theirs;
    for (const Json& one : log_) {
      earlier += earlier_financing(one, known);
      Json parts = one.value("tradesClosed", Json::array());
      for (const char* key : {"tradeOpened", "tradeReduced"}) {
        if (one.contains(key)) parts.push_back(one.at(key));
      }
      const std::size_t before = theirs.size();
      for (const Json& part : parts) {
        if (is_earlier(part, known)) {
          earlier += or_zero(part, "realizedPL") + or_zero(part, "financing");
          continue;
        }
        std::string units = part.at("units");
        std::erase(units, '-');
        theirs.insert(fmt::format("{}/{} {} at {}", one.value("id", ""), part.value("tradeID", ""),
                                  units, part.value("price", "")));
      }
      if (theirs.size() == before) earlier -= or_zero(one, "commission");
    }
    std::multiset<std::string> ours;
    for (Rows rows = journal_.database().query(
             "SELECT venue_id || ' ' || quantity || ' at ' || price FROM fills");
         rows.next();)
      ours.insert(rows.text(0));
    std::vector<std::string> odd;
    std::ranges::set_symmetric_difference(theirs, ours, std::back_inserter(odd));
    for (const std::string& fill : odd) faults_.push_back("only one side has the fill " + fill);
    return earlier;
  }

  void check_position(std::size_t pair, double stop) {
    const auto& position = state_.pairs[pair].position;
    Decimal units =
        position ? position->quantity() * Decimal::from(position->trip().held.side) : Decimal();
    for (const Json& trade : account_.at("trades")) {
      if (trade.at("instrument") != oanda::instrument_of(settings_.pairs[pair])) continue;
      units -= amount(trade, "currentUnits");
      if (stop > 0 && (!trade.contains("stopLossOrder") ||
                       amount(trade.at("stopLossOrder"), "price") != Decimal::from(stop))) {
        faults_.push_back(fmt::format("bare: {} has no stop at {}", trade.dump(), stop));
      }
    }
    if (!units.is_zero())
      faults_.push_back(fmt::format("the books hold {} {} more than the venue", units.text(),
                                    settings_.pairs[pair]));
  }

  JournalReader& journal_;
  Settings settings_;
  EngineState state_;
  std::vector<Json> log_;
  Json account_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<Json> transactions_of(const AskVenue& ask) {
  std::vector<Json> all;
  for (;;) {
    const Json page =
        ask(fmt::format("/transactions/sinceid?id={}", all.size())).at("transactions");
    if (page.empty()) return all;
    all.insert(all.end(), page.begin(), page.end());
  }
}

std::vector<std::string> audit_margin(JournalReader& journal, const AskVenue& ask,
                                      const Known& known) {
  return MarginAuditor(journal, ask).run(known);
}

}  // namespace lockstep::test
