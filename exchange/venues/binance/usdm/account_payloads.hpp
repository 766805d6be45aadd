// The payloads of a Binance USD-M account, with no I/O. Each parser may throw BadPayload.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "exchange/venues/binance/account_protocol.hpp"

namespace lockstep::binance::usdm {

/// Some codes mean something else than on Spot, so the causes have a table of their own.
gateway::ErrorInfo classify_futures_error(const HttpResponse& reply);

/// An ordinary order. No reply says at what prices it has traded.
struct OrderDetails {
  OrderReport report;
  std::int64_t number = 0;  ///< The venue's id, which rises with time in each symbol.
  bool buys = false;
  Decimal quantity;
  Decimal limit;    ///< 0 for a market order.
  Millis time = 0;  ///< When it was made or, where that is not told, last changed.
};
/// Reads a list of orders, or a single one.
std::vector<OrderDetails> parse_order_details(std::string_view body);

struct AccountTrade : TradeReport {
  std::int64_t order = 0;
  bool buys = false;
  Decimal realized;

  Decimal signed_quantity() const { return buys ? quantity : Decimal() - quantity; }
};
std::vector<AccountTrade> parse_account_trades(std::string_view body);

/// A conditional order. When it fires it makes an ordinary order, its child, which does the
/// trading.
struct StopReport {
  /// A stop that has `fired` has ended, whether or not its child has filled.
  enum class State : std::uint8_t { open, firing, fired, cancelled };

  std::string symbol;
  std::int64_t id = 0;
  std::string client_id;
  State state = State::open;
  Decimal trigger;
  Decimal executed;
  std::int64_t child = 0;  ///< 0 while it has none.
  std::string failure;     ///< The venue's reason for a rejection at the trigger.

  bool has_ended() const { return state > State::firing; }
};
/// Reads a list of conditional orders, or a single one.
std::vector<StopReport> parse_stops(std::string_view body);

struct IncomeRow {
  /// Which amount of a trade the row repeats.
  enum class OfTrade : std::uint8_t { none, profit, fee };

  std::string symbol;
  std::string asset;
  std::string id;  ///< Its type and its tranId, which is unique only within a type.
  Millis time = 0;
  Decimal amount;
  std::optional<Payment::For> cause;  ///< Empty for what a fill states, and for transfers.
  OfTrade of_trade = OfTrade::none;
  std::int64_t trade = 0;  ///< 0 where the row names none.
};
std::vector<IncomeRow> parse_income(std::string_view body);

/// Gives the wallet balances, without open profit. Whether the account can trade is not told.
AccountReport parse_wallet(std::string_view body);

struct AccountModes {
  bool can_trade = true;
  bool is_hedged = false;
  bool has_multi_assets = false;
};
AccountModes parse_account_modes(std::string_view body);

struct MarginSettings {
  bool is_cross = false;
  double leverage = 0;
};

// These three give their results by symbol.
std::map<std::string, MarginSettings> parse_margin_settings(std::string_view body);
std::map<std::string, VenuePosition> parse_positions(std::string_view body);
std::map<std::string, std::vector<MarginTier>> parse_brackets(std::string_view body);

double parse_coin_price(std::string_view body);
std::string parse_listen_key(std::string_view body);

struct OrderUpdate {
  OrderDetails order;
  std::optional<AccountTrade> trade;
};
/// The wallet or a position has changed.
struct AccountUpdate {
  enum class Reason : std::uint8_t { order, payment, other };

  Reason reason = Reason::other;
  Millis time = 0;
};
struct KeyExpired {};
/// Only `lockstep exchange` sends this, after all its earlier events, when it is asked to.
struct ReplaySynced {
  std::int64_t id = 0;
};
using AccountFrame =
    std::variant<OtherFrame, OrderUpdate, StopReport, AccountUpdate, KeyExpired, ReplaySynced>;

/// TRADE_LITE repeats a fill that another event tells in full, so it is an OtherFrame.
AccountFrame parse_account_frame(std::string_view text);

}  // namespace lockstep::binance::usdm
