#include "simulator/oanda/account/simulated_account.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "simulator/oanda/account/payloads.hpp"
#include "simulator/oanda/matching/refusal.hpp"
#include "simulator/oanda/names.hpp"

namespace lockstep::sim::oanda {
namespace {

using Id = MatchingEngine::Id;

Fault own_fault(std::string_view name) {
  return fault_named(
      name, {Fault::lag, Fault::cancel_race, Fault::split_fill, Fault::partial_fill,
             Fault::stop_fails, Fault::clock, Fault::shutdown, Fault::terminate, Fault::no_fill,
             Fault::stop_expires, Fault::order_pause, Fault::orders_used});
}

/// "*" stands for any one word.
bool matches(std::span<const std::string_view> path,
             std::initializer_list<std::string_view> words) {
  return std::ranges::equal(path, words,
                            [](auto part, auto word) { return word == "*" || part == word; });
}

Id number_in(const TextMap& query, const char* name) {
  const auto number = query.contains(name) ? parse_integer(query.at(name)) : std::nullopt;
  if (!number || *number < 0) refuse_value(name);
  return *number;
}

/// Reads "ALL", or a number of units up to `held`.
Decimal units_to_close(const Json& asked, const Decimal& held) {
  const Decimal all = held < Decimal() ? Decimal() - held : held;
  Decimal units = asked == "ALL" ? all : read_amount(asked, "units");
  if (units <= Decimal()) refuse_value("units");
  if (units > all)
    throw Refusal(400, "The units exceed what is held", "CLOSE_TRADE_UNITS_EXCEED_TRADE_SIZE");
  return units;
}

[[noreturn]] void refuse_route() { throw Refusal(404, "The simulator has no such route"); }

}  // namespace

SimulatedAccount::SimulatedAccount(const AccountOptions& options,
                                   const std::vector<std::string>& pairs,
                                   const std::vector<Instrument>& instruments,
                                   std::function<Millis()> wall_clock)
    : token_(options.api_key),
      wall_clock_(std::move(wall_clock)),
      dice_(options.seed),
      engine_(options, pairs, instruments, dice_),
      published_(engine_.log().size()) {}

void SimulatedAccount::quote(int pair, double bid, double ask, Millis market_time) {
  engine_.advance_to(market_time);
  engine_.quote(pair, bid, ask);
  publish();
}

void SimulatedAccount::set_clock(const ReplayTime& clock) {
  engine_.advance_to(clock.now);
  publish();
}

HttpResponse SimulatedAccount::answer(const HttpRequest& request) {
  if (dice_.strikes(Fault::rate_limit)) return Refusal(429, "Requests are too frequent").reply();
  if (dice_.strikes(Fault::overload)) return Refusal(503, "The service is unavailable").reply();
  HttpResponse response;
  try {
    response = route(request);
  } catch (const Refusal& refusal) {
    response = refusal.reply();
  } catch (const Json::exception&) {
    response = Refusal(400, "The body is not the JSON that this route takes").reply();
  }
  publish();
  // These faults strike after the request has been carried out.
  if (dice_.strikes(Fault::server_error))
    response = Refusal(500, "An internal error occurred").reply();
  response.hang_up = request.method != "GET" && dice_.strikes(Fault::lost_reply);
  if (dice_.strikes(Fault::slow_reply))
    response.delay = std::chrono::milliseconds(dice_.between(200, 3000));
  return response;
}

HttpResponse SimulatedAccount::route(const HttpRequest& request) {
  check_token(request, token_);
  const HttpRequest parsed = HttpRequest::from_target(request.method, request.target);
  const auto reply = [](const Json& json) { return HttpResponse::json(200, to_text(json)); };
  if (parsed.path == "/v3/accounts") {
    Json account{{"id", simulated_account}, {"tags", Json::array()}};
    if (engine_.kind() == AccountKind::mt4) account["mt4AccountID"] = 1'000'000;
    return reply({{"accounts", Json::array({account})}});
  }
  if (!parsed.path.starts_with("/v3/accounts/")) refuse_route();
  const std::vector<std::string_view> parts = split(parsed.path, '/');
  if (parts[3] != simulated_account) refuse_value("accountID");
  const Path path = std::span(parts).subspan(4);
  if (request.method == "GET") {
    Json body = read(path, parsed.query);
    body["lastTransactionID"] = std::to_string(engine_.log().size());
    return reply(body);
  }
  const Json body = request.body.empty() ? Json::object() : parse_json(request.body);
  engine_.begin_batch();
  if (request.method == "POST" && matches(path, {"orders"})) return create_order(body.at("order"));
  if (request.method != "PUT") throw Refusal(405, "The route does not take that method");
  return reply(change(path, body));
}

Json SimulatedAccount::read(Path path, const TextMap& query) const {
  if (path.empty() || matches(path, {"summary"})) {
    Json account = summary_json(engine_);
    if (path.empty())
      account.update({{"trades", trades_json(engine_)},
                      {"positions", positions_json(engine_)},
                      {"orders", pending_json(engine_)}});
    return {{"account", account}};
  }
  if (matches(path, {"openTrades"}) || matches(path, {"trades"}))
    return {{"trades", trades_json(engine_)}};
  if (matches(path, {"trades", "*"})) return {{"trade", trade_json(engine_, trade_named(path[1]))}};
  if (matches(path, {"openPositions"})) return {{"positions", positions_json(engine_)}};
  if (matches(path, {"pendingOrders"}) || matches(path, {"orders"}))
    return {{"orders", pending_json(engine_)}};
  if (matches(path, {"orders", "*"})) return {{"order", order_json(engine_, order_named(path[1]))}};
  if (matches(path, {"transactions", "sinceid"}))
    return transactions(number_in(query, "id"), std::ssize(engine_.log()));
  if (!matches(path, {"transactions", "idrange"})) refuse_route();
  return transactions(std::max<Id>(number_in(query, "from") - 1, 0), number_in(query, "to"));
}

Json SimulatedAccount::transactions(Id after, Id last) const {
  constexpr std::size_t most = 1000;
  Json list = Json::array();
  for (Id id = after; id < std::min(last, std::ssize(engine_.log())) && list.size() < most; ++id)
    list.push_back(engine_.log()[id].json);
  return {{"transactions", list}};
}

HttpResponse SimulatedAccount::create_order(const Json& order) {
  const Id first = std::ssize(engine_.log()) + 1;
  const std::string type = order.at("type");
  if (type != "MARKET" && type != "LIMIT") {
    throw Refusal(400,
                  "The simulator takes MARKET and LIMIT orders here, and a trade's stop and target "
                  "at trades/ID/orders");
  }
  try {
    const int pair = pair_named(order.at("instrument").get<std::string>());
    const Json client_id = read_client_id(order);
    for (const auto& [id, pending] : engine_.pending()) {
      if (client_id.is_null() || pending.form.client_id != client_id) continue;
      throw Refusal(400, "A pending order has that id", "CLIENT_ORDER_ID_ALREADY_EXISTS");
    }
    if (dice_.strikes(Fault::refuse_order))
      throw Refusal(400, "The instrument cannot be traded", "INSTRUMENT_NOT_TRADEABLE");
    engine_.submit(pair, read_order(order, engine_.markets[pair].instrument));
  } catch (const Refusal& refusal) {
    if (refusal.code.empty()) throw;
    Json fields = order;
    fields["rejectReason"] = refusal.code;
    engine_.record(
        {type == "LIMIT" ? TransactionType::limit_reject : TransactionType::market_reject, fields});
    Json body = receipt_json(engine_, first);
    body.update({{"errorCode", refusal.code}, {"errorMessage", refusal.what()}});
    return HttpResponse::json(refusal.status, to_text(body));
  }
  const Json receipt = receipt_json(engine_, first);
  engine_.match();
  return HttpResponse::json(201, to_text(receipt));
}

Json SimulatedAccount::change(Path path, const Json& body) {
  const Id first = std::ssize(engine_.log()) + 1;
  if (matches(path, {"positions", "*", "close"})) return close_position(path[1], body);
  if (matches(path, {"orders", "*", "cancel"})) {
    const Id order = order_named(path[1]);
    if (!engine_.pending().contains(order))
      throw Refusal(404, "The order is not pending", "ORDER_DOESNT_EXIST");
    engine_.cancel(order, "CLIENT_REQUEST");
  } else if (matches(path, {"trades", "*", "close"})) {
    const Id trade = trade_named(path[1]);
    engine_.close_trade(
        trade, units_to_close(body.value("units", Json("ALL")), engine_.trades().at(trade).units),
        "TRADE_CLOSE");
  } else if (matches(path, {"trades", "*", "orders"})) {
    set_levels(trade_named(path[1]), body);
  } else {
    refuse_route();
  }
  Json receipt = receipt_json(engine_, first);
  engine_.match();
  return receipt;
}

void SimulatedAccount::set_levels(Id trade, const Json& body) {
  const Instrument& instrument = engine_.markets[engine_.trades().at(trade).pair].instrument;
  const auto level = [&](const char* key) {
    return body.value(key, Json()).is_null()
               ? std::nullopt
               : std::optional(read_level(body.at(key), instrument, ""));
  };
  const auto stop = level("stopLoss");
  const auto target = level("takeProfit");
  if (body.contains("trailingStopLoss")) throw Refusal(400, "The simulator has no trailing stops");
  const MatchingEngine::Trade& own = engine_.trades().at(trade);
  if ((stop || target) && engine_.breaks_fifo(own.pair, own.units, true, {trade}))
    throw Refusal(400, "Another trade has the same size", "FIFO_VIOLATION");
  if (dice_.strikes(Fault::refuse_stop))
    throw Refusal(400, "The order cannot be made", "PENDING_ORDERS_ALLOWED_EXCEEDED");
  if (body.contains("takeProfit")) engine_.set_level(trade, false, target);
  if (body.contains("stopLoss")) engine_.set_level(trade, true, stop);
}

Json SimulatedAccount::close_position(std::string_view instrument, const Json& body) {
  const Id first = std::ssize(engine_.log()) + 1;
  const int pair = pair_named(instrument);
  Decimal held;
  for (const auto& [id, trade] : engine_.trades()) {
    if (trade.pair == pair) held += trade.units;
  }
  const std::string side = held < Decimal() ? "short" : "long";
  const Json asked = body.value(side + "Units", Json("NONE"));
  if (held.is_zero() || asked == "NONE" ||
      body.value(side == "long" ? "shortUnits" : "longUnits", Json("NONE")) != "NONE") {
    throw Refusal(400, "The position to close does not exist", "CLOSEOUT_POSITION_DOESNT_EXIST");
  }
  engine_.submit(pair,
                 {.asked = {{"timeInForce", "FOK"}},
                  .units = units_to_close(asked, held) * Decimal::from(side == "long" ? -1 : 1),
                  .position_fill = "REDUCE_ONLY",
                  .reason = "POSITION_CLOSEOUT"});
  return receipt_json(engine_, first, side);
}

int SimulatedAccount::pair_named(std::string_view instrument) const {
  const auto found = std::ranges::find(engine_.markets, instrument, &MatchingEngine::Market::name);
  if (found == engine_.markets.end())
    throw Refusal(400, "The instrument is not known", "INSTRUMENT_UNKNOWN");
  return static_cast<int>(found - engine_.markets.begin());
}

/// Finds an order by its id, or by "@" and its client id.
Id SimulatedAccount::order_named(std::string_view name) const {
  for (Id id = std::ssize(engine_.log()); id > 0; --id) {
    const Transaction& made = engine_.log()[id - 1];
    const bool is_named = name.starts_with('@') ? made.client_id == std::string(name.substr(1))
                                                : name == std::to_string(id);
    if (made.makes_order() && is_named) return id;
  }
  throw Refusal(404, "The order does not exist", "ORDER_DOESNT_EXIST");
}

Id SimulatedAccount::trade_named(std::string_view name) const {
  const Id id = parse_integer(name).value_or(0);
  if (!engine_.trades().contains(id))
    throw Refusal(404, "The trade is not open", "TRADE_DOESNT_EXIST");
  return id;
}

int SimulatedAccount::connect(std::function<void(const std::string&)> send,
                              std::function<void()> cut) {
  listeners_[++connections_] = {std::move(send), std::move(cut)};
  return connections_;
}

void SimulatedAccount::publish() {
  std::vector<std::string> lines;
  for (; published_ < engine_.log().size(); ++published_) {
    if (!dice_.strikes(Fault::drop_event)) lines.push_back(to_text(engine_.log()[published_].json));
  }
  if (wall_clock_() >= heartbeat_due_) {
    heartbeat_due_ = wall_clock_() + 5 * millis_per_second;
    lines.push_back(to_text({{"type", "HEARTBEAT"},
                             {"lastTransactionID", std::to_string(published_)},
                             {"time", rfc3339(engine_.now())}}));
  }
  if (lines.empty()) return;
  for (const auto& [connection, listener] : std::map(listeners_)) {
    if (listener.is_silent || dice_.strikes(Fault::silent_stream)) {
      listeners_.at(connection).is_silent = true;
    } else if (dice_.strikes(Fault::cut_user_stream)) {
      listeners_.erase(connection);
      listener.cut();
    } else {
      listener.send(join(lines, "\n"));
    }
  }
}

void SimulatedAccount::set_fault(std::string_view name, double chance) {
  dice_.set_chance(own_fault(name), chance);
}

void SimulatedAccount::inject(std::string_view name, int times) {
  dice_.inject(own_fault(name), times);
}

void SimulatedAccount::clear_faults() {
  dice_.clear();
  for (auto& [connection, listener] : listeners_) listener.is_silent = false;
}

void SimulatedAccount::set_status(int pair, std::string status) {
  MatchingEngine::Market& market = engine_.markets.at(pair);
  market.is_open = status == "TRADING";
  // The market's last price is from before the pause.
  if (!market.is_open) market.has_gapped = true;
}

void SimulatedAccount::set_instrument(int pair, const Instrument& instrument) {
  engine_.markets.at(pair).instrument = instrument;
}

void SimulatedAccount::transfer(const std::string& asset, const Decimal& change) {
  if (asset != engine_.currency())
    throw InputError("the account is kept in {}", engine_.currency());
  engine_.transfer(change);
  publish();
}

}  // namespace lockstep::sim::oanda
