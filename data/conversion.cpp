#include "data/conversion.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/pair.hpp"

namespace lockstep {

std::string pair_between(std::string_view one, std::string_view other) {
  constexpr auto bases = std::to_array<std::string_view>(
      {"BTC", "ETH", "EUR", "GBP", "AUD", "NZD", "USD", "CAD", "SGD", "CHF"});
  const auto rank = [&](std::string_view name) {
    return std::tuple(std::ranges::find(bases, name), name == "JPY", name);
  };
  if (rank(other) < rank(one)) std::swap(one, other);
  return fmt::format("{}/{}", one, other);
}

std::string currency_of_text(std::string_view text) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  if (text.size() < 2 || !std::ranges::all_of(text, is_letter)) {
    throw InputError("{} is not a currency; write it like EUR", excerpt(text));
  }
  return upper_case(text);
}

Conversion::Conversion(std::span<const std::string> traded, std::string_view currency) {
  for (const std::string& pair : traded) {
    const std::string quote = upper_case(quote_asset(pair));
    std::optional<Route>& route = routes_.emplace_back();
    if (currency.empty() || quote == currency) continue;
    if (quote.empty()) {
      throw InputError("{} has no quote currency to convert; name its file like XAU_USD-1h.csv",
                       pair);
    }
    const std::string source = pair_between(quote, currency);
    const std::size_t place = std::ranges::find(sources_, source) - sources_.begin();
    if (place == sources_.size()) sources_.push_back(source);
    route = {place, base_asset(source) == currency};
  }
  closes_.assign(sources_.size(), undefined);
}

double Conversion::rate(std::size_t pair) const {
  const std::optional<Route>& route = routes_.at(pair);
  if (!route) return 1;
  return route->inverts ? 1 / closes_[route->source] : closes_[route->source];
}

std::vector<double> Conversion::follow(const Market& market, std::span<const Series> candles) {
  std::vector<double> rates;
  if (sources_.empty()) return rates;
  rates.reserve(market.rows() * routes_.size());
  std::vector<std::size_t> seen(sources_.size());
  for (std::size_t row = 0; row < market.rows(); ++row) {
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      const std::vector<Candle>& own = candles[source].candles;
      for (std::size_t& next = seen[source]; next < own.size() && own[next].time < market.time(row);
           ++next) {
        observe(source, own[next].close);
      }
    }
    for (std::size_t pair = 0; pair < routes_.size(); ++pair) rates.push_back(rate(pair));
  }
  return rates;
}

std::vector<std::string> watched_pairs(std::span<const char* const> other_pairs,
                                       std::span<const std::string> traded,
                                       std::string_view currency) {
  std::vector<std::string> watched(other_pairs.begin(), other_pairs.end());
  const Conversion conversion(traded, currency);
  watched.insert(watched.end(), conversion.sources().begin(), conversion.sources().end());
  return watched;
}

}  // namespace lockstep
