#include "daemon/settings.hpp"

#include "backtest/output.hpp"
#include "base/json.hpp"

namespace lockstep {

Json settings_json(const Settings& settings) {
  Json instruments = Json::array();
  for (const Instrument& instrument : settings.instruments) {
    instruments.push_back({{"tick", instrument.tick.size()},
                           {"lot", instrument.lot.size()},
                           {"min_quantity", instrument.min_quantity},
                           {"min_value", instrument.min_value}});
  }
  const StrategyModule& strategy = *settings.strategy.module;
  return {{"market", settings.market},
          {"pairs", settings.pairs},
          {"instruments", instruments},
          {"timeframe", settings.timeframe},
          {"strategy", strategy.name},
          {"params", params_json(strategy, settings.strategy.params)},
          {"code", settings.code_id},
          {"terms", terms_json(settings.terms)},
          {"fills", name_of(settings.fills)}};
}

Settings settings_from_json(const Json& json) {
  Settings settings{.market = json.at("market"),
                    .pairs = json.at("pairs"),
                    .timeframe = json.at("timeframe"),
                    .strategy = StrategyChoice::named(json.at("strategy").get<std::string>()),
                    .code_id = json.at("code"),
                    .terms = terms_from_json(json.at("terms")),
                    .fills = from_name<PaperFills>(json.at("fills").get<std::string>())};
  for (const Json& instrument : json.at("instruments")) {
    settings.instruments.push_back({Step::of(instrument.at("tick")), Step::of(instrument.at("lot")),
                                    instrument.at("min_quantity"), instrument.at("min_value")});
  }
  for (const auto& param : json.at("params").items()) {
    settings.strategy.set(param.key(), param.value());
  }
  return settings;
}

}  // namespace lockstep
