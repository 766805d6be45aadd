#pragma once

#include "daemon/epochs/settings.hpp"

namespace lockstep::engine {

/// The ways in which brokers differ that the engine must allow for. Its parts ask these questions,
/// and never whether trading is live.
struct BrokerCapabilities {
  /// The account lives at the broker, which goes on filling orders while the daemon is away or has
  /// no market data. The daemon must then read its history, and compare balances with it.
  bool keeps_account = false;
  /// The broker refuses orders that break the venue's rules: its steps, minimums and price bands,
  /// its market hours, and its limit on the rate of orders.
  bool enforces_rules = false;
  /// Every stop rests and fills in full, and a market order fills at the price it was sized at.
  /// Without this, the daemon watches the levels too, and leaves room for slippage.
  bool guarantees_fills = false;
  /// The broker closes positions by itself when the margin runs out.
  bool closes_out = false;
  /// No exit, stop or target can open a position, however late it comes.
  bool exits_only_reduce = false;
  /// Orders fill by the backtest's rules once a candle has closed, so a delay changes no price.
  bool fills_by_candle = false;

  static BrokerCapabilities of(const Settings& settings) {
    const bool is_live = settings.mode == Mode::live;
    return {.keeps_account = is_live,
            .enforces_rules = is_live,
            .guarantees_fills = !is_live,
            .closes_out = is_live,
            .exits_only_reduce = is_live && settings.terms.trades_perpetuals(),
            .fills_by_candle = settings.fills == PaperFills::candle};
  }
};

}  // namespace lockstep::engine
