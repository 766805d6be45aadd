#include "simulator/oanda/matching/matching_engine.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/time/time_zone.hpp"
#include "data/pair.hpp"
#include "simulator/oanda/matching/refusal.hpp"
#include "simulator/oanda/names.hpp"

namespace lockstep::sim::oanda {
namespace {

/// The share of a gain or a loss that the venue takes for converting it.
constexpr double conversion_fee = 0.005;

double sign_of(const Decimal& units) { return units < Decimal() ? -1 : 1; }
Decimal size_of(const Decimal& units) { return units * Decimal::from(sign_of(units)); }

Decimal level_price(const LevelForm& level, const Decimal& from, double way) {
  return level.distance.is_zero() ? level.price : from + level.distance * Decimal::from(way);
}

}  // namespace

Decimal as_money(double amount) { return Decimal::from(std::round(amount * 1e4) / 1e4); }

MatchingEngine::MatchingEngine(const AccountOptions& options, const std::vector<std::string>& pairs,
                               const std::vector<Instrument>& instruments, FaultDice& dice)
    : dice_(dice),
      kind_(options.kind),
      currency_(options.balances.empty() ? quote_asset(pairs.front())
                                         : options.balances.begin()->first),
      commission_rate_(options.taker_fee),
      slippage_(options.slippage),
      conversion_(pairs, currency_),
      pairs_(pairs) {
  if (options.balances.size() > 1)
    throw InputError("a margin account has one currency; give one --balance");
  for (const std::string& pair : pairs)
    markets.push_back({instrument_name(pair), instruments.at(markets.size())});
  record({TransactionType::create, {{"homeCurrency", currency_}}});
  transfer(options.balances.empty() ? Decimal::from(10'000) : options.balances.begin()->second);
}

MatchingEngine::Id MatchingEngine::record(Transaction transaction) {
  const Id id = std::ssize(log_) + 1;
  transaction.json.update({{"id", std::to_string(id)},
                           {"accountID", simulated_account},
                           {"batchID", std::to_string(batch_)},
                           {"time", rfc3339(now_)},
                           {"type", name_of(transaction.type)}});
  log_.push_back(std::move(transaction));
  return id;
}

void MatchingEngine::transfer(const Decimal& change) {
  if (change < Decimal() &&
      -change.to_double() > balance_.to_double() + std::min(unrealized(), 0.0) - margin_used()) {
    throw InputError("that is more than the account has free");
  }
  balance_ += change;
  begin_batch();
  record({TransactionType::transfer,
          {{"amount", change.text()}, {"accountBalance", balance_.text()}}});
}

/// A `gain` of 0 gives the rate with no fee.
double MatchingEngine::factor(int pair, double gain) const {
  if (quote_asset(pairs_[pair]) == currency_) return 1;
  const double rate =
      conversion_.rate(pair) * (gain == 0 ? 1 : 1 - std::copysign(conversion_fee, gain));
  return std::round(rate * 1e12) / 1e12;
}

double MatchingEngine::unrealized(const Trade& trade) const {
  const Market& market = markets[trade.pair];
  const double gain =
      trade.units.to_double() *
      ((trade.units > Decimal() ? market.bid : market.ask) - trade.price.to_double());
  return gain * factor(trade.pair, gain);
}

double MatchingEngine::unrealized() const {
  double total = 0;
  for (const auto& [id, trade] : trades_) total += unrealized(trade);
  return total;
}

double MatchingEngine::margin_used() const {
  double value = 0;
  for (const auto& [id, trade] : trades_) {
    const Market& market = markets[trade.pair];
    value +=
        size_of(trade.units).to_double() * (market.bid + market.ask) / 2 * factor(trade.pair, 0);
  }
  return value * margin_rate;
}

void MatchingEngine::advance_to(Millis time) {
  static const TimeZone new_york("America/New_York");
  const Millis from = now_;
  for (Millis day = from / millis_per_day; !trades_.empty() && day <= time / millis_per_day;
       ++day) {
    const Millis five_pm =
        new_york.in_utc(day * millis_per_day + 17 * millis_per_hour).value().earlier;
    if (five_pm <= from || five_pm > time) continue;
    // The list begins on Thursday, as the epoch does. Wednesday's charge covers the weekend.
    constexpr std::array days_charged{1, 1, 0, 0, 1, 1, 3};
    now_ = five_pm;
    finance(days_charged.at(day % 7));
  }
  now_ = std::max(from, time);
}

void MatchingEngine::finance(int days) {
  if (days == 0) return;
  Decimal total;
  Json positions = Json::array();
  for (int pair = 0; pair < std::ssize(markets); ++pair) {
    Decimal sum;
    Json parts = Json::array();
    for (auto& [id, trade] : trades_) {
      if (trade.pair != pair) continue;
      const double rate = trade.units > Decimal() ? long_rate : short_rate;
      const double value =
          size_of(trade.units).to_double() * (markets[pair].bid + markets[pair].ask) / 2;
      const Decimal amount = as_money(value * rate * days / 365 * factor(pair, rate));
      trade.financing += amount;
      sum += amount;
      parts.push_back({{"tradeID", std::to_string(id)}, {"financing", amount.text()}});
    }
    if (parts.empty()) continue;
    positions.push_back({{"instrument", markets[pair].name},
                         {"financing", sum.text()},
                         {"openTradeFinancings", parts}});
    total += sum;
  }
  balance_ += total;
  begin_batch();
  record({TransactionType::financing,
          {{"financing", total.text()},
           {"accountBalance", balance_.text()},
           {"positionFinancings", positions}}});
}

void MatchingEngine::quote(int pair, double bid, double ask) {
  Market& market = markets.at(pair);
  market.bid = bid;
  market.ask = ask;
  const std::vector<std::string>& sources = conversion_.sources();
  if (const auto source = std::ranges::find(sources, pairs_[pair]); source != sources.end()) {
    conversion_.observe(source - sources.begin(), (bid + ask) / 2);
  }
  match();
  market.has_gapped = !market.is_open;
}

void MatchingEngine::match() {
  std::vector<Id> ids;
  ids.reserve(pending_.size());
  for (const auto& [id, order] : pending_) ids.push_back(id);
  for (const Id id : ids) {
    if (pending_.contains(id)) try_pending(id);
  }
  if (trades_.empty() || balance_.to_double() + unrealized() > margin_used() / 2) return;
  begin_batch();
  for (const auto& [id, trade] : std::map(trades_)) {
    if (markets[trade.pair].is_open) close_trade(id, size_of(trade.units), "MARGIN_CLOSEOUT");
  }
}

Decimal MatchingEngine::market_price(int pair, bool buys) const {
  const Market& market = markets[pair];
  return Decimal::from(buys ? market.instrument.tick.toward(1, market.ask * (1 + slippage_))
                            : market.instrument.tick.down(market.bid * (1 - slippage_)));
}

void MatchingEngine::try_pending(Id id) {
  const bool has_rested = std::exchange(pending_.at(id).has_rested, true);
  const Pending order = pending_.at(id);
  const Market& market = markets[order.pair];
  if (!market.is_open || market.bid == 0) return;
  OrderForm form = order.form;
  if (form.only_trade != 0) form.units = Decimal() - trades_.at(form.only_trade).units;
  const bool buys = form.units > Decimal();
  const Decimal quoted = Decimal::from(buys ? market.ask : market.bid);
  const bool is_reached = (buys == order.is_stop) ? quoted >= form.limit : quoted <= form.limit;
  if (!is_reached) {
    if (has_rested && dice_.strikes(Fault::venue_cancel)) {
      begin_batch();
      cancel(id, "CLIENT_REQUEST");
    }
    return;
  }
  // Between two quotes the price has passed through the limit, unless the market was closed.
  Decimal price = has_rested && !market.has_gapped ? form.limit : quoted;
  if (order.is_stop) price = market_price(order.pair, buys);
  if (has_rested) begin_batch();
  execute(id, order.pair, form, price, std::string(name_of(log_[id - 1].type)));
}

Json MatchingEngine::outcome_of(Id order) const {
  Json fields{{"orderID", std::to_string(order)}};
  if (const Json& name = log_[order - 1].client_id; !name.is_null()) fields["clientOrderID"] = name;
  return fields;
}

void MatchingEngine::cancel(Id order, const std::string& reason, bool is_side_effect) {
  Json fields = outcome_of(order);
  fields["reason"] = reason;
  record({.type = TransactionType::cancel,
          .json = fields,
          .ends_order = order,
          .is_side_effect = is_side_effect});
  pending_.erase(order);
  for (auto& [id, trade] : trades_) {
    if (trade.stop == order) trade.stop = 0;
    if (trade.target == order) trade.target = 0;
  }
}

void MatchingEngine::submit(int pair, OrderForm form) {
  Json fields = form.asked;
  fields.update({{"instrument", markets[pair].name},
                 {"units", form.units.text()},
                 {"positionFill", form.position_fill},
                 {"reason", form.reason}});
  const Id id = record(
      {.type = form.limit.is_zero() ? TransactionType::market_order : TransactionType::limit_order,
       .json = fields,
       .client_id = form.client_id});
  const bool is_clients = form.reason != "MARGIN_CLOSEOUT";
  if (!form.limit.is_zero()) {
    pending_[id] = {pair, std::move(form)};
    try_pending(id);
  } else if (!markets[pair].is_open || markets[pair].bid == 0) {
    cancel(id, "MARKET_HALTED");
  } else if (is_clients && dice_.strikes(Fault::expire)) {
    cancel(id, "INSUFFICIENT_LIQUIDITY");
  } else {
    execute(id, pair, form, market_price(pair, form.units > Decimal()),
            form.reason == "CLIENT_ORDER" ? "MARKET_ORDER" : "MARKET_ORDER_" + form.reason);
  }
}

void MatchingEngine::close_trade(Id id, const Decimal& units, const std::string& reason) {
  const Trade& trade = trades_.at(id);
  submit(trade.pair,
         {.asked = {{"timeInForce", "FOK"},
                    {"tradeClose", {{"tradeID", std::to_string(id)}, {"units", units.text()}}}},
          .units = units * Decimal::from(-sign_of(trade.units)),
          .position_fill = "REDUCE_ONLY",
          .only_trade = id,
          .reason = reason});
}

/// Gives the venue's reason for cancelling the order, or an empty text if it can fill.
std::string MatchingEngine::cancel_reason(int pair, const OrderForm& form,
                                          const Decimal& price) const {
  const double side = sign_of(form.units);
  Decimal opposed;
  for (const auto& [id, trade] : trades_) {
    if (trade.pair == pair && sign_of(trade.units) != side) opposed += size_of(trade.units);
  }
  if (!form.bound.is_zero() && side * (price - form.bound).to_double() > 0)
    return "BOUNDS_VIOLATION";
  if (std::string violation = fifo_violation(pair, form); !violation.empty()) return violation;
  if (form.position_fill == "REDUCE_ONLY") return opposed.is_zero() ? "NO_POSITION_TO_REDUCE" : "";
  if (form.position_fill == "OPEN_ONLY" && !opposed.is_zero()) return "HEDGING_NOT_ALLOWED";
  const double opens = (size_of(form.units) - opposed).to_double();
  if (opens <= 0) return {};
  const double needed =
      (opens - opposed.to_double()) * price.to_double() * factor(pair, 0) * margin_rate;
  if (!is_defined(needed)) return "MARKET_HALTED";
  if (needed > balance_.to_double() + unrealized() - margin_used()) return "INSUFFICIENT_MARGIN";
  const auto lies_beyond = [&](const std::optional<LevelForm>& level, double way) {
    return level && way * (level_price(*level, price, way) - price).to_double() < 0;
  };
  if (lies_beyond(form.stop, -side)) return "STOP_LOSS_ON_FILL_LOSS";
  return lies_beyond(form.target, side) ? "TAKE_PROFIT_ON_FILL_LOSS" : "";
}

bool MatchingEngine::breaks_fifo(int pair, const Decimal& units, bool has_level,
                                 const std::set<Id>& apart) const {
  return kind_ == AccountKind::us && std::ranges::any_of(trades_, [&](const auto& entry) {
           const Trade& other = entry.second;
           return !apart.contains(entry.first) && other.pair == pair && other.units == units &&
                  (has_level || other.stop != 0 || other.target != 0);
         });
}

std::string MatchingEngine::fifo_violation(int pair, const OrderForm& form) const {
  Decimal left = form.units;
  std::set<Id> reduced;
  for (const auto& [id, trade] : trades_) {
    if (trade.pair != pair || sign_of(trade.units) == sign_of(form.units) ||
        (form.only_trade != 0 && form.only_trade != id))
      continue;
    reduced.insert(id);
    if (size_of(left) < size_of(trade.units)) {
      const bool has_level = trade.stop != 0 || trade.target != 0;
      return !left.is_zero() && breaks_fifo(pair, trade.units + left, has_level, reduced)
                 ? "FIFO_VIOLATION_SAFEGUARD_PARTIAL_CLOSE_VIOLATION"
                 : "";
    }
    left += trade.units;
  }
  return breaks_fifo(pair, left, form.stop || form.target, reduced)
             ? "FIFO_VIOLATION_SAFEGUARD_VIOLATION"
             : "";
}

/// Reduces the oldest trades first. Returns what is left of the order's units.
Decimal MatchingEngine::reduce_trades(int pair, const OrderForm& form, const Decimal& price,
                                      Json& fill) {
  Decimal left = form.units;
  Decimal profit;
  for (auto& [id, trade] : trades_) {
    if (left.is_zero() || trade.pair != pair || sign_of(trade.units) == sign_of(left) ||
        (form.only_trade != 0 && form.only_trade != id))
      continue;
    const Decimal units = size_of(left) < size_of(trade.units) ? left : Decimal() - trade.units;
    const double gain = (units * (trade.price - price)).to_double();
    const Decimal realized = as_money(gain * factor(pair, gain));
    trade.units += units;
    trade.realized += realized;
    left -= units;
    profit += realized;
    const Json part{{"tradeID", std::to_string(id)},
                    {"units", units.text()},
                    {"price", price.text()},
                    {"realizedPL", realized.text()},
                    {"financing", "0"}};
    if (trade.units.is_zero()) {
      fill["tradesClosed"].push_back(part);
    } else {
      fill["tradeReduced"] = part;
    }
  }
  balance_ += profit;
  fill["pl"] = profit.text();
  return left;
}

void MatchingEngine::execute(Id order, int pair, const OrderForm& form, const Decimal& price,
                             const std::string& reason) {
  if (const std::string violation = cancel_reason(pair, form, price); !violation.empty()) {
    cancel(order, violation);
    return;
  }
  Json fill = outcome_of(order);
  pending_.erase(order);
  const Id id = std::ssize(log_) + 1;
  const Decimal left = reduce_trades(pair, form, price, fill);
  const bool opens = !left.is_zero() && form.position_fill != "REDUCE_ONLY";
  const Decimal units = opens ? form.units : form.units - left;
  const Decimal commission =
      as_money((size_of(units) * price * commission_rate_).to_double() * factor(pair, 0));
  balance_ -= commission;
  const auto factor_json = [&](double gain) {
    return Json{{"factor", Decimal::from(factor(pair, gain)).text()}};
  };
  fill.update({{"instrument", markets[pair].name},
               {"units", units.text()},
               {"price", price.text()},
               {"fullVWAP", price.text()},
               {"reason", reason},
               {"financing", "0"},
               {"commission", commission.text()},
               {"accountBalance", balance_.text()},
               {"homeConversionFactors",
                {{"gainQuoteHome", factor_json(1)}, {"lossQuoteHome", factor_json(-1)}}}});
  if (opens)
    fill["tradeOpened"] = {
        {"tradeID", std::to_string(id)}, {"units", left.text()}, {"price", price.text()}};
  record({.type = TransactionType::fill, .json = fill, .ends_order = order, .opens_trade = opens});
  for (const auto& [closed, trade] : std::map(trades_)) {
    if (!trade.units.is_zero()) continue;
    trades_.erase(closed);
    for (const Id level : {trade.stop, trade.target}) {
      if (pending_.contains(level)) cancel(level, "LINKED_TRADE_CLOSED", true);
    }
  }
  if (!opens) return;
  trades_[id] = {pair, left, price};
  if (form.target) set_level(id, false, form.target, true);
  if (form.stop) set_level(id, true, form.stop, true);
}

void MatchingEngine::set_level(Id trade, bool is_stop, const std::optional<LevelForm>& level,
                               bool is_on_fill) {
  Trade& own = trades_.at(trade);
  Id& slot = is_stop ? own.stop : own.target;
  const bool replaces = slot != 0 && level;
  if (slot != 0) cancel(slot, replaces ? "CLIENT_REQUEST_REPLACED" : "CLIENT_REQUEST", replaces);
  if (!level) return;
  const Decimal price = level_price(*level, own.price, sign_of(own.units) * (is_stop ? -1 : 1));
  const char* const reason = is_on_fill ? "ON_FILL" : "CLIENT_ORDER";
  slot = record({.type = is_stop ? TransactionType::stop_order : TransactionType::target_order,
                 .json = {{"tradeID", std::to_string(trade)},
                          {"price", price.text()},
                          {"timeInForce", "GTC"},
                          {"triggerCondition", "DEFAULT"},
                          {"reason", replaces ? "REPLACEMENT" : reason}},
                 .is_side_effect = is_on_fill});
  pending_[slot] = {
      own.pair, {.limit = price, .position_fill = "REDUCE_ONLY", .only_trade = trade}, is_stop};
}

}  // namespace lockstep::sim::oanda
