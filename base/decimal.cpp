#include "base/decimal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include <boost/multiprecision/cpp_int.hpp>

namespace lockstep {
namespace {

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int_backend<>, mp::et_off>;

}  // namespace

/// The number is digits / 10^places.
struct Decimal::Value {
  Integer digits;
  unsigned places = 0;

  Integer digits_at(unsigned wanted) const {
    return wanted == places ? digits : digits * pow(Integer(10), wanted - places);
  }
};

Decimal::Decimal(Value value) {
  if (value.digits == 0) return;
  while (value.places > 0 && value.digits % 10 == 0) {
    value.digits /= 10;
    --value.places;
  }
  value_ = std::make_shared<const Value>(std::move(value));
}

const Decimal::Value& Decimal::value() const {
  static const Value zero;
  return value_ ? *value_ : zero;
}

Decimal Decimal::from(double value) {
  constexpr std::size_t longest_fixed_double = 330;
  std::array<char, longest_fixed_double> text{};
  const auto written = std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  const auto decimal = parse({text.begin(), written.ptr});
  if (!decimal) throw std::domain_error("an amount is not a finite number");
  return *decimal;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.starts_with('.') || text.ends_with('.')) return std::nullopt;

  Value value;
  bool after_point = false;
  for (const char letter : text) {
    if (letter == '.' && !after_point) {
      after_point = true;
    } else if (letter >= '0' && letter <= '9') {
      value.digits = value.digits * 10 + (letter - '0');
      if (after_point) ++value.places;
    } else {
      return std::nullopt;
    }
  }
  if (negative) value.digits = -value.digits;
  return Decimal(std::move(value));
}

std::string Decimal::text() const {
  const auto& [digits, places] = value();
  std::string text = abs(digits).str();
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  if (places > 0) text.insert(text.size() - places, 1, '.');
  return digits < 0 ? '-' + text : text;
}

double Decimal::to_double() const {
  const std::string digits = text();
  double result = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), result).ec != std::errc{}) {
    throw std::range_error("an amount does not fit a double");
  }
  return result;
}

Decimal Decimal::truncated(const Decimal& step) const {
  if (step.value().digits == 0) return *this;
  const unsigned places = std::max(value().places, step.value().places);
  const Integer digits = value().digits_at(places);
  return Decimal({digits - digits % step.value().digits_at(places), places});
}

Decimal operator+(const Decimal& left, const Decimal& right) {
  const unsigned places = std::max(left.value().places, right.value().places);
  return Decimal({left.value().digits_at(places) + right.value().digits_at(places), places});
}

Decimal operator-(const Decimal& left, const Decimal& right) {
  return left + Decimal({-right.value().digits, right.value().places});
}

Decimal operator*(const Decimal& left, const Decimal& right) {
  return Decimal(
      {left.value().digits * right.value().digits, left.value().places + right.value().places});
}

std::strong_ordering operator<=>(const Decimal& left, const Decimal& right) {
  const unsigned places = std::max(left.value().places, right.value().places);
  return left.value().digits_at(places).compare(right.value().digits_at(places)) <=> 0;
}

}  // namespace lockstep
