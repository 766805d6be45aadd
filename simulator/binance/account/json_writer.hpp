// JSON written straight into text. Building a document first would take most of a simulation's
// time.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/decimal.hpp"

namespace lockstep::sim::binance {

/// Text that is JSON already.
struct JsonText {
  std::string text;
};

inline void write_json(std::string& out, const JsonText& json) { out += json.text; }

template <std::integral Value>
void write_json(std::string& out, Value value) {
  if constexpr (std::same_as<Value, bool>) {
    out += value ? "true" : "false";
  } else {
    out += std::to_string(value);
  }
}

inline void write_json(std::string& out, std::string_view text) {
  out += '"';
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || letter == '"' || letter == '\\') {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += letter;
    }
  }
  out += '"';
}

/// Writes an amount as Binance does: in quotes, with eight decimals.
inline void write_json(std::string& out, const Decimal& amount) {
  constexpr std::size_t places = 8;
  std::string digits = amount.text();
  if (digits.find('.') == std::string::npos) digits += '.';
  digits.resize(digits.find('.') + 1 + places, '0');
  out.append(1, '"').append(digits).append(1, '"');
}

class JsonObject {
 public:
  /// `key` must need no escaping.
  template <class Value>
  JsonObject& add(std::string_view key, const Value& value) {
    text_.append(text_.size() > 1 ? ",\"" : "\"").append(key).append("\":");
    write_json(text_, value);
    return *this;
  }
  JsonText end() { return {std::move(text_ += '}')}; }

 private:
  std::string text_{'{'};
};

class JsonArray {
 public:
  template <class Value>
  JsonArray& add(const Value& value) {
    if (text_.size() > 1) text_ += ',';
    write_json(text_, value);
    return *this;
  }
  JsonText end() { return {std::move(text_ += ']')}; }

 private:
  std::string text_{'['};
};

}  // namespace lockstep::sim::binance
