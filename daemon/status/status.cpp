#include "daemon/status/status.hpp"

#include "backtest/names.hpp"
#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "daemon/evaluation/attribution/trade_attribution.hpp"
#include "daemon/status/explanation.hpp"

namespace lockstep {
namespace {

/// A disagreement stays true, but an agreement says nothing of the candles since.
Json present_agreement(const Status& status, const Json& json) {
  Json agreement = agreement_of(json);
  if (agreement.at("level") == "disagree") return agreement;
  const auto unknown = [](const char* text) { return Json{{"level", "unknown"}, {"text", text}}; };
  if (!status.account.strategy_fault.empty())
    return unknown("The strategy has failed, so there is nothing to compare with the backtest.");
  if (!status.evaluation_error.empty()) return unknown("The latest evaluation has failed.");
  return agreement;
}

std::vector<std::string> alerts_of(const Status& status) {
  std::vector<std::string> alerts = status.account.alerts;
  for (const Json& guard : status.evaluation ? status.evaluation->at("guards") : Json()) {
    if (guard.at("tripped") == true) alerts.push_back(guard.at("text"));
  }
  alerts.insert(alerts.end(), status.omissions.begin(), status.omissions.end());
  alerts.insert(alerts.end(), status.channel_problems.begin(), status.channel_problems.end());
  return alerts;
}

}  // namespace

AccountView AccountView::of(const Settings& settings, const EngineState& state) {
  const double cash = state.cash.to_double();
  AccountView view{.last_bar = state.last_bar,
                   .candles = state.candles,
                   .closed_trades = state.closed_trades,
                   .cash = cash,
                   .equity = cash + state.other_value(settings),
                   .outside_fees = state.outside_fees,
                   .controls = state.controls};
  for (std::size_t pair = 0; pair < state.pairs.size(); ++pair) {
    const PairState& own = state.pairs[pair];
    if (!own.dust.is_zero()) view.dust[settings.pairs[pair]] = own.dust;
    if (!own.holding) continue;
    view.positions.push_back({settings.pairs[pair], *own.holding, own.last_close, own.plan.levels});
  }
  return view;
}

AccountView AccountView::of(const Engine& engine) {
  AccountView view = of(engine.settings(), engine.state());
  auto position = view.positions.begin();
  for (int pair = 0; pair < std::ssize(engine.state().pairs); ++pair) {
    if (engine.state().pairs[pair].holding) (position++)->protection = engine.protection(pair);
  }
  view.entry_blocks = engine.entry_blocks();
  view.alerts = engine.alerts();
  view.faults = engine.faults();
  view.unprotected_positions = engine.unprotected_positions();
  view.strategy_fault = engine.strategy_fault();
  view.trouble = engine.trouble();
  return view;
}

StatusBoard::StatusBoard(const Config& config) {
  status_.config = std::make_shared<const Config>(config);
  status_.backend = std::make_shared<const Json>(backend_json(evaluation_backend(config)));
  status_.params =
      std::make_shared<const Json>(params_json(*config.strategy.module, config.strategy.params));
  status_.account.cash = status_.account.equity = config.terms.cash;
}

Status StatusBoard::copy() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

Json StatusBoard::status_json() const {
  const Status status = copy();
  const AccountView& account = status.account;
  const Config& config = *status.config;
  const auto evaluated = [&](const char* key, const Json& before_any = nullptr) {
    return status.evaluation ? status.evaluation->at(key) : before_any;
  };
  const StrategyModule& strategy = *config.strategy.module;
  const bool is_live = config.mode == Mode::live;
  Json dust = Json::object();
  for (const auto& [pair, quantity] : account.dust) dust[pair] = quantity.text();
  Json outside_fees = Json::object();
  for (const auto& [asset, fee] : account.outside_fees) outside_fees[asset] = fee.amount.text();
  Json json{{"mode", name_of(config.mode)},
            {"state", name_of(status.state)},
            {"venue_error", text_or_null(status.venue_error)},
            {"account_error", text_or_null(account.trouble)},
            {"reload_error", text_or_null(status.reload_error)},
            {"outages", status.outages},
            {"venue", config.venue.name},
            {"host", is_live ? Json(config.venue.host) : Json()},
            {"replay", status.replay},
            {"pairs", config.pairs},
            {"leaving_pairs", config.leaving},
            {"pair_list", pair_list_json(config.pair_list)},
            {"timeframe", format_duration(config.venue.timeframe)},
            {"strategy", strategy.name},
            {"params", *status.params},
            {"warm_up",
             {{"from", time_or_null(status.warm_up_from)},
              {"shortfall", text_or_null(status.warm_up_shortfall)}}},
            {"terms", terms_json(config.terms)},
            {"currency", currency_of_account(config.pairs, config.currency)},
            {"paper_fills", is_live ? Json() : Json(name_of(config.fills))},
            {"paused", !account.controls.paused.empty()},
            {"blocked_pairs", account.controls.blocked_pairs},
            {"entry_blocks", account.entry_blocks},
            {"alerts", alerts_of(status)},
            {"faults", account.faults},
            {"last_candle", time_or_null(account.last_bar)},
            {"candles", account.candles},
            {"cash", account.cash},
            {"equity", account.equity},
            {"dust", dust},
            {"outside_fees", outside_fees},
            {"open_positions", account.positions.size()},
            {"unprotected_positions", account.unprotected_positions},
            {"closed_trades", account.closed_trades},
            {"evaluations", evaluated("id", 0)},
            {"evaluation_error", text_or_null(status.evaluation_error)},
            {"evaluated_through", evaluated("last_candle")},
            {"backend", *status.backend},
            {"digest", evaluated("digest")},
            {"alignment", evaluated("alignment", Alignment().json())},
            {"decisions", evaluated("decisions")},
            {"revised_candles", evaluated("revised_candles", 0)},
            {"calibration", evaluated("calibration")},
            {"guards", evaluated("guards")},
            {"neighbours", evaluated("neighbours")},
            {"adaptation",
             {{"mode", name_of(config.policy.mode)},
              {"configured", params_json(strategy, config.strategy.params)},
              {"weights", status.weights},
              {"round", status.round ? *status.round : Json()}}}};
  json["agreement"] = present_agreement(status, json);
  return json;
}

std::string StatusBoard::line() const {
  const Status status = copy();
  const AccountView& account = status.account;
  const Config& config = *status.config;
  std::string line =
      fmt::format("{}, {} mode; equity {} {}, {} open, {} closed", name_of(status.state),
                  name_of(config.mode), describe_money(account.equity, config.terms.cash),
                  currency_of_account(config.pairs, config.currency), account.positions.size(),
                  account.closed_trades);
  if (account.last_bar) line += "; last candle " + format_time(*account.last_bar);
  for (const std::string* trouble :
       {&status.venue_error, &account.trouble, &account.strategy_fault}) {
    if (!trouble->empty()) line += "; " + *trouble;
  }
  if (!account.controls.paused.empty()) line += "; paused";
  if (!status.reload_error.empty()) line += "; reload refused: " + status.reload_error;
  return line;
}

Json StatusBoard::positions_json() const {
  const Status status = copy();
  const auto level = [](double price) { return price > 0 ? Json(price) : Json(); };
  Json list = Json::array();
  for (const auto& [pair, holding, last_close, levels, protection] : status.account.positions) {
    const PositionState<double>& position = holding.trip().held;
    list.push_back({{"position", holding.id()},
                    {"pair", pair},
                    {"side", side_name(position.side)},
                    {"entry_tag", text_or_null(holding.entry_tag())},
                    {"quantity", position.quantity},
                    {"entry_time", format_time(static_cast<Millis>(position.entry_time))},
                    {"entry_price", position.entry_price},
                    {"stop", level(levels.stop)},
                    {"target", level(levels.target)},
                    {"protection", protection ? Json(name_of(*protection)) : Json()},
                    {"last_close", last_close},
                    {"profit", holding.profit_at(last_close)}});
  }
  return {{"positions", list}};
}

}  // namespace lockstep
