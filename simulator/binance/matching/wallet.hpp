#pragma once

#include <set>
#include <utility>

#include "simulator/binance/matching/records.hpp"

namespace lockstep::sim::binance {

/// Free and locked funds. It notes which assets change, and leaves it to callers not to overdraw.
class Wallet {
 public:
  Decimal free(const std::string& asset) const {
    const auto balance = balances_.find(asset);
    return balance == balances_.end() ? Decimal() : balance->second.free;
  }

  void add(const std::string& asset, const Decimal& amount) { touch(asset).free += amount; }
  void take(const std::string& asset, const Decimal& amount) { touch(asset).free -= amount; }

  void lock(const std::string& asset, const Decimal& amount) {
    Balance& balance = touch(asset);
    balance.free -= amount;
    balance.locked += amount;
  }
  void unlock(const std::string& asset, const Decimal& amount) { lock(asset, Decimal() - amount); }

  /// Gives the balances that have changed since the last call.
  Balances take_changed() {
    Balances changed;
    for (const std::string& asset : std::exchange(touched_, {})) changed[asset] = balances_[asset];
    return changed;
  }

 private:
  Balance& touch(const std::string& asset) {
    touched_.insert(asset);
    return balances_[asset];
  }

  Balances balances_;
  std::set<std::string> touched_;
};

}  // namespace lockstep::sim::binance
