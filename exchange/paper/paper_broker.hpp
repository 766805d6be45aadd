#pragma once

#include <array>
#include <optional>
#include <vector>

#include "exchange/order.hpp"
#include "exchange/paper/paper_fills.hpp"
#include "kernels/fill_rules.hpp"

namespace lockstep {

/// Fills orders in full. It has no memory of its own: after a restart it takes back, as resting,
/// the orders that it is queried about.
class PaperBroker final : public Broker {
 public:
  PaperBroker(PaperFills fills, const Terms& terms, std::vector<Instrument> instruments, Sink sink);

  void place(const OrderTicket& order) override;
  void cancel(const OrderTicket& order) override;
  void query(const OrderTicket& order) override;
  void observe(const Bar& bar) override;
  void observe(const Quote& quote) override;

 private:
  /// A pair's resting orders, at most one in each role.
  struct Resting {
    std::array<std::optional<OrderTicket>, enum_names<OrderRole>.size()> by_role;
    Levels<double> levels;

    std::optional<OrderTicket>& operator[](OrderRole role) {
      return by_role.at(static_cast<std::size_t>(role));
    }
    void set(OrderRole role, const std::optional<OrderTicket>& order);
    /// The levels of the orders placed in candles that opened before `time`.
    Levels<double> levels_before(Millis time);
  };

  void resolve_by_candle_rules(const Bar& bar);
  void resolve_missed_protection(const Bar& bar);
  void offer(const Offer& offer);
  void sell(int pair, Millis time, const Exit<double>& exit);
  void fill(int pair, OrderRole role, Millis time, double price, double fee_rate);

  PaperFills fills_;
  Terms terms_;
  std::vector<Instrument> instruments_;
  Sink sink_;
  std::vector<Resting> resting_;
};

}  // namespace lockstep
