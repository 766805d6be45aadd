#include "backtest/report/output.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include <fmt/format.h>

#include "backtest/names.hpp"
#include "backtest/param_value.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

std::string describe_seconds(double seconds) {
  const auto minutes = std::llround(seconds / 60);
  const auto hours = minutes / 60;
  if (hours >= 24) return fmt::format("{}d {}h", hours / 24, hours % 24);
  if (hours >= 1) return fmt::format("{}h {}m", hours, minutes % 60);
  return seconds >= 60 ? fmt::format("{}m", minutes) : fmt::format("{:.0f}s", seconds);
}

/// Switches to exponent form for huge values, which annualising a few good days can produce.
std::string two_decimals(double value) {
  return std::abs(value) < 1e7 ? fmt::format("{:.2f}", value) : fmt::format("{:.2e}", value);
}

}  // namespace

std::string csv_text(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_number(double value) { return is_defined(value) ? fmt::to_string(value) : ""; }

std::string csv_value(const Param& param, double value) {
  const std::string text = value_text(param, value);
  return param.choices == nullptr || parse_number(text) ? text : csv_text(text);
}

Json figure_json(double value, Unit unit) {
  if (!is_defined(value)) return nullptr;
  return unit == Unit::count ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json backend_json(const Backend& backend) {
  return {{"name", backend.name},
          {"detail", backend.detail},
          {"fallback_reason", text_or_null(backend.fallback_reason)}};
}

Json metrics_json(const Metrics& metrics) {
  Json json;
  for (const MetricField& field : metric_fields) {
    json[std::string(field.name)] = figure_json(metrics.*field.value, field.unit);
  }
  return json;
}

double figure_in(const Json& json) { return json.is_null() ? undefined : json.get<double>(); }

Json params_json(const StrategyModule& strategy, std::span<const double> params) {
  return params_json(strategy.params, params);
}

Json params_json(std::span<const Param> declared, std::span<const double> params) {
  Json json = Json::object();
  for (std::size_t index = 0; index < params.size(); ++index) {
    const Param& param = declared[index];
    json[param.name] = value_json(param, params[index]);
  }
  return json;
}

Json set_json(const StrategyModule& strategy, const ParamSets& sets, const SweepResult& result,
              std::size_t set) {
  return {{"params", params_json(strategy, sets[set])},
          {"metrics", metrics_json(result.metrics[set])}};
}

Json terms_json(const AccountSettings& terms) {
  Json json;
  const auto write = [&](const AccountOption& option) {
    if (option.is_choice()) {
      json[option.name()] = value_json(option.range, option.value_in(terms));
    } else {
      std::visit([&](auto member) { json[option.name()] = terms.*member; }, option.member);
    }
  };
  for (const AccountOption& option : account_options()) {
    if (option.stored == AccountOption::Stored::always) write(option);
  }
  for (const AccountOption& option : account_options()) {
    if (option.is_extra_in(terms)) write(option);
  }
  return json;
}

AccountSettings terms_from_json(const Json& json) {
  AccountSettings terms;
  for (const AccountOption& option : account_options()) {
    if (!is_in_terms(option, json)) continue;
    if (option.is_choice()) {
      option.set(terms, value_of_json(option.range, json.at(option.name())));
    } else {
      std::visit([&](auto member) { json.at(option.name()).get_to(terms.*member); }, option.member);
    }
  }
  return terms;
}

bool is_in_terms(const AccountOption& option, const Json& terms) {
  return option.stored == AccountOption::Stored::always ||
         (option.stored == AccountOption::Stored::when_changed && terms.contains(option.name()));
}

Json instrument_json(const Instrument& instrument) {
  return {{"tick", instrument.tick.size()},
          {"lot", instrument.lot.size()},
          {"min_order", instrument.min_value}};
}

std::string describe_instrument(const Instrument& instrument) {
  std::vector<std::string> parts;
  for (const auto& [label, value] : {std::pair("tick", instrument.tick.size()),
                                     {"lot", instrument.lot.size()},
                                     {"minimum order", instrument.min_value}}) {
    if (value > 0) parts.push_back(fmt::format("{} {}", label, value));
  }
  return parts.empty() ? "none: nothing is rounded, and no order is too small" : join(parts);
}

std::string describe_params(const Json& params) {
  std::vector<std::string> parts;
  for (const auto& entry : params.items()) {
    parts.push_back(fmt::format("{}={}", entry.key(), text_of_value(entry.value())));
  }
  return join(parts, " ");
}

std::string describe_terms(const AccountSettings& terms) {
  std::vector<std::string> parts{
      fmt::format("cash {}", terms.cash),
      "stake " + (terms.stake > 0 ? fmt::to_string(terms.stake) : "free cash / free slots"),
      terms.max_open > 0 ? fmt::format("at most {} open", terms.max_open) : "one slot a pair",
      terms.maker_fee == terms.taker_fee
          ? fmt::format("fee {}", terms.taker_fee)
          : fmt::format("maker fee {}, taker fee {}", terms.maker_fee, terms.taker_fee),
      fmt::format("slippage {}", terms.slippage)};
  for (const AccountOption& option : account_options()) {
    if (!option.is_extra_in(terms)) continue;
    std::string label = option.name();
    std::ranges::replace(label, '_', ' ');
    parts.push_back(fmt::format("{} {}", label, value_text(option.range, option.value_in(terms))));
  }
  if (terms.trades_perpetuals()) {
    parts.push_back(fmt::format("leverage {} unless the strategy chooses", terms.leverage));
  } else if (terms.on_margin()) {
    parts.push_back(fmt::format("leverage {}, closed out when equity is {:g} of the value held",
                                terms.leverage, terms.closeout_level()));
  }
  if (terms.long_only) parts.emplace_back("long only");
  if (terms.estimate_spread) parts.emplace_back("spread estimated");
  for (const auto& [label, value] : {std::pair("spread", terms.spread),
                                     {"liquidity", terms.liquidity},
                                     {"long holding cost", terms.long_holding_cost},
                                     {"short holding cost", terms.short_holding_cost}}) {
    if (value != 0) parts.push_back(fmt::format("{} {}", label, value));
  }
  return join(parts);
}

int money_decimals(double cash) {
  return std::max(2, 5 - static_cast<int>(std::floor(std::log10(cash))));
}

std::string describe_money(double amount, double cash) {
  return fmt::format("{:.{}f}", amount, money_decimals(cash));
}

std::string describe_figure(double value, Unit unit, double cash) {
  if (!is_defined(value)) return "-";
  if (unit == Unit::money) return describe_money(value, cash);
  if (unit == Unit::fraction) return two_decimals(100 * value) + '%';
  if (unit == Unit::seconds) return describe_seconds(value);
  return unit == Unit::count ? fmt::format("{:.0f}", value) : two_decimals(value);
}

std::string describe_backend(const Json& backend) {
  const Json& reason = backend.at("fallback_reason");
  return fmt::format("{} ({}){}", backend.at("name").get<std::string>(),
                     backend.at("detail").get<std::string>(),
                     reason.is_null() ? "" : "; " + reason.get<std::string>());
}

std::string trade_csv_row(const Trade& trade, std::string_view pair, std::string_view entry_tag,
                          std::string_view exit_tag) {
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}", csv_text(pair), side_name(trade.side),
                     format_time(trade.entry_time), format_time(trade.exit_time), trade.entry_price,
                     trade.exit_price, trade.quantity, trade.fees, trade.profit,
                     name_of(trade.reason), csv_text(entry_tag), csv_text(exit_tag));
}

std::string contract_csv_header(const AccountSettings& terms) {
  return terms.trades_perpetuals() ? ",funding,leverage" : "";
}

std::string contract_csv_cells(const Trade& trade, const AccountSettings& terms) {
  return terms.trades_perpetuals() ? fmt::format(",{},{}", trade.funding, trade.leverage) : "";
}

std::string metrics_csv_header() {
  std::vector<std::string> cells;
  cells.reserve(metric_fields.size());
  for (const MetricField& field : metric_fields) cells.emplace_back(field.name);
  return join(cells, ",");
}

std::string metrics_csv(const Metrics& metrics) {
  std::vector<std::string> cells;
  cells.reserve(metric_fields.size());
  for (const MetricField& field : metric_fields) cells.push_back(csv_number(metrics.*field.value));
  return join(cells, ",");
}

void write_sweep_csv(std::ostream& out, const StrategyModule& strategy, const ParamSets& sets,
                     std::span<const Metrics> metrics) {
  std::vector<std::string> cells;
  for (const Param& param : strategy.params) cells.push_back(csv_text(param.name));
  cells.push_back(metrics_csv_header());
  out << join(cells, ",") << '\n';

  for (std::size_t set = 0; set < sets.size(); ++set) {
    cells.clear();
    for (std::size_t param = 0; param < sets.params; ++param)
      cells.push_back(csv_value(strategy.params[param], sets[set][param]));
    cells.push_back(metrics_csv(metrics[set]));
    out << join(cells, ",") << '\n';
  }
}

}  // namespace lockstep
