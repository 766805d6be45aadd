#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "daemon/engine/state.hpp"
#include "daemon/settings.hpp"
#include "kernels/states.hpp"

namespace lockstep {

/// The trading logic: (state, event) → actions, with no I/O and no clock but the events' own.
///
/// The strategy's answer at each close becomes the pair's plan. After every event the pair's orders
/// are compared with that plan and moved one step toward it, so a restart in any state carries on.
class Engine {
 public:
  Engine(Settings settings, EngineState state);

  /// The first event: asks after each order that was working when the last run ended.
  Actions start();
  /// The order of the pairs, for entries that compete for cash and slots at live prices.
  void set_turns(std::vector<int> pairs) { turns_ = std::move(pairs); }
  Actions on_bar(const Bar& bar);
  /// Throws std::logic_error for a report that cannot be true.
  Actions on_broker(const BrokerEvent& event);

  const Settings& settings() const { return settings_; }
  const EngineState& state() const { return state_; }
  const StrategyStates& strategies() const { return strategies_; }

 private:
  struct Working {
    std::array<Order*, enum_names<OrderRole>.size()> by_role{};
    /// An order was rejected, so nothing is tried until the next close.
    bool refused = false;
    /// The pair's latest news is old, so its stop and target stay put, as they did at the venue.
    bool catching_up = false;
    bool in_hole = false;
    std::optional<Offer> held_back;  ///< Its latest, while its entry waits for its turn.

    Order*& operator[](OrderRole role) { return by_role.at(static_cast<std::size_t>(role)); }
  };

  void decide(int pair, const Bar& bar, bool late);
  void skip_entry(int pair, Plan& plan, std::string_view why);
  void set_plan(int pair, const Plan& plan);

  void handle(const OrderAccepted& event);
  void handle(const OrderCancelled& event);
  void handle(const OrderRejected& event);
  void handle(const Fill& reported);
  void handle(const Offer& offer);
  bool must_wait(int pair) const;
  void release_entries();
  Decimal size_entry(int pair, double price);
  Plan after_entry(const Order& order) const;
  Plan after_exit(const Order& order);
  /// For sizes and levels. Prices are the broker's, so there is no slippage in it.
  FillRules rules(int pair) const { return {settings_.terms, settings_.instruments[pair], 0}; }

  void converge(int pair);
  void keep_level(int pair, OrderRole role, double level, const Decimal& quantity);
  void place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price);
  void cancel(Order& order);
  void apply(Order& order, OrderEvent event, const std::string& note = {});
  Order& order_with(OrderId id);
  void forget_old_orders();

  Settings settings_;
  EngineState state_;
  StrategyStates strategies_;
  std::vector<Working> working_;  ///< [pair], pointing into state_.orders
  double cash_;    ///< state_.cash, converted once for each fill and not for each bar.
  Millis candle_;  ///< The open of the candle that the latest event belongs to.
  std::vector<int> turns_;
  Millis delay_ = 0;  ///< Of the latest offer.
  bool any_held_back_ = false;
  Actions actions_;
};

}  // namespace lockstep
