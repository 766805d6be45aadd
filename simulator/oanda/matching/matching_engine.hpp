#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "data/conversion.hpp"
#include "simulator/account.hpp"
#include "simulator/faults.hpp"
#include "simulator/oanda/matching/order_form.hpp"
#include "simulator/oanda/matching/transaction.hpp"

namespace lockstep::sim::oanda {

/// A margin account that does not hedge: its trades, its pending orders, and the log of all that
/// happens to them. It shares no arithmetic with the daemon, which it is there to check.
class MatchingEngine {
 public:
  using Id = std::int64_t;

  static constexpr double margin_rate = 0.05;
  static constexpr double long_rate = -0.04;  ///< The yearly rate of financing.
  static constexpr double short_rate = 0.01;

  struct Market {
    std::string name;
    Instrument instrument;
    double bid = 0;
    double ask = 0;
    bool is_open = true;
    bool has_gapped = true;  ///< The latest quote is the first after a pause.
  };
  struct Trade {
    int pair = 0;
    Decimal units;  ///< Signed, and 0 once it is closed.
    Decimal price;
    Decimal realized;
    Decimal financing;
    Id stop = 0;
    Id target = 0;
  };
  struct Pending {
    int pair = 0;
    OrderForm form;  ///< A level has its price as the limit, and the trade that it closes.
    bool is_stop = false;
    bool has_rested = false;
  };

  MatchingEngine(const AccountOptions& options, const std::vector<std::string>& pairs,
                 const std::vector<Instrument>& instruments, FaultDice& dice);

  std::vector<Market> markets;

  AccountKind kind() const { return kind_; }
  Millis now() const { return now_; }
  const std::string& currency() const { return currency_; }
  const Decimal& balance() const { return balance_; }
  const std::vector<Transaction>& log() const {
    return log_;
  }  ///< A transaction's id counts from 1.
  const std::map<Id, Trade>& trades() const { return trades_; }  ///< The open ones.
  const std::map<Id, Pending>& pending() const { return pending_; }
  double unrealized(const Trade& trade) const;
  double unrealized() const;
  double margin_used() const;
  /// Whether a US account forbids a trade of that size beside the others than `apart`.
  bool breaks_fifo(int pair, const Decimal& units, bool has_level, const std::set<Id>& apart) const;

  /// Posts the financing of each 17:00 in New York on the way.
  void advance_to(Millis time);
  void quote(int pair, double bid, double ask);

  /// Call it before each request's transactions.
  void begin_batch() { batch_ = std::ssize(log_) + 1; }
  Id record(Transaction transaction);
  void submit(int pair, OrderForm form);
  void close_trade(Id id, const Decimal& units, const std::string& reason);
  /// Sets a trade's stop or target. With no level, it takes the present one away.
  void set_level(Id trade, bool is_stop, const std::optional<LevelForm>& level,
                 bool is_on_fill = false);
  void cancel(Id order, const std::string& reason, bool is_side_effect = false);
  void transfer(const Decimal& change);
  /// Fills what the present prices reach, and closes out an account that is short of margin.
  void match();

 private:
  Json outcome_of(Id order) const;
  double factor(int pair, double gain) const;
  Decimal market_price(int pair, bool buys) const;
  std::string cancel_reason(int pair, const OrderForm& form, const Decimal& price) const;
  std::string fifo_violation(int pair, const OrderForm& form) const;
  void execute(Id order, int pair, const OrderForm& form, const Decimal& price,
               const std::string& reason);
  Decimal reduce_trades(int pair, const OrderForm& form, const Decimal& price, Json& fill);
  void try_pending(Id id);
  void finance(int days);

  FaultDice& dice_;
  AccountKind kind_;
  std::string currency_;
  Decimal balance_;
  Decimal commission_rate_;
  double slippage_;
  Conversion conversion_;
  std::vector<std::string> pairs_;
  Millis now_ = 0;
  Id batch_ = 1;
  std::vector<Transaction> log_;
  std::map<Id, Trade> trades_;
  std::map<Id, Pending> pending_;
};

/// Rounds to four decimals.
Decimal as_money(double amount);

}  // namespace lockstep::sim::oanda
