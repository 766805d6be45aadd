#include "base/json.hpp"

namespace lockstep {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, const Json::parser_callback_t& inspect, bool throws) {
  return Json::parse(text, inspect, throws);
}

nlohmann::json parse_payload(std::string_view text) {
  return nlohmann::json::parse(text, nullptr, false);
}

}  // namespace lockstep
