#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep::gateway {

/// What the broker must know of each symbol after a restart.
class Bookmark {
 public:
  Bookmark() = default;
  explicit Bookmark(std::string_view text);

  /// The time is the venue's, so that balances which lag behind a fill can be told from a real
  /// lack.
  std::optional<Millis> latest_fill(const std::string& symbol) const {
    return find(symbol + ".fill");
  }
  void note_fill(const std::string& symbol, Millis time) { raise(symbol + ".fill", time); }

  /// The id up to which the history of orders has been read. Nothing if it never has been.
  std::optional<std::int64_t> read_to(const std::string& symbol) const {
    return find(symbol + ".order");
  }
  void note_read(const std::string& symbol, std::int64_t order) { raise(symbol + ".order", order); }
  /// The id up to which sales by hand have been reported. It may be ahead of read_to().
  std::int64_t sales_read_to(const std::string& symbol) const {
    return find(symbol + ".sale").value_or(0);
  }
  void note_sales(const std::string& symbol, std::int64_t order) { raise(symbol + ".sale", order); }

  std::string text() const;

 private:
  std::optional<std::int64_t> find(const std::string& key) const;
  void raise(const std::string& key, std::int64_t value);

  std::map<std::string, std::int64_t> values_;
};

}  // namespace lockstep::gateway
