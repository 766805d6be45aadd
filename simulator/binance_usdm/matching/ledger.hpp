#pragma once

#include "simulator/binance_usdm/matching/records.hpp"

namespace lockstep::sim::binance::usdm {

/// The wallet and the positions. Every change of the wallet is an Income, so they add up to it.
class Ledger {
 public:
  /// What the ledger does is added to `events`, and carries the time that `time` then has.
  Ledger(std::vector<Event>& events, const Millis& time) : events_(events), time_(time) {}

  const Holdings& holdings() const { return holdings_; }
  const Position& position(int pair) const { return holdings_.positions.at(pair); }

  void add_pair(int leverage) { holdings_.positions.push_back({.leverage = leverage}); }
  void set_leverage(int pair, int leverage);
  void set_isolated(int pair, bool isolated);
  void reserve(int pair, const Decimal& order_margin) {
    holdings_.positions[pair].order_margin = order_margin;
  }

  /// Moves the position, and fills in the trade's profit and what it opened.
  void book(int pair, Trade& trade);
  void transfer(const Decimal& change);
  /// `closings` is that of the position that was charged, which may have closed since `settled`.
  void pay_funding(int pair, const Decimal& amount, Millis dated, int closings);
  void pay_clearance(int pair, const Decimal& fee);

 private:
  void add(const Income& income);
  void tell(std::string_view reason, const Decimal& change, std::optional<int> pair,
            bool with_position);

  std::vector<Event>& events_;
  const Millis& time_;
  Holdings holdings_;
  Id last_income_ = 0;
};

}  // namespace lockstep::sim::binance::usdm
