#include "daemon/engine/control/control_store.hpp"

#include <utility>

namespace lockstep::engine {

Decimal ControlStore::sold_by_hand(int pair) const {
  const auto sale = controls_.hand_sales.find(markets_.name(pair));
  if (sale == controls_.hand_sales.end()) return {};
  return Decimal::parse(sale->second.quantity).value();
}

Decimal ControlStore::doubted_coins(int pair) const {
  const auto doubted = controls_.doubted_coins.find(markets_.name(pair));
  if (doubted == controls_.doubted_coins.end()) return {};
  return Decimal::parse(doubted->second).value();
}

void ControlStore::set(const Controls& controls) {
  if (std::exchange(controls_, controls) != controls) outbox_.record(ControlsChanged{controls});
}

}  // namespace lockstep::engine
