#pragma once

#include <deque>
#include <list>
#include <span>

#include "simulator/account.hpp"
#include "simulator/binance/matching/api_error.hpp"
#include "simulator/binance_usdm/matching/ledger.hpp"
#include "simulator/binance_usdm/matching/margin.hpp"
#include "simulator/faults.hpp"

namespace lockstep::sim::binance::usdm {

struct Prices {
  double bid = 0;
  double ask = 0;
  double mark = 0;
  /// The market has passed through every price since the last ones, and has not jumped. A stop on
  /// the way to the liquidation price then fires first.
  bool is_continuous = false;
};

/// The matching engine: open orders and positions, in one-way mode. It forgets an order once that
/// has ended. A refusal is an ApiError. Conditional orders are in triggers.cpp, and what the venue
/// does unasked is in clearing.cpp.
class MatchingEngine {
 public:
  /// `tiers` has each pair's table, or is empty.
  MatchingEngine(const AccountOptions& options, const std::vector<std::string>& pairs,
                 std::span<const std::vector<MarginTier>> tiers, FaultDice& dice);

  const std::vector<Contract>& contracts() const { return contracts_; }
  Contract& contract(int pair) { return contracts_.at(pair); }
  const std::string& margin_asset() const { return contracts_.front().quote; }
  /// Throws for an unknown symbol. A delisted one can still be asked about.
  int pair_of(std::string_view symbol) const;
  Millis time() const { return time_; }
  const Holdings& holdings() const { return ledger_.holdings(); }
  bool has_orders(int pair) const;

  void advance_to(Millis market_time);
  void move(int pair, const Prices& prices);
  void set_status(int pair, SymbolStatus status);
  void transfer(const std::string& asset, const Decimal& change);
  void set_leverage(int pair, std::int64_t leverage);
  void set_isolated(int pair, bool isolated);

  /// Returns the order as it was accepted, and as the request left it.
  std::pair<Order, Order> place(Order order);
  Order cancel(int pair, const Reference& reference);
  void cancel_all(int pair);

  AlgoOrder place(AlgoOrder algo);
  AlgoOrder cancel_algo(const Reference& reference);
  void cancel_all_algos(int pair);

  void settle_funding(int pair, const FundingRate& settlement);
  /// Posts the late funding that is due by then.
  void post_funding(Millis until);
  /// On cross margin, this closes every cross position.
  void liquidate(int pair);
  void deleverage(int pair, const Decimal& quantity);

  bool has_changes() const { return !events_.empty(); }
  /// All that has happened since the last call.
  Changes take_changes();

 private:
  struct Book {
    std::list<Order> orders;  ///< An order that ends stays here until take_changes().
    Id last_order = 0;
    Id last_trade = 0;
  };
  struct LateFunding {
    int pair = 0;
    Decimal amount;
    Millis dated = 0;
    int closings = 0;
    Millis due = 0;
  };

  Valuation valuation() const { return {ledger_.holdings(), contracts_}; }
  std::string new_client_id();
  Order* find_open(int pair, const Reference& reference);

  /// The most that the position would be worth, at cost, if one side's open orders all filled.
  Decimal exposure(int pair, const Order* another = nullptr) const;
  void check_margin(const Order& order) const;
  /// Checks the order against the market and the account, and shrinks it if it is reduce-only.
  void admit(Order& order) const;
  Order& accept(Order order);
  void start_working(Order& order);
  void match(int pair);
  void fill(Order& order, const Decimal& quantity, const Decimal& price, bool maker);
  void book_trade(Order& order, Trade trade);
  /// Shrinks or ends the exits that the position no longer has room for.
  void fit_exits(int pair);
  void end(Order& order, OrderStatus status);
  void report(Order& order, ExecutionType type, std::optional<Trade> trade = {});

  bool is_triggered(const AlgoOrder& algo) const;
  void trigger(AlgoOrder& algo);
  /// Finishes the conditional order whose child has ended.
  void finish_parent(const Order& child);
  void report(AlgoOrder& algo, AlgoStatus status);

  bool has_nearer_stop(int pair) const;
  void liquidate_if_due(int pair);
  void liquidate_one(int pair);
  void delist(int pair);
  void expire_all(int pair);
  /// The trade needs its price, quantity and fee.
  void close_by_force(int pair, Origin origin, std::string client_id, Trade trade);

  const AccountOptions& options_;
  FaultDice& dice_;
  std::vector<Contract> contracts_;
  Millis time_ = 0;
  std::vector<Event> events_;
  Ledger ledger_{events_, time_};
  std::vector<Book> books_;     ///< [pair]
  std::list<AlgoOrder> algos_;  ///< One that ends stays here until take_changes().
  std::deque<LateFunding> late_funding_;
  Id last_algo_ = 0;
  Id last_client_id_ = 0;
};

}  // namespace lockstep::sim::binance::usdm
