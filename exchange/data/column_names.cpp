#include "exchange/data/column_names.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::string plain_name(std::string_view written) {
  std::string name = lower_case(written);
  // A mark can stand in the middle of files that were joined.
  for (const std::string_view blank : {"\xEF\xBB\xBF", "\xC2\xA0"}) {
    for (std::size_t at = name.find(blank); at != std::string::npos; at = name.find(blank, at))
      name.replace(at, blank.size(), " ");
  }
  std::erase_if(name, [](char letter) {
    return std::string_view("<>#*").find(letter) != std::string_view::npos;
  });
  name = trim(name);
  std::ranges::replace_if(
      name, [](char letter) { return letter == ' ' || letter == '-' || letter == '\n'; }, '_');
  return name;
}

std::optional<std::size_t> find_price(const ColumnNames& names, const std::string& price) {
  if (const auto column =
          names.find({price, price + "_price", price + "price", price.substr(0, 1)}))
    return column;
  return price == "close" ? names.find({"close/last", "last"}) : std::nullopt;
}

std::optional<std::size_t> find_volume(const ColumnNames& names, std::string_view symbol) {
  constexpr std::string_view prefix = "volume_";
  const std::string pair = lower_case(symbol);
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string& name = names.plain(column);
    std::string asset = name.starts_with(prefix) ? name.substr(prefix.size()) : "";
    if (name == "volume") asset = lower_case(names.unit(column));
    // Long enough to leave a quote asset, and not to take "Volume MA" for that of MATIC.
    const bool is_base = !asset.empty() && pair.starts_with(asset) &&
                         (asset.size() >= 3 || pair.size() <= asset.size() + 5);
    if (is_base && pair.size() > asset.size()) return column;
  }
  return names.find(
      {"volume", "vol", "vol.", "real_volume", "base_volume", "volume_from", "volumefrom", "v"});
}

}  // namespace

ColumnNames::ColumnNames(std::span<const std::string_view> written) {
  for (std::string_view name : written) {
    const std::size_t bracket = name.find_first_of("([");
    const bool has_unit =
        bracket != std::string_view::npos && (name.ends_with(')') || name.ends_with(']'));
    units_.emplace_back(has_unit ? trim(name.substr(bracket + 1, name.size() - bracket - 2)) : "");
    if (has_unit) name = name.substr(0, bracket);
    names_.push_back(plain_name(name));
  }
}

std::optional<std::size_t> ColumnNames::find(
    std::initializer_list<std::string_view> spellings) const {
  for (const std::string_view spelling : spellings) {
    const std::string plain = plain_name(spelling);
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < size(); ++column) {
      if (names_[column] == plain) found.push_back(column);
    }
    const auto has_unit = [&](std::size_t column) { return !units_[column].empty(); };
    if (!std::ranges::all_of(found, has_unit)) std::erase_if(found, has_unit);
    if (found.size() > 1)
      throw InputError("the header has two columns named {}; rename one", spelling);
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

std::optional<TimeColumns> TimeColumns::in(const ColumnNames& names) {
  if (const auto whole =
          names.find({"unix", "unix_timestamp", "timestamp", "open_time", "opentime", "datetime",
                      "date_time", "date/time", "gmt_time", "local_time", "utc"})) {
    return TimeColumns{*whole};
  }
  if (const auto date = names.find({"date", "dtyyyymmdd"}))
    return TimeColumns{*date, names.find({"time"})};
  const auto other = names.find({"time", "t", "ts", "__index_level_0__"});
  return other ? std::optional(TimeColumns{*other}) : std::nullopt;
}

bool CandleColumns::are_meant(const ColumnNames& names) {
  return std::ranges::count_if(price_names, [&](const char* price) {
           return find_price(names, price).has_value();
         }) >= 2;
}

std::optional<std::size_t> CandleColumns::symbol_in(const ColumnNames& names) {
  return names.find({"symbol", "ticker", "pair"});
}

CandleColumns CandleColumns::in(const ColumnNames& names, std::string_view symbol) {
  CandleColumns columns{.volume = find_volume(names, symbol),
                        .tick_volume = names.find({"tickvol", "tick_volume"}),
                        .symbol = symbol_in(names)};
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool is_plain = !columns.volume || !names.plain(*columns.volume).starts_with("volume_");
    if (is_plain && names.plain(column).starts_with("volume_") &&
        names.plain(column) != "volume_ma")
      columns.other_volume = names.plain(column);
  }
  for (std::size_t index = 0; index < price_names.size(); ++index) {
    const auto column = find_price(names, price_names.at(index));
    if (!column) throw InputError("the header lacks a column; name one {}", price_names.at(index));
    columns.prices.at(index) = *column;
  }
  if (const auto time = TimeColumns::in(names)) {
    columns.time = *time;
  } else if (!names.plain(0).empty() && names.plain(0) != "price") {
    // pandas leaves its index unnamed, and yfinance heads it "Price".
    throw InputError("the header lacks a column; name one timestamp, date or time");
  }
  return columns;
}

void CandleColumns::settle_volume(bool has_volume, Reading& reading) {
  if (tick_volume && !has_volume) {
    volume = tick_volume;
    reading.remark("the count of ticks stands for the volume");
  }
  if (!volume) reading.warn("no column is named volume, so volumes are 0");
  if (!other_volume.empty())
    reading.warn(fmt::format("the column {} is not read; if it is the base asset's, name it volume",
                             excerpt(other_volume)));
}

}  // namespace lockstep
