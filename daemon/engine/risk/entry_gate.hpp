#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/causes/denial_reason.hpp"
#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/decisions/strategy_runner.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"
#include "daemon/engine/risk/risk.hpp"
#include "exchange/core/order_mark.hpp"

namespace lockstep::engine {

/// Says whether an entry may be made, and if not, why not and which Cause is to blame. It changes
/// nothing.
class EntryGate {
 public:
  EntryGate(const OrderMark& mark, const Markets& markets, const AccountSync& sync,
            const Portfolio& portfolio, const Plans& plans, const ControlStore& controls,
            const Risk& risk, const StrategyRunner& strategy, const OrderTable& orders,
            const Reconciler& reconciler)
      : mark_(mark),
        markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        risk_(risk),
        strategy_(strategy),
        orders_(orders),
        reconciler_(reconciler) {}

  /// Why the pair's planned entry is given up at this quote, or nothing. `price` is its order's.
  std::optional<DenialReason> denial(const ExecutableQuote& quote, double price) const;
  /// Whether entries must wait for the account to be in reach and reconciled.
  bool must_wait_for_account() const { return !sync_.trouble().empty() || !sync_.is_reconciled(); }
  /// Why no pair may enter just now. Empty when they may.
  std::vector<std::string> blocks() const;
  /// Blames the first of blocks(), or else a delay, which `otherwise` describes.
  DenialReason blame_blocks(std::string otherwise) const;
  std::string describe_other_daemon() const;

 private:
  std::vector<std::string> lasting_blocks() const;
  bool lacks_stop(int pair, double price) const;

  const OrderMark& mark_;
  const Markets& markets_;
  const AccountSync& sync_;
  const Portfolio& portfolio_;
  const Plans& plans_;
  const ControlStore& controls_;
  const Risk& risk_;
  const StrategyRunner& strategy_;
  const OrderTable& orders_;
  const Reconciler& reconciler_;
};

}  // namespace lockstep::engine
