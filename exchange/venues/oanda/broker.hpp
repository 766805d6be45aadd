#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exchange/core/live_broker.hpp"
#include "exchange/venues/oanda/trade_ledger.hpp"
#include "exchange/venues/oanda/transaction_stream.hpp"

namespace lockstep::oanda {

/// Real orders on OANDA. It makes one request at a time, and reads the log after each that writes,
/// so it never acts on a trade that it has not seen the latest of.
class MarginBroker final : public LiveBroker {
 public:
  MarginBroker(BrokerTransport& transport, const VenueConfig& venue, AccountConfig account,
               OrderMark mark, Sink sink);

  void resume(const RecoveryState& journalled) override {
    ledger_.resume(journalled.bookmark);
    ledger_.set_traded(static_cast<int>(journalled.latest_orders.size()));
  }
  void place(const OrderTicket& order) override;
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override;
  void cancel(const OrderTicket& order) override;
  void retire(const OrderTicket& order) override;
  void query(const OrderTicket& order) override;
  void when_settled(const std::function<void()>& go_on) override;
  using LiveBroker::observe;
  void observe(const VenueRules& rules) override { ledger_.observe(rules); }
  void step() override;

 private:
  /// What became of a request that writes.
  struct Result {
    enum class Kind : std::uint8_t { taken, refused, not_taken, unknown };

    Kind kind;
    std::string cause;
    TransactionId order = 0;
  };

  void delivered(const BrokerEvent& event) override;
  std::string account_path() const { return "/v3/accounts/" + percent_encode(account_id_); }
  void want_log_read() { ++reads_wanted_; }
  bool is_behind() const { return reads_done_ < reads_wanted_ || ledger_.cursor() < latest_; }

  void get(const std::string& target, const std::function<void(const std::string&)>& use);
  void write(const char* method, const std::string& path, std::string body, OrderId about,
             const std::function<void(WorkingOrder&, const Result&)>& done);
  Result result_of(const BrokerTransport::Outcome& outcome);
  void fail(std::string cause, const BrokerTransport::Outcome& outcome = {});

  void make_next_call();
  void choose_account();
  void read_account();
  void read_log();
  void conclude(Millis read_from);
  /// Returns whether the stop or the target has ended.
  bool conclude_level(WorkingOrder& level);
  bool write_next();
  void send_order(WorkingOrder& order);
  void amend(const WorkingOrder& level, TransactionId trade);
  void report_connection();

  BrokerTransport& transport_;
  Secret token_;
  std::string account_id_;
  AccountConfig timing_;
  TradeLedger ledger_;
  TransactionStream transaction_stream_;

  bool is_chosen_ = false;
  bool is_named_ = false;
  bool is_busy_ = false;
  /// Counts the reasons to read the log. A reading settles only those from before it began.
  std::int64_t reads_wanted_ = 1;
  std::int64_t reads_done_ = 0;
  TransactionId latest_ = 0;  ///< The latest transaction that is known to exist.
  Millis poll_at_ = 0;
  Millis last_call_ = 0;
  Millis snapshot_due_ = 0;
  bool has_reconciled_ = false;
  Millis quiet_until_ = 0;
  Backoff backoff_{1};
  int failures_ = 0;  ///< How many requests have failed in a row.
  std::string trouble_;
  std::optional<std::string> reported_trouble_;  ///< The latest ConnectionStatus.
  std::function<void()> go_on_;
};

}  // namespace lockstep::oanda
