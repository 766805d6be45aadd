#include "cli/experiment.hpp"

#include <algorithm>
#include <iostream>

#include <spdlog/spdlog.h>

#include "backtest/backtest.hpp"
#include "backtest/inputs.hpp"
#include "backtest/modules/loader.hpp"
#include "backtest/output.hpp"
#include "backtest/screen.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {

void ExperimentFlags::declare(Command& command, bool needs_data) {
  data.declare(command, "the store's candles of --pairs");
  trading.declare(command);
  market.declare(command, data);
  command.text({.name = "--detail",
                .value = "FILE",
                .help = "Finer candles of the same pairs, to tell what came first in a candle",
                .repeatable = true},
               [this](const auto& file) { detail_files.emplace_back(file); });
  command.before_run([this, needs_data] {
    market.settle(data, *trading.strategy.module);
    if (needs_data && !data.is_given())
      throw InputError("--data is required, or else --pairs for candles of the store");
    detail_files = expand_folders(detail_files, {market.pairs}, data.notes);
  });
}

std::vector<std::filesystem::path> ExperimentFlags::files() const {
  std::vector<std::filesystem::path> all = market.files(data);
  all.insert(all.end(), detail_files.begin(), detail_files.end());
  if (!trading.params_file.empty()) all.push_back(trading.params_file);
  if (!trading.cost_file.empty()) all.push_back(trading.cost_file);
  if (is_strategy_path(trading.strategy_text)) all.emplace_back(trading.strategy_text);
  return all;
}

void Printout::print(bool as_json) const {
  std::cout << (as_json ? to_text(json, 2) + '\n' : text);
}

Experiment::Experiment(const ExperimentFlags& flags)
    : Experiment(flags, flags.market.load(flags.data, *flags.trading.strategy.module)) {}

Experiment::Experiment(const ExperimentFlags& flags, Inputs inputs)
    : trading_(flags.trading),
      pair_list_(inputs.pair_list),
      market_(std::move(inputs.traded.series), inputs.traded.timeframe),
      first_row_(market_.row_from(flags.data.from.value_or(0))),
      has_from_(flags.data.from.has_value()),
      fill_gaps_(flags.data.fill_gaps) {
  check_terms(trading_.terms);
  market_.extras.others = align_others(market_, inputs.others);
  market_.extras.columns =
      align_columns(market_, trading_.strategy.module->columns, inputs.columns);
  screen_pairs();
  if (!flags.detail_files.empty())
    blaming("--detail", [&] { load_details(flags.data.load_beside(flags.detail_files)); });
}

void Experiment::screen_pairs() {
  Screen screen(pair_list_, trading_.terms, market_.pairs(), market_.timeframe());
  market_.extras.outlooks = screen.follow(market_);
  if (market_.time(first_row_) - market_.time(0) < screen.warmup()) {
    spdlog::warn(
        "the pair list or the spread has its full history only from {}; give that as --from",
        format_time(market_.time(0) + screen.warmup()));
  }
}

void Experiment::load_details(const Dataset& finer) {
  detail_timeframe_ = finer.timeframe;
  if (finer.timeframe >= market_.timeframe() || market_.timeframe() % finer.timeframe != 0) {
    throw InputError("{} candles do not divide those of --data, which are {}; give finer ones",
                     format_duration(finer.timeframe), format_duration(market_.timeframe()));
  }
  for (const Series& series : finer.series) {
    if (std::ranges::count(market_.pairs(), series.pair) > 0) continue;
    throw InputError("{} is not traded; name the file after one of {}", series.pair,
                     join(market_.pairs()));
  }
  without_detail_ = attach_details(market_, finer.series);
  if (without_detail_ > 0) {
    spdlog::warn(
        "--detail: {} candles have no finer ones with the same high and low, and take the worse "
        "outcome",
        without_detail_);
  }
}

void Experiment::check_warmup(std::size_t needed) const {
  for (std::size_t pair = 0; pair < market_.pairs().size(); ++pair) {
    std::size_t earlier = 0;
    std::size_t all = 0;
    for (std::size_t row = 0; row < market_.rows() && all <= needed; ++row) {
      if (!exists(market_.row(row)[pair])) continue;
      ++all;
      if (row < first_row_) ++earlier;
    }
    if (all <= needed) {
      spdlog::warn("{} has {} candles, and the strategy needs {} to warm up", market_.pairs()[pair],
                   all, needed);
    } else if (has_from_ && earlier < needed) {
      spdlog::warn("{} has {} candles before --from, and the strategy needs {} to warm up",
                   market_.pairs()[pair], earlier, needed);
    }
  }
}

Json Experiment::json(const Backend& backend) const {
  return {{"strategy", trading_.strategy.module->name},
          {"pairs", market_.pairs()},
          {"timeframe", format_duration(market_.timeframe())},
          {"first", format_time(market_.time(first_row_))},
          {"last", format_time(market_.time(market_.rows() - 1))},
          {"candles", traded_candles(job())},
          {"detail", detail_timeframe_ > 0 ? Json(format_duration(detail_timeframe_)) : Json()},
          {"fill_gaps", fill_gaps_},
          {"instrument", instrument_json(market_.instruments().front())},
          {"pair_list", pair_list_json(pair_list_)},
          {"terms", terms_json(trading_.terms)},
          {"backend", backend_json(backend)}};
}

std::string Experiment::describe_detail() const {
  if (detail_timeframe_ == 0) return "none: where a candle reaches both, the stop beats the target";
  return fmt::format(
      "{} candles tell what came first; {} candles lack them and take the worse outcome",
      format_duration(detail_timeframe_), without_detail_);
}

std::vector<Fact> Experiment::facts(const Backend& backend, const Json& params) const {
  return {
      {"Strategy", fmt::format("{} {}", trading_.strategy.module->name, describe_params(params))},
      {"Data", fmt::format("{} {}: {} candles from {} to {}", join(market_.pairs()),
                           format_duration(market_.timeframe()), traded_candles(job()),
                           format_time(market_.time(first_row_)),
                           format_time(market_.time(market_.rows() - 1)))},
      {"Gaps", fill_gaps_ ? "filled with flat candles" : "kept: orders wait for the next candle"},
      {"Pairs", describe_pair_list(pair_list_)},
      {"Terms", describe_terms(trading_.terms)},
      {"Steps", describe_instrument(market_.instruments().front())},
      {"Fills",
       "at the next open; stops slip and gap; limits and targets must be passed, not touched"},
      {"Detail", describe_detail()},
      {"Back end", describe_backend(backend_json(backend))}};
}

}  // namespace lockstep
