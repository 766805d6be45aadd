#pragma once

#include <deque>
#include <string>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/outbox.hpp"

namespace lockstep::engine {

/// Knows whether the daemon is in step with the account: whether the broker is in reach, its
/// history has been read, and its balances have been compared. A paper account always is.
class AccountSync {
 public:
  AccountSync(const BrokerCapabilities& broker, Outbox& outbox, const Markets& markets)
      : broker_(broker),
        outbox_(outbox),
        markets_(markets),
        pairs_(markets.count()),
        trouble_(broker.keeps_account ? "the venue has not answered yet" : ""),
        is_reconciled_(!broker.keeps_account) {}

  /// Why the broker is out of reach. Empty when it is not.
  const std::string& trouble() const { return trouble_; }
  /// Like trouble(), but empty while all markets are closed, since a venue may be down then.
  std::string reported_trouble() const { return is_trouble_excused_ ? "" : trouble_; }
  /// Whether the venue has yet to tell what happened in the pair while the daemon was away.
  bool awaits_history(int pair) const { return pairs_[pair].awaits_history; }
  bool is_caught_up() const;
  /// Whether the history has been read, and a snapshot of this run has covered every pair.
  bool is_reconciled() const { return is_reconciled_ && is_caught_up(); }
  /// The cause to blame if the daemon is late just now.
  Cause cause_of_delay() const;

  /// Whether an ExecutionBatch is being booked. No order is placed until all of it is in.
  bool is_in_batch() const { return is_in_batch_; }
  /// Whether the pair's next order to adopt from that batch is a sale. What is too little to sell
  /// at one price may have been sold at a higher one.
  bool is_sold_later(int pair) const;

  void start(int pair) { pairs_[pair].awaits_history = broker_.keeps_account; }
  void on_status(const ConnectionStatus& status);
  /// A quote shows that a market is open, so trouble that was excused is reported now.
  void on_quote();
  void on_history_read(int pair) { pairs_[pair].awaits_history = false; }
  void on_full_snapshot() { is_reconciled_ = true; }

  void begin_batch(const ExecutionBatch& batch);
  /// Adoption has come to the pair's next OrderFound in the batch.
  void on_order_found(int pair) { pairs_[pair].to_adopt.pop_front(); }
  void end_batch() { is_in_batch_ = false; }

 private:
  struct PairSync {
    bool awaits_history = false;
    std::deque<OrderRole> to_adopt;
  };

  const BrokerCapabilities& broker_;
  Outbox& outbox_;
  const Markets& markets_;

  std::vector<PairSync> pairs_;
  std::string trouble_;
  bool is_trouble_excused_ = false;
  bool is_reconciled_;
  bool is_in_batch_ = false;
};

}  // namespace lockstep::engine
