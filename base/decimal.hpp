#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// An exact decimal of any length, for orders and the ledger. It rounds only when asked to, which
/// is why it has no division.
class Decimal {
 public:
  Decimal() = default;

  /// The shortest decimal that reads back as `value`. Throws std::domain_error unless it is finite.
  static Decimal from(double value);

  /// Reads digits with an optional minus sign and point.
  static std::optional<Decimal> parse(std::string_view text);

  /// Writes the number with no exponent and no trailing zeros.
  std::string text() const;
  double to_double() const;
  bool is_zero() const { return value_ == nullptr; }

  /// The nearest multiple of `step` toward zero. A step of 0 changes nothing.
  Decimal truncated(const Decimal& step) const;

  friend Decimal operator+(const Decimal& left, const Decimal& right);
  friend Decimal operator-(const Decimal& left, const Decimal& right);
  friend Decimal operator*(const Decimal& left, const Decimal& right);
  friend std::strong_ordering operator<=>(const Decimal& left, const Decimal& right);
  friend bool operator==(const Decimal& left, const Decimal& right) {
    return std::is_eq(left <=> right);
  }
  Decimal& operator+=(const Decimal& other) { return *this = *this + other; }
  Decimal& operator-=(const Decimal& other) { return *this = *this - other; }

 private:
  // The value is behind a pointer, so that only decimal.cpp includes Boost.Multiprecision. Null
  // stands for zero.
  struct Value;
  explicit Decimal(Value value);
  const Value& value() const;

  std::shared_ptr<const Value> value_;
};

}  // namespace lockstep
