#include "backtest/output.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include <fmt/format.h>

#include "backtest/names.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

Json number_json(double value, bool whole) {
  if (!is_defined(value)) return nullptr;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

/// A pair may be named after any file, and a spreadsheet must not take that for a formula.
std::string csv_text(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

Json backend_json(const Backend& backend) {
  return {{"name", backend.name},
          {"detail", backend.detail},
          {"fallback_reason", text_or_null(backend.fallback_reason)}};
}

Json metrics_json(const Metrics& metrics) {
  Json json;
  for (const MetricField& field : metric_fields) {
    json[std::string(field.name)] = number_json(metrics.*field.value, field.unit == Unit::count);
  }
  return json;
}

Json params_json(const StrategyModule& strategy, std::span<const double> params) {
  Json json = Json::object();
  for (std::size_t index = 0; index < params.size(); ++index) {
    const Param& param = strategy.params[index];
    json[param.name] = number_json(params[index], param.whole);
  }
  return json;
}

Json set_json(const StrategyModule& strategy, const ParamSets& sets, const SweepResult& result,
              std::size_t set) {
  return {{"params", params_json(strategy, sets[set])},
          {"metrics", metrics_json(result.metrics[set])}};
}

Json terms_json(const Terms& terms) {
  return {{"cash", terms.cash},
          {"stake", terms.stake},
          {"max_open", terms.max_open},
          {"maker_fee", terms.maker_fee},
          {"taker_fee", terms.taker_fee},
          {"slippage", terms.slippage},
          {"spread", terms.spread},
          {"estimate_spread", terms.estimate_spread},
          {"liquidity", terms.liquidity},
          {"long_holding_cost", terms.long_holding_cost},
          {"short_holding_cost", terms.short_holding_cost}};
}

Terms terms_from_json(const Json& json) {
  return {.cash = json.at("cash"),
          .stake = json.at("stake"),
          .max_open = json.at("max_open"),
          .maker_fee = json.at("maker_fee"),
          .taker_fee = json.at("taker_fee"),
          .slippage = json.at("slippage"),
          .spread = json.at("spread"),
          .estimate_spread = json.at("estimate_spread"),
          .liquidity = json.at("liquidity"),
          .long_holding_cost = json.at("long_holding_cost"),
          .short_holding_cost = json.at("short_holding_cost")};
}

std::string describe_params(const Json& params) {
  std::vector<std::string> parts;
  for (const auto& entry : params.items()) {
    parts.push_back(fmt::format("{}={}", entry.key(), entry.value().get<double>()));
  }
  return join(parts, " ");
}

std::string describe_terms(const Terms& terms) {
  std::vector<std::string> parts{
      fmt::format("cash {}", terms.cash),
      "stake " + (terms.stake > 0 ? fmt::to_string(terms.stake) : "free cash / free slots"),
      terms.max_open > 0 ? fmt::format("at most {} open", terms.max_open) : "one slot a pair",
      terms.maker_fee == terms.taker_fee
          ? fmt::format("fee {}", terms.taker_fee)
          : fmt::format("maker fee {}, taker fee {}", terms.maker_fee, terms.taker_fee),
      fmt::format("slippage {}", terms.slippage)};
  if (terms.estimate_spread) parts.emplace_back("spread estimated");
  for (const auto& [label, value] : {std::pair("spread", terms.spread),
                                     {"liquidity", terms.liquidity},
                                     {"long holding cost", terms.long_holding_cost},
                                     {"short holding cost", terms.short_holding_cost}}) {
    if (value > 0) parts.push_back(fmt::format("{} {}", label, value));
  }
  return join(parts);
}

std::string describe_money(double amount, double cash) {
  const int decimals = std::max(2, 5 - static_cast<int>(std::floor(std::log10(cash))));
  return fmt::format("{:.{}f}", amount, decimals);
}

std::string describe_metric(const MetricField& field, const Metrics& metrics, double cash) {
  const double value = metrics.*field.value;
  if (!is_defined(value)) return "undefined";
  if (field.unit == Unit::money) return describe_money(value, cash);
  if (field.unit == Unit::fraction) return fmt::format("{:.2f}%", 100 * value);
  return fmt::format("{:.{}f}", value, field.unit == Unit::count ? 0 : 2);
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

void write_trades_csv(std::ostream& out, const StrategyModule& strategy,
                      std::span<const Trade> trades, std::span<const std::string> pairs) {
  out << trades_csv_header << '\n';
  for (const Trade& trade : trades) {
    out << trade_csv_row(trade, pairs[trade.pair], tag_name(strategy, trade.entry_tag),
                         tag_name(strategy, trade.exit_tag))
        << '\n';
  }
}

void write_sweep_csv(std::ostream& out, const StrategyModule& strategy, const ParamSets& sets,
                     const SweepResult& result) {
  std::vector<std::string> cells;
  for (const Param& param : strategy.params) cells.push_back(csv_text(param.name));
  for (const MetricField& field : metric_fields) cells.emplace_back(field.name);
  out << join(cells, ",") << '\n';

  for (std::size_t set = 0; set < sets.size(); ++set) {
    cells.clear();
    for (const double value : sets[set]) cells.push_back(fmt::to_string(value));
    for (const MetricField& field : metric_fields) {
      const double value = result.metrics[set].*field.value;
      cells.push_back(is_defined(value) ? fmt::to_string(value) : "");
    }
    out << join(cells, ",") << '\n';
  }
}

}  // namespace lockstep
