#include "backtest/settings.hpp"

#include <cmath>
#include <string>

#include "backtest/compiler/bundled.hpp"
#include "backtest/compiler/loader.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

StrategyChoice StrategyChoice::named(std::string_view name) {
  if (is_strategy_path(name)) return of(load_strategy(name));
  std::vector<std::string> known;
  for (const StrategyModule& module : runnable_bundled_strategies()) {
    known.emplace_back(module.name);
    if (module.name == name) return of(module);
  }
  throw InputError("there is no strategy {}; {}", excerpt(name), suggest(name, known));
}

StrategyChoice StrategyChoice::of(const StrategyModule& module) {
  StrategyChoice choice{.module = &module};
  for (const Param& param : module.params) choice.params.push_back(param.initial);
  return choice;
}

void StrategyChoice::set(std::string_view name, double value) {
  const std::size_t index = param_index(*module, name);
  check_param(module->params[index], value);
  params[index] = value;
}

std::size_t param_index(const StrategyModule& strategy, std::string_view name) {
  std::vector<std::string> known;
  for (const Param& param : strategy.params) {
    if (param.name == name) return known.size();
    known.emplace_back(param.name);
  }
  throw InputError("{} has no parameter {}; {}", strategy.name, excerpt(name),
                   suggest(name, known));
}

void check_param(const Param& param, double value) {
  const bool in_range = value >= param.min && value <= param.max;
  if (in_range && (!param.whole || value == std::floor(value))) return;
  throw InputError("{} cannot be {}; give a {}number from {} to {}", param.name, value,
                   param.whole ? "whole " : "", param.min, param.max);
}

std::span<const TermSetting> term_settings() {
  constexpr AccountSettings defaults;
  static constexpr std::array settings{
      TermSetting{float_param("cash", defaults.cash, 0.0001, 1e15), "Cash at the start",
                  [](AccountSettings& terms, double value) { terms.cash = value; }},
      TermSetting{float_param("stake", defaults.stake, 0, 1e15),
                  "Spent on each entry, fee included; 0 is free cash / free slots",
                  [](AccountSettings& terms, double value) { terms.stake = value; }},
      TermSetting{
          int_param("max_open", defaults.max_open, 0, 100'000),
          "Most positions open at once; 0 is one a pair",
          [](AccountSettings& terms, double value) { terms.max_open = static_cast<int>(value); }},
      TermSetting{
          float_param("fee", defaults.taker_fee, 0, 0.1), "Fraction of traded value, on each side",
          [](AccountSettings& terms, double value) { terms.maker_fee = terms.taker_fee = value; }},
      TermSetting{float_param("maker_fee", defaults.maker_fee, -0.01, 0.1),
                  "The fee on targets and limit entries alone",
                  [](AccountSettings& terms, double value) { terms.maker_fee = value; }},
      TermSetting{float_param("taker_fee", defaults.taker_fee, 0, 0.1),
                  "The fee on all other fills alone",
                  [](AccountSettings& terms, double value) { terms.taker_fee = value; }},
      TermSetting{float_param("slippage", defaults.slippage, 0, 0.1),
                  "Fraction of the price that a market order loses, beyond half the spread",
                  [](AccountSettings& terms, double value) { terms.slippage = value; }},
      TermSetting{float_param("stop_slippage", defaults.slippage, 0, 0.1),
                  "The same for a stop, from its level; it follows slippage unless it is given",
                  [](AccountSettings& terms, double value) { terms.stop_slippage = value; }},
      TermSetting{float_param("liquidity", defaults.liquidity, 0, 1000),
                  "The largest entry, as a share of the previous candle's volume; 0 is no limit",
                  [](AccountSettings& terms, double value) { terms.liquidity = value; }},
      TermSetting{
          float_param("short_holding_cost", defaults.short_holding_cost, -1, 100),
          "What a short costs a year, as a fraction of its value at entry; on margin, by the night",
          [](AccountSettings& terms, double value) { terms.short_holding_cost = value; }},
      TermSetting{float_param("long_holding_cost", defaults.long_holding_cost, -1, 100),
                  "The same for a long. Either is negative where it is earned",
                  [](AccountSettings& terms, double value) { terms.long_holding_cost = value; }},
      TermSetting{float_param("leverage", defaults.leverage, 0, 1000),
                  "A position's value over its stake, on a margin account; 0 is a cash account",
                  [](AccountSettings& terms, double value) { terms.leverage = value; }},
      TermSetting{float_param("maintenance_margin", defaults.maintenance_margin, 0, 0.99),
                  "All is closed out when equity falls to this share of the value held; 0 is half "
                  "the margin",
                  [](AccountSettings& terms, double value) { terms.maintenance_margin = value; }}};
  return settings;
}

void check_terms(const AccountSettings& terms) {
  if (terms.on_margin() && terms.leverage < 1) {
    throw InputError("a leverage of {} is under 1; for 20 to 1, give 20", terms.leverage);
  }
  if (terms.maintenance_margin > 0 && !terms.on_margin()) {
    throw InputError(
        "a cash account has no maintenance margin; give a leverage, or leave that out");
  }
  if (terms.maintenance_margin >= terms.margin_rate()) {
    throw InputError(
        "a maintenance margin of {} would close each position as it opens; give less than 1 / "
        "leverage, {:g}",
        terms.maintenance_margin, terms.margin_rate());
  }
  if (terms.stake > terms.cash) {
    throw InputError("a stake of {} is more than the cash, {}; lower stake or raise cash",
                     terms.stake, terms.cash);
  }
}

}  // namespace lockstep
