// The shadow as CBOR: named fields, so that a later version can read it, and exact doubles, NaN
// too.
#include <algorithm>

#include "base/json.hpp"
#include "daemon/evaluation/shadow.hpp"

namespace lockstep {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position<double>, quantity, entry_price, entry_time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Levels<double>, stop, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Orders<double>, entering, exiting, stop_fraction,
                                   target_fraction)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Book<double>, position, cost, entry_fee, signal_time, levels,
                                   orders, has_orders, decided_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, cash, books, states)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trade, signal_time, entry_time, exit_time, entry_price,
                                   exit_price, quantity, fees, profit, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedTrade, pair, trade, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Alignment, matched, identical, live_only, backtest_only,
                                   live_profit, backtest_profit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Matcher, totals, waiting_live, waiting_backtest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shadow, evaluations, epoch, next, code_id, pairs, progress,
                                   last_live_trade, matcher)
// NOLINTEND(misc-use-internal-linkage)

namespace {
constexpr int checkpoint_version = 1;
}

std::vector<std::byte> save_shadow(const Shadow& shadow) {
  nlohmann::json document = shadow;
  document["version"] = checkpoint_version;
  const std::vector<std::uint8_t> cbor = nlohmann::json::to_cbor(document);
  const auto bytes = std::as_bytes(std::span(cbor));
  return {bytes.begin(), bytes.end()};
}

Shadow load_shadow(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  std::vector<std::uint8_t> cbor(bytes.size());
  std::ranges::transform(bytes, cbor.begin(), std::to_integer<std::uint8_t>);
  const auto document = nlohmann::json::from_cbor(cbor);
  if (document.at("version") != checkpoint_version) {
    throw std::runtime_error("the backtest's checkpoint was written by a newer Lockstep");
  }
  return document.get<Shadow>();
}

}  // namespace lockstep
