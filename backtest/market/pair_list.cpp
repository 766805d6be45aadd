#include "backtest/market/pair_list.hpp"

#include "base/json.hpp"

namespace lockstep {

Json pair_list_json(const PairListRules& rules) {
  return {{"order", name_of(rules.order)},
          {"top", rules.top},
          {"min_age", rules.min_age > 0 ? Json(format_duration(rules.min_age)) : Json()},
          {"volume_window", format_duration(rules.volume_window)},
          {"refresh", format_duration(rules.refresh)},
          {"seed", rules.seed}};
}

PairListRules pair_list_from_json(const Json& json) {
  const auto length = [&](const char* key) {
    return json.at(key).is_null() ? 0 : duration_of(json.at(key).get<std::string>());
  };
  return {.order = from_name<PairOrder>(json.at("order").get<std::string>()),
          .top = json.at("top"),
          .min_age = length("min_age"),
          .volume_window = length("volume_window"),
          .refresh = length("refresh"),
          .seed = json.at("seed")};
}

std::string describe_pair_list(const PairListRules& rules) {
  if (rules.is_static()) return "all, as listed";
  const std::array<std::string, enum_names<PairOrder>.size()> orders{
      "as listed", "by the volume of " + format_duration(rules.volume_window),
      fmt::format("shuffled with seed {}", rules.seed), "in rotation"};
  return fmt::format(
      "{}{}, {}, chosen every {}", rules.top > 0 ? fmt::format("the first {}", rules.top) : "all",
      rules.min_age > 0 ? " at least " + format_duration(rules.min_age) + " old" : "",
      orders.at(static_cast<std::size_t>(rules.order)), format_duration(rules.refresh));
}

}  // namespace lockstep
