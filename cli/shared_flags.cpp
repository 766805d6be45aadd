#include "cli/shared_flags.hpp"

#include <algorithm>

#include "backtest/compiler/loader.hpp"
#include "backtest/market/cost_file.hpp"
#include "backtest/market/pair_list.hpp"
#include "backtest/names.hpp"
#include "backtest/param_file.hpp"
#include "base/time/time.hpp"
#include "data/generated.hpp"

namespace lockstep {

void DataFlags::declare(Command& command, std::string_view by_default) {
  command.text({.name = "--data",
                .value = "FILE",
                .help = fmt::format("Candle files, zips or folders (default: {})", by_default),
                .repeatable = true},
               [this](const auto& file) { files.emplace_back(file); });
  declare_timeframe(command);
  declare_rules(command);
  command.text({"--from", "TIME", "First candle to trade; earlier ones warm the strategy up"},
               [this](const auto& text) { from = time_of(text); });
  command.text({"--to", "TIME", "Stop before this candle"},
               [this](const auto& text) { to = time_of(text); });
  command.toggle("--fill-gaps", "Put a flat candle into each hole", fill_gaps);
  command.number(seed_range, "Seed of whatever is random",
                 [this](double value) { seed = static_cast<std::uint64_t>(value); });
  command.number(tick_range, "Round prices to this step",
                 [this](double size) { instrument.tick = Step::of(size); });
  command.number(lot_range, "Round quantities down to this step",
                 [this](double size) { instrument.lot = Step::of(size); });
  command.number(min_order_range, "Skip entries worth less than this",
                 [this](double value) { instrument.min_value = value; });
}

Dataset DataFlags::load() const {
  constexpr std::size_t generated_candles = 20'000;
  std::vector<Note> all_notes;
  Dataset dataset =
      is_given() ? dataset_of(read(all_notes)) : generate_market(seed, generated_candles);
  dataset.warnings = log_warnings(all_notes);
  if (request.wanted.timeframe.value_or(dataset.timeframe) != dataset.timeframe) {
    throw InputError("--timeframe: the generated market has {} candles; give --data",
                     format_duration(dataset.timeframe));
  }
  if (fill_gaps) lockstep::fill_gaps(dataset);

  check_range(dataset);
  for (Series& series : dataset.series) {
    std::erase_if(series.candles, [&](const Candle& candle) { return to && candle.time >= *to; });
    series.instrument = instrument;
    if (std::ranges::any_of(series.candles, [&](const Candle& candle) {
          return candle.low < instrument.tick.size();
        })) {
      throw InputError("--tick {} is larger than a price of {}; give a finer one",
                       instrument.tick.size(), series.pair);
    }
  }
  return dataset;
}

Dataset DataFlags::load_beside(std::span<const std::filesystem::path> others,
                               const Dataset& traded) const {
  Dataset finer = load_dataset(others, {.rules = request.rules});
  date_alike(finer, traded);
  return finer;
}

void DataFlags::check_range(const Dataset& dataset) const {
  Millis first = end_of_time;
  Millis last = 0;
  for (const Series& series : dataset.series) {
    const auto traded =
        std::ranges::lower_bound(series.candles, from.value_or(0), {}, &Candle::time);
    if (traded != series.candles.end() && traded->time < to.value_or(end_of_time)) return;
    if (series.candles.empty()) continue;
    first = std::min(first, series.candles.front().time);
    last = std::max(last, series.candles.back().time);
  }
  throw InputError("no candle lies within --from and --to{}",
                   first > last ? ""
                                : fmt::format("; the data runs from {} to {}", format_time(first),
                                              format_time(last)));
}

void declare_compute(Command& command, Compute& compute) {
  command.text({.name = "--backend",
                .value = "NAME",
                .help = "auto (default), scalar, simd or cuda",
                .environment = "LOCKSTEP_BACKEND"},
               [&](const auto& name) { compute.backend = from_name<BackendRequest>(name); });
  command.text({"--simd", "NAME", "avx512, avx2, neon or portable (default: the fastest here)"},
               [&](const auto& name) { compute.simd = from_name<Simd>(name); });
  command.number(threads_range, "Threads to compute on; 0 is all cores",
                 [&](double count) { compute.threads = static_cast<int>(count); });
}

std::vector<std::filesystem::path> TradingFlags::files() const {
  std::vector<std::filesystem::path> all = files_of(*strategy.module);
  if (!params_file.empty()) all.push_back(params_file);
  if (!cost_file.empty()) all.push_back(cost_file);
  return all;
}

void TradingFlags::declare(Command& command) {
  command.text(
      {"--strategy", "NAME|PATH", "A bundled strategy (default ema_cross), or your .hpp or .so"},
      [this](const auto& name) {
        strategy = StrategyChoice::named(name);
        strategy_text = name;
      });
  command.text({"--params", "FILE.json", "Its parameters, as `optimize --out` writes them"},
               [this](const auto& file) {
                 read_param_file(file, strategy);
                 params_file = file;
               });
  command.text({.name = "--set",
                .value = "NAME=VALUE",
                .help = "A parameter of the strategy",
                .repeatable = true},
               [this](const auto& text) {
                 const auto sides = split(text, '=');
                 const auto value = sides.size() == 2 ? parse_number(trim(sides[1])) : std::nullopt;
                 if (!value) {
                   throw InputError("{} is not name=number; write it like fast=20", excerpt(text));
                 }
                 strategy.set(trim(sides[0]), *value);
                 fixed.emplace(trim(sides[0]));
               });
  command.text(
      {"--costs", "FILE.json", "Measured costs, as `lockstep calibration --out` writes them"},
      [this](const auto& file) {
        read_cost_file(file, terms);
        cost_file = file;
      });
  for (const TermSetting& setting : term_settings()) {
    command.number(setting.range, setting.help,
                   [this, &setting](double value) { setting.apply(terms, value); });
  }
  command.number(spread_range, "Between bid and ask, as a fraction of the price",
                 [this](double spread) { terms.spread = spread; });
  command.toggle("--long-only", "Open no shorts; a short signal still closes a long",
                 terms.long_only);
  command.toggle("--estimate-spread",
                 "Estimate it from earlier candles, with --spread as the least",
                 terms.estimate_spread);
  declare_compute(command, compute);
  command.toggle("--json", "Print one JSON object and nothing else", json);
}

}  // namespace lockstep
