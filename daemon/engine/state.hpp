// What the engine remembers, and what it asks to have written and sent.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "daemon/engine/holding.hpp"
#include "daemon/engine/order_state.hpp"
#include "exchange/order.hpp"
#include "kernels/fill_rules.hpp"

namespace lockstep {

struct Order {
  OrderTicket ticket;
  OrderId position = 0;    ///< The entry order of the position that it opens or closes.
  Millis signal_time = 0;  ///< Of that position.
  OrderState state = OrderState::pending;
  Decimal filled;
  std::set<std::string> fill_ids;
};

/// What the strategy wants for a pair and has not yet got.
struct Plan {
  std::optional<Millis> enter;  ///< The candle at whose close the entry was asked for.
  bool exit = false;
  double stop_fraction = 0;
  double target_fraction = 0;

  bool operator==(const Plan&) const = default;
};

struct PairState {
  Plan plan;
  std::optional<Holding> holding;
  double last_close = 0;  ///< The entry price, until a candle has closed since the entry.

  /// Where the plan wants the stop and the target.
  Levels<double> levels(const Instrument& instrument) const {
    if (!holding) return {};
    return levels_for(
        holding->position(),
        {.stop_fraction = plan.stop_fraction, .target_fraction = plan.target_fraction}, instrument);
  }
};

struct EngineState {
  std::string bot_id;  ///< Keeps client ids apart from those of other state folders.
  OrderId last_order = 0;
  Decimal cash;
  std::optional<Millis> last_bar;
  std::int64_t candles = 0;
  std::int64_t closed_trades = 0;
  std::vector<PairState> pairs;
  std::vector<std::byte> strategies;  ///< [pair][Stepper::state_size]
  std::map<OrderId, Order> orders;    ///< The working ones, and the latest that have ended.

  double positions_value() const {
    double total = 0;
    for (const PairState& pair : pairs) {
      if (pair.holding) total += pair.holding->position().quantity * pair.last_close;
    }
    return total;
  }
};

struct BarDecided {
  Bar bar;
  double cash;
  double equity;
  std::int64_t candles;
  std::vector<std::byte> strategies;
};
struct PlanChanged {
  int pair;
  Plan plan;
};
struct OrderChanged {
  Order order;
  OrderEvent event;
  std::string note;
};
struct FillBooked {
  Order order;
  Fill fill;
  Decimal cash_after;
};
struct TradeClosed {
  OrderId position;
  Trade trade;
};
/// Something that happened, or did not, and left no other trace.
struct Notice {
  std::string kind;
  std::string text;
};

using Record = std::variant<BarDecided, PlanChanged, OrderChanged, FillBooked, TradeClosed, Notice>;

struct Request {
  enum class Kind : std::uint8_t { place, cancel, query };
  Kind kind;
  OrderTicket order;
};

/// The records must be committed before any of the requests is sent.
struct Actions {
  std::vector<Record> records;
  std::vector<Request> requests;
};

}  // namespace lockstep
