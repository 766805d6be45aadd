// The JSON library, with helpers for reading and writing it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/json_fwd.hpp"
#include "base/time/time.hpp"

namespace lockstep {

/// Serialises JSON. Bytes that are not UTF-8, which a file's name may hold, become U+FFFD instead
/// of failing the output.
std::string to_text(const Json& json, int indent = -1);

/// Json::parse(), compiled once for the whole program. Without `throws`, wrong text gives a value
/// that is_discarded().
Json parse_json(std::string_view text, const Json::parser_callback_t& inspect = nullptr,
                bool throws = true);

/// Parses a venue's message, where the order of keys does not matter. Wrong text gives a value that
/// is_discarded().
nlohmann::json parse_payload(std::string_view text);

inline Json time_or_null(const std::optional<Millis>& time) {
  return time ? Json(format_time(*time)) : Json();
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace lockstep
