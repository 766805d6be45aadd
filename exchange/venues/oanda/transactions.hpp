// What OANDA v20 says of an account, and what it is told, with no I/O.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exchange/core/bad_payload.hpp"
#include "exchange/core/order.hpp"

namespace lockstep::oanda {

/// An order has the id of the transaction that made it, and a trade that of its fill.
using TransactionId = std::int64_t;

/// What a transaction did to one trade.
struct TradePart {
  TransactionId trade = 0;  ///< 0 for financing that is stated only for the whole instrument.
  std::string instrument;
  Decimal units;  ///< Never negative.
  Decimal price;
  Decimal realized;
  Decimal financing;
};

struct Transaction {
  enum class Kind : std::uint8_t { other, order, stop, target, reject, cancel, fill, financing };

  TransactionId id = 0;
  Kind kind = Kind::other;
  Millis time = 0;
  std::string reason;
  std::string instrument;
  TransactionId order = 0;
  std::string client_id;  ///< The client id of that order.

  TransactionId trade = 0;  ///< The trade that a stop, a target or a closing order applies to.
  Decimal price;            ///< The price of a stop, a target or a limit order.
  Decimal units;            ///< The units of an order or a fill. Negative for a sale.

  // Only a fill has these, except that financing has `parts` too.
  std::optional<TradePart> opened;
  std::vector<TradePart>
      parts;  ///< The trades that it closed or reduced, or else that were financed.
  Decimal commission;
  double gain_rate = undefined;
  double loss_rate = undefined;
};

struct TransactionPage {
  std::vector<Transaction> transactions;
  TransactionId last = 0;  ///< The account's last transaction. The page may end before it.
};

TransactionPage parse_transactions(std::string_view body);

/// The latest transaction that a line of the stream shows to exist.
TransactionId parse_transaction_line(std::string_view line);

struct Snapshot {
  std::string id;
  std::string currency;
  Decimal balance;
  TransactionId last = 0;
  std::vector<TradePart> trades;
  std::map<TransactionId, std::string> pending;  ///< Orders, with their client ids or none.
  bool needs_guaranteed_stops = false;
};

/// Reads an account, or its summary, which lists no trade.
Snapshot parse_snapshot(std::string_view body);

/// The reply to a request that writes. Only the log says whether an order has filled.
struct Receipt {
  TransactionId order = 0;  ///< 0 if the request made no order.
  TransactionId last = 0;
};

Receipt parse_receipt(std::string_view body);

/// Gives a reply's errorCode and errorMessage, in a form that is safe to log.
std::string describe_refusal(std::string_view body);

/// An entry that never reduces a position, or an exit at market that never opens one. An entry at
/// market is bounded near the price that it was sized at. An exit is not, since it must get out.
std::string order_body(const OrderTicket& order, std::string_view instrument, const Step& tick);
std::string close_body(const Decimal& units);

/// Moves a trade's stop or target, or with a price of 0 takes it away.
std::string level_body(OrderRole role, const Decimal& price);

}  // namespace lockstep::oanda
