#pragma once

#include <memory>
#include <vector>

#include "simulator/account.hpp"

namespace lockstep::sim::binance {

/// An account at Binance Spot. It serves the signed routes, `ping`, `time`, `exchangeInfo` and the
/// WebSocket API. Signatures, rate limits and lag follow `wall_clock`; orders, trades and events
/// carry market time. docs/exchange.md has the rules and the faults.
class SimulatedAccount final : public Account {
 public:
  /// Throws an InputError for a key, a balance or a pair that cannot be used.
  SimulatedAccount(AccountOptions options, std::vector<std::string> pairs,
                   std::vector<Instrument> instruments, std::function<Millis()> wall_clock);
  ~SimulatedAccount() override;
  SimulatedAccount(const SimulatedAccount&) = delete;
  SimulatedAccount& operator=(const SimulatedAccount&) = delete;

  void quote(int pair, double bid, double ask, Millis market_time) override;
  void set_clock(const ReplayTime& clock) override;
  HttpResponse answer(const HttpRequest& request) override;
  int connect(std::function<void(const std::string&)> send, std::function<void()> cut) override;
  void receive(int connection, std::string_view text) override;
  void disconnect(int connection) override;
  void set_fault(std::string_view name, double chance) override;
  using Account::inject;
  void inject(std::string_view name, int times) override;
  void clear_faults() override;
  void set_status(int pair, std::string status) override;
  void set_instrument(int pair, const Instrument& instrument) override;
  void transfer(const std::string& asset, const Decimal& change) override;

  /// Answers the routes that are not the account's, within the same rate limits.
  void serve_market_data(std::function<HttpResponse(const HttpRequest&)> answer);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep::sim::binance
