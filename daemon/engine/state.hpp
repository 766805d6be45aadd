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
  std::string tag;
};

struct PairState {
  Plan plan;
  std::optional<Holding> holding;
  double last_close = 0;  ///< The entry price, until a candle has closed since the entry.
  double last_exit_time = undefined;
  double last_profit = undefined;

  /// As the strategy sees it, with `entry` as the plan's.
  Holdings<double> held(const Entry& entry) const {
    Holdings<double> seen = holding ? holding->trip().held : Holdings<double>{};
    seen.waiting = entry.placed && entry.limit > 0 ? entry.side : 0;
    if (seen.waiting != 0) seen.signal_time = static_cast<double>(entry.signal_time);
    seen.last_exit_time = last_exit_time;
    seen.last_profit = last_profit;
    return seen;
  }
};

struct EngineState {
  std::string bot_id;  ///< Keeps client ids apart from those of other state folders.
  OrderId last_order = 0;
  Decimal cash;       ///< It holds the proceeds of shorts.
  double equity = 0;  ///< At the last bar.
  std::optional<Millis> last_bar;
  std::int64_t candles = 0;
  std::int64_t closed_trades = 0;
  std::vector<PairState> pairs;
  std::vector<std::byte> strategies;  ///< As saved when the engine started.
  std::map<OrderId, Order> orders;    ///< The working ones, and the latest that have ended.

  double positions_value() const {
    double total = 0;
    for (const PairState& pair : pairs) {
      if (pair.holding) total += pair.holding->value_at(pair.last_close);
    }
    return total;
  }
};

struct BarDecided {
  Bar bar;
  double cash;
  double equity;
  std::int64_t candles;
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
  std::string entry_tag;
  std::string exit_tag;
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
