#include "daemon/epochs/named_params.hpp"

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {

NamedParams named_params(const StrategyChoice& strategy) {
  return named_params_from_json(params_json(*strategy.module, strategy.params));
}

NamedParams named_params_from_json(const Json& json) {
  NamedParams params;
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>())
    params[name] = text_of_value(value);
  return params;
}

Json named_params_json(const NamedParams& params) {
  Json json = Json::object();
  for (const auto& [name, text] : params) {
    const std::optional<double> number = parse_number(text);
    json[name] = number ? Json(*number) : Json(text);
  }
  return json;
}

}  // namespace lockstep
