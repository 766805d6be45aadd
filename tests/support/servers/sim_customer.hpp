#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "exchange/venues/binance/signer.hpp"
#include "simulator/binance/account/simulated_account.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

// The example secret from Binance's documentation.
inline constexpr const char* sim_secret =
    "NhqPtmdSJYdKjVHjA7PZj4Mge3R5YNiP1e3UZjInClVN65XAbvqqM6A7H5fATj0j";

inline sim::AccountOptions sim_options() {
  return {.api_key = "key",
          .api_secret = sim_secret,
          .balances = {{"USDT", Decimal::from(1000)}, {"AB", Decimal::from(10)}},
          .maker_fee = Decimal::from(0.001),
          .taker_fee = Decimal::from(0.002)};
}

using SimTexts = std::vector<std::string>;

/// A client of an account that trades AB/USDT, quoted at 100 and 100.1.
struct SimCustomer {
  explicit SimCustomer(const sim::AccountOptions& options = sim_options(),
                       const SimTexts& pairs = {"AB/USDT"})
      : account(options, pairs,
                std::vector(pairs.size(), Instrument{Step::of(0.01), Step::of(0.001), 0.002, 5}),
                [this] { return wall; }) {
    quote(100);
  }

  void quote(double bid) { account.quote(0, bid, bid + 0.1, ++market_time); }

  HttpResponse send(const std::string& method, const std::string& target,
                    const std::string& body = "", const std::string& key = "key") {
    return account.answer({.method = method,
                           .headers = {{"x-mbx-apikey", key}},
                           .target = "/api/v3/" + target,
                           .body = body});
  }
  Json call(const std::string& method, const std::string& route, const std::string& params) {
    const std::string query = fmt::format("{}&timestamp={}", params, wall + clock_error);
    last = send(method, fmt::format("{}?{}&signature={}", route, query, signer.sign(query)));
    return parse_json(last.body, nullptr, false);
  }
  Json get(const std::string& route, const std::string& params = "") {
    return call("GET", route, "symbol=ABUSDT&" + params);
  }
  Json post(const std::string& route, const std::string& params) {
    return call("POST", route, "symbol=ABUSDT&" + params);
  }
  Json market(const std::string& side, const std::string& rest) {
    return post("order", fmt::format("type=MARKET&side={}&{}", side, rest));
  }
  Json limit(const std::string& side, const std::string& rest) {
    return post("order", fmt::format("type=LIMIT&timeInForce=GTC&side={}&{}", side, rest));
  }
  Json stop(const std::string& rest = "quantity=2&stopPrice=95") {
    return post("order", "type=STOP_LOSS&side=SELL&" + rest);
  }
  Json oco(const std::string& prices = "abovePrice=110&belowStopPrice=95") {
    return post("orderList/oco",
                "side=SELL&quantity=2&aboveType=LIMIT_MAKER&belowType=STOP_LOSS&" + prices);
  }
  Json order(int id) { return get("order", fmt::format("orderId={}", id)); }
  Json cancel(const std::string& params) {
    return call("DELETE", "order", "symbol=ABUSDT&" + params);
  }

  /// The asset's balance as "free+locked", without trailing zeros.
  std::string holds(const std::string& asset) {
    const Json reply = call("GET", "account", "omitZeroBalances=true");
    for (const Json& row : reply.at("balances")) {
      if (row["asset"] == asset)
        return amount(row["free"]).text() + "+" + amount(row["locked"]).text();
    }
    return "none";
  }
  static Decimal amount(const Json& text) {
    return Decimal::parse(text.get<std::string>()).value();
  }

  void connect() {
    connection = account.connect([this](const auto& text) { frames.push_back(parse_json(text)); },
                                 [this] { ++cuts; });
  }
  Json ask(const std::string& method, const Json& params = nullptr) {
    account.receive(connection, to_text({{"id", 7}, {"method", method}, {"params", params}}));
    return std::exchange(frames, {}).back();
  }
  Json credentials() const {
    return {{"timestamp", wall},
            {"apiKey", "key"},
            {"signature", signer.sign(fmt::format("apiKey=key&timestamp={}", wall))}};
  }
  void subscribe() {
    connect();
    REQUIRE(ask("userDataStream.subscribe.signature", credentials())["status"] == 200);
  }
  /// The events since the last call, each as an execution's type or another event's name.
  SimTexts heard() {
    SimTexts names;
    for (const Json& frame : std::exchange(frames, {})) {
      const Json& event = frame.at("event");
      names.push_back(event.at(event.contains("X") ? "x" : "e"));
    }
    return names;
  }

  Millis wall = 1'700'000'040'000;  // On a whole minute.
  Millis clock_error = 0;
  Millis market_time = 5000;
  binance::Signer signer{Secret(sim_secret)};
  HttpResponse last;
  std::vector<Json> frames;
  int connection = 0;
  int cuts = 0;
  sim::binance::SimulatedAccount account;
};

}  // namespace lockstep::test
