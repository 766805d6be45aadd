#include "cli/shared_flags.hpp"

#include <algorithm>

#include "backtest/names.hpp"
#include "base/time.hpp"
#include "cli/progress_bar.hpp"
#include "exchange/data/generated.hpp"

namespace lockstep {
namespace {

Millis time_of(const std::string& text) {
  if (const auto time = parse_time(text)) return *time;
  throw InputError("{} is not a time; write 2024-01-31 or 2024-01-31T12:00:00Z", excerpt(text));
}

Dataset read_showing_progress(const std::vector<std::filesystem::path>& files) {
  ProgressBar bar("reading candles");
  return load_dataset(files, [&](double share) { bar.show(share); });
}

}  // namespace

void DataFlags::declare(Command& command, bool files_required) {
  command.text({.name = "--data",
                .value = "FILE",
                .help = std::string("Candles in CSV or CSV.gz, one pair a file") +
                        (files_required ? "" : " (default: a generated market)"),
                .repeatable = true,
                .required = files_required},
               [this](const auto& file) { files.emplace_back(file); });
  command.text({"--from", "TIME", "First candle to trade; earlier ones warm the strategy up"},
               [this](const auto& text) { from = time_of(text); });
  command.text({"--to", "TIME", "Stop before this candle"},
               [this](const auto& text) { to = time_of(text); });
  command.toggle("--fill-gaps", "Put a flat candle into each hole", fill_gaps);
  command.number({"seed", 1, 0, 9e15, true}, "Seed of a generated market",
                 [this](double value) { seed = static_cast<std::uint64_t>(value); });
  command.number(float_param("tick", 0, 0, 1e6), "Round prices to this step",
                 [this](double size) { instrument.tick = Step::of(size); });
  command.number(float_param("lot", 0, 0, 1e9), "Round quantities down to this step",
                 [this](double size) { instrument.lot = Step::of(size); });
  command.number(float_param("min_order", 0, 0, 1e12), "Skip entries worth less than this",
                 [this](double value) { instrument.min_value = value; });
}

Dataset DataFlags::load() const {
  constexpr std::size_t generated_candles = 20'000;
  if (from && to && *from >= *to) throw InputError("--from must be earlier than --to");
  Dataset dataset =
      files.empty() ? generate_market(seed, generated_candles) : read_showing_progress(files);
  if (fill_gaps) lockstep::fill_gaps(dataset);

  Millis first = end_of_time;
  Millis last = 0;
  bool any_in_range = false;
  for (Series& series : dataset.series) {
    first = std::min(first, series.candles.front().time);
    last = std::max(last, series.candles.back().time);
    std::erase_if(series.candles, [&](const Candle& candle) { return to && candle.time >= *to; });
    any_in_range |= !series.candles.empty() && series.candles.back().time >= from.value_or(0);

    series.instrument = instrument;
    if (std::ranges::any_of(series.candles, [&](const Candle& candle) {
          return candle.low < instrument.tick.size();
        })) {
      throw InputError("--tick {} is larger than a price of {}; give a finer one",
                       instrument.tick.size(), series.pair);
    }
  }
  if (!any_in_range) {
    throw InputError("no candle lies within --from and --to; the data runs from {} to {}",
                     format_time(first), format_time(last));
  }
  return dataset;
}

void TradingFlags::declare(Command& command) {
  command.text({"--strategy", "NAME", "A bundled strategy (default ema_cross)"},
               [this](const auto& name) { strategy = StrategyChoice::named(name); });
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
               });
  for (const TermSetting& setting : term_settings()) {
    command.number(setting.range, setting.help,
                   [this, &setting](double value) { setting.apply(terms, value); });
  }
  command.text({.name = "--backend",
                .value = "NAME",
                .help = "auto (default), scalar, simd or cuda",
                .environment = "LOCKSTEP_BACKEND"},
               [this](const auto& name) { compute.backend = from_name<BackendRequest>(name); });
  command.number(threads_range, "Threads to compute on; 0 is all cores",
                 [this](double count) { compute.threads = static_cast<int>(count); });
  command.toggle("--json", "Print one JSON object and nothing else", json);
}

}  // namespace lockstep
