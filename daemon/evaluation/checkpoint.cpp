// As CBOR: named fields, so that a later version can read it, and exact doubles, NaN too.
#include "daemon/evaluation/checkpoint.hpp"

#include <algorithm>

#include "daemon/journal/plan_json.hpp"

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& value) {
    to = value ? json(*value) : json();
  }
  static void from_json(const json& from, std::optional<Value>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

template <>
struct nlohmann::adl_serializer<std::vector<std::byte>> {
  static void to_json(json& to, const std::vector<std::byte>& bytes) {
    std::vector<std::uint8_t> plain(bytes.size());
    std::ranges::transform(bytes, plain.begin(), std::to_integer<std::uint8_t>);
    to = json::binary(std::move(plain));
  }
  static void from_json(const json& from, std::vector<std::byte>& bytes) {
    const auto view = std::as_bytes(std::span(from.get_binary()));
    bytes.assign(view.begin(), view.end());
  }
};

template <>
struct nlohmann::adl_serializer<lockstep::Cause> {
  static void to_json(json& to, lockstep::Cause cause) { to = name_of(cause); }
  static void from_json(const json& from, lockstep::Cause& cause) {
    cause = lockstep::from_name<lockstep::Cause>(from.get<std::string>());
  }
};

namespace lockstep {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PositionState<double>, quantity, side, entry_price, entry_time,
                                   entry_fee, by_limit, entries, waiting, signal_time,
                                   last_exit_time, last_profit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trade, signal_time, entry_time, exit_time, entry_price,
                                   exit_price, quantity, fees, profit, reason, side, entry_tag,
                                   exit_tag, risk)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundTrip, held, trade, left, last_fill_time, margin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PositionSlot, trip, plan, resting_quantity, reserved_cash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, cash, equity, books, states, histories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedTrade, pair, trade, id, entry_tag, exit_tag)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShadowBacktest, epoch, next, code_id, pairs, progress)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DecisionCheck, epoch, next, code_id, states, checked, mismatches,
                                   first_mismatch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Anchor, epoch, code_id, state, entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CauseStep, cause, amount, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Case, backtest, informed, revised, followed, live, anchor, steps,
                                   is_settled, published)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Alignment, matched, identical, live_only, backtest_only,
                                   live_profit, backtest_profit, causes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TradeAttribution, cases, retired)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Guards, gaps, mismatches, had_new_mismatches, band_day,
                                   band_length, band, tripped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checkpoint, evaluations, last_live_trade, revised_candles,
                                   backtest, informed, revised, followed, decisions, attribution,
                                   guards)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int checkpoint_version = 2;

/// Version 1 has no history of positions. Each open one counts as held unchanged since its entry.
void add_histories(nlohmann::json& progress) {
  std::vector<PositionHistory> histories;
  for (const PositionSlot& book : progress.at("books").get<std::vector<PositionSlot>>()) {
    PositionHistory& history = histories.emplace_back();
    if (book.trip.is_open()) history[book.trip.trade.entry_time] = book.trip.held;
  }
  progress["histories"] = histories;
}

}  // namespace

std::vector<std::byte> Checkpoint::save() const {
  nlohmann::json document = *this;
  document["version"] = checkpoint_version;
  return nlohmann::json::binary(nlohmann::json::to_cbor(document)).get<std::vector<std::byte>>();
}

Checkpoint Checkpoint::load(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  const nlohmann::json cbor = std::vector(bytes.begin(), bytes.end());
  auto document = nlohmann::json::from_cbor(cbor.get_binary());
  if (document.at("version") == 1) {
    for (const char* shadow : {"backtest", "revised", "followed"})
      add_histories(document.at(shadow).at("progress"));
    document["informed"] = nullptr;
    for (nlohmann::json& entry : document.at("casebook").at("cases"))
      entry.at(1)["informed"] = entry.at(1).at("revised");
  } else if (document.at("version") != checkpoint_version) {
    throw std::runtime_error("the backtest's checkpoint was written by a newer Lockstep");
  }
  return document.get<Checkpoint>();
}

}  // namespace lockstep
