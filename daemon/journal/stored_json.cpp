#include "daemon/journal/stored_json.hpp"

#include <map>
#include <utility>

namespace lockstep {

Json with_sorted_keys(Json json) {
  if (json.is_array()) {
    for (Json& element : json) element = with_sorted_keys(std::move(element));
  }
  if (!json.is_object()) return json;
  std::map<std::string, Json*> by_key;
  for (auto& [key, value] : json.get_ref<Json::object_t&>()) by_key[key] = &value;
  Json sorted = Json::object();
  for (const auto& [key, value] : by_key) sorted[key] = with_sorted_keys(std::move(*value));
  return sorted;
}

}  // namespace lockstep
