// The JSON library, with helpers for writing it.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "base/json_fwd.hpp"
#include "base/time/time.hpp"

namespace lockstep {

/// Serialises JSON. Bytes that are not UTF-8, which a file's name may hold, become U+FFFD instead
/// of failing the output.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json time_or_null(const std::optional<Millis>& time) {
  return time ? Json(format_time(*time)) : Json();
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace lockstep
