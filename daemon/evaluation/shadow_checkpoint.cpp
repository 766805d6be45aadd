// The shadow as CBOR: named fields, so that a later version can read it, and exact doubles, NaN
// too.
#include <algorithm>

#include "daemon/evaluation/shadow.hpp"
#include "daemon/journal/plan_json.hpp"

namespace lockstep {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holdings<double>, quantity, side, entry_price, entry_time,
                                   entry_fee, by_limit, entries, waiting, signal_time,
                                   last_exit_time, last_profit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trade, signal_time, entry_time, exit_time, entry_price,
                                   exit_price, quantity, fees, profit, reason, side, entry_tag,
                                   exit_tag, risk)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundTrip, held, trade, left, last_fill_time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Book, trip, plan, resting_quantity, reserved_cash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, cash, equity, books, states)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedTrade, pair, trade, id, entry_tag, exit_tag)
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
