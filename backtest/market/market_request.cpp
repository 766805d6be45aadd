#include "backtest/market/market_request.hpp"

#include <algorithm>
#include <cctype>

#include "backtest/market/inputs.hpp"
#include "base/log.hpp"
#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/conversion.hpp"
#include "data/files/pair_file.hpp"
#include "data/formats/candle_file.hpp"
#include "data/formats/column_table.hpp"
#include "data/pair.hpp"

namespace lockstep {
namespace {

const Series* find_pair(const std::vector<Series>& all, std::string_view pair) {
  const auto found = std::ranges::find(all, upper_case(pair),
                                       [](const Series& one) { return upper_case(one.pair); });
  return found == all.end() ? nullptr : &*found;
}

std::vector<std::string> pair_names(const std::vector<Series>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Series::pair);
  return names;
}

std::vector<Series> choose_pairs(std::vector<Series> all, const std::vector<std::string>& pairs) {
  std::vector<std::string> names;
  for (const std::string& pair : pairs) {
    const Series* series = find_pair(all, pair);
    if (series == nullptr) {
      throw InputError("{} has no candles of {}; {}", "data"_option, excerpt(pair),
                       suggest(pair, pair_names(all)));
    }
    names.push_back(series->pair);
  }
  check_pairs(names);
  std::vector<Series> chosen;
  chosen.reserve(names.size());
  for (const std::string& name : names)
    chosen.push_back(std::move(*std::ranges::find(all, name, &Series::pair)));
  return chosen;
}

void warn(Dataset& traded, std::string sentence) {
  log_warning("{}", sentence);
  traded.warnings.push_back(std::move(sentence));
}

void warn(Dataset& traded, std::span<const Note> notes) {
  std::ranges::move(log_warnings(notes), std::back_inserter(traded.warnings));
}

/// Loads the watched pairs, whose quote currencies may differ. Their warnings and datings are added
/// to `traded`.
std::vector<Series> load_watched(const MarketRequest& market, const DatasetRequest& data,
                                 Dataset& traded, const std::vector<std::string>& wanted) {
  const Millis timeframe = traded.timeframe;
  std::vector<Note> notes;
  const DataRequest request{{wanted, data.request.wanted.timeframe}, data.request.rules};
  std::vector<Series> watched;
  for (CandleRun& run : read_runs(market.watched_files, market.watched_frames, request, notes)) {
    if (run.timeframe != timeframe) {
      throw InputError("{} has {} candles and {} has {}; give files of one timeframe", run.origin,
                       format_duration(run.timeframe), "data"_option, format_duration(timeframe));
    }
    if (std::ranges::count(wanted, upper_case(run.pair), upper_case) == 0) {
      throw InputError("{}: the strategy has no {} among its other_pairs, nor does {} need it",
                       "watch"_option, run.pair, "currency"_option);
    }
    traded.datings.try_emplace(run.pair, std::move(run.dating));
    Dataset one{.timeframe = timeframe};
    one.series.push_back({run.pair, std::move(run.candles)});
    if (data.fill_gaps) fill_gaps(one);
    std::erase_if(one.series.front().candles,
                  [&](const Candle& candle) { return data.to && candle.time >= *data.to; });
    watched.push_back(std::move(one.series.front()));
  }
  warn(traded, notes);
  return watched;
}

/// Fixes the range of candles that come from the store. A store grows, so a result must record
/// where its candles began and ended in order to be repeatable.
void pin_range(DatasetRequest& data) {
  Millis start = end_of_time;
  Millis end = 0;
  for (const std::filesystem::path& file : data.files) {
    if (kind_of(file) != FileKind::stored) return;
    const SeriesIndex index = SeriesFile(file).index();
    if (index.blocks.empty()) return;
    start = std::min(start, index.blocks.front().first);
    const Millis close = index.blocks.back().last + index.timeframe;
    const Millis timeframe = data.request.wanted.timeframe.value_or(index.timeframe);
    end = std::max(end, timeframe == index.timeframe ? close : candle_open(close, timeframe));
  }
  if (end > 0) data.request.stored_from = start;
  if (end > data.from.value_or(0)) data.to = std::min(data.to.value_or(end), end);
}

void warn_unless_covering(const Series& watched, Dataset& traded, Millis from) {
  Millis first = end_of_time;
  Millis last = 0;
  for (const Series& series : traded.series) {
    if (series.candles.empty()) continue;
    first = std::min(first, std::max(from, series.candles.front().time));
    last = std::max(last, series.candles.back().time);
  }
  if (watched.candles.empty() || watched.candles.front().time > first) {
    warn(traded, fmt::format("{} has no candle yet at {}, so its prices are undefined at first",
                             watched.pair, format_time(first)));
  }
  if (!watched.candles.empty() && watched.candles.back().time < last) {
    warn(traded, fmt::format("{} ends at {}, so its last candle stands until {}", watched.pair,
                             format_time(watched.candles.back().time), format_time(last)));
  }
}

/// The strategy sees all candles of one date together, though one market's day may end after
/// another's.
void warn_if_days_end_later(const Series& watched, Dataset& traded) {
  if (watched.candles.empty()) return;
  const Millis date = watched.candles.back().time;
  const auto begins = [&](const Series& series) {
    return traded.datings[series.pair].moment_of(date);
  };
  for (const Series& series : traded.series) {
    const Millis later = begins(watched) - begins(series);
    if (later <= 0) continue;
    warn(traded, fmt::format("the days of {0} end {1} after those of {2}, so the strategy sees the "
                             "future unless one of the two markets is shut meanwhile",
                             watched.pair, format_duration(later), series.pair));
    return;
  }
}

/// A column file may hold pairs that are not traded, but one that differs from a traded pair only
/// in punctuation is probably a typo.
void warn_of_misspelt_pairs(std::span<const ColumnSeries> columns, Dataset& traded) {
  const auto bare = [](std::string_view pair) {
    std::string letters = upper_case(pair);
    std::erase_if(letters,
                  [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
    return letters;
  };
  for (const ColumnSeries& column : columns) {
    if (column.pair.empty() || find_pair(traded.series, column.pair) != nullptr) continue;
    const auto meant = std::ranges::find(traded.series, bare(column.pair),
                                         [&](const Series& series) { return bare(series.pair); });
    if (meant == traded.series.end()) continue;
    warn(traded, fmt::format("{}: the values of {} for {} are not used; write the pair as {}",
                             "columns"_option, column.name, excerpt(column.pair), meant->pair));
  }
}

std::vector<ColumnSeries> load_columns(const MarketRequest& market, NameList names,
                                       const ReadRules& rules, Dataset& traded) {
  std::vector<Note> notes;
  ColumnRequest request = column_request_for(traded, rules);
  request.notes = &notes;
  ColumnValues values;
  for (const auto& file : market.column_files) add_column_file(values, file, names, request);
  for (const Frame& frame : market.column_frames)
    add_column_table(values, frame.table, frame.pair, names, request);
  std::vector<ColumnSeries> columns = values.series();
  warn(traded, notes);
  warn_of_misspelt_pairs(columns, traded);
  return columns;
}

/// Gives each value the time of its row's candle.
std::vector<ColumnSeries> stamp_columns(const DatasetRequest& data, NameList names,
                                        const std::vector<std::vector<double>>& by_row) {
  if (!data.in_memory) throw InputError("signals go by row, so they need the candles as frames");
  std::vector<ColumnSeries> columns;
  for (const CandleRun& run : *data.in_memory) {
    if (!run.is_row_for_row) {
      throw InputError(
          "{}: signals go by row, and its rows are out of order, repeated, empty or resampled; "
          "make the signals from what read_candles() gives",
          run.pair);
    }
    for (const char* name : names) {
      const std::vector<double>& values = by_row.at(columns.size());
      ColumnSeries& column = columns.emplace_back(ColumnSeries{name, upper_case(run.pair)});
      for (std::size_t row = 0; row < run.candles.size(); ++row) {
        const Millis time = run.candles[row].time;
        column.values.push_back({time, values.at(row)});
        // A signal must end at its candle's close, or it would be obeyed again in a filled gap.
        const Millis close = time + run.timeframe;
        if (row + 1 < run.candles.size() && run.candles[row + 1].time > close)
          column.values.push_back({close, 0});
      }
    }
  }
  return columns;
}

}  // namespace

ColumnRequest column_request_for(Dataset& traded, const ReadRules& rules) {
  ColumnRequest request{.rules = rules};
  if (traded.timeframe < millis_per_day) return request;
  for (const Series& series : traded.series) request.datings.push_back(traded.datings[series.pair]);
  return request;
}

void MarketRequest::adjust(AccountSettings& account) const {
  if (!currency.empty() && !account.on_margin()) account.leverage = 1;
}

void MarketRequest::resolve(DatasetRequest& data, const StrategyModule& strategy) {
  std::vector<std::string> named = pairs;
  std::ranges::transform(named, named.begin(), upper_case);
  const std::vector<std::string> others = watched_pairs(strategy.other_pairs, named, currency);
  Wanted& wanted = data.request.wanted;
  wanted.pairs = pairs;
  // A folder may hold the watched pairs too.
  if (data.is_given() && !pairs.empty())
    wanted.pairs.insert(wanted.pairs.end(), others.begin(), others.end());
  data.resolve();
  pin_range(data);
  watched_files = expand_folders(watched_files, {others, wanted.timeframe}, data.notes);
  if (!data.is_from_store || !watched_files.empty() || !watched_frames.empty()) return;
  for (const std::string& pair : others) {
    if (std::ranges::count(named, upper_case(pair)) > 0) continue;
    named.push_back(upper_case(pair));
    watched_files.push_back(data.stored_file(pair));
  }
}

MarketInputs MarketRequest::load(const DatasetRequest& data, const StrategyModule& strategy) const {
  MarketInputs inputs{.traded = data.load(), .pair_list = pair_list};
  inputs.pair_list.seed = data.seed;
  std::vector<Series>& series = inputs.traded.series;

  std::vector<std::string> traded = pairs.empty() ? pair_names(series) : pairs;
  std::ranges::transform(traded, traded.begin(), upper_case);
  const std::vector<std::string> beside = watched_pairs(strategy.other_pairs, traded, currency);
  const auto watched = load_watched(*this, data, inputs.traded, beside);
  for (const std::string& pair : beside) {
    const bool is_read = inputs.others.size() < strategy.other_pairs.size();
    const Series* found = find_pair(series, pair);
    if (found == nullptr) found = find_pair(watched, pair);
    if (found == nullptr) {
      throw InputError("{} reads the candles of {}; give their file with {}",
                       is_read ? strategy.name : "currency"_option, pair, "watch"_option);
    }
    check_same_grid(series.front(), *found, inputs.traded.timeframe);
    warn_unless_covering(*found, inputs.traded, data.from.value_or(0));
    if (is_read) warn_if_days_end_later(*found, inputs.traded);
    (is_read ? inputs.others : inputs.rates).push_back(*found);
  }
  if (!pairs.empty()) {
    series = choose_pairs(std::move(series), pairs);
    data.check_range(inputs.traded);
  }
  if (currency.empty()) check_one_wallet(traded);

  inputs.columns = columns_by_row.empty()
                       ? load_columns(*this, strategy.columns, data.request.rules, inputs.traded)
                       : stamp_columns(data, strategy.columns, columns_by_row);
  blaming("columns"_option, [&] { check_columns(strategy, pair_names(series), inputs.columns); });
  return inputs;
}

std::vector<std::filesystem::path> MarketRequest::files(const DatasetRequest& data) const {
  std::vector<std::filesystem::path> all = data.files;
  all.insert(all.end(), watched_files.begin(), watched_files.end());
  all.insert(all.end(), column_files.begin(), column_files.end());
  if (!pair_file.empty()) all.push_back(pair_file);
  return all;
}

}  // namespace lockstep
