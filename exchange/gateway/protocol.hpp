// What the gateway needs to know of a venue. An adapter implements Protocol, and the gateway does
// the queueing, the retrying and the tracking. See docs/development/venues.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exchange/core/bad_payload.hpp"
#include "exchange/core/order.hpp"
#include "exchange/gateway/rate_limiter.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep::gateway {

using Params = std::vector<std::pair<std::string_view, std::string>>;

/// A request before it is signed. Any method but GET counts as a write.
struct Request {
  std::string_view method;
  std::string_view path;
  Params params;
  Cost cost;
  bool is_public = false;  ///< Its route refuses a signature.
};

/// The causes of failure that the gateway acts on. Each venue maps its own codes and texts to them.
enum class ErrorCause : std::uint8_t {
  other,
  backlog,         ///< The venue's back end may have the request, and is behind with it.
  overloaded,      ///< The venue dropped the request, so a stop may be sent again at once.
  duplicate,       ///< An open order has that client id already.
  level_passed,    ///< The stop or the target would have traded at once.
  not_open,        ///< The matching engine, which does not lag, has no such open order to cancel.
  not_found,       ///< A query, which may lag, knows no such order.
  archived,        ///< The order ended too long ago to be shown.
  unknown_symbol,  ///< The pair is delisted, which ends its orders and hides its history.
  symbol_closed,   ///< The pair is not trading, and may be so for good.
};

/// Why a venue turned a request away unread, so that it is safe to send again.
enum class RetryReason : std::uint8_t {
  none,
  timestamp,    ///< It arrived outside its window, or was signed by a wrong clock.
  order_limit,  ///< New orders are forbidden for now, and other requests are not.
  rate_limit,
  key,
};

/// What a reply other than a 200 means.
struct ErrorInfo {
  bool is_refusal = false;  ///< The venue surely did not act. Otherwise the outcome is unknown.
  ErrorCause cause = ErrorCause::other;
  RetryReason retry_reason = RetryReason::none;
  bool refuses_key = false;  ///< This may come with any retry reason.
  std::string text;          ///< For people.
};

/// One fill of an order.
struct TradeReport {
  std::int64_t id = 0;
  Millis time = 0;
  Decimal quantity;
  Decimal price;
  Decimal value;
  Decimal fee;
  std::string fee_asset;
};

/// `unstated` is for a bare acknowledgement.
LOCKSTEP_NAMED_ENUM(OrderState, unstated, open, filled, cancelled, rejected, expired);

/// An order as some reply or event shows it. A report may be older than one that came before it.
struct OrderReport {
  std::string symbol;
  std::string id;
  std::string client_id;  ///< The order's own, also in the report of a cancellation.
  OrderState state = OrderState::unstated;
  Decimal executed;
  std::vector<TradeReport> trades;  ///< The fills that came with the report, which may not be all.
  /// The order expired as it took from the book, or as its trigger was reached.
  bool failed_to_trade = false;
  std::string cancel_id;  ///< The name of the request that cancelled it, where that is told.

  bool has_ended() const { return state > OrderState::open; }
};

struct AccountReport {
  std::string id;
  bool can_trade = false;
  std::map<std::string, Decimal, std::less<>> balances;  ///< Free and locked together.
  Millis updated = 0;  ///< The time of the latest change that the balances show.
};

struct TradePage {
  std::vector<TradeReport> trades;
  std::optional<std::int64_t> next;  ///< The id to ask from, if there may be more.
};

/// Words the gateway's requests for one venue, and reads its replies. It does no I/O, and each
/// parser may throw BadPayload.
class Protocol {
 public:
  virtual ~Protocol() = default;

  /// The venue's name for a pair, as its reports give it.
  virtual const std::string& symbol(int pair) const = 0;

  /// The venue must not act on the result later than `window` after `timestamp`.
  virtual HttpRequest sign(const Request& request, Millis timestamp, Millis window) const = 0;
  virtual ErrorInfo read_error(const HttpResponse& reply) const = 0;

  /// Asks for the time that signatures are judged by.
  virtual HttpRequest clock_request() const = 0;
  virtual Millis read_clock(std::string_view body) const = 0;

  /// Asks how much of the order limits is used. The counts go by their RateLimit's header.
  /// A venue that tells them only in its replies' headers has no such request.
  virtual std::optional<Request> order_count_request() const { return std::nullopt; }
  virtual TextMap read_order_counts(std::string_view /*body*/) const { return {}; }

  /// Places one order, or a stop and then its target as a list of which only one can fill.
  virtual Request place_request(const std::vector<OrderTicket>& orders) const = 0;
  // These three name the order by the venue's id where the ticket has it, and else by its own.
  virtual Request cancel_request(const OrderTicket& order, const std::string& cancel_id) const = 0;
  virtual Request status_request(const OrderTicket& order) const = 0;
  /// Gives nothing where the broker books all fills itself. See OrderTracker::credit().
  virtual std::optional<Request> trades_request(const OrderTicket& /*order*/,
                                                std::int64_t /*from_id*/) const {
    return std::nullopt;
  }

  /// Reads the reply to a placement, a cancellation or a query.
  virtual std::vector<OrderReport> read_orders(std::string_view body) const = 0;
  virtual TradePage read_trades(std::string_view /*body*/) const { return {}; }
};

}  // namespace lockstep::gateway
