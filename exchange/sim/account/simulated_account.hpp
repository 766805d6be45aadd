#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/decimal.hpp"
#include "exchange/market_events.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep::sim {

struct AccountOptions {
  std::string api_key;
  std::string api_secret;  ///< An HMAC secret, or an Ed25519 public key in PEM format.
  std::map<std::string, Decimal> balances;
  Decimal maker_fee = Decimal::from(0.001);
  Decimal taker_fee = Decimal::from(0.001);
  bool fees_in_bnb = false;
  bool market_stops = true;  ///< Without them, a stop needs a limit price.
  int weight_limit = 6000;   ///< A minute.
  int order_limit = 50;      ///< In 10 seconds.
  std::int64_t uid = 1;
  std::uint32_t seed = 1;
  double slippage = 0;  ///< How far beyond the bid or the ask an order with no limit fills.
};

/// One account at Binance Spot, with no I/O and no clock of its own: the same calls and seed give
/// the same answers. Signatures, rate limits and lag follow `wall_clock`; orders, trades and events
/// carry market time. docs/exchange.md has the rules and the faults.
class SimulatedAccount {
 public:
  /// Throws an InputError for a key, a balance or a pair that cannot be used.
  SimulatedAccount(AccountOptions options, std::vector<std::string> pairs,
                   std::vector<Instrument> instruments, std::function<Millis()> wall_clock);
  ~SimulatedAccount();
  SimulatedAccount(const SimulatedAccount&) = delete;
  SimulatedAccount& operator=(const SimulatedAccount&) = delete;

  /// Moves the market, and matches.
  void quote(int pair, double bid, double ask, Millis market_time);

  /// The signed routes, `ping`, `time` and `exchangeInfo`. It reads the method, the target, the
  /// headers and the body. The events that a request causes are sent before this returns.
  HttpResponse answer(const HttpRequest& request);

  /// The WebSocket API. Of this class, `send` and `cut` may call only disconnect().
  int connect(std::function<void(const std::string&)> send, std::function<void()> cut);
  void receive(int connection, std::string_view text);
  void disconnect(int connection);

  /// The chance at each opportunity. Both throw an InputError for an unknown name.
  void set_fault(std::string_view name, double chance);
  /// At the next opportunities.
  void inject(std::string_view name, int times = 1);
  /// Also lifts bans, and ends lag and the clock's skew.
  void clear_faults();

  /// TRADING, HALT, BREAK, CANCEL_ONLY or DELISTED.
  void set_status(int pair, std::string status);
  void set_instrument(int pair, const Instrument& instrument);
  /// A deposit or a withdrawal. Throws an InputError for more than is free.
  void transfer(const std::string& asset, const Decimal& change);

  // For a server that has market data too.

  /// Market time between quotes, and the speed that `time` reports.
  void set_clock(const MarketClock& clock);
  /// Answers the routes that are not the account's, within the same rate limits.
  void serve_market_data(std::function<HttpResponse(const HttpRequest&)> answer);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep::sim
