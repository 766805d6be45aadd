#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/model/market.hpp"

namespace lockstep {

/// The pair of two currencies, in the order in which markets quote it.
std::string pair_between(std::string_view one, std::string_view other);

/// Returns the currency in upper case. Throws an InputError for text that cannot name one.
std::string currency_of_text(std::string_view text);

/// Tracks what each traded pair's quote currency is worth in the account's currency, by the latest
/// closes. The backtest and the daemon both use it.
class Conversion {
 public:
  /// With no `currency`, nothing is converted.
  Conversion(std::span<const std::string> traded, std::string_view currency);

  /// The pairs whose candles give the rates. Some may also be traded.
  const std::vector<std::string>& sources() const { return sources_; }
  void observe(std::size_t source, double close) { closes_.at(source) = close; }

  /// The rate for a traded pair. It is undefined until its source has had a close.
  double rate(std::size_t pair) const;

  /// Computes MarketExtras::rates from the candles of each source.
  std::vector<double> follow(const Market& market, std::span<const Series> candles);

 private:
  struct Route {
    std::size_t source = 0;
    bool inverts = false;
  };

  std::vector<std::string> sources_;
  std::vector<double> closes_;
  std::vector<std::optional<Route>> routes_;  ///< [pair]
};

/// All the pairs to watch: a strategy's `other_pairs`, and then the conversion's sources.
std::vector<std::string> watched_pairs(std::span<const char* const> other_pairs,
                                       std::span<const std::string> traded,
                                       std::string_view currency);

}  // namespace lockstep
