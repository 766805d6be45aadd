// A parameter's value as people and files write it: a number, true or false, or a choice's name.
// Inside Lockstep each is a double, which for a choice is its place in the list.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "strategy/param.hpp"

namespace lockstep {

/// Whether the parameter is a switch or a choice, whose values have names and no order.
constexpr bool has_named_values(const Param& param) {
  return param.is_bool || param.choices != nullptr;
}
/// [value]. The list is empty for a parameter that is a number.
std::vector<std::string> value_names(const Param& param);
/// Says which values are allowed: "2 to 500", "true or false", or "ema, sma or wma".
std::string describe_range(const Param& param);

void check_param(const Param& param, double value);

/// Returns the value of a switch or a choice that has this name, if there is one.
std::optional<double> value_named(const Param& param, std::string_view name);
// These three throw an InputError that says which values the parameter takes.
double value_of_text(const Param& param, std::string_view text);
double value_of_json(const Param& param, const Json& json);
/// Reads values with commas between them.
std::vector<double> values_of_list(const Param& param, std::string_view text);

std::string value_text(const Param& param, double value);
/// A choice whose name is a number becomes that number.
Json value_json(const Param& param, double value);
/// Turns what value_json() gave into text that value_of_text() reads, with no need of the strategy.
std::string text_of_value(const Json& json);

}  // namespace lockstep
