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
  std::string client_id;  ///< Of that order.

  TransactionId trade = 0;  ///< Of a stop, a target, or an order that closes one trade by its id.
  Decimal price;            ///< Of a stop, a target or a limit order.
  Decimal units;            ///< Of an order or a fill. Negative for a sale.

  // Of a fill.
  std::optional<TradePart> opened;
  std::vector<TradePart>
      parts;  ///< The trades that it closed or reduced, or else that were financed.
  Decimal commission;
  double gain_rate = undefined;
  double loss_rate = undefined;
};

struct TransactionPage {
  std::vector<Transaction> transactions;
  TransactionId last = 0;  ///< Of the account, so the page may end before it.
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

/// Of an account, or of its summary, which lists no trade.
Snapshot parse_snapshot(std::string_view body);

/// Whether the order filled is for the log to say.
struct Receipt {
  TransactionId order = 0;  ///< If it made one.
  TransactionId last = 0;
};

Receipt parse_receipt(std::string_view body);

/// Its errorCode and its errorMessage, as they are safe in a log.
std::string describe_refusal(std::string_view body);

/// An entry that never reduces a position, or an exit at market that never opens one. An entry at
/// market is bounded near the price that it was sized at. An exit is not, since it must get out.
std::string order_body(const OrderTicket& order, std::string_view instrument, const Step& tick);
std::string close_body(const Decimal& units);

/// Moves a trade's stop or target, or with a price of 0 takes it away.
std::string level_body(OrderRole role, const Decimal& price);

}  // namespace lockstep::oanda
