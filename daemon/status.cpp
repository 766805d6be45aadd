#include "daemon/status.hpp"

#include "backtest/names.hpp"
#include "backtest/output.hpp"
#include "base/json.hpp"
#include "daemon/evaluation/matcher.hpp"

namespace lockstep {

AccountView AccountView::of(const Settings& settings, const EngineState& state) {
  const double cash = state.cash.to_double();
  AccountView view{.last_bar = state.last_bar,
                   .candles = state.candles,
                   .closed_trades = state.closed_trades,
                   .cash = cash,
                   .equity = cash + state.positions_value()};
  for (std::size_t pair = 0; pair < state.pairs.size(); ++pair) {
    const PairState& own = state.pairs[pair];
    if (!own.holding) continue;
    view.positions.push_back({settings.pairs[pair], *own.holding, own.last_close, own.plan.levels});
  }
  return view;
}

StatusBoard::StatusBoard(Config config) : config_(std::move(config)) {
  status_.backend = std::make_shared<const Json>(backend_json(evaluation_backend(config_)));
  status_.account.cash = status_.account.equity = config_.terms.cash;
}

Status StatusBoard::copy() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

Json StatusBoard::status_json() const {
  const Status status = copy();
  const AccountView& account = status.account;
  const auto evaluated = [&](const char* key, const Json& before_any = nullptr) {
    return status.evaluation ? status.evaluation->at(key) : before_any;
  };
  const StrategyModule& strategy = *config_.strategy.module;
  return {{"mode", "paper"},
          {"state", name_of(status.state)},
          {"venue_error", text_or_null(status.venue_error)},
          {"outages", status.outages},
          {"venue", config_.venue.name},
          {"replay", status.replay},
          {"pairs", config_.pairs},
          {"pair_list", pair_list_json(config_.pair_list)},
          {"timeframe", format_duration(config_.venue.timeframe)},
          {"strategy", strategy.name},
          {"params", params_json(strategy, config_.strategy.params)},
          {"terms", terms_json(config_.terms)},
          {"paper_fills", name_of(config_.fills)},
          {"last_candle", time_or_null(account.last_bar)},
          {"candles", account.candles},
          {"cash", account.cash},
          {"equity", account.equity},
          {"open_positions", account.positions.size()},
          {"closed_trades", account.closed_trades},
          {"evaluations", evaluated("id", 0)},
          {"evaluation_error", text_or_null(status.evaluation_error)},
          {"evaluated_through", evaluated("last_candle")},
          {"backend", *status.backend},
          {"digest", evaluated("digest")},
          {"alignment", evaluated("alignment", alignment_json({}))},
          {"neighbours", evaluated("neighbours")}};
}

Json StatusBoard::positions_json() const {
  const Status status = copy();
  const auto level = [](double price) { return price > 0 ? Json(price) : Json(); };
  Json list = Json::array();
  for (const auto& [pair, holding, last_close, levels] : status.account.positions) {
    const Holdings<double>& position = holding.trip().held;
    list.push_back({{"position", holding.id()},
                    {"pair", pair},
                    {"side", side_name(position.side)},
                    {"entry_tag", text_or_null(holding.entry_tag())},
                    {"quantity", position.quantity},
                    {"entry_time", format_time(static_cast<Millis>(position.entry_time))},
                    {"entry_price", position.entry_price},
                    {"stop", level(levels.stop)},
                    {"target", level(levels.target)},
                    {"last_close", last_close},
                    {"profit", holding.cash_flow().to_double() + holding.value_at(last_close)}});
  }
  return {{"positions", list}};
}

}  // namespace lockstep
