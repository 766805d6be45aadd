#include "backtest/param_value.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {

std::vector<std::string> value_names(const Param& param) {
  if (param.is_bool) return {"false", "true"};
  if (param.choices == nullptr) return {};
  return {param.choices, param.choices + static_cast<std::size_t>(param.max) + 1};
}

std::string describe_range(const Param& param) {
  if (param.is_bool) return "true or false";
  std::vector<std::string> names = value_names(param);
  if (names.empty()) return fmt::format("{} to {}", param.min, param.max);
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : fmt::format("{} or {}", join(names), last);
}

void check_param(const Param& param, double value) {
  const bool in_range = value >= param.min && value <= param.max;
  if (in_range && (!param.whole || value == std::floor(value))) return;
  if (has_named_values(param))
    throw InputError("{} cannot be {}; give {}", param.name, value, describe_range(param));
  throw InputError("{} cannot be {}; give a {}number from {}", param.name, value,
                   param.whole ? "whole " : "", describe_range(param));
}

std::optional<double> value_named(const Param& param, std::string_view name) {
  const std::vector<std::string> names = value_names(param);
  auto found = std::ranges::find(names, name);
  name = trim(name);
  // JSON and Python write 0.50 as 0.5, and spell true each in its own way.
  const std::optional<double> number = parse_number(name);
  const auto is_alike = [&](const std::string& own) {
    return number ? parse_number(own) == number : lower_case(own) == lower_case(name);
  };
  if (found == names.end() && std::ranges::count_if(names, is_alike) == 1)
    found = std::ranges::find_if(names, is_alike);
  if (found == names.end()) return std::nullopt;
  return static_cast<double>(found - names.begin());
}

double value_of_text(const Param& param, std::string_view text) {
  if (const auto named = value_named(param, text)) return *named;
  const std::optional<double> number = parse_number(trim(text));
  // A number can stand for a place in the list only where no name could be meant by it.
  const bool has_numbers = std::ranges::any_of(
      value_names(param), [](const std::string& name) { return parse_number(name).has_value(); });
  if (!number || has_numbers) {
    throw InputError("{} cannot be {}; give {}{}", param.name, excerpt(trim(text)),
                     has_named_values(param) ? "" : "a number from ", describe_range(param));
  }
  check_param(param, *number);
  return *number;
}

double value_of_json(const Param& param, const Json& json) {
  if (has_named_values(param)) return value_of_text(param, text_of_value(json));
  if (!json.is_number()) {
    throw InputError("{} must be a number{}", excerpt(param.name),
                     json.is_string() ? ", with no quotes" : "");
  }
  check_param(param, json.get<double>());
  return json.get<double>();
}

std::vector<double> values_of_list(const Param& param, std::string_view text) {
  // A choice's name may have a comma of its own.
  if (const auto named = value_named(param, text)) return {*named};
  std::vector<double> values;
  for (const std::string_view part : split(text, ',')) values.push_back(value_of_text(param, part));
  return values;
}

std::string value_text(const Param& param, double value) {
  if (!has_named_values(param)) return fmt::to_string(value);
  check_param(param, value);
  if (param.is_bool) return value != 0 ? "true" : "false";
  return param.choices[static_cast<std::size_t>(value)];
}

Json value_json(const Param& param, double value) {
  if (std::isnan(value)) return nullptr;
  if (param.is_bool) return value != 0;
  if (param.choices == nullptr)
    return param.whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
  std::string name = value_text(param, value);
  if (const auto whole = parse_integer(name)) return *whole;
  if (const auto number = parse_number(name)) return *number;
  return name;
}

std::string text_of_value(const Json& json) {
  if (json.is_number()) return fmt::to_string(json.get<double>());
  return json.is_string() ? json.get<std::string>() : to_text(json);
}

}  // namespace lockstep
