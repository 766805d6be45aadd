// What the parsers of venues' payloads share. Private to their source files.
#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "exchange/core/bad_payload.hpp"

namespace lockstep {

template <class Reader>
auto read_json(std::string_view text, const Reader& reader) {
  const nlohmann::json document = parse_payload(text);
  if (document.is_discarded()) throw BadPayload("it is not JSON");
  try {
    return reader(document);
  } catch (const nlohmann::json::exception& error) {
    throw BadPayload(error.what());
  }
}

inline const std::string& text_of(const nlohmann::json& value) {
  return value.get_ref<const std::string&>();
}

inline const nlohmann::json::array_t& list_of(const nlohmann::json& value) {
  return value.get_ref<const nlohmann::json::array_t&>();
}

}  // namespace lockstep
