// The Broker interface: the orders that the engine gives a broker, and the events that come back.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/decimal.hpp"
#include "base/names.hpp"
#include "exchange/core/market_events.hpp"
#include "exchange/core/order_mark.hpp"
#include "exchange/core/venue_rules.hpp"
#include "kernels/model/bid_ask.hpp"
#include "kernels/model/contract.hpp"

namespace lockstep {

/// An entry opens or adds to a position, and the others close all or part of it: an exit at market,
/// a stop at market once its price is reached, and a target at its limit.
LOCKSTEP_NAMED_ENUM(OrderRole, entry, exit, stop, target);

using OrderId = std::int64_t;

/// The orders that will replace a stop or a target. Its cancellation waits until the rate limits
/// have room for them, so that the position is not left unprotected.
struct ReplacementOrders {
  int levels = 0;  ///< The number of stops and targets.
  bool exit = false;

  int count() const { return levels + (exit ? 1 : 0); }
  bool operator==(const ReplacementOrders&) const = default;
};

struct OrderTicket {
  OrderId id = 0;
  std::string client_id;  ///< The order's name at the venue, which is never used again.
  int pair = 0;
  OrderRole role = OrderRole::entry;
  Decimal quantity;
  /// For a market entry, the price that it was sized at. 0 for an exit, and for a stop or a target
  /// that leaves at once because the price has passed it.
  Decimal price;
  Millis time = 0;  ///< The open of the candle in which, or at whose close, it was placed.
  double side = 1;  ///< The position's side: -1 for a short.
  bool is_limit = false;
  std::string venue_id;          ///< Empty until a venue has acknowledged the order.
  Decimal stop;                  ///< The stop that an entry asks for, or 0.
  ReplacementOrders successors;  ///< Set when the order is being cancelled.
  double leverage = 0;           ///< A perpetual position's leverage, or else 0.

  bool buys() const { return (role == OrderRole::entry) == (side > 0); }
  bool at_market() const { return role == OrderRole::entry ? !is_limit : price.is_zero(); }
};

struct Fill {
  OrderId order = 0;
  std::string venue_id;  ///< The same fill reported twice has the same id.
  Millis time = 0;       ///< The open of the candle in which it happened.
  Decimal quantity;
  Decimal price;
  Decimal fee;
  std::string fee_asset;                ///< Empty for the quote currency.
  std::optional<Decimal> stated_value;  ///< The value as the venue rounded it.
  /// The profit that a fill on margin has settled. A venue that states this gives the fee and the
  /// holding cost in the account's currency too.
  std::optional<Decimal> realized;
  double rate = undefined;  ///< The rate at which the profit was converted.
  Decimal holding_cost;
  /// What a fee in a third asset is worth in the quote currency. Undefined if the asset has no
  /// known price.
  double fee_value = undefined;
  Millis delay = 0;  ///< Market time since `time`. Only a paper fill at a quote has it.

  Decimal value() const { return stated_value ? *stated_value : quantity * price; }
};

struct OrderAccepted {
  OrderId order = 0;
  std::string venue_id;
};
/// The order has ended short of its quantity, for whatever cause, and all its fills have been
/// reported.
struct OrderCancelled {
  OrderId order = 0;
  bool failed_to_trade = false;  ///< The order was due to trade at once, and the venue expired it.
};
struct OrderRejected {
  /// With `try_again`, the venue refused the order for a cause that a fresh one may not meet.
  enum class Why : std::uint8_t { refused, never_arrived, level_passed, try_again };

  OrderId order = 0;
  std::string reason;
  Why why = Why::refused;
};
/// A request about the order may or may not have been carried out. The broker is finding out which.
struct OrderUnknown {
  OrderId order = 0;
  std::string cause;
};
/// The venue shows no trace of a stop whose fate is unknown. It may be placed again as it is,
/// because the venue refuses a second open order of that name.
struct StopNotFound {
  OrderId order = 0;
};
/// The venue refused to cancel the order, which still rests.
struct CancelRefused {
  OrderId order = 0;
  std::string reason;
};
/// The pair can be traded at these prices now, which is what sizing an entry waits for.
struct ExecutableQuote {
  int pair = 0;
  Millis time = 0;
  double bid = 0;
  double ask = 0;
  Millis delay = 0;  ///< Market time since the candle of `time` opened.
};

/// Part of a position was closed by something other than a working order.
struct VenueExit {
  enum class By : std::uint8_t {
    stop,
    target,
    hand,
    closeout,
    liquidation,
    deleveraging,
    delisting
  };

  int pair = 0;
  By by = By::hand;
  Decimal level;
  Fill fill;  ///< Its price is 0 where the venue tells only the profit.
};
/// What a position was paid for the night, in the account's currency. Mostly negative.
struct Financing {
  int pair = 0;
  Millis time = 0;
  Decimal amount;
};
/// A change of a perpetual account's wallet that no fill states. It may be reported after its
/// position has closed, or after the pair's next has opened.
struct Payment {
  enum class For : std::uint8_t { funding, liquidation };

  int pair = 0;
  /// When it was settled, and not a candle's open. That of funding is floored to the minute.
  Millis time = 0;
  Decimal amount;        ///< In the account's currency. Negative where the account paid.
  std::string venue_id;  ///< The same payment reported twice has the same id.
  For cause = For::funding;
};
/// An order that bears the daemon's mark and that its journal lacks, as after a restore. It gets a
/// negative id, which the later postings of the same batch use.
struct OrderFound {
  OrderTicket ticket;
  /// Whether the order is the first entry of a position. Empty where its id does not say.
  std::optional<bool> opens = false;
  Decimal dust;  ///< What that position must have taken over from earlier ones.
};
/// The latest stop and target that found orders have given a position.
struct LevelsFound {
  int pair = 0;
  Decimal stop;    ///< 0 leaves the journal's in place.
  Decimal target;  ///< 0 drops the journal's, which may be outdated, until the next close.
};
/// Someone else sold so many coins while no order of the daemon's rested on them. They may have
/// been the position's.
struct UnmarkedSale {
  int pair = 0;
  Decimal quantity;
  Decimal value;
  Millis time = 0;  ///< The open of the candle of the latest sale.
  /// The coins that the daemon still held, as its later orders show. This tells how much of the
  /// sale came out of the position.
  std::optional<Decimal> left;
  Decimal uncovered;  ///< Where `left` is unknown, the position's coins that no order rests on now.
};
/// One item of a venue's log, which the engine books in its own records.
using Posting = std::variant<OrderAccepted, OrderCancelled, OrderRejected, Fill, VenueExit,
                             Financing, Payment, OrderFound, LevelsFound, UnmarkedSale>;
/// A stretch of a venue's log. It is journalled in one commit with the bookmark, from which the
/// broker goes on after a restart, so that nothing in it is missed or booked twice.
struct ExecutionBatch {
  std::vector<Posting> entries;
  std::string bookmark;  ///< Empty where the journal's orders serve as one.
  /// The pairs whose past is now known up to the start. No real order is placed before that.
  std::vector<int> caught_up;
  /// The history of those pairs could not be read. All that is known is that the journal's stop
  /// still rests.
  bool by_stop_alone = false;
};

/// The history that a batch with `by_stop_alone` left out has now been read, and holds no sale that
/// the journal lacks.
struct NothingSold {
  int pair = 0;
};

/// Tells a broker, at a start, how much of the venue's history the journal knows.
struct RecoveryState {
  std::string bookmark;  ///< The bookmark of the last ExecutionBatch.
  /// [traded pair]. The venue's id of its last order, or empty.
  std::vector<std::string> latest_orders;
  std::map<int, Decimal> held;        ///< The quantity of each open position, by pair.
  std::map<OrderId, Decimal> filled;  ///< What is booked of each working order.
  /// The client ids of the latest orders that the venue never acknowledged, and may still have,
  /// each with the stop that it asked for.
  std::map<std::string, Decimal> unacknowledged;
};

/// An order with the daemon's mark has been sent by another daemon that is running too.
struct OtherDaemon {
  std::string client_id;
};

/// Says whose account the keys open. It comes before any order is sent or reported.
struct AccountNamed {
  std::string id;
  std::string currency;  ///< Only a margin account has one.
};
struct ConnectionStatus {
  std::string trouble;  ///< Empty once the venue answers again, and has been reconciled with.
};
/// An order or a trade on which the venue and the daemon disagree.
struct OrderMismatch {
  std::string text;       ///< What differs and what to do about it, for the operator.
  std::string client_id;  ///< The order's, or empty for a trade.
  bool needs_new_state_folder = false;
};
/// The margin rules that the venue applies to this account in a perpetual. They come before the
/// first AccountSnapshot, and again when they change.
struct MarginTiersStated {
  int pair = 0;
  std::vector<MarginTier> tiers;
};
/// A position in a perpetual, as the venue sees it.
struct VenuePosition {
  Decimal quantity;  ///< Negative for a short.
  double entry_price = 0;
  double liquidation_price = 0;  ///< 0 where no price would liquidate it.
  double isolated_margin = 0;    ///< Without the open profit. 0 on cross margin.
};
/// The venue's own view of the account.
struct AccountSnapshot {
  std::map<std::string, Decimal, std::less<>> balances;  ///< Free and locked together.
  /// The pairs whose latest fills the balances may show before, or after, they were reported.
  std::set<int> unsettled;
  /// The pairs whose latest fill is older than the balances, by the venue's own record of both.
  std::set<int> up_to_date;
  std::vector<OrderMismatch> mismatched_orders;
  /// On margin, where all trades in a pair net: the pairs with a position that is not the daemon's.
  std::set<int> shared_pairs;
  std::map<int, VenuePosition> positions;  ///< The open ones in perpetuals, by pair.
};

/// How far a candle's bids and asks went, in paper trading by the candle rules. It comes after the
/// fills at the open and before those inside the candle, where an account may be closed out. With
/// perpetuals it also comes before and after all the fills, and for a candle whose quotes were
/// missed.
struct PriceRanges {
  enum class Step : std::uint8_t { at_open, inside, at_close };

  Millis time = 0;
  std::vector<std::optional<BidAsk>> quotes;  ///< [pair]. They point at the bar that is resolved.
  Step step = Step::inside;
  const Bar* bar = nullptr;
};

using BrokerEvent = std::variant<OrderAccepted, OrderCancelled, OrderRejected, OrderUnknown,
                                 StopNotFound, CancelRefused, Fill, ExecutableQuote, AccountNamed,
                                 ConnectionStatus, AccountSnapshot, ExecutionBatch, NothingSold,
                                 OtherDaemon, PriceRanges, MarginTiersStated>;

/// Carries out the engine's orders, on paper or at a venue. Events may come from inside any of its
/// calls, and their handler may call the broker again.
class Broker {
 public:
  using Sink = std::function<void(const BrokerEvent&)>;

  virtual ~Broker() = default;

  virtual void place(const OrderTicket& order) = 0;
  /// Places a stop and a target for the same quantity, which at most one of them may sell.
  virtual void place_linked(const OrderTicket& stop, const OrderTicket& target) = 0;
  /// This may be called again for an order whose successors have changed.
  virtual void cancel(const OrderTicket& order) = 0;
  /// Ends a stop or a target that a successor or an exit is about to follow. A venue that moves
  /// levels in place may keep it until then, and reports a fill meanwhile as a VenueExit.
  virtual void retire(const OrderTicket& order) { cancel(order); }
  /// Must come before any other call.
  virtual void resume(const RecoveryState& /*journalled*/) {}
  /// Asks what became of an order from before a restart.
  virtual void query(const OrderTicket& order) = 0;
  /// The pair's position is to be closed, and only waits for the venue's past to be known.
  virtual void hurry(int /*pair*/) {}

  /// The broker sees each of these before the engine does.
  virtual void observe(const Bar& bar) = 0;
  virtual void observe(const Quote& quote) = 0;
  virtual void observe(const VenueRules& rules) = 0;

  /// Calls `go_on` once the venue's news is in and no request is under way. A stepped replay waits
  /// for that.
  virtual void when_settled(const std::function<void()>& go_on) { go_on(); }
};

}  // namespace lockstep
