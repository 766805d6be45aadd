#pragma once

#include <span>

#include "simulator/oanda/matching/matching_engine.hpp"

namespace lockstep::sim::oanda {

/// An account at OANDA. It serves the routes of accounts, orders, trades, positions and
/// transactions, and their stream. docs/oanda.md has the rules and the faults.
class SimulatedAccount final : public Account {
 public:
  /// The options' API key serves as the token. Heartbeats follow `wall_clock`.
  SimulatedAccount(const AccountOptions& options, const std::vector<std::string>& pairs,
                   const std::vector<Instrument>& instruments, std::function<Millis()> wall_clock);

  void quote(int pair, double bid, double ask, Millis market_time) override;
  void set_clock(const ReplayTime& clock) override;
  HttpResponse answer(const HttpRequest& request) override;
  /// The lines of a batch are sent together.
  int connect(std::function<void(const std::string&)> send, std::function<void()> cut) override;
  void receive(int /*connection*/, std::string_view /*text*/) override {}
  void disconnect(int connection) override { listeners_.erase(connection); }
  void set_fault(std::string_view name, double chance) override;
  using Account::inject;
  void inject(std::string_view name, int times) override;
  void clear_faults() override;
  void set_status(int pair, std::string status) override;
  void set_instrument(int pair, const Instrument& instrument) override;
  void transfer(const std::string& asset, const Decimal& change) override;

  const MatchingEngine& engine() const { return engine_; }

 private:
  using Path = std::span<const std::string_view>;

  struct Listener {
    std::function<void(const std::string&)> send;
    std::function<void()> cut;
    bool is_silent = false;
  };

  HttpResponse route(const HttpRequest& request);
  Json read(Path path, const TextMap& query) const;
  Json transactions(MatchingEngine::Id after, MatchingEngine::Id last) const;
  HttpResponse create_order(const Json& order);
  Json change(Path path, const Json& body);
  void set_levels(MatchingEngine::Id trade, const Json& body);
  Json close_position(std::string_view instrument, const Json& body);
  int pair_named(std::string_view instrument) const;
  MatchingEngine::Id order_named(std::string_view name) const;
  MatchingEngine::Id trade_named(std::string_view name) const;
  void publish();

  std::string token_;
  std::function<Millis()> wall_clock_;
  FaultDice dice_;
  MatchingEngine engine_;
  std::map<int, Listener> listeners_;
  int connections_ = 0;
  std::size_t published_;
  Millis heartbeat_due_ = 0;
};

}  // namespace lockstep::sim::oanda
