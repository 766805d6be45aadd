// The payloads of a Binance Spot account, with no I/O. Each parser may throw BadPayload.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/decimal.hpp"
#include "exchange/venues/binance/protocol.hpp"

namespace lockstep::binance {

inline constexpr int bad_back_end_reply = -1006;
inline constexpr int back_end_timeout = -1007;
inline constexpr int overloaded = -1008;
inline constexpr int too_many_orders = -1015;
inline constexpr int timestamp_refused = -1021;
inline constexpr int no_such_order = -2013;
inline constexpr int order_archived = -2026;

struct TradeReport {
  std::int64_t id = 0;
  Millis time = 0;
  Decimal quantity;
  Decimal price;
  Decimal value;
  Decimal fee;
  std::string fee_asset;
};

/// An order as some reply or event shows it. It may be older than one that came before.
struct OrderReport {
  std::string symbol;
  std::string id;
  std::string client_id;  ///< The order's own, also in the report of a cancellation.
  std::string status;     ///< Empty in a bare acknowledgement.
  Decimal executed;
  std::vector<TradeReport> trades;  ///< Those that came with it, which may not be all.
  std::string expiry_reason;
  std::string cancel_id;  ///< The name of the request that cancelled it, where that is told.

  bool has_ended() const;
  /// It expired as it took from the book, or as its trigger was reached.
  bool failed_to_trade() const;
};

/// The orders in the reply to a placement, a cancellation or a query, of one order or of a list.
std::vector<OrderReport> parse_orders(std::string_view body);
std::vector<TradeReport> parse_trades(std::string_view body);

/// An order as the account's history has it. One that was cancelled is named as its cancellation.
struct PastOrder {
  OrderReport report;
  std::int64_t number = 0;  ///< Its id, which rises with time.
  bool buys = false;
  std::string type;
  Decimal quantity;
  Decimal price;
  Decimal stop_price;
  Millis created = 0;
  Millis updated = 0;
  Decimal value;  ///< Of its fills.
};
/// Of a list of them, or of one.
std::vector<PastOrder> parse_past_orders(std::string_view body);

double parse_average_price(std::string_view body);

struct AccountReport {
  std::string id;
  bool can_trade = false;
  std::map<std::string, Decimal, std::less<>> balances;  ///< Free and locked together.
  Millis updated = 0;  ///< The time of the latest change that they show.
};
AccountReport parse_account(std::string_view body);

/// The reply of rateLimit/order, as the headers that would tell the same counts.
TextMap parse_order_counts(std::string_view body);

/// The time that signatures are judged by, which in a replay is not market time.
Millis parse_signing_time(std::string_view body);

struct RequestAnswered {
  unsigned status = 0;
  ErrorReply error;
  std::optional<Millis> retry_at;  ///< By the venue's clock.
};
/// The subscription has ended, or the server is about to.
struct StreamEnding {
  std::string event;
};
/// A deposit, a withdrawal or a transfer.
struct BalanceMoved {};
using UserFrame =
    std::variant<OtherFrame, RequestAnswered, OrderReport, StreamEnding, BalanceMoved>;

UserFrame parse_user_frame(std::string_view text);

}  // namespace lockstep::binance
