#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/decimal.hpp"
#include "base/names.hpp"
#include "exchange/transport/message.hpp"
#include "kernels/model/account_settings.hpp"
#include "simulator/replay/replay_time.hpp"

namespace lockstep::sim {

/// The kinds of account at OANDA. docs/oanda.md says what each does.
LOCKSTEP_NAMED_ENUM(AccountKind, plain, us, mt4, guaranteed_stops);

struct AccountOptions {
  std::string api_key;     ///< At OANDA this is the token, and an empty one lets any client in.
  std::string api_secret;  ///< An HMAC secret, or an Ed25519 public key in PEM format.
  std::map<std::string, Decimal> balances;
  Decimal maker_fee = Decimal::from(0.001);
  Decimal taker_fee = Decimal::from(0.001);
  bool fees_in_bnb = false;
  bool market_stops = true;  ///< Without market stops, a stop needs a limit price.
  int weight_limit = 6000;   ///< Request weight a minute.
  int order_limit = 50;      ///< Orders in 10 seconds.
  std::int64_t uid = 1;
  std::uint32_t seed = 1;
  double slippage = 0;  ///< How far beyond the bid or the ask an order with no limit fills.
  AccountKind kind = AccountKind::plain;
  // These are for perpetuals.
  Decimal liquidation_fee = Decimal::from(0.0125);
  bool hedge_mode = false;
  bool multi_assets = false;
};

/// One account at a simulated venue, with no I/O and no clock of its own: the same calls and seed
/// give the same answers.
class Account {
 public:
  Account() = default;
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;
  virtual ~Account() = default;

  /// Moves the market, and matches.
  virtual void quote(int pair, double bid, double ask, Millis market_time) = 0;
  /// Tells the account the market time between quotes, and the replay's speed.
  virtual void set_clock(const ReplayTime& clock) = 0;

  /// Answers a REST request by its method, target, headers and body. The events that the request
  /// causes are sent before this returns.
  virtual HttpResponse answer(const HttpRequest& request) = 0;

  /// Opens the account's stream. `send` and `cut` may call nothing of this class but disconnect().
  virtual int connect(std::function<void(const std::string&)> send, std::function<void()> cut) = 0;
  /// Opens the account's stream at a venue where the request chooses the events that it carries.
  virtual int connect_to(const HttpRequest& /*request*/,
                         std::function<void(const std::string&)> send, std::function<void()> cut) {
    return connect(std::move(send), std::move(cut));
  }
  virtual void receive(int connection, std::string_view text) = 0;
  virtual void disconnect(int connection) = 0;

  /// Sets a fault's chance at each opportunity. This and inject() throw an InputError for a fault
  /// that the venue does not have.
  virtual void set_fault(std::string_view name, double chance) = 0;
  /// Makes a fault strike at its next opportunities.
  virtual void inject(std::string_view name, int times) = 0;
  void inject(std::string_view name) { inject(name, 1); }
  /// Switches all faults off, and ends what they have begun, such as a ban.
  virtual void clear_faults() = 0;

  /// `status` is TRADING, HALT, BREAK, CANCEL_ONLY or DELISTED.
  virtual void set_status(int pair, std::string status) = 0;
  virtual void set_instrument(int pair, const Instrument& instrument) = 0;
  /// A deposit or a withdrawal. Throws an InputError for more than is free.
  virtual void transfer(const std::string& asset, const Decimal& change) = 0;
};

}  // namespace lockstep::sim
