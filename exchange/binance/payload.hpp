// What the parsers of Binance's payloads share. Private to binance/.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/time.hpp"
#include "exchange/binance/protocol.hpp"

namespace lockstep::binance {

using nlohmann::json;

template <class Reader>
auto read_json(std::string_view text, const Reader& reader) {
  const json document = json::parse(text, nullptr, false);
  if (document.is_discarded()) throw BadPayload("it is not JSON");
  try {
    return reader(document);
  } catch (const json::exception& error) {
    throw BadPayload(error.what());
  }
}

inline const std::string& text_of(const json& value) { return value.get_ref<const std::string&>(); }

inline const json::array_t& list_of(const json& value) {
  return value.get_ref<const json::array_t&>();
}

inline Millis time_of(const json& value) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= end_of_time) {
    throw BadPayload("a time is not in milliseconds");
  }
  return value.get<Millis>();
}

}  // namespace lockstep::binance
